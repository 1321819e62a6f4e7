//! A provider's error as JSON, for crossing from one process to another.

use pinspike_contract::{Error, Refusal};
use serde::{Deserialize, Serialize};

/// What a failed operation prints under `"error"`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ErrorReport {
    #[serde(default)]
    pub kind: ErrorKind,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<Refusal>,
    pub message: String,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub timed_out: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ErrorKind {
    Absent,
    #[default]
    Refused,
    Invalid,
    Io,
    Program,
}

impl From<&Error> for ErrorReport {
    fn from(error: &Error) -> Self {
        let kind = match error {
            Error::Absent(_) => ErrorKind::Absent,
            Error::Refused { .. } => ErrorKind::Refused,
            Error::Invalid { .. } => ErrorKind::Invalid,
            Error::Io { .. } => ErrorKind::Io,
            Error::Program { .. } => ErrorKind::Program,
        };
        Self { kind, reason: error.refusal(), message: error.to_string(), timed_out: error.timed_out() }
    }
}

impl From<Error> for ErrorReport {
    fn from(error: Error) -> Self {
        Self::from(&error)
    }
}

/// An adapter is asked only for what it has declared, so from it `absent` is a fault.
impl From<ErrorReport> for Error {
    fn from(ErrorReport { kind, reason, message, timed_out }: ErrorReport) -> Self {
        let program = "the adapter".to_owned();
        match kind {
            _ if timed_out => Self::Program { program, cause: format!("says: {message}"), timed_out },
            ErrorKind::Absent => Self::program(program, format!("calls what it declared absent: {message}")),
            _ => Self::refused(reason.unwrap_or(Refusal::Other), message),
        }
    }
}
