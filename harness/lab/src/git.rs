//! Running git in the room.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::Lab;

impl Lab<'_> {
    pub fn git(&self, folder: &Path, arguments: &[&str]) -> Result<String> {
        self.run_ok(Command::new("git").current_dir(folder).args(arguments))
    }

    /// Commits what is in the workspace, and adds a linked worktree at `name` under the root.
    pub fn linked_worktree(&self, name: &str) -> Result<PathBuf> {
        let folder = self.root().join(name);
        self.git(self.workspace(), &["add", "--all"])?;
        self.git(self.workspace(), &["commit", "--quiet", "--allow-empty", "--message", "Start"])?;
        self.git(self.workspace(), &["worktree", "add", "--quiet", &folder.to_string_lossy()])?;
        Ok(folder)
    }
}
