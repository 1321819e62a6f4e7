//! The folder in which a session will start.

use std::path::{Path, PathBuf};

use pinspike_contract::{Error, Installation, Refusal, Result};

use super::git::{Repository, is_checkout};

/// The folder in which a session will start, and the repository around it. Paths are real ones.
#[derive(Debug)]
pub struct Start {
    /// The folder itself.
    pub folder: PathBuf,
    /// The top of its checkout, if it is in one.
    pub checkout: Option<PathBuf>,
    /// Its main worktree, or else itself. The CLIs file a user's answers under this.
    pub project: PathBuf,
    /// Whether the caller said so. Otherwise it is the current folder, and may be the wrong one.
    pub stated: bool,
}

impl Start {
    /// The workspace that `cli` states, or else the current folder if there is one.
    pub fn of(cli: &Installation) -> Result<Option<Self>> {
        match cli.workspace() {
            Some(folder) => Self::at(folder).map(Some),
            None => Ok(Self::at(Path::new(".")).ok().map(|start| Self { stated: false, ..start })),
        }
    }

    /// A session that will start in `folder`.
    pub fn at(folder: &Path) -> Result<Self> {
        let folder = folder.canonicalize().map_err(Error::io("open", folder))?;
        let checkout = folder.ancestors().find(|above| is_checkout(above)).map(Path::to_owned);
        let linked = checkout.as_deref().filter(|top| top.join(".git").is_file());
        let repository = linked.and_then(|top| Repository::holding(top).ok()?);
        let main = repository.as_ref().map(Repository::main_worktree).filter(|main| is_checkout(main));
        let project = main.or(checkout.as_deref()).unwrap_or(&folder).to_owned();
        Ok(Self { folder, checkout, project, stated: true })
    }

    /// The refusal of an unattended session in a folder that the home does not trust.
    pub fn untrusted(&self) -> Error {
        stalls(
            Refusal::TrustWithheld,
            &format!("the home does not trust {}", self.folder.display()),
            "`seed` it first",
        )
    }
}

/// The refusal of a session that would stop at a dialog.
pub fn stalls(reason: Refusal, cause: &str, way_out: &str) -> Error {
    Error::refused(reason, format!("{cause}, so the session would stop at a dialog; {way_out}"))
}
