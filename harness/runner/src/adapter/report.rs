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
        Self { kind, reason: error.refusal(), message: error.to_string() }
    }
}

impl From<Error> for ErrorReport {
    fn from(error: Error) -> Self {
        Self::from(&error)
    }
}

impl From<ErrorReport> for Error {
    fn from(report: ErrorReport) -> Self {
        match report.kind {
            ErrorKind::Absent => Self::Absent(format!("what was asked ({})", report.message)),
            _ => Self::refused(report.reason.unwrap_or(Refusal::Other), report.message),
        }
    }
}
