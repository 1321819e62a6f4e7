//! What programs need in order to run, where they are installed outside the system's folders.
//!
//! An installation is shown by its parts and never whole, because tools keep credentials beside
//! them: `~/.cargo/credentials.toml`, a virtualenv's `pip.conf`, the `etc/npmrc` of a Node.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs::{self, DirEntry, File};
use std::io::Read;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

/// What lies beside a `bin` or `shims` folder and is needed: by any installation, by a virtualenv,
/// conda and Homebrew, and by version managers such as pyenv and asdf.
#[rustfmt::skip]
const PARTS: [&str; 20] = [
    "bin", "sbin", "lib", "lib64", "libexec", "include", "share",
    "pyvenv.cfg", "conda-meta", "Cellar", "opt",
    "shims", "versions", "version", "installs", "plugins", "tools", "pyenv.d", "rbenv.d", "nodenv.d",
];

/// Variables that choose among installed versions. They hold no secret.
const CHOICES: [&str; 5] =
    ["PYENV_VERSION", "RBENV_VERSION", "NODENV_VERSION", "RUSTUP_TOOLCHAIN", "VIRTUAL_ENV"];

/// Installations that their own programs look for under `HOME`, unless this variable says where.
const LOCATORS: [(&str, &str); 5] = [
    (".pyenv", "PYENV_ROOT"),
    (".rbenv", "RBENV_ROOT"),
    (".asdf", "ASDF_DATA_DIR"),
    (".volta", "VOLTA_HOME"),
    (".local", "PYTHONUSERBASE"),
];

/// Where an installation may keep a registry's token.
const CREDENTIALS: [&str; 4] = ["pip.conf", "etc/npmrc", "credentials", "credentials.toml"];

#[derive(Default)]
pub struct Needs {
    pub paths: BTreeSet<PathBuf>,
    /// Files that must stay hidden, though one of `paths` may hold them.
    pub credentials: Vec<PathBuf>,
    pub variables: Vec<(String, OsString)>,
}

/// A search for what some programs need.
struct Search<'a> {
    is_shared: &'a dyn Fn(&Path) -> bool,
    needs: Needs,
    searched: BTreeSet<PathBuf>,
}

/// A bare name is looked up on `PATH`.
pub fn needs_of_program(program: &Path, is_shared: &dyn Fn(&Path) -> bool) -> Needs {
    let mut search = Search { is_shared, needs: Needs::default(), searched: BTreeSet::new() };
    let found = match program.is_absolute() {
        true => Some(program.to_owned()),
        false => {
            path_folders().into_iter().map(|folder| folder.join(program)).find(|path| is_executable(path))
        }
    };
    if let Some(program) = found {
        search.program(&program);
        let script = script_text(&program).unwrap_or_default();
        script.split_whitespace().take(1).for_each(|interpreter| search.program(Path::new(interpreter)));
    }
    search.needs
}

/// What every program on `PATH` and in `more_folders` needs, and the variables that lead to it.
pub fn needs_of_path(
    more_folders: &[PathBuf],
    homes: &[PathBuf],
    is_shared: &dyn Fn(&Path) -> bool,
) -> Needs {
    let mut search = Search { is_shared, needs: Needs::default(), searched: BTreeSet::new() };
    search
        .needs
        .variables
        .extend(CHOICES.iter().filter_map(|&name| Some((name.into(), std::env::var_os(name)?))));
    let folders = path_folders();
    for folder in folders.iter().chain(more_folders).filter(|folder| !is_packaged(folder) && folder.is_dir())
    {
        search.needs.paths.insert(folder.clone());
        search.installation(folder);
        let links = entries(folder).filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_symlink()));
        for link in links.map(|link| link.path()) {
            // Most links lead to a neighbour, which needs nothing more.
            if fs::read_link(&link).is_ok_and(|target| target.components().count() > 1)
                && is_executable(&link)
            {
                search.program(&link);
            }
        }
        let prefix = folder.parent().unwrap_or(folder);
        let locator = LOCATORS.iter().find(|(name, _)| prefix.ends_with(name));
        search.needs.variables.extend(locator.map(|(_, variable)| (variable.to_string(), prefix.into())));
    }
    if let Some(folder) = folders.iter().find(|folder| folder.join("cargo").exists()) {
        let beside = folder.parent().filter(|prefix| prefix.ends_with(".cargo")).and_then(Path::parent);
        search.rust(&Vec::from_iter(beside.into_iter().chain(homes.iter().map(PathBuf::as_path))));
    }
    search.needs
}

