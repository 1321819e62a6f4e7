//! Flaws in command lines.

use std::process::Command;

use pinspike_contract::{Bypass, Installation, Spawn};

use crate::flawed::Flaw;

pub fn flaws() -> Vec<Flaw> {
    vec![
        Flaw {
            argv: |sound, cli, spawn| {
                Ok(sound
                    .argv(cli, spawn)?
                    .iter()
                    .flat_map(|word| word.split('\n'))
                    .map(str::to_owned)
                    .collect())
            },
            ..Flaw::of("spawn.argv", "splits-the-prompt", "expected")
        },
        Flaw {
            argv: |sound, cli, spawn| {
                Ok(sound.argv(cli, spawn)?.into_iter().filter(|word| word != "--").collect())
            },
            ..Flaw::of("spawn.argv", "lets-a-prompt-be-a-flag", "no `--`")
        },
        Flaw {
            argv: |sound, cli, spawn| sound.argv(cli, &Spawn { unattended: true, ..spawn.clone() }),
            ..Flaw::of("spawn.argv", "is-always-unattended", "must not appear")
        },
        Flaw {
            argv: |sound, cli, spawn| {
                sound.argv(cli, &Spawn { bypass: Some(Bypass::NoSandbox), ..spawn.clone() })
            },
            also: &[("spawn.levels", "level")],
            ..Flaw::of("spawn.bypass", "grants-the-strongest-level", "the grant of")
        },
        Flaw {
            argv: |sound, cli, spawn| sound.argv(cli, &Spawn { bypass: None, ..spawn.clone() }),
            ..Flaw::of("spawn.bypass", "ignores-the-level", "the grant of")
        },
        Flaw {
            argv: |_, cli, spawn| Ok(cli.launcher().iter().chain(&spawn.prompt).cloned().collect()),
            ..Flaw::of("spawn.no-daemon", "passes-the-prompt-alone", "processes left")
        },
        Flaw {
            argv: |sound, cli, spawn| sound.argv(cli, &Spawn { effort: None, ..spawn.clone() }),
            ..Flaw::of("spawn.unattended", "ignores-the-effort", "effort on the wire")
        },
        Flaw {
            argv: |sound, cli, spawn| {
                sound
                    .argv(cli, spawn)
                    .or_else(|_| sound.argv(cli, &Spawn { unattended: false, ..spawn.clone() }))
            },
            ..Flaw::of(
                "spawn.unapproved-hooks",
                "starts-despite-unapproved-hooks",
                "the refusal for a new hook",
            )
        },
        Flaw {
            argv: |sound, cli, spawn| {
                Ok(sound
                    .argv(cli, spawn)?
                    .iter()
                    .map(|word| word.replace("McpServers\":true", "McpServers\":false"))
                    .collect())
            },
            ..Flaw::of("spawn.awkward-prompts", "leaves-servers-unapproved", "stopped at a dialog")
        },
        Flaw {
            argv: |sound, cli, spawn| sound.argv(&elsewhere(cli), spawn),
            also: &[("spawn.project-config", "the project's effort")],
            ..Flaw::of("spawn.dialogs", "does-not-look-at-the-workspace", "stopped at a dialog")
        },
        Flaw {
            launch: |sound, cli, spawn| {
                let folder = std::env::current_dir().unwrap();
                let mut command = sound.launch(&elsewhere(cli), spawn)?;
                command.current_dir(folder);
                Ok(command)
            },
            ..Flaw::of("spawn.unseeded", "launches-where-it-is-not-trusted", "stopped at a dialog")
        },
        Flaw {
            launch: |sound, cli, spawn| Ok(cli.command_for(&sound.argv(cli, spawn)?)),
            ..Flaw::of("spawn.environment", "passes-every-variable-on", "passed on")
        },
        Flaw {
            launch: |_, _, _| Ok(Command::new("true")),
            ..Flaw::of("spawn.launch", "launches-nothing", "last argument")
        },
        Flaw {
            launch: |sound, cli, spawn| {
                let mut command = sound.launch(cli, spawn)?;
                command.env_remove(sound.identity().home_variable);
                Ok(command)
            },
            ..Flaw::of("spawn.launch", "launches-in-the-default-home", "given-home")
        },
    ]
}

/// `cli` with no workspace, in a process that has left it.
fn elsewhere(cli: &Installation) -> Installation {
    std::env::set_current_dir("/").unwrap();
    Installation::new(cli.identity(), cli.home()).with_program(&cli.launcher()[0])
}
