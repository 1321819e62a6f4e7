//! A scratch home and workspace.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use pinspike_codex::Codex;
use pinspike_contract::{Installation, Provider, Result, Seed};
use proptest::test_runner::{Config, RngSeed};
use tempfile::TempDir;

pub struct Sandbox {
    pub root: PathBuf,
    pub home: PathBuf,
    pub workspace: PathBuf,
    _folder: TempDir,
}

impl Sandbox {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        let (home, workspace) = (root.join("home"), root.join("work"));
        fs::create_dir(&workspace).unwrap();
        Self { root, home, workspace, _folder: folder }
    }

    /// The workspace is a linked worktree of `main`, whose one commit holds `tracked`.
    pub fn linked(tracked: &[(&str, &str)]) -> Self {
        let sandbox = Self::new();
        let main = sandbox.root.join("main");
        git(&sandbox.root, &["init", "main"]);
        tracked.iter().for_each(|(name, text)| write(main.join(name), text));
        git(&main, &["add", "--force", "."]);
        git(&main, &["commit", "--allow-empty", "-m", "start"]);
        git(&main, &["worktree", "add", "../work"]);
        sandbox
    }

    pub fn config(&self) -> PathBuf {
        self.home.join("config.toml")
    }

    /// An installation whose binary is this shell script.
    pub fn cli(&self, script: &str) -> Installation {
        let path = self.root.join("fake.sh");
        write(&path, script);
        Installation::new(Codex.identity(), &self.home)
            .with_program("sh")
            .with_launcher_argument(path.to_str().unwrap())
    }

    /// Seeds with no binary installed.
    pub fn seed(&self, seed: &Seed) -> Result<Vec<PathBuf>> {
        Codex.seed(&Installation::new(Codex.identity(), &self.home).with_program("/nonexistent"), seed)
    }
}

pub fn write(path: impl AsRef<Path>, content: impl AsRef<[u8]>) {
    fs::create_dir_all(path.as_ref().parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}

pub fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(path).unwrap()
}

pub fn git(folder: &Path, arguments: &[&str]) -> String {
    let mut command = Command::new("git");
    command.current_dir(folder).env_clear().env("PATH", std::env::var_os("PATH").unwrap());
    let output = command
        .args(["-c", "user.name=test", "-c", "user.email=test@example.com"])
        .args(arguments)
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
