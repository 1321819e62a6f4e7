//! Flaws in the catalog, the login, seeding, scrubbing and what a provider declares.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use pinspike_contract::{
    AuthState, AuthStatus, Capabilities, Description, Error, Installation, LoginOptions, LoginPrompt,
    ModelSource, Models, PendingLogin, Refusal, Result, Seed,
};

use crate::flawed::{Flaw, Sound};

pub fn flaws() -> Vec<Flaw> {
    [catalog(), login(), seeding(), declarations()].concat()
}

fn catalog() -> Vec<Flaw> {
    vec![
        Flaw {
            models: |sound, cli, patience| {
                Ok(Models { source: ModelSource::Probe, ..sound.models(cli, patience)? })
            },
            ..Flaw::of("catalog.probe", "does-not-mark-the-fallback", "a missing binary")
        },
        Flaw {
            models: |sound, cli, patience| sound.models(&cli.clone().with_program("false"), patience),
            ..Flaw::of("catalog.probe", "never-probes", "the recorded catalog")
        },
    ]
}

/// A sound login whose ending is changed.
struct Ending(Box<dyn PendingLogin>, fn(Result<AuthStatus>) -> Result<AuthStatus>);

impl PendingLogin for Ending {
    fn prompt(&self) -> &LoginPrompt {
        self.0.prompt()
    }

    fn submit_code(&mut self, code: &str) -> Result<()> {
        self.0.submit_code(code)
    }

    fn finish(self: Box<Self>) -> Result<AuthStatus> {
        self.1(self.0.finish())
    }
}

fn login() -> Vec<Flaw> {
    fn trust_the_exit(ended: Result<AuthStatus>) -> Result<AuthStatus> {
        match ended {
            Err(Error::Program { .. }) => Ok(AuthStatus { state: AuthState::In, method: None }),
            other => other,
        }
    }
    fn always_expired(ended: Result<AuthStatus>) -> Result<AuthStatus> {
        ended.map_err(|_| Error::refused(Refusal::LoginExpired, "expired"))
    }
    vec![
        Flaw {
            login: |sound, cli, options| sound.start(cli, &LoginOptions { force: true, ..options.clone() }),
            ..Flaw::of("auth.flow", "logs-in-over-a-login", "a second login")
        },
        Flaw {
            login: |sound, cli, options| Ok(Box::new(Ending(sound.start(cli, options)?, trust_the_exit))),
            ..Flaw::of("auth.flow", "does-not-ask-the-status", "does not bear out")
        },
        Flaw {
            login: |sound, cli, options| Ok(Box::new(Ending(sound.start(cli, options)?, always_expired))),
            ..Flaw::of("auth.flow", "takes-a-denial-for-expiry", "a denial")
        },
    ]
}

fn seeding() -> Vec<Flaw> {
    fn main_exclude_file(workspace: &Path) -> PathBuf {
        let git = Command::new("git")
            .current_dir(workspace)
            .args(["rev-parse", "--git-path", "info/exclude"])
            .output();
        workspace.join(String::from_utf8(git.unwrap().stdout).unwrap().trim_end())
    }
    vec![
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
    ]
}

fn declarations() -> Vec<Flaw> {
    fn with_pattern(sound: Sound, pattern: &str) -> Description {
        let mut description = sound.describe();
        description.scrub_patterns.push(pattern.to_owned());
        description
    }
    vec![
        Flaw {
            describe: |sound| with_pattern(sound, "^co-authored-by:"),
            ..Flaw::of("scrub.markers", "scrubs-every-co-author", "`regex`")
        },
        Flaw {
            describe: |sound| {
                let mut description = sound.describe();
                description.scrub_patterns = vec![description.scrub_patterns.join("|")];
                description
            },
            ..Flaw::of("scrub.markers", "uses-alternation", "`grep -iv`")
        },
        Flaw {
            describe: |sound| {
                let capabilities = Capabilities { deep_links: true, ..sound.describe().capabilities };
                Description { capabilities, ..sound.describe() }
            },
            ..Flaw::of("capabilities.honest", "claims-deep-links", "no guarantee proves it")
        },
        Flaw {
            seed: |sound, cli, seed| sound.seed(cli, &Seed { skills: None, ..seed.clone() }),
            ..Flaw::of("capabilities.honest", "copies-no-skill", "did not copy a skill")
        },
    ]
}
