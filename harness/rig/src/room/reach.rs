//! What a sealed room reaches of the machine. It starts from the system's own folders, and each
//! call adds something that the room needs.

use std::collections::BTreeMap;
use std::ffi::{CStr, OsStr, OsString};
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::layers::{Layer, Layers, ROOMS_PARENT};
use super::{names, packages, project, tools};

const SYSTEM: [&str; 13] = [
    "/usr",
    "/bin",
    "/sbin",
    "/lib",
    "/lib32",
    "/lib64",
    "/libx32",
    "/etc",
    "/opt",
    "/sys",
    "/snap",
    "/nix/store",
    "/gnu/store",
];

/// Folders that hold everyone's things. None is part of an installation, or opened by being named.
const SHARED: [&str; 8] = ["/", "/home", "/media", "/mnt", "/run", "/tmp", "/var", ROOMS_PARENT];

#[derive(Debug, Clone, Default)]
pub struct Reach {
    layers: Layers,
    homes: Vec<PathBuf>,
    /// Folders that stay closed to writes, whoever names them.
    guarded: Vec<PathBuf>,
    allowed: Vec<PathBuf>,
    /// What the tools on `PATH` need in order to find their files, since `HOME` is the room's.
    pub(super) variables: BTreeMap<String, OsString>,
    new_paths: Vec<PathBuf>,
    /// The top folder of the project, if the room has one.
    project: Option<PathBuf>,
    forwarded: BTreeMap<PathBuf, Layer>,
}

impl Reach {
    /// The system's folders and this executable, read-only. No home, and no socket.
    pub fn system() -> Self {
        let homes = std::env::home_dir().into_iter().chain(account_home());
        let homes = homes.filter_map(|home| home.canonicalize().ok()).filter(|home| home.parent().is_some());
        let mut reach = Self { homes: homes.collect(), ..Self::default() };
        reach.layers.0.extend(["/tmp", ROOMS_PARENT].map(|folder| (folder.into(), Layer::Scratch)));
        SYSTEM.iter().for_each(|folder| reach.show(folder));
        reach.homes.clone().into_iter().chain(sockets()).for_each(|path| reach.hide(path));
        std::env::current_exe().into_iter().for_each(|path| reach.show(path));
        reach
    }

    /// Shows a file or folder, read-only.
    pub fn show(&mut self, path: impl AsRef<Path>) {
        if let Some(real) = self.resolve(path.as_ref()).filter(|real| !self.is_shared(real)) {
            self.layers.0.entry(real).or_insert(Layer::ReadOnly);
        }
    }

    /// Lets the room write in a file or folder.
    pub fn open(&mut self, path: impl AsRef<Path>) {
        if let Some(real) = self.resolve(path.as_ref()) {
            self.layers.0.insert(real, Layer::Writable);
        }
    }

    /// Keeps a file or folder out of the room, even if a folder that holds it is shown.
    pub fn hide(&mut self, path: impl AsRef<Path>) {
        // A link's target may be in use under its own name.
        if let Ok(real) = path.as_ref().canonicalize()
            && (real.is_dir() || !path.as_ref().is_symlink())
        {
            self.layers.0.entry(real).or_insert(Layer::Hidden);
        }
    }

    /// Hides a folder, and lets no command write in it by naming a part.
    pub fn guard(&mut self, folder: &Path) {
        self.hide(folder);
        self.guarded.extend(folder.canonicalize());
    }

    /// Opens a path with all that it holds, even what would be hidden.
    pub fn allow(&mut self, path: &Path) {
        match self.resolve(path) {
            Some(root) if root.parent().is_none() => {
                let entries = tools::entries(&root).map(|entry| entry.path());
                entries.filter(|path| !is_virtual(path)).for_each(|path| self.allow(&path));
            }
            real => self.allowed.extend(real),
        }
    }

    /// Shows a program, and the installation that it is part of. A bare name is looked up on `PATH`.
    pub fn program(&mut self, program: impl AsRef<Path>) {
        self.meet(tools::needs_of_program(program.as_ref(), &|path| self.is_shared(path)));
    }

