//! Every way a provider operation can fail.

use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

/// The result of a provider operation.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a provider operation failed. Each message names the cause and, where there is one, the way out.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The provider does not offer this.
    #[error("{0} is not offered by this provider")]
    Absent(String),
    /// The request was understood and declined; nothing was changed.
    #[error("{message}")]
    Refused {
        /// What a program should match on.
        reason: Refusal,
        /// What a person should read.
        message: String,
    },
    /// A file or payload cannot be used as it stands; it was left alone.
    #[error("{}{}: {cause}", path.display(), line.map(|line| format!(":{line}")).unwrap_or_default())]
    Invalid {
        /// The file, or a name such as `stdin`.
        path: PathBuf,
        /// The line, from 1, where one is to blame.
        line: Option<usize>,
        /// What is wrong. Never quotes the content, which may hold secrets.
        cause: String,
    },
    /// The operating system refused.
    #[error("cannot {action} {}: {cause}", path.display())]
    Io {
        /// A verb such as `read`.
        action: &'static str,
        /// What it was applied to.
        path: PathBuf,
        /// The system's reason.
        cause: io::Error,
    },
    /// A program hung, flooded its output, crashed or printed nonsense.
    #[error("`{program}` {cause}")]
    Program {
        /// Its name.
        program: String,
        /// What it did, as a predicate.
        cause: String,
        /// See [`Error::timed_out`].
        timed_out: bool,
    },
}

/// Why a request was declined.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Refusal {
    /// The CLI, or this release of it, has no equivalent of what was asked.
    Unsupported,
    /// The session is not in a state where these keys are safe.
    WrongState,
    /// The text cannot be sent as it is.
    UnsafeText,
    /// The user's config withholds trust from the workspace.
    TrustWithheld,
    /// Hooks that nobody approved would stop the session at a dialog.
    UnapprovedHooks,
    /// The change would overwrite something that belongs to the user.
    NotOurs,
    /// Starting a login could destroy the one that exists.
    AlreadyLoggedIn,
    /// The login flow takes no code from the host.
    PastedCode,
    /// The login was denied.
    LoginDenied,
    /// Nobody finished the login in time.
    LoginExpired,
    /// A reason that this version of the contract does not name.
    #[serde(other)]
    Other,
}

impl Error {
    /// A declined request.
    pub fn refused(reason: Refusal, message: impl Into<String>) -> Self {
        Self::Refused { reason, message: message.into() }
    }

    /// The refusal of a code that is pasted into a device-code login.
    pub fn pasted_code() -> Self {
        Self::refused(
            Refusal::PastedCode,
            "a device-code login takes no pasted code; enter it in the browser",
        )
    }

    /// An unusable file.
    pub fn invalid(path: impl Into<PathBuf>, line: Option<usize>, cause: impl Into<String>) -> Self {
        Self::Invalid { path: path.into(), line, cause: cause.into() }
    }

    /// A program that failed in some way other than being slow.
    pub fn program(program: impl Into<String>, cause: impl Into<String>) -> Self {
        Self::Program { program: program.into(), cause: cause.into(), timed_out: false }
    }

    /// Whether the CLI that the provider ran outlasted its limit, which is no fault of the provider.
    pub fn timed_out(&self) -> bool {
        matches!(self, Self::Program { timed_out: true, .. })
    }

    /// An adapter for `map_err` that says what was being done to which path.
    pub fn io(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Io { action, path: path.to_owned(), cause }
    }

    /// The reason, if this is a declined request.
    pub fn refusal(&self) -> Option<Refusal> {
        match self {
            Self::Refused { reason, .. } => Some(*reason),
            _ => None,
        }
    }
}
