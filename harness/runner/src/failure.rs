//! Why a command could not do its job.

use std::fmt::Display;

use pinspike_contract::{Error, Refusal};
use pinspike_records::Exit;
use pinspike_rig::releases::FetchError;

pub type Result<T, E = Failure> = std::result::Result<T, E>;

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
