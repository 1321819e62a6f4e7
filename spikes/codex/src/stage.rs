//! Codex in the rig.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use pinspike_lab::samples::{CoreSamples, ProfileSamples, SessionSamples};
use pinspike_lab::{Lab, Sight, Spike, Stage, TurnEnd};
use pinspike_rig::model::Client;
use pinspike_rig::releases::{Package, Platform};
use serde_json::Value;

use crate::client::CodexClient;
use crate::{config, core, profiles, rollout, screen, sessions, upgrade};

/// The stage for the Codex CLI.
#[derive(Debug, Clone, Copy)]
pub struct CodexStage;

impl Stage for CodexStage {
    fn package(&self, platform: Platform) -> Package {
        Package { name: "@openai/codex".into(), version_suffix: format!("-{platform}"), executable }
    }

    fn outside_files(&self) -> pinspike_rig::room::OutsideFiles {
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
