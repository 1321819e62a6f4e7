//! Inputs for the checks on unattended sessions.

use std::path::Path;

use anyhow::Result;
use pinspike_lab::Lab;
use pinspike_lab::samples::SessionSamples;
use pinspike_rig::model::Step;
use pinspike_spikes_common::trust_question;

use crate::turns::ALLOW_TOOLS;

pub fn samples() -> SessionSamples {
    SessionSamples {
        tracked_instructions: "CLAUDE.md",
        home_instructions: &["CLAUDE.md"],
        attribution: &[
            "Co-Authored-By: Claude <noreply@anthropic.com>",
            "  Co-authored-by: Claude Opus 4.8 (1M context) <noreply@anthropic.com> ",
            "Co-authored-by: claude[bot] <1+claude[bot]@users.noreply.example.com>",
            "🤖 Generated with [Claude Code](https://example.com)",
            "Generated with Claude Code",
        ],
        lookalikes: &[
            "Teach the parser about Claude Code transcripts",
            "Co-authored-by: Claude <claude@example.com>",
            "Co-authored-by: A Person <person@anthropic.com>",
            "Co-authored-by: A Person <noreply@anthropic.com.example>",
            "Fix the table that was generated with Claude Code",
        ],
        effort_on_wire: |request| request.body["output_config"]["effort"].as_str(),
        unconfined: &[ALLOW_TOOLS],
        other_shell_call: Step::shell,
        trust_verdict,
    }
}

/// Only the terminal tells: every other way of running skips the question.
fn trust_verdict(lab: &Lab, workspace: &Path) -> Result<String> {
    let mut command = lab.command();
    command.current_dir(workspace);
    Ok(if trust_question(lab, command)?.is_some() { "untrusted" } else { "trusted" }.into())
}