    /// Shows the CLI under test. If it is a wrapper script, the room also reaches its folder, the paths
    /// written in it, and the tools on `PATH`.
    pub fn cli(&mut self, executable: &Path) {
        self.program(executable);
        if let Some(script) = tools::script_text(executable) {
            self.tools_on_path(&[]);
            let real = executable.canonicalize().unwrap_or_default();
            // The launcher that npm installs is the vendor's, so the paths in it are not the user's.
            if real.iter().any(|name| name == "node_modules") {
                return;
            }
            self.show_folder_of(&real);
            names::in_text(&script).iter().for_each(|path| self.open_named(path, true));
        }
    }

    /// Lets a command run in `folder`: the room reaches the project that `folder` is in, the paths
    /// that `words` name, and the tools on `PATH`. Returns the project's top folder, if there is one.
    pub fn project(&mut self, folder: &Path, words: &[impl AsRef<OsStr>]) -> Option<PathBuf> {
        let folder = self.resolve(folder)?;
        // Someone who works in a temp folder itself must find their files there, and keep new ones.
        let is_temporary =
            self.layers.0.get(&folder) == Some(&Layer::Scratch) && !self.homes.contains(&folder);
        let top = match is_temporary {
            true => Some(folder.clone()),
            false => project::top(&folder, |path| self.is_shared(path)),
        };
        top.iter().flat_map(|top| project::folders(top)).for_each(|path| self.open(path));
        if top.is_none() && folder.parent().is_some() && !self.layers.shows(&folder) {
            self.layers.0.insert(folder.clone(), Layer::Scratch);
        }
        project::version_files(&folder).for_each(|path| self.show(path));
        let in_project = top.iter().chain([&folder]).flat_map(|folder| project::virtualenvs(folder));
        self.tools_on_path(&Vec::from_iter(in_project));
        if let Some(program) = words.first().map(Path::new) {
            self.program(if program.components().count() > 1 {
                folder.join(program)
            } else {
                program.into()
            });
        }
        for (path, is_in_text) in names::in_command(words) {
            self.open_named(&folder.join(path), is_in_text);
        }
        self.project.clone_from(&top);
        top
    }

    /// Makes the copies of a CLI that packages bundle, at `patterns`, run the room's own `command`.
    pub fn forward_bundled(&mut self, folder: &Path, patterns: &[&str], command: &str, cli: &Path) {
        // The room's own would call itself for ever if it were one of them, or a wrapper around one.
        if tools::script_text(cli).is_none() {
            let (copies, cli) =
                (packages::files(self.project.as_deref(), folder, patterns), cli.canonicalize().ok());
            let others = copies.into_iter().filter(|copy| Some(copy) != cli.as_ref());
            self.forwarded.extend(others.map(|copy| (copy, Layer::Forward(command.to_owned()))));
        }
    }

    /// Opens the paths in a variable's value.
    pub fn variable(&mut self, value: &OsStr) {
        std::env::split_paths(value)
            .filter(|path| path.is_absolute())
            .for_each(|path| self.open_named(&path, false));
    }

    /// Named paths that do not exist yet, and are not in a writable folder. The room gets a scratch
    /// folder for each, so what is written there must be copied out or reported as lost.
    pub fn new_paths(&self) -> &[PathBuf] {
        &self.new_paths
    }

    pub(super) fn layers(&self) -> Layers {
        let mut layers = self.layers.clone();
        // A scratch folder must not cover real files that a later word has opened.
        layers.0.retain(|path, layer| {
            let covers = path.parent().is_some_and(|parent| self.layers.shows(parent));
            *layer != Layer::Scratch || !covers || self.homes.contains(path)
        });
        for allowed in &self.allowed {
            layers.0.retain(|path, _| !path.starts_with(allowed));
            layers.0.insert(allowed.clone(), Layer::Writable);
        }
        layers.0.extend(self.forwarded.clone());
        layers.simplified()
    }

    /// Shows what the tools on `PATH`, and in `more_folders`, need in order to run.
    pub fn tools_on_path(&mut self, more_folders: &[PathBuf]) {
        self.meet(tools::needs_of_path(more_folders, &self.homes, &|path| self.is_shared(path)));
    }

    fn meet(&mut self, needs: tools::Needs) {
        needs.paths.iter().for_each(|path| self.show(path));
        for file in needs.credentials.iter().filter(|path| path.is_file()) {
            // Those of the project itself are its own business.
            if !matches!(self.layers.over(file), Some((_, Layer::Writable))) {
                self.hide(file);
            }
        }
        self.variables.extend(needs.variables);
    }

