//! Claude Code in the rig.

use std::path::{Path, PathBuf};

use anyhow::Result;
use pinspike_lab::samples::{CoreSamples, ProfileSamples, SessionSamples};
use pinspike_lab::{Lab, Sight, Spike, Stage, TurnEnd};
use pinspike_rig::model::Client;
use pinspike_rig::releases::{Package, Platform};
use serde_json::Value;

use crate::client::ClaudeCodeClient;
use crate::{home, samples, screen, spikes, transcript, turns};

/// Left on by `--stock`. Each only costs time or requests.
const QUIET: [(&str, &str); 4] = [
    ("CLAUDE_CODE_DISABLE_TERMINAL_TITLE", "1"),
    ("CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION", "false"),
    ("CLAUDE_CODE_DISABLE_AUTO_MEMORY", "1"),
    ("DISABLE_INSTALLATION_CHECKS", "1"),
];

/// The stage for Claude Code.
#[derive(Debug, Clone, Copy)]
pub struct ClaudeCodeStage;

impl Stage for ClaudeCodeStage {
    fn package(&self, platform: Platform) -> Package {
        Package {
            name: format!("@anthropic-ai/claude-code-{platform}"),
            version_suffix: String::new(),
            executable,
        }
    }

    fn outside_files(&self) -> pinspike_rig::room::OutsideFiles {
        crate::outside::FILES
    }

    fn client(&self) -> &'static dyn Client {
        &ClaudeCodeClient
    }

    fn environment(&self, model_url: &str, stock: bool) -> Vec<(&'static str, String)> {
        let quiet = QUIET.into_iter().filter(|_| !stock);
        let variables =
            [("ANTHROPIC_BASE_URL", model_url), ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1")];
        variables.into_iter().chain(quiet).map(|(name, value)| (name, value.to_owned())).collect()
    }

    fn furnish(&self, lab: &Lab) -> Result<()> {
        home::furnish(lab)
    }

    fn trust(&self, lab: &Lab, folder: &Path) -> Result<()> {
        home::trust(lab, folder)
    }

    fn session_arguments(&self, _lab: &Lab) -> Result<Vec<String>> {
        Ok(vec![turns::ASK.to_owned()])
    }

    fn sight(&self, screen: &str) -> Sight {
        screen::sight(screen)
    }

    fn transcripts(&self, home: &Path) -> Vec<PathBuf> {
        transcript::files(home)
    }

    fn turn_end(&self, record: &Value) -> Option<TurnEnd> {
        transcript::turn_end(record)
    }

    fn redact(&self, record: &mut Value) {
        transcript::redact(record);
    }

    fn respellings(&self, folder: &Path) -> Vec<String> {
        vec![folder.to_string_lossy().replace(|other: char| !other.is_ascii_alphanumeric(), "-")]
    }

    fn spikes(&self) -> Vec<Spike> {
        spikes::all().into_iter().chain(pinspike_spikes_common::spikes()).collect()
    }

    fn core_samples(&self) -> CoreSamples {
        samples::core()
    }

    fn session_samples(&self) -> SessionSamples {
        samples::sessions()
    }

    fn profile_samples(&self) -> ProfileSamples {
        samples::profiles()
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
