//! Flaws in bypass levels, metering, deploying and hook payloads.

use std::fs;
use std::path::{Path, PathBuf};

use pinspike_contract::{Bypass, HookCall, HookOperation, Profile, Spawn, Usage};
use walkdir::WalkDir;

use crate::flawed::Flaw;

pub fn flaws() -> Vec<Flaw> {
    [bypassing(), metering(), deploying(), hooking()].concat()
}

fn files(folder: &Path) -> Vec<PathBuf> {
    let entries = WalkDir::new(folder).into_iter().flatten();
    entries.filter(|entry| entry.file_type().is_file()).map(|entry| entry.into_path()).collect()
}

fn bypassing() -> Vec<Flaw> {
    vec![
        Flaw {
            argv: |sound, cli, spawn| {
                sound.argv(cli, &Spawn { bypass: Some(Bypass::NoSandbox), ..spawn.clone() })
            },
            ..Flaw::of("spawn.bypass", "grants-the-strongest-level", "the grant of")
        },
        Flaw {
            argv: |sound, cli, spawn| sound.argv(cli, &Spawn { bypass: None, ..spawn.clone() }),
            ..Flaw::of("spawn.bypass", "ignores-the-level", "the grant of")
        },
    ]
}

fn metering() -> Vec<Flaw> {
    vec![
        Flaw {
            usage: |sound, home, since| {
                let alone = |path: PathBuf| {
                    let own_home = tempfile::tempdir().unwrap();
                    let copy = own_home.path().join(path.strip_prefix(home).unwrap());
                    fs::create_dir_all(copy.parent().unwrap()).unwrap();
                    fs::copy(path, copy).unwrap();
                    sound.usage(own_home.path(), since).map(|usage| usage.tokens)
                };
                Ok(Usage {
                    tokens: files(home).into_iter().map(alone).sum::<Result<_, _>>()?,
                    ..Usage::default()
                })
            },
            ..Flaw::of("usage.once", "sums-file-by-file", "expected")
        },
        Flaw {
            usage: |sound, home, since| {
                let mut usage = sound.usage(home, since)?;
                usage.tokens.input += usage.tokens.cached_input;
                Ok(usage)
            },
            ..Flaw::of("usage.once", "counts-cached-input-twice", "expected")
        },
    ]
}

fn deploying() -> Vec<Flaw> {
    vec![
        Flaw {
            deploy: |sound, cli, profile, dry_run| {
                if !dry_run {
                    files(cli.home()).iter().for_each(|file| fs::remove_file(file).unwrap());
                }
                sound.deploy(cli, profile, dry_run)
            },
            ..Flaw::of("deploy.merge", "starts-afresh", "lost or moved")
        },
        Flaw {
            deploy: |sound, cli, profile, _| sound.deploy(cli, profile, false),
            ..Flaw::of("deploy.merge", "writes-in-a-dry-run", "a dry run changed files")
        },
        Flaw {
            deploy: |sound, cli, profile, dry_run| {
                let mut deployment = sound.deploy(cli, profile, dry_run)?;
                deployment.diff += &format!("{:?}", profile.mcp_servers);
                Ok(deployment)
            },
            ..Flaw::of("deploy.merge", "shows-secrets", "secret")
        },
        Flaw {
            deploy: |sound, cli, profile, dry_run| {
                sound.deploy(cli, &Profile { hooks: Vec::new(), ..profile.clone() }, dry_run)?;
                sound.deploy(cli, profile, dry_run)
            },
            ..Flaw::of("deploy.merge", "rewrites-its-hooks-every-time", "second deploy")
        },
    ]
}

fn hooking() -> Vec<Flaw> {
    vec![
        Flaw {
            hook: |sound, payload| {
                let mut call = sound.parse(payload)?;
                call.edits.pop();
                Ok(call)
            },
            ..Flaw::of("hooks.paths", "misses-the-last-path", "expected")
        },
        Flaw {
            hook: |sound, payload| {
                let call = sound.parse(payload)?;
                Ok(HookCall { gateable: call.gateable || call.operation == HookOperation::Shell, ..call })
            },
            ..Flaw::of("hooks.paths", "takes-a-command-for-harmless", "reported as gateable")
        },
    ]
}
