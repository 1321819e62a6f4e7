//! Claude Code in a room.

use std::path::{Path, PathBuf};

use anyhow::Result;
use pinspike_contract::{Identity, Version};
use pinspike_lab::{Headless, Parts, Sdks, Stage, Staging, Trust};
use pinspike_rig::model::{Client, Step};
use pinspike_rig::releases::{Package, Platform};
use pinspike_rig::room::OutsideFiles;
use pinspike_spikes_common::context::Instructions;
use pinspike_spikes_common::rollout::Tools;

use crate::client::ClaudeCodeClient;
use crate::screen::{ALLOW_TOOLS, ASK};
use crate::{attribution, deploy, home, hooks, interfaces, login, screen, spawn, transcript, trust, usage};

/// The stage for Claude Code.
#[derive(Debug, Clone, Copy)]
pub struct ClaudeCodeStage;

impl Stage for ClaudeCodeStage {
    fn identity(&self) -> Identity {
        Identity {
            id: "claude-code",
            title: "Claude Code",
            command: "claude",
            home_variable: "CLAUDE_CONFIG_DIR",
            default_home: ".claude",
            release: |output| {
                output.lines().find_map(|line| line.trim().strip_suffix(" (Claude Code)")?.parse().ok())
            },
        }
    }

    fn package(&self, platform: Platform) -> Package {
        Package {
            name: format!("@anthropic-ai/claude-code-{platform}"),
            version_suffix: String::new(),
            executable,
        }
    }

    fn outside_files(&self) -> OutsideFiles {
        crate::outside::FILES
    }

    fn client(&self) -> &'static dyn Client {
        &ClaudeCodeClient
    }

    fn environment(&self, model_url: &str, stock: bool) -> Vec<(&'static str, String)> {
        let quiet = home::QUIET.into_iter().filter(|_| !stock);
        let variables =
            [("ANTHROPIC_BASE_URL", model_url), ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1")];
        variables.into_iter().chain(quiet).map(|(name, value)| (name, value.to_owned())).collect()
    }

    fn set_up_home(&self, home: &Path, staging: Staging) -> Result<()> {
        home::create(home, staging.stock)
    }

    fn parts(&self) -> Parts {
        crate::surface::parts()
            .with(&screen::UI)
            .with(&transcript::STORE)
            .with(&transcript::RESUMABLE)
            .with(&crate::untidy::UNTIDY)
            .with(&Headless { arguments: &["--print", ASK, ALLOW_TOOLS] })
            .with(&Sdks {
                bundled: &["@anthropic-ai/claude-agent-sdk-*/claude", "claude_agent_sdk/_bundled/claude"],
                before_launch: "",
            })
            .with(&Trust { grant: home::trust })
            .with(&trust::TRUST_FILE)
            .with(&interfaces::INTERFACES)
            .with(&login::LOGIN)
            .with(&hooks::HOOKS)
            .with(&deploy::DEPLOYABLE)
            .with(&usage::HISTORY)
            .with(&spawn::COMMAND_LINE)
            .with(&spawn::LEVELS)
            .with(&spawn::DIALOGS)
            .with(&deploy::REJECTIONS)
            .with(&attribution::ATTRIBUTION)
            .with(&Instructions { tracked: "CLAUDE.md", in_home: &["CLAUDE.md"] })
            .with(&Tools { other_shell_call: Step::shell })
    }

    fn version_line(&self, release: &Version) -> String {
        format!("{release} (Claude Code)")
    }

    fn not_measured(&self) -> &'static [&'static str] {
        &[
            "Logging in, token refresh and the macOS keychain: the credentials here are made-up files.",
            "The list of models, and what a real model chooses to do.",
            "Auto mode, whose classifier is a model, and switches that the service flips for an account.",
            "Background sessions, managed settings, and key bindings other than the default ones.",
        ]
    }
}

fn executable(package: &Path) -> Option<PathBuf> {
    Some(package.join("claude")).filter(|path| path.is_file())
}
