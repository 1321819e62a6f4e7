//! Inputs for the checks on unattended sessions.

use std::path::Path;

use anyhow::Result;
use pinspike_contract::{AuthState, AuthStatus, LoginPrompt, Model, Refusal};
use pinspike_kit::process::Output;
use serde::{Deserialize, Serialize};

use crate::{Lab, Violation};
use pinspike_rig::model::{Request, Step};
use pinspike_rig::room::processes;

pub struct SessionSamples {
    /// The file of instructions that a repository tracks.
    pub tracked_instructions: &'static str,
    /// The files of instructions that a config home may hold, weakest first.
    pub home_instructions: &'static [&'static str],
    /// Attribution lines, as this CLI or its model writes them.
    pub attribution: &'static [&'static str],
    /// Lines that resemble those and must be kept.
    pub lookalikes: &'static [&'static str],
    /// The reasoning effort that a request asks for.
    pub effort_on_wire: fn(&Request) -> Option<&str>,
    /// Arguments for a session whose tools run with no approval and no sandbox.
    pub unconfined: &'static [&'static str],
    /// A call that runs a command in the CLI's other form of tool call, or [`Step::shell`] if it has one form.
    pub other_shell_call: fn(String) -> Step,
    /// The real binary's verdict on a workspace: `trusted`, `untrusted`, or how it failed.
    pub trust_verdict: fn(&Lab, &Path) -> Result<String>,
}

/// What the CLI printed when asked for its models, and what that means. The fixture `catalog`.
#[derive(Debug, Serialize, Deserialize)]
pub struct RecordedCatalog {
    pub arguments: Vec<String>,
    pub stdout: String,
    pub models: Vec<Model>,
}

/// What the CLI printed in a login that was approved, and in one that was denied. The fixture `login`.
#[derive(Debug, Serialize, Deserialize)]
pub struct RecordedLogin {
    pub arguments: Vec<String>,
    /// What the issuer gave it to show in the one that was approved.
    pub prompt: LoginPrompt,
    pub approved: Output,
    pub denied: Output,
}

/// How a provider's login ended, in a form that can be compared.
#[derive(Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Ending {
    Status(AuthState),
    Refused(Refusal),
    Failed(String),
}

impl From<pinspike_contract::Result<AuthStatus>> for Ending {
    fn from(ended: pinspike_contract::Result<AuthStatus>) -> Self {
        match ended {
            Ok(status) => Self::Status(status.state),
            Err(error) => error.refusal().map_or_else(|| Self::Failed(error.to_string()), Self::Refused),
        }
    }
}

/// Breaks the check if the room still has a process. One that was sent its end may take a moment to reach it.
pub fn demand_no_process(lab: &Lab) -> Result<()> {
    lab.wait("every process to end", || processes::descendants().is_empty().then_some(())).map_err(|_| {
        let left: Vec<_> =
            processes::descendants().iter().map(|process| process.arguments.join(" ")).collect();
        Violation::new(format!("processes were left running: {left:?}")).into()
    })
}
