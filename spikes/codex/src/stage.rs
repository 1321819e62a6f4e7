//! Codex in a room.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use pinspike_contract::{Identity, Version};
use pinspike_lab::{Headless, Parts, Stage, Trust};
use pinspike_rig::model::{Action, Client, Step};
use pinspike_rig::releases::{Package, Platform};
use pinspike_rig::room::OutsideFiles;
use pinspike_spikes_common::context::Instructions;
use pinspike_spikes_common::rollout::Tools;

use crate::client::{self, CodexClient};
use crate::{attribution, bypass, config, deploy, hooks, login, rollout, screen, spawn, trust, usage};

/// The stage for the Codex CLI.
#[derive(Debug, Clone, Copy)]
pub struct CodexStage;

impl Stage for CodexStage {
    fn identity(&self) -> Identity {
        Identity {
            id: "codex",
            title: "Codex",
            command: "codex",
            home_variable: "CODEX_HOME",
            default_home: ".codex",
            release: |output| {
                output.lines().find_map(|line| line.strip_prefix("codex-cli ")?.trim().parse().ok())
            },
        }
    }

    fn package(&self, platform: Platform) -> Package {
        Package { name: "@openai/codex".into(), version_suffix: format!("-{platform}"), executable }
    }

    fn outside_files(&self) -> OutsideFiles {
        crate::outside::FILES
    }

    fn client(&self) -> &'static dyn Client {
        &CodexClient
    }

    fn environment(&self, model_url: &str, _stock: bool) -> Vec<(&'static str, String)> {
        vec![
            ("CODEX_REVOKE_TOKEN_URL_OVERRIDE", format!("{model_url}/oauth/revoke")),
            ("CODEX_REFRESH_TOKEN_URL_OVERRIDE", format!("{model_url}/oauth/token")),
        ]
    }

    fn set_up_home(&self, home: &Path, model_url: &str, stock: bool) -> Result<()> {
        config::create(home, model_url, stock)
    }

    fn parts(&self) -> Parts {
        Parts::default()
            .with(&screen::UI)
            .with(&rollout::STORE)
            .with(&Headless { arguments: &["exec"] })
            .with(&Trust { grant: config::trust })
            .with(&trust::TRUST_FILE)
            .with(&login::LOGIN)
            .with(&hooks::HOOKS)
            .with(&deploy::DEPLOYABLE)
            .with(&usage::HISTORY)
            .with(&spawn::COMMAND_LINE)
            .with(&bypass::LEVELS)
            .with(&attribution::ATTRIBUTION)
            .with(&Instructions { tracked: "AGENTS.md", in_home: &["AGENTS.md", "AGENTS.override.md"] })
            // A direct call runs even where the model is offered code mode.
            .with(&Tools {
                other_shell_call: |command| Step::call(client::call(&Action::Shell(command), false)),
            })
    }

    fn version_line(&self, release: &Version) -> String {
        format!("codex-cli {release}")
    }

    fn not_measured(&self) -> &'static [&'static str] {
        &[
            "A real login, and token refresh: the issuer here is a stand-in, and the tokens are made up.",
            "What a real model chooses to do, and the service's answer to a slug that it does not know.",
            "Switches that the service flips for an account, and the model list that it serves.",
            "Sessions that run through the background daemon: the stage turns it off, except to see what outlives the TUI.",
        ]
    }
}

fn executable(package: &Path) -> Option<PathBuf> {
    let triple = fs::read_dir(package.join("vendor")).ok()?.flatten().next()?.path();
    ["bin/codex", "codex/codex"].iter().map(|place| triple.join(place)).find(|path| path.is_file())
}
