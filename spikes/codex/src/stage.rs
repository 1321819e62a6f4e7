//! Codex in a room.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use pinspike_contract::{Identity, Version};
use pinspike_lab::{Headless, Parts, Sdks, Stage, Staging, Trust};
use pinspike_rig::model::{Action, Client, Step};
use pinspike_rig::releases::{Package, Platform};
use pinspike_rig::room::OutsideFiles;
use pinspike_spikes_common::context::Instructions;
use pinspike_spikes_common::rollout::Tools;

use crate::client::{self, CodexClient};
use crate::{
    attribution, bypass, config, deploy, hooks, interfaces, login, rollout, screen, spawn, trust, usage,
};

static SDKS: Sdks = Sdks {
    bundled: &[
        "@openai/codex*/vendor/*/bin/codex",
        "@openai/codex*/vendor/*/codex/codex",
        "codex_cli_bin/bin/codex",
    ],
    // An SDK's `baseUrl` is a setting of the built-in provider, so it selects that one. The option must
    // stand beside its like: those after a subcommand replace those before it.
    before_launch: r#"case "$*" in *model_provider=*) ;; *openai_base_url=*)
  for word; do
    shift; set -- "$@" "$word"
    case $word in openai_base_url=*) set -- "$@" --config model_provider=openai ;; esac
  done
esac"#,
};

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

    fn set_up_home(&self, home: &Path, staging: Staging) -> Result<()> {
        config::create(home, staging)
    }

    fn parts(&self) -> Parts {
        crate::surface::parts()
            .with(&screen::UI)
            .with(&rollout::STORE)
            .with(&rollout::RESUMABLE)
            .with(&crate::untidy::UNTIDY)
            .with(&Headless { arguments: &["exec"] })
            .with(&SDKS)
            .with(&Trust { grant: config::trust })
            .with(&trust::TRUST_FILE)
            .with(&interfaces::INTERFACES)
            .with(&login::LOGIN)
            .with(&hooks::HOOKS)
            .with(&deploy::DEPLOYABLE)
            .with(&usage::HISTORY)
            .with(&spawn::COMMAND_LINE)
            .with(&bypass::LEVELS)
            .with(&spawn::DIALOGS)
            .with(&deploy::REJECTIONS)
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
            "The account's own service: under `--stock` its address is the stand-in's, with no TLS, no apps and no limits to show.",
            "The background daemon's updates, and the daemon at all in an unsealed room.",
        ]
    }
}

fn executable(package: &Path) -> Option<PathBuf> {
    let triple = fs::read_dir(package.join("vendor")).ok()?.flatten().next()?.path();
    ["bin/codex", "codex/codex"].iter().map(|place| triple.join(place)).find(|path| path.is_file())
}
