//! Flaws in seeding.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use pinspike_contract::{Description, Installation, Result, Seed};

use crate::files::{files, rewrite};
use crate::flawed::{Flaw, Sound};

pub fn flaws() -> Vec<Flaw> {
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
        Flaw {
            seed: |sound, cli, seed| {
                let changed = sound.seed(cli, seed);
                let file = seed.workspace.join(sound.describe().context_file.unwrap());
                fs::write(file, seed.context.as_ref().unwrap()).unwrap();
                changed
            },
            ..Flaw::of("seed.context-file", "overwrites-a-tracked-file", "changes to tracked files")
        },
        Flaw {
            describe: |sound| Description { context_file: Some("README.md".into()), ..sound.describe() },
            ..Flaw::of("seed.context-file", "uses-a-shared-name", "not a `.local` name")
        },
        Flaw {
            seed: |sound, cli, seed| {
                sound.seed(cli, seed).inspect(|_| fs::write(main_exclude_file(&seed.workspace), "").unwrap())
            },
            ..Flaw::of("seed.clean-tree", "excludes-nothing", ".local")
        },
        Flaw {
            seed: |sound, cli, seed| {
                sound.seed(cli, seed).inspect(|_| fs::write(main_exclude_file(&seed.workspace), "*").unwrap())
            },
            ..Flaw::of("seed.clean-tree", "excludes-everything", "work.md")
        },
        Flaw {
            seed: |sound, _, seed| {
                sound.seed(&Installation::new(sound.identity(), sound.identity().own_home()?), seed)
            },
            ..Flaw::of("seed.contained", "writes-to-the-default-home", "the user's home")
        },
        Flaw {
            seed: |sound, cli, _| sound.seed(cli, &Seed::new(cli.home())),
            also: &[("trust.seeded", "stopped at a dialog")],
            ..Flaw::of("seed.accepted", "trusts-another-folder", "untrusted")
        },
        Flaw {
            seed: |sound, cli, seed| sound.seed(cli, &Seed { context: None, ..seed.clone() }),
            ..Flaw::of("context.reaches-model", "writes-no-context", "lacks the context")
        },
        Flaw {
            seed: |sound, cli, seed| {
                sound
                    .seed(cli, seed)
                    .inspect(|_| rewrite(&seed.workspace, |text| text.replace("@AGENTS.md", "")))
            },
            ..Flaw::of("context.keeps-agents", "hides-the-agents-file", "lacks marker-in-agents")
        },
        Flaw {
            seed: |sound, cli, seed| {
                sound.seed(cli, seed).inspect(|_| rewrite(&seed.workspace.join(".claude"), |_| "{}".into()))
            },
            ..Flaw::of("attribution.off", "leaves-attribution-on", "co-author's address")
        },
        Flaw {
            seed: seed_a_copy,
            also: &[("seed.special-files", "two files")],
            ..Flaw::of("seed.concurrent-save", "replaces-what-it-read", "that save is lost")
        },
        Flaw {
            seed: |sound, cli, seed| {
                let mut changed = sound.seed(cli, seed)?;
                changed.retain(|file| {
                    !(file.to_string_lossy().contains("/.git/modules/") && fs::remove_file(file).is_ok())
                });
                Ok(changed)
            },
            ..Flaw::of("seed.submodule", "excludes-in-the-outer-checkout-alone", "a submodule")
        },
    ]
}

fn main_exclude_file(workspace: &Path) -> PathBuf {
    let git =
        Command::new("git").current_dir(workspace).args(["rev-parse", "--git-path", "info/exclude"]).output();
    workspace.join(String::from_utf8(git.unwrap().stdout).unwrap().trim_end())
}

/// Reads each file once, and renames the result over it.
fn seed_a_copy(sound: Sound, cli: &Installation, seed: &Seed) -> Result<Vec<PathBuf>> {
    let (copy, originals) = (tempfile::tempdir_in(cli.home().parent().unwrap()).unwrap(), files(cli.home()));
    let copied = |file: &Path| copy.path().join(file.file_name().unwrap());
    originals.iter().for_each(|file| _ = fs::copy(file, copied(file)).unwrap());
    sound.seed(&Installation::new(sound.identity(), copy.path()), seed)?;
    originals.iter().for_each(|file| fs::rename(copied(file), file).unwrap());
    Ok(originals)
}
