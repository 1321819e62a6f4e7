//! `spawn.argv`: the command line, as a fake CLI receives it.

use anyhow::{Context, Result};
use pinspike_contract::{Operation, Spawn};
use pinspike_lab::{Check, Lab, Observation, Spike, agree, demand};

pub fn spike() -> Spike {
    let check = Check::obligation(
        "spawn.argv",
        &[Operation::Argv],
        "Does the prompt arrive as one intact argument, with no forbidden flag?",
    )
    .why("A prompt that is split, or read as a flag or a subcommand, starts the wrong session or none.");
    Spike::new(check, spawn_argv)
}

fn spawn_argv(lab: &Lab) -> Result<Observation> {
    let samples = lab.stage().core_samples();
    let (model, effort) = samples.model;
    let chosen = Spawn {
        unattended: true,
        model: Some(model.into()),
        effort: Some(effort.into()),
        ..Spawn::default()
    };
    let cases = [
        (Spawn::default(), "two  words, 'single' \"double\" $(sub) `tick` \\ *\nsecond line: é日本"),
        (Spawn::default(), samples.subcommand),
        (chosen, "--help"),
    ];
    for (spawn, prompt) in cases {
        let spawn = Spawn { prompt: Some(prompt.into()), ..spawn };
        let fake = lab.fake([])?;
        lab.run(&mut lab.command_from(&lab.provider().argv(&lab.cli(), &spawn)?)?)?;
        let received = fake.calls()?.pop().unwrap_or_default();
        let case = || format!("the CLI received {received:?}");

        // Some CLIs look for a subcommand even after `--`, and only a space after the word stops them.
        let spaced = |last: &&str| prompt == samples.subcommand && last.strip_suffix(' ') == Some(prompt);
        let last = received.last().map(String::as_str);
        agree(format!("{spawn:?}"), &Some(prompt), &last.filter(spaced).map(|_| prompt).or(last))
            .with_context(case)?;
        let flags = &received[..received.len() - 1];
        let could_be_misread = prompt.starts_with('-') || prompt == samples.subcommand;
        demand(!could_be_misread || flags.iter().any(|flag| flag == "--"), "no `--` comes before the prompt")
            .with_context(case)?;
        let relaxing = if spawn.unattended { &[] } else { samples.relaxing_arguments };
        for unwanted in samples.forbidden_arguments.iter().chain(relaxing) {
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