impl Search<'_> {
    fn program(&mut self, path: &Path) {
        let Some(real) = path.canonicalize().ok().filter(|real| real.is_file()) else { return };
        self.needs.paths.insert(path.to_owned());
        // A virtualenv's interpreter is a link, and both ends are installations.
        for file in [path, &real].into_iter().filter(|file| !is_packaged(file)) {
            let is_npm = |folder: &&Path| folder.ends_with("node_modules");
            let is_unpacked = |folder: &&Path| folder.ends_with("package");
            match file
                .ancestors()
                .filter(is_npm)
                .last()
                .or_else(|| file.ancestors().skip(1).take(4).find(is_unpacked))
            {
                Some(package) => drop(self.needs.paths.insert(package.to_owned())),
                None => self.installation(file.parent().unwrap_or(file)),
            }
        }
        // A program's own resources may lie beside its `bin`, under names that start with its own.
        if let Some(prefix) = self.prefix(real.parent().unwrap_or(&real)).filter(|_| !is_packaged(&real)) {
            let own = format!("{}-", real.file_name().unwrap_or_default().display());
            let resources =
                entries(prefix).filter(|entry| entry.file_name().to_string_lossy().starts_with(&own));
            self.needs.paths.extend(resources.map(|entry| entry.path()));
        }
    }

    /// The installation whose programs are in `folder`.
    fn prefix<'a>(&self, folder: &'a Path) -> Option<&'a Path> {
        let holds_programs = ["bin", "sbin", "shims", "libexec"].iter().any(|name| folder.ends_with(name));
        folder.parent().filter(|prefix| holds_programs && !(self.is_shared)(prefix))
    }

    fn installation(&mut self, folder: &Path) {
        let Some(prefix) = self.prefix(folder).filter(|prefix| self.searched.insert(prefix.into())) else {
            return;
        };
        let is_go = prefix.join("go.env").exists();
        let is_needed = |name: &str| match prefix.ends_with(".local") {
            // Its `share` is where programs keep their data, logins included.
            true => ["bin", "lib", "lib64", "libexec"].contains(&name),
            false => PARTS.contains(&name) || (is_go && ["go.env", "VERSION", "pkg", "src"].contains(&name)),
        };
        let parts = entries(prefix).filter(|entry| entry.file_name().to_str().is_some_and(is_needed));
        self.needs.paths.extend(parts.map(|entry| entry.path()));
        // A version manager holds whole installations: `versions/V`, `versions/V/envs/E`, `installs/TOOL/V`.
        let inside = |folder: PathBuf| entries(&folder).map(|entry| entry.path());
        let envs =
            inside(prefix.join("versions")).flat_map(|version| inside(version.join("envs")).chain([version]));
        for installed in envs.chain(inside(prefix.join("installs")).flat_map(inside)).chain([prefix.into()]) {
            self.needs.credentials.extend(CREDENTIALS.map(|name| installed.join(name)));
        }
        let virtualenv = fs::read_to_string(prefix.join("pyvenv.cfg")).unwrap_or_default();
        if let Some(base) = virtualenv.lines().find_map(|line| line.strip_prefix("home = ")) {
            self.installation(Path::new(base));
        }
    }

    /// Toolchains and downloaded crates, at their usual paths so that nothing is built again.
    fn rust(&mut self, homes: &[&Path]) {
        self.needs.variables.push(("CARGO_NET_OFFLINE".to_owned(), "true".into()));
        let kept = [
            ("RUSTUP_HOME", ".rustup", ["toolchains", "settings.toml", "update-hashes"]),
            ("CARGO_HOME", ".cargo", ["registry", "git", "config.toml"]),
        ];
        for (variable, name, parts) in kept {
            let usual = homes.iter().map(|home| home.join(name));
            let mut candidates = std::env::var_os(variable).map(PathBuf::from).into_iter().chain(usual);
            let Some(folder) = candidates.find(|folder| folder.is_dir()) else { continue };
            self.needs.paths.extend(
                parts.map(|part| folder.join(part)).into_iter().filter(|path| !may_hold_secret(path)),
            );
            self.needs.credentials.extend(CREDENTIALS.map(|name| folder.join(name)));
            self.needs.variables.push((variable.to_owned(), folder.into()));
        }
    }
}

fn may_hold_secret(settings: &Path) -> bool {
    let text = fs::read_to_string(settings).unwrap_or_default().to_lowercase();
    ["token", "secret", "password", "key", "[env", "@"].iter().any(|sign| text.contains(sign))
}

/// Whether the system's package manager owns a path, so that all it needs is in the system's folders.
fn is_packaged(path: &Path) -> bool {
    ["/usr", "/bin", "/sbin", "/nix/store"].iter().any(|folder| path.starts_with(folder))
        && !path.starts_with("/usr/local/bin")
}

fn path_folders() -> Vec<PathBuf> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    std::env::split_paths(&path).filter(|folder| folder.is_absolute()).collect()
}

pub fn entries(folder: &Path) -> impl Iterator<Item = DirEntry> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten()
}

pub fn is_executable(path: &Path) -> bool {
    path.metadata().is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
}

/// The start of a script, after its `#!`.
pub fn script_text(program: &Path) -> Option<String> {
    let (mut file, mut start) = (is_executable(program).then(|| File::open(program))?.ok()?, vec![0; 2]);
    file.read_exact(&mut start).ok().filter(|()| start == b"#!")?;
    file.take(64 << 10).read_to_end(&mut start).ok()?;
    Some(String::from_utf8_lossy(&start[2..]).into_owned())
}
