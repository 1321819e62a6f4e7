//! A host's folder of skills.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use walkdir::WalkDir;

use crate::edit::files::Access;
use pinspike_contract::{Error, Result};

const MANIFEST: &str = "SKILL.md";

/// The most that is copied. Every file is in memory until the plan is applied.
const MAX_BYTES: u64 = 64 << 20;
const MAX_FILES: usize = 2000;

/// The file in a copied skill that marks it as ours, and lists what was copied.
pub(super) const LEDGER: &str = ".pinspike-files";

/// One subfolder with a manifest.
pub(super) struct Skill {
    pub(super) name: String,
    /// By path within the skill.
    pub(super) files: BTreeMap<String, (Vec<u8>, Access)>,
}

/// The skills in `folder`, by name.
pub(super) fn load(folder: &Path) -> Result<Vec<Skill>> {
    if folder.join(MANIFEST).exists() {
        return Err(Error::invalid(folder, None, "this is one skill; name the folder that holds it"));
    }
    let entries = fs::read_dir(folder).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let mut roots: Vec<_> =
        entries.map_err(Error::io("list", folder))?.iter().map(|entry| entry.path()).collect();
    roots.retain(|root| root.join(MANIFEST).is_file());
    roots.sort();

    let (mut bytes, mut count) = (0, 0);
    let load_skill = |root: &Path| {
        let mut files = BTreeMap::new();
        let walk = WalkDir::new(root).follow_links(true).into_iter();
        for entry in walk.filter_entry(|entry| entry.file_name() != ".git" && entry.file_name() != LEDGER) {
            let path = entry.map_err(|error| Error::io("list", root)(error.into()))?.into_path();
            let metadata = fs::metadata(&path).map_err(Error::io("read", &path))?;
            if !metadata.is_file() {
                continue;
            }
            bytes += metadata.len();
            count += 1;
            if bytes > MAX_BYTES || count > MAX_FILES {
                let cause = format!("holds more than {MAX_FILES} files or {} MiB", MAX_BYTES >> 20);
                return Err(Error::invalid(folder, None, cause));
            }
            let access = if metadata.permissions().mode() & 0o100 == 0 {
                Access::Ordinary
            } else {
                Access::Executable
            };
            files.insert(
                name_within(root, &path)?,
                (fs::read(&path).map_err(Error::io("read", &path))?, access),
            );
        }
        Ok(Skill { name: name_within(folder, root)?, files })
    };
    roots.iter().map(|root| root.as_path()).map(load_skill).collect()
}

fn name_within(folder: &Path, path: &Path) -> Result<String> {
    let name = path.strip_prefix(folder).ok().and_then(Path::to_str);
    name.filter(|name| !name.contains(char::is_control))
        .map(str::to_owned)
        .ok_or_else(|| Error::invalid(path, None, "its name is not plain text; rename it"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_subfolder_with_a_manifest_is_a_skill() {
        let folder = one_skill(&["../other/notes.md"]);
        assert_eq!(load(folder.path()).unwrap().len(), 1);
        assert!(load(&folder.path().join("a")).is_err_and(|error| error.to_string().contains("one skill")));
    }

    fn one_skill(others: &[&str]) -> tempfile::TempDir {
        let folder = tempfile::tempdir().unwrap();
        for path in [MANIFEST].iter().chain(others).map(|name| folder.path().join("a").join(name)) {
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, "").unwrap();
        }
        folder
    }

    #[test]
    fn a_repository_and_a_ledger_are_left_out_and_nothing_becomes_executable() {
        let skills = load(one_skill(&[".git/config", LEDGER]).path()).unwrap();
        assert_eq!(skills[0].files, [(MANIFEST.into(), (Vec::new(), Access::Ordinary))].into());
    }

    #[test]
    fn too_many_files_or_bytes_are_refused() {
        let refusal = |folder: &Path| load(folder).err().map(|error| error.to_string());
        let limits = "holds more than 2000 files or 64 MiB";
        let large = one_skill(&[]);
        fs::File::create(large.path().join("a/large")).unwrap().set_len((64 << 20) + 1).unwrap();
        assert!(refusal(large.path()).unwrap().ends_with(limits));

        let many = one_skill(&[]);
        let add =
            |name: u32| fs::hard_link(many.path().join("a/SKILL.md"), many.path().join(format!("a/{name}")));
        (2..=2000).try_for_each(add).unwrap();
        assert_eq!(refusal(many.path()), None);
        add(2001).unwrap();
        assert!(refusal(many.path()).unwrap().ends_with(limits));
    }
}
