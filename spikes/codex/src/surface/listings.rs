//! Small inventories, whose values are their own words.

use anyhow::{Result, ensure};
use pinspike_lab::{Check, ItemKind, Lab, Observation, Spike};
use pinspike_rig::model::Step;
use serde_json::Value;

use crate::rollout;

pub fn spikes() -> Vec<Spike> {
    let inventory = |id, owner, kind, question, why| Check::fact(id, question).why(why).words(owner, kind);
    let help = [
        inventory(
            "surface.subcommands",
            "codex",
            ItemKind::Subcommand,
            "Which subcommands does `--help` list?",
            "A subcommand that is gone is read as a prompt, and a new one takes a word that was a prompt.",
        ),
        inventory(
            "surface.flags",
            "codex",
            ItemKind::Flag,
            "Which flags do `--help` and `exec --help` list?",
            "A flag that is gone stops the launch.",
        ),
        inventory(
            "surface.features",
            "features",
            ItemKind::Setting,
            "Which feature switches are there, and which are on by default?",
            "A switch that flips is often the first sign of a change in behaviour.",
        ),
    ];
    let turn = [
        inventory(
            "surface.record-types",
            "rollout",
            ItemKind::Message,
            "Which record types does a turn with a tool call write?",
            "Readers and meters skip a new type in silence.",
        ),
        inventory(
            "surface.turn-defaults",
            "turn_context",
            ItemKind::SentField,
            "What does `turn_context` hold for an `exec` with no options?",
            "These are the settings that a wrapper gets without asking.",
        ),
    ];
    vec![Spike::facts(turn, from_a_turn), Spike::facts(help, from_help)]
}

/// An inventory, which counts only if the way of reading it finds an entry that every release has.
fn listing(entries: Vec<String>, landmark: &str) -> Result<Observation> {
    let readable = entries.iter().any(|entry| entry.starts_with(landmark));
    ensure!(readable, "the list cannot be read: {landmark} is not among {entries:?}");
    Ok(Observation::words(entries))
}

fn from_help(lab: &Lab) -> Result<()> {
    let help = lab.run_ok(lab.command().arg("--help"))?;
    lab.observe("surface.subcommands", || {
        let section =
            help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
        // A description that wraps is indented further than a name.
        let names = section
            .filter_map(|line| line.strip_prefix("  ")?.split(' ').next().filter(|name| !name.is_empty()));
        listing(names.map(str::to_owned).collect(), "exec")
    });
    lab.observe("surface.flags", || {
        let exec_help = lab.run_ok(lab.command().args(["exec", "--help"]))?;
        listing(
            flags(&help)
                .map(str::to_owned)
                .chain(flags(&exec_help).map(|flag| format!("exec:{flag}")))
                .collect(),
            "--model",
        )
    });
    lab.observe("surface.features", || {
        // A home with no config, since the stage's own sets some switches.
        let bare = lab.root().join("bare-home");
        std::fs::create_dir(&bare)?;
        let table = lab.run_ok(lab.cli_in(&bare).command().args(["features", "list"]))?;
        let switch = |line: &str| {
            Some(format!("{}={}", line.split_whitespace().next()?, line.split_whitespace().next_back()?))
        };
        listing(table.lines().filter_map(switch).collect(), "shell_tool")
    });
    Ok(())
}

fn flags(help: &str) -> impl Iterator<Item = &str> {
    let declarations = help.lines().filter(|line| line.starts_with("  -") || line.starts_with("      --"));
    declarations.filter_map(|line| line.split([' ', '[', '=']).find(|word| word.starts_with("--")))
}

fn from_a_turn(lab: &Lab) -> Result<()> {
    let run = |prompt: &str, options: &[&str], steps: Vec<Step>| {
        lab.headless(options, prompt, steps)?.stored()?.request()?;
        lab.session_with(prompt)
    };
    lab.observe("surface.record-types", || {
        let file = run(
            "use a tool",
            &["--sandbox", "danger-full-access"],
            vec![Step::think("A plan"), Step::shell("true")],
        )?;
        let name = |record: &Value| {
            let path = [&record["type"], &record["payload"]["type"], &record["payload"]["item"]["type"]];
            Vec::from_iter(path.into_iter().filter_map(Value::as_str)).join("/")
        };
        listing(file.records.iter().map(name).collect(), "session_meta")
    });
    lab.observe("surface.turn-defaults", || {
        let mut settings = Vec::new();
        if let Some(context) = run("just answer", &[], Vec::new())?
            .records
            .iter()
            .find_map(|record| rollout::payload(record, "turn_context"))
        {
            flatten("", context, &mut settings);
        }
        listing(settings, "approval_policy")
    });
    Ok(())
}

/// Each leaf as `path=value`, or its path alone where the value is prose or differs by run or machine.
fn flatten(path: &str, value: &Value, found: &mut Vec<String>) {
    let is_word = |text: &str| {
        text.len() <= 30 && text.chars().all(|letter| letter.is_alphanumeric() || "-_.:".contains(letter))
    };
    let is_steady =
        !["_id", "_ids", "date", "timezone", "_at", "_ms"].iter().any(|ending| path.ends_with(ending));
    match value {
        Value::Object(fields) if !fields.is_empty() => {
            fields.iter().for_each(|(key, field)| {
                flatten(format!("{path}.{key}").trim_start_matches('.'), field, found)
            });
        }
        Value::String(text) if is_steady && is_word(text) => found.push(format!("{path}={text}")),
        Value::Bool(_) | Value::Number(_) if is_steady => found.push(format!("{path}={value}")),
        _ => found.push(path.to_owned()),
    }
}
