//! Checks on sessions.

mod attribution;
mod catalog;
mod composer;
mod context;
mod daemon;
mod defaults;
mod exec;
pub mod issuer;
mod login;
mod sandbox;
mod title;
mod trust;

use pinspike_lab::Spike;
use pinspike_lab::samples::SessionSamples;
use pinspike_rig::model::{Action, Step};

use crate::client;

pub fn spikes() -> Vec<Spike> {
    let groups = [
        attribution::spikes(),
        catalog::spikes(),
        composer::spikes(),
        context::spikes(),
        daemon::spikes(),
        defaults::spikes(),
        login::spikes(),
        sandbox::spikes(),
        title::spikes(),
    ];
    groups.into_iter().flatten().collect()
}

pub fn samples() -> SessionSamples {
    SessionSamples {
        tracked_instructions: "AGENTS.md",
        home_instructions: &["AGENTS.md", "AGENTS.override.md"],
        attribution: &[
            "Co-authored-by: Codex <noreply@openai.com>",
            "Co-authored-by: OpenAI Codex <bot@example.com>",
            "Co-authored-by: Assistant <assistant@openai.com>",
            "Generated with Codex",
            "🤖 Generated with [Codex](https://example.com)",
        ],
        lookalikes: &["Teach the parser about Codex rollouts", "Bump the openai.com client"],
        effort_on_wire: defaults::effort,
        unconfined: &["--ask-for-approval", "never", "--sandbox", "danger-full-access"],
        // A direct call runs even where the model is offered code mode.
        other_shell_call: |command| Step::call(client::call(&Action::Shell(command), false)),
        trust_verdict: trust::verdict,
    }
}
