//! A provider's error as JSON, for crossing from one process to another.

use serde::{Deserialize, Serialize};

use crate::{Error, Refusal};

/// What a failed operation prints under `"error"`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ErrorReport {
    /// Which kind of [`Error`] it is.
    #[serde(default)]
    pub kind: ErrorKind,
    /// Why it was refused.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<Refusal>,
    /// What a person should read.
    pub message: String,
    /// See [`Error::timed_out`].
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub timed_out: bool,
}

/// The kinds of [`Error`].
#[expect(missing_docs, reason = "each is the variant of that name")]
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

impl ErrorReport {
    /// What it means from an adapter. One is asked only for what it declared, so `absent` is a fault.
    pub fn into_error(self) -> Error {
        let Self { kind, reason, message, timed_out } = self;
        let program = "the adapter".to_owned();
        match kind {
            _ if timed_out => Error::Program { program, cause: format!("says: {message}"), timed_out },
            ErrorKind::Absent => Error::program(program, format!("calls what it declared absent: {message}")),
            _ => Error::refused(reason.unwrap_or(Refusal::Other), message),
        }
    }
}
