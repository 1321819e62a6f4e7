//! Flaws in deploying a profile, and checking on one.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use pinspike_contract::{Diagnosis, Installation, Profile};
use regex::Regex;

use crate::files::{files, rewrite};
use crate::flawed::Flaw;

pub fn flaws() -> Vec<Flaw> {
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
        Flaw {
            deploy: |sound, cli, profile, dry_run| {
                sound.deploy(
                    cli,
                    &Profile { mcp_servers: Default::default(), ..profile.clone() },
                    dry_run,
                )?;
                sound.deploy(cli, profile, dry_run)
            },
            ..Flaw::of("deploy.added-keys", "replaces-its-servers-whole", "USERS_TOKEN")
        },
        Flaw {
            deploy: |sound, cli, profile, dry_run| {
                let done = sound.deploy(cli, profile, dry_run)?;
                for file in &done.changed {
                    fs::set_permissions(file, fs::Permissions::from_mode(0o644)).unwrap();
                }
                Ok(done)
            },
            ..Flaw::of("deploy.private", "leaves-files-open", "everyone can read")
        },
        Flaw {
            deploy: |sound, cli, profile, dry_run| {
                sound.deploy(cli, &Profile { segments: Vec::new(), ..profile.clone() }, dry_run)
            },
            ..Flaw::of("deploy.accepted", "writes-no-instructions", "did not reach the model")
        },
        Flaw {
            deploy: |sound, cli, profile, dry_run| {
                let done = sound.deploy(cli, profile, dry_run)?;
                rewrite(cli.home(), |text| {
                    Regex::new(r#"\{\s*"hooks": ?\[\]\s*\},"#).unwrap().replace_all(&text, "").into_owned()
                });
                Ok(done)
            },
            ..Flaw::of("deploy.keeps-trust", "closes-gaps-between-hooks", "the hooks that ran")
        },
        Flaw {
            deploy: |sound, cli, profile, dry_run| {
                let mut profile = profile.clone();
                profile
                    .mcp_servers
                    .insert("dropped".into(), [("command".into(), "true".into())].into_iter().collect());
                sound.deploy(cli, &profile, dry_run)
            },
            ..Flaw::of("deploy.after-mcp-add", "never-removes-a-server", "the servers that Codex lists")
        },
        Flaw {
            deploy: |sound, cli, profile, dry_run| sound.deploy(&without_binary(cli), profile, dry_run),
            ..Flaw::of("deploy.rejected", "deploys-without-asking", "was deployed, and the binary")
        },
        Flaw {
            doctor: |sound, cli, profile| sound.doctor(&without_binary(cli), profile),
            ..Flaw::of("doctor.rejected", "examines-without-asking", "wrong type was passed")
        },
        Flaw {
            doctor: |_, _, _| Ok(Diagnosis::default()),
            ..Flaw::of("doctor.agrees", "finds-nothing", "expected")
        },
    ]
}

fn without_binary(cli: &Installation) -> Installation {
    cli.clone().with_program("no-such-program")
}
