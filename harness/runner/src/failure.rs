//! Why a command could not do its job, and the exit statuses.

use std::fmt::Display;

use pinspike_contract::{Error, Refusal};
use pinspike_rig::releases::FetchError;

pub type Result<T, E = Failure> = std::result::Result<T, E>;

/// How a command ends, in the order in which one outranks another.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    Fine,
    Unmeasured,
    ChangedOrBroken,
    BadUsage,
}

impl Exit {
    pub fn code(self) -> u8 {
        match self {
            Self::Fine => 0,
            Self::ChangedOrBroken => 1,
            Self::BadUsage => 2,
            Self::Unmeasured => 3,
        }
    }
}

/// Why a command could not do its job. The message names the cause and the way out.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Failure {
    pub exit: Exit,
    pub message: String,
}

impl Failure {
    pub fn usage(message: impl Display) -> Self {
        Self { exit: Exit::BadUsage, message: format!("{message:#}") }
    }

    pub fn unmeasured(message: impl Display) -> Self {
        Self { exit: Exit::Unmeasured, message: format!("{message:#}") }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let exit = match error {
            Error::Program { .. } => Exit::Unmeasured,
            Error::Refused { reason: Refusal::LoginDenied | Refusal::LoginExpired, .. } => {
                Exit::ChangedOrBroken
            }
            _ => Exit::BadUsage,
        };
        Self { exit, message: error.to_string() }
    }
}

impl From<FetchError> for Failure {
    fn from(error: FetchError) -> Self {
        match error {
            FetchError::NotPublished(_) => {
                Self::usage(format!("{error}; `pinspike list --published` shows what is"))
            }
            _ => Self::unmeasured(error),
        }
    }
}
