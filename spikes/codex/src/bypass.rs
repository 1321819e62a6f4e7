//! The flags that relax approvals.

use std::process::Command;

use anyhow::{Context, Result, bail};
use pinspike_contract::Bypass;
use pinspike_lab::Lab;
use pinspike_spikes_common::spawn::BypassLevels;

use crate::rollout::{payload, text};

const APPROVE_FOR_ME: &str = "--approve-for-me";
const NO_SANDBOX: &str = "--dangerously-bypass-approvals-and-sandbox";

pub static LEVELS: BypassLevels = BypassLevels { grant, has_level, granted };

/// The complaint of Codex's argument parser, if it does not know `flag`. Otherwise, with no
/// terminal, Codex stops just after parsing.
fn complaint(lab: &Lab, flag: &str) -> Result<Option<String>> {
    let output = lab.run(lab.command().arg(flag))?;
    Ok(output
        .stderr
        .lines()
        .find(|line| line.contains("unexpected argument") && line.contains(flag))
        .map(String::from))
}

fn grant(argv: &[String]) -> Option<Bypass> {
    let has = |texts: &[&str]| argv.iter().any(|argument| texts.iter().any(|text| argument.contains(text)));
    if has(&[NO_SANDBOX, "--yolo", "danger-full-access"]) {
        Some(Bypass::NoSandbox)
    } else {
        has(&[APPROVE_FOR_ME]).then_some(Bypass::Activate)
    }
}

fn has_level(lab: &Lab, level: Bypass) -> Result<bool> {
    Ok(match level {
        Bypass::Enable => false,
        Bypass::Activate => complaint(lab, APPROVE_FOR_ME)?.is_none(),
        Bypass::NoSandbox => complaint(lab, NO_SANDBOX)?.is_none(),
    })
}

/// Starts the TUI with `command`, which ends in `prompt`, and reads what the turn ran under.
fn granted(lab: &Lab, command: Command, prompt: &str) -> Result<Option<Bypass>> {
    let turn = lab.model().reply(prompt, "done");
    let tui = lab.launch(command)?;
    if let Some(question) = tui.dialog_before(&turn)? {
        bail!("a dialog is in the way: {question}");
    }
    // The context is written before the prompt.
    let session = lab.session_with(prompt)?;
    let context = session
        .records
        .iter()
        .find_map(|record| payload(record, "turn_context"))
        .context("the rollout has no turn_context")?;
    Ok(
        match (
            text(context, "approval_policy"),
            text(&context["sandbox_policy"], "type"),
            text(context, "approvals_reviewer"),
        ) {
            ("never", "danger-full-access", _) => Some(Bypass::NoSandbox),
            (_, "workspace-write", "auto_review") => Some(Bypass::Activate),
            _ => None,
        },
    )
}
