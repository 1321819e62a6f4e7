//! `spawn.argv`: the command line, as a fake CLI receives it.

use anyhow::{Context, Result};
use pinspike_contract::{Operation, Spawn};
use pinspike_lab::{Check, Lab, Observation, Part, Spike, UnderTest, agree, demand};
use pinspike_rig::model::Request;

/// The CLI takes a prompt, a model and an effort as arguments.
pub struct CommandLine {
    /// One of its subcommands, which as a prompt must stay a prompt.
    pub subcommand: &'static str,
    /// A model and an effort that every pin takes.
    pub model: (&'static str, &'static str),
    /// The reasoning effort that a request asks for.
    pub effort_on_wire: fn(&Request) -> Option<&str>,
    /// Text that no argument but the prompt may hold.
    pub forbidden: &'static [&'static str],
    /// Text that no argument may hold unless fewer approvals were asked for.
    pub relaxing: &'static [&'static str],
}

impl Part for CommandLine {
    const NAME: &str = "prompt argument";
}

pub fn spike() -> Spike {
    let check = Check::obligation(
        "spawn.argv",
        &[Operation::Argv],
        "Does the prompt arrive as one intact argument, with no forbidden flag?",
    )
    .why("A prompt that is split, or read as a flag or a subcommand, starts the wrong session or none.");
    Spike::proof(check, spawn_argv)
}

fn spawn_argv(lab: &Lab, provider: &UnderTest) -> Result<Observation> {
    let cli = lab.part::<CommandLine>()?;
    let (model, effort) = cli.model;
    let chosen = Spawn {
        unattended: true,
        model: Some(model.into()),
        effort: Some(effort.into()),
        ..Spawn::default()
    };
    let cases = [
        (Spawn::default(), "two  words, 'single' \"double\" $(sub) `tick` \\ *\nsecond line: é日本"),
        (Spawn::default(), cli.subcommand),
        (chosen, "--help"),
    ];
    for (spawn, prompt) in cases {
        let spawn = Spawn { prompt: Some(prompt.into()), ..spawn };
        let fake = lab.fake([])?;
        lab.run(&mut lab.command_from(&provider.argv(&spawn)?)?)?;
        let received = fake.calls()?.pop().unwrap_or_default();
        let case = || format!("the CLI received {received:?}");

        // Some CLIs look for a subcommand even after `--`, and only a space after the word stops them.
        let spaced = |last: &&str| prompt == cli.subcommand && last.strip_suffix(' ') == Some(prompt);
        let last = received.last().map(String::as_str);
        agree(format!("{spawn:?}"), &Some(prompt), &last.filter(spaced).map(|_| prompt).or(last))
            .with_context(case)?;
        let flags = &received[..received.len() - 1];
        let could_be_misread = prompt.starts_with('-') || prompt == cli.subcommand;
        demand(!could_be_misread || flags.iter().any(|flag| flag == "--"), "no `--` comes before the prompt")
            .with_context(case)?;
        let relaxing = if spawn.unattended { &[] } else { cli.relaxing };
        for unwanted in cli.forbidden.iter().chain(relaxing) {
            demand(
                !flags.iter().any(|flag| flag.contains(unwanted)),
                format!("`{unwanted}` must not appear"),
            )
            .with_context(case)?;
        }
        for asked in spawn.model.iter().chain(&spawn.effort) {
            demand(flags.iter().any(|flag| flag.contains(asked)), format!("`{asked}` was asked for"))
                .with_context(case)?;
        }
    }
    Ok(Observation::holds().citing("prompts", "quotes and line breaks, a subcommand's name, a flag's name"))
}