    /// A path found in a script's text may be a mere mention, so it opens none of the home's dot files.
    fn open_named(&mut self, path: &Path, is_in_text: bool) {
        if tools::is_executable(path) {
            return self.program(path);
        }
        let Some(existing) = path.ancestors().find(|path| path.exists()) else { return };
        let Some(real) = self.resolve(existing) else { return };
        let new =
            path.strip_prefix(existing).ok().and_then(|rest| rest.iter().next()).map(|name| real.join(name));
        let named = new.as_ref().unwrap_or(&real);
        let is_off_limits = is_virtual(existing)
            || is_virtual(named)
            || self.is_shared(named)
            || (is_in_text && self.dot_entry(named).is_some())
            || SYSTEM.iter().any(|system| {
                named.starts_with(system) && !self.homes.iter().any(|home| named.starts_with(home))
            });
        if is_off_limits {
            return;
        }
        if self.guarded.iter().any(|folder| named.starts_with(folder)) {
            self.show(named);
        } else if let Some(new) = new {
            if real.is_dir() && real.parent().is_some() && !self.layers.shows(&real) && new.to_str().is_some()
            {
                self.layers.0.insert(real, Layer::Scratch);
                self.new_paths.push(new);
            }
        } else if real.is_dir() || real.is_file() {
            if project::imports_its_neighbours(&real) {
                self.show_folder_of(&real);
            }
            self.layers.0.insert(real, Layer::Writable);
        }
    }

    /// Unless that is a folder such as `~/.tool`, where a tool keeps its login too.
    fn show_folder_of(&mut self, script: &Path) {
        if let Some(folder) = script.parent().filter(|folder| self.dot_entry(folder) != Some(folder)) {
            self.show(folder);
        }
    }

    /// The dot file or dot folder of a home that `path` is, or is in.
    fn dot_entry<'a>(&self, path: &'a Path) -> Option<&'a Path> {
        let entry =
            path.ancestors().find(|entry| self.homes.iter().any(|home| entry.parent() == Some(home)))?;
        entry.file_name()?.as_bytes().starts_with(b".").then_some(entry)
    }

    /// Whether a folder holds far more than one project or one installation.
    fn is_shared(&self, folder: &Path) -> bool {
        SHARED.iter().any(|shared| folder == Path::new(shared))
            || self.homes.iter().any(|home| home == folder)
    }

    /// The real path. The symlinks that lead to it are added, so that the path works as it was given.
    fn resolve(&mut self, path: &Path) -> Option<PathBuf> {
        let real = path.canonicalize().ok()?;
        for step in path.ancestors().filter(|_| real != path && !is_virtual(path)) {
            let Ok(target) = fs::read_link(step) else { continue };
            let folder = step.parent()?.canonicalize().ok()?;
            let link = folder.join(step.file_name()?);
            if !self.layers.0.contains_key(&link) && target.to_str().is_some() {
                self.layers.0.insert(link, Layer::Link(target.clone()));
                self.resolve(&folder.join(target));
            }
        }
        Some(real)
    }
}

/// A room has its own `/proc` and `/dev`.
fn is_virtual(path: &Path) -> bool {
    path.starts_with("/proc") || path.starts_with("/dev")
}

/// The account's own home, which `HOME` need not name.
fn account_home() -> Option<PathBuf> {
    let mut text = [0; 4096];
    // SAFETY: all zeroes is a valid `passwd`, and on success its strings point into `text`.
    unsafe {
        let (mut account, mut found) = (std::mem::zeroed(), std::ptr::null_mut());
        libc::getpwuid_r(libc::getuid(), &raw mut account, text.as_mut_ptr(), text.len(), &raw mut found);
        (!found.is_null()).then(|| OsStr::from_bytes(CStr::from_ptr(account.pw_dir).to_bytes()).into())
    }
}

/// The paths of the sockets that are open on this machine. A read-only mount would not stop a connect.
fn sockets() -> std::collections::BTreeSet<PathBuf> {
    let table = fs::read("/proc/net/unix").unwrap_or_default();
    let path = |line: &str| line.find(" /").map(|start| PathBuf::from(&line[start + 1..]));
    let is_socket = |path: &PathBuf| {
        path.metadata().is_ok_and(|file| std::os::unix::fs::FileTypeExt::is_socket(&file.file_type()))
    };
    String::from_utf8_lossy(&table).lines().filter_map(path).filter(is_socket).collect()
}
