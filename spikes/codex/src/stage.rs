//! Codex in the rig.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use pinspike_contract::Operation;
use pinspike_rig::model::{Action, Request, Responses, ToolCall, Wire};
use pinspike_rig::releases::{Package, Platform};
use pinspike_rig::samples::{CoreSamples, ProfileSamples, SessionSamples};
use pinspike_rig::{Lab, Sight, Spike, Stage, TurnEnd};
use serde_json::Value;

use crate::{config, core, profiles, rollout, screen, sessions, tools, upgrade};

/// The stage for the Codex CLI.
#[derive(Debug, Clone, Copy)]
pub struct CodexStage;

impl Stage for CodexStage {
    fn package(&self, platform: Platform) -> Package {
        Package { name: "@openai/codex".into(), version_suffix: format!("-{platform}") }
    }

    fn executable(&self, package: &Path) -> Option<PathBuf> {
        let triple = fs::read_dir(package.join("vendor")).ok()?.flatten().next()?.path();
        ["bin/codex", "codex/codex"].iter().map(|place| triple.join(place)).find(|path| path.is_file())
    }

    fn wire(&self) -> &'static dyn Wire {
        &Responses
    }

    fn tool_call(&self, action: &Action, request: &Request) -> Result<ToolCall> {
        Ok(tools::call(action, tools::in_code_mode(request)))
    }

    fn side_answer(&self, request: &Request) -> Option<String> {
        let asks_for_title = request.body["text"]["format"]["schema"]["properties"].get("title").is_some();
        asks_for_title.then(|| r#"{"title":"Scripted"}"#.to_owned())
    }

    fn environment(&self, model_url: &str, _stock: bool) -> Vec<(&'static str, String)> {
        vec![
            ("CODEX_REVOKE_TOKEN_URL_OVERRIDE", format!("{model_url}/oauth/revoke")),
            ("CODEX_REFRESH_TOKEN_URL_OVERRIDE", format!("{model_url}/oauth/token")),
        ]
    }

    fn furnish(&self, lab: &Lab) -> Result<()> {
        config::furnish(lab, lab.home())
    }

    fn trust(&self, lab: &Lab, folder: &Path) -> Result<()> {
        config::trust(lab.home(), folder)
    }

    fn sight(&self, screen: &str) -> Sight {
        screen::sight(screen)
    }

    fn transcripts(&self, home: &Path) -> Vec<PathBuf> {
        rollout::files(home)
    }

    fn turn_end(&self, record: &Value) -> Option<TurnEnd> {
        rollout::turn_end(record)
    }

    fn redact(&self, record: &mut Value) {
        rollout::redact(record);
    }

    fn spikes(&self) -> Vec<Spike> {
        [core::spikes(), sessions::spikes(), profiles::spikes(), pinspike_spikes_common::spikes()]
            .into_iter()
            .flatten()
            .collect()
    }

    fn upgrade_spikes(&self) -> Vec<Spike> {
        upgrade::spikes()
    }

    fn core_samples(&self) -> CoreSamples {
        core::samples()
    }

    fn session_samples(&self) -> SessionSamples {
        sessions::samples()
    }

    fn profile_samples(&self) -> ProfileSamples {
        profiles::samples()
    }

    fn source_of(&self, operation: Operation) -> &'static str {
        match operation {
            Operation::Describe => "providers/codex/src/lib.rs",
            Operation::Argv | Operation::Launch => "providers/codex/src/spawn.rs",
            Operation::Seed => "providers/codex/src/seed.rs",
            Operation::Locate => "providers/codex/src/rollout/locate.rs",
            Operation::Read => "providers/codex/src/rollout/",
            Operation::Recipe => "providers/codex/src/recipes.rs",
            Operation::Status | Operation::Logout => "providers/codex/src/auth.rs",
            Operation::Login => "providers/codex/src/login.rs",
            Operation::Models => "providers/codex/src/catalog.rs",
            Operation::Usage => "providers/codex/src/profiles/usage/",
            Operation::Hook => "providers/codex/src/profiles/payload.rs",
            Operation::Deploy => "providers/codex/src/profiles/deploy.rs",
            Operation::Doctor => "providers/codex/src/profiles/doctor.rs",
        }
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
