//! The flags that relax approvals.

use std::process::Command;

use anyhow::{Result, bail};
use pinspike_contract::{Bypass, Operation};
use pinspike_lab::{Check, Lab, Observation, Spike};
use pinspike_spikes_common::spawn::BypassLevels;
use serde_json::Value;

use crate::rollout;
use crate::rollout::text;

const APPROVE_FOR_ME: &str = "--approve-for-me";
const NO_SANDBOX: &str = "--dangerously-bypass-approvals-and-sandbox";

pub static LEVELS: BypassLevels = BypassLevels { grant, has_level, granted };

pub fn spikes() -> Vec<Spike> {
    let approve = Check::fact("flags.approve-for-me", "Is `--approve-for-me` accepted?")
        .why("It is the only way to stop the questions and keep the sandbox.")
        .informs(Operation::Launch);
    let no_sandbox = Check::fact(
        "flags.no-sandbox",
        "Which policies does `--dangerously-bypass-approvals-and-sandbox` set?",
    )
    .why("A launcher must know exactly what it grants.")
    .informs(Operation::Launch);
    vec![Spike::fact(approve, approve_for_me), Spike::fact(no_sandbox, no_sandbox_flag)]
}

/// What a turn ran under, from its `turn_context`.
struct Policies {
    approval: String,
    sandbox: String,
    reviewer: String,
}

impl Policies {
    /// Starts the TUI with `command`, which ends in `prompt`.
    fn of(lab: &Lab, command: Command, prompt: &str) -> Result<Self> {
        lab.trust(lab.workspace())?;
        let turn = lab.model().reply(prompt, "done");
        let tui = lab.launch(command)?;
        if let Some(question) = tui.dialog_before(&turn)? {
            bail!("a dialog is in the way: {question}");
        }
        let read = |context: &Value| Self {
            approval: text(context, "approval_policy").to_owned(),
            reviewer: text(context, "approvals_reviewer").to_owned(),
            sandbox: text(&context["sandbox_policy"], "type").to_owned(),
        };
        // The context is written before the prompt.
        match lab
            .session_with(prompt)?
            .records
            .iter()
            .find_map(|record| rollout::payload(record, "turn_context"))
        {
            Some(context) => Ok(read(context)),
            None => bail!("the rollout has no turn_context"),
        }
    }

    fn under(lab: &Lab, flags: &[&str], prompt: &str) -> Result<Self> {
        let mut command = lab.session_command()?;
        command.args(flags).arg(prompt);
        Self::of(lab, command, prompt)
    }

    fn both(&self) -> String {
        format!("{} {}", self.approval, self.sandbox)
    }
}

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

fn approve_for_me(lab: &Lab) -> Result<Observation> {
    Ok(match complaint(lab, APPROVE_FOR_ME)? {
        Some(complaint) => Observation::seen("rejected").citing("stderr", complaint),
        None => Observation::seen("accepted")
            .citing("turn_context", Policies::under(lab, &[APPROVE_FOR_ME], "with the flag")?.both()),
    })
}

fn no_sandbox_flag(lab: &Lab) -> Result<Observation> {
    let flagged = Policies::under(lab, &[NO_SANDBOX], "with the flag")?.both();
    let plain = Policies::under(lab, &[], "with no flag")?.both();
    Ok(Observation::seen(&flagged).citing("with no flag", &plain).control(
        "the policies with no flag",
        "other",
        if plain == flagged { "the same" } else { "other" },
    ))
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

fn granted(lab: &Lab, command: Command, prompt: &str) -> Result<Option<Bypass>> {
    let Policies { approval, sandbox, reviewer } = Policies::of(lab, command, prompt)?;
    Ok(match (approval.as_str(), sandbox.as_str(), reviewer.as_str()) {
        ("never", "danger-full-access", _) => Some(Bypass::NoSandbox),
        (_, "workspace-write", "auto_review") => Some(Bypass::Activate),
        _ => None,
    })
}
