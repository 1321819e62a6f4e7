//! Flaws in spawning, status, recipes, transcripts and trust.

use std::fs;
use std::path::Path;

use pinspike_contract::{
    AuthState, AuthStatus, Event, Intent, Recipe, RecipeStep, Spawn, Transcript, TurnState,
};
use pinspike_kit::keys::{ENTER, PASTE_END, PASTE_START};

use crate::flawed::Flaw;

pub fn flaws() -> Vec<Flaw> {
    [spawning(), recipes(), transcripts(), seeding()].concat()
}

fn spawning() -> Vec<Flaw> {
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
            status: |sound, cli| {
                let state =
                    if sound.status(cli)?.state == AuthState::Out { AuthState::Error } else { AuthState::In };
                Ok(AuthStatus { state, method: None })
            },
            ..Flaw::of("auth.status", "takes-a-logout-for-an-error", "expected")
        },
    ]
}

fn recipes() -> Vec<Flaw> {
    fn bursts(keys: &[&str]) -> Recipe {
        Recipe { steps: keys.iter().map(|keys| RecipeStep::Keys((*keys).to_owned())).collect() }
    }
    vec![
        Flaw {
            recipe: |sound, cli, intent, state| match intent {
                Intent::Reply(text) => Ok(bursts(&[
                    &format!("{PASTE_START}{}{PASTE_END}", text.replace(['\r', '\x03', '\x04'], "")),
                    ENTER,
                ])),
                _ => sound.recipe(cli, intent, state),
            },
            ..Flaw::of("recipes.hazards", "pastes-text-as-it-is", "can end the paste")
        },
        Flaw {
            recipe: |sound, cli, intent, state| {
                if *intent == Intent::Clear {
                    Ok(bursts(&["/clear\r"]))
                } else {
                    sound.recipe(cli, intent, state)
                }
            },
            ..Flaw::of("recipes.hazards", "merges-text-and-enter", "shares a burst")
        },
        Flaw {
            recipe: |sound, cli, intent, state| {
                if *intent == Intent::Interrupt {
                    Ok(bursts(&["\x03"]))
                } else {
                    sound.recipe(cli, intent, state)
                }
            },
            ..Flaw::of("recipes.hazards", "interrupts-with-ctrl-c", "Ctrl-C")
        },
        Flaw {
            recipe: |sound, cli, intent, state| {
                sound.recipe(
                    cli,
                    intent,
                    if *intent == Intent::Interrupt { TurnState::Working } else { state },
                )
            },
            ..Flaw::of("recipes.hazards", "interrupts-when-idle", "when idle")
        },
    ]
}

fn transcripts() -> Vec<Flaw> {
    vec![
        Flaw {
            read: |sound, path, offset| {
                let read = sound.read(path, offset)?;
                let copies = |event: &Event| {
                    vec![event.clone(); if matches!(event, Event::User { .. }) { 2 } else { 1 }]
                };
                Ok(Transcript { events: read.events.iter().flat_map(copies).collect(), ..read })
            },
            ..Flaw::of("transcript.read", "reads-each-prompt-twice", "expected")
        },
        Flaw {
            read: |sound, path, offset| {
                let read = sound.read(path, offset)?;
                Ok(if fs::read(path).unwrap().ends_with(b"\n") {
                    read
                } else {
                    Transcript { events: Vec::new(), ..read }
                })
            },
            ..Flaw::of("transcript.read", "gives-up-on-a-torn-line", "cut in the middle")
        },
        Flaw {
            read: |sound, path, offset| {
                Ok(Transcript { state: TurnState::Idle, ..sound.read(path, offset)? })
            },
            ..Flaw::of("transcript.read", "is-always-idle", "`working`")
        },
        Flaw {
            read: |sound, path, _| sound.read(path, 0),
            ..Flaw::of("transcript.read", "ignores-the-offset", "resumed at")
        },
        Flaw {
            locate: |sound, home, workspace| sound.locate(home, &workspace.with_file_name("work")),
            ..Flaw::of("transcript.locate", "ignores-the-workspace", "another workspace")
        },
    ]
}

fn seeding() -> Vec<Flaw> {
    fn rewrite(folder: &Path, change: fn(String) -> String) {
        for file in
            fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_file())
        {
            fs::write(&file, change(fs::read_to_string(&file).unwrap())).unwrap();
        }
    }
    vec![
        Flaw {
            seed: |sound, cli, seed| {
                sound.seed(cli, seed).inspect(|_| rewrite(cli.home(), |text| text.replace('\r', "")))
            },
            ..Flaw::of("seed.idempotent", "changes-line-ends", "\\\\r\\\\n")
        },
        Flaw {
            seed: |sound, cli, seed| {
                sound.seed(cli, seed).inspect(|_| rewrite(cli.home(), |text| text + "\n"))
            },
            ..Flaw::of("seed.idempotent", "appends-every-time", "second seeding")
        },
        Flaw {
            seed: |sound, cli, seed| Ok(sound.seed(cli, seed).unwrap_or_default()),
            ..Flaw::of("seed.idempotent", "hides-a-damaged-file", "reported success")
        },
    ]
}
