//! A scratch home and workspace.

use std::fs;
use std::path::{Path, PathBuf};

use pinspike_claude_code::ClaudeCode;
use pinspike_contract::{Installation, Provider};
use proptest::test_runner::{Config, RngSeed};
use tempfile::TempDir;

/// A folder with a config home and a workspace.
pub struct Sandbox {
    pub root: PathBuf,
    _folder: TempDir,
}

impl Sandbox {
    /// With these files in the home.
    pub fn with(files: &[(&str, &str)]) -> Self {
        let sandbox = Self::new();
        files.iter().for_each(|(name, text)| _ = sandbox.write(&format!("home/{name}"), text));
        sandbox
    }

    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        ["home", "work"].iter().for_each(|name| fs::create_dir(root.join(name)).unwrap());
        Self { root, _folder: folder }
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.root.join(name)
    }

    pub fn cli(&self) -> Installation {
        Installation::new(ClaudeCode.identity(), self.path("home")).with_program("no-such-program")
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// `text` with this folder's path taken out.
    pub fn show(&self, text: impl ToString) -> String {
        text.to_string().replace(self.root.to_str().unwrap(), "[ROOT]")
    }
}

pub fn seeded() -> Config {
    Config { cases: 64, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Config::default() }
}
