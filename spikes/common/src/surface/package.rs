//! The files of a release's package, and which of them the binary cannot work without.

use std::cell::Cell;
use std::env::consts::{ARCH, DLL_EXTENSION};
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use pinspike_lab::{Check, Inventory, ItemKind, Lab, Observation, Part, Spike};
use pinspike_rig::model::Step;
use walkdir::WalkDir;

/// The CLI comes in an npm package.
pub struct Packaged {
    /// Options for a headless turn whose tools run with no approval and no sandbox.
    pub unconfined: &'static [&'static str],
}

impl Part for Packaged {
    const NAME: &str = "package";
}

pub fn spike() -> Spike {
    let question =
        "Which files does the package have, and which does a turn with a shell call and an edit need?";
    let check = Check::fact("surface.package", question)
        .why("A host that bundles the binary must find it, and must ship what it needs beside it.")
        .inventory();
    Spike::fact(check, package).needs::<Packaged>()
}

fn package(lab: &Lab) -> Result<Observation> {
    let program = PathBuf::from(lab.command().get_program());
    let root = program.ancestors().find(|folder| folder.join("package.json").is_file());
    let root = root.context("the binary is in no package")?;
    let binary = program.strip_prefix(root)?;
    let mut others = Vec::new();
    for entry in WalkDir::new(root) {
        let entry = entry?;
        if !entry.file_type().is_dir() && entry.path() != program {
            others.push(entry.path().strip_prefix(root)?.to_owned());
        }
    }
    let is_program = |file: &&PathBuf| {
        file.extension().is_none()
            && root.join(file).metadata().is_ok_and(|file| file.permissions().mode() & 0o111 != 0)
    };
    let programs = Vec::from_iter(others.iter().filter(is_program));

    let mut needed = vec![binary];
    if !programs.is_empty() {
        let copy = Transplant::of(lab, root, binary)?;
        if !copy.works_with([])? {
            ensure!(
                copy.works_with(&others)?,
                "the control failed: a whole copy of the package does not work"
            );
            for file in others.iter().filter(|file| programs.contains(file) || is_manifest(file)) {
                if !copy.works_with(others.iter().filter(|other| *other != file))? {
                    needed.push(file);
                }
            }
            ensure!(needed.len() > 1, "the binary fails alone, but needs no one program or manifest");
        }
    }

    let mut inventory = Inventory::default();
    for file in others.iter().map(PathBuf::as_path).filter(|file| !is_incidental(file)).chain([binary]) {
        // The folder that is named for the platform would differ between machines.
        let folders = file.parent().into_iter().flatten().map(|name| name.to_string_lossy());
        let folders =
            folders.map(|name| format!("/{}", if name.starts_with(ARCH) { "TARGET" } else { &name }));
        let kind = if needed.contains(&file) { ItemKind::NeededFile } else { ItemKind::File };
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        inventory.add(&format!("package{}", String::from_iter(folders)), kind, &name);
    }
    Ok(Observation::listing(inventory))
}

fn is_manifest(file: &Path) -> bool {
    file.to_string_lossy().ends_with("package.json")
}

/// Notices and shared libraries, which no host names.
fn is_incidental(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    name.split('.').skip(1).any(|ending| ["md", "txt", DLL_EXTENSION].contains(&ending))
}

/// The binary in a folder of its own. It is no link, since a binary looks beside its real path.
struct Transplant<'a> {
    lab: &'a Lab<'a>,
    original: &'a Path,
    binary: &'a Path,
    turns: Cell<usize>,
}

impl<'a> Transplant<'a> {
    fn of(lab: &'a Lab<'a>, original: &'a Path, binary: &'a Path) -> Result<Self> {
        fs::copy(original.join(binary), lab.root().join("binary"))?;
        Ok(Self { lab, original, binary, turns: 0.into() })
    }

    /// Whether a shell call and an edit both take effect, when the package has only these other files.
    fn works_with<'b>(&self, files: impl IntoIterator<Item = &'b PathBuf>) -> Result<bool> {
        let (lab, turn) = (self.lab, self.turns.replace(self.turns.get() + 1));
        let place = |file: &Path| {
            let path = lab.root().join(format!("package-{turn}")).join(file);
            fs::create_dir_all(path.parent().unwrap_or(&path)).map(|()| path)
        };
        fs::hard_link(lab.root().join("binary"), place(self.binary)?)?;
        for file in files {
            symlink(self.original.join(file), place(file)?)?;
        }
        let made = ["shell", "edit"].map(|tool| format!("{tool}-{turn}.txt"));
        let steps = vec![Step::shell(format!("touch {}", made[0])), Step::write(&made[1], "edited\n")];
        let mut cli = Command::new(place(self.binary)?);
        cli.current_dir(lab.workspace());
        let options = lab.part::<Packaged>()?.unconfined;
        let answered =
            lab.headless_as(&mut cli, options, &format!("use both tools, {turn}"), steps)?.outcome()?;
        Ok(answered.is_ok() && made.iter().all(|name| lab.workspace().join(name).exists()))
    }
}
