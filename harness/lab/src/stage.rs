//! How one CLI is set up in the rig and recognised on its screen.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::Value;

use crate::samples::{CoreSamples, ProfileSamples, SessionSamples};
use crate::{Lab, Spike, Tui};
use pinspike_rig::model::Client;
use pinspike_rig::releases::{Package, Platform};

/// How one CLI is set up in the rig. A stage never calls the provider: facts rest on it, and they
/// must not depend on the code that they check.
pub trait Stage: Send + Sync {
    /// Where releases for `platform` are published.
    fn package(&self, platform: Platform) -> Package;

    /// What the CLI reads outside its home and its workspace, which rooms must hide.
    fn outside_files(&self) -> pinspike_rig::room::OutsideFiles {
        Default::default()
    }

    /// How the CLI talks to its model.
    fn client(&self) -> &'static dyn Client;

    /// Variables that the CLI needs, beyond the one that names its config home.
    fn environment(&self, _model_url: &str, _stock: bool) -> Vec<(&'static str, String)> {
        Vec::new()
    }

    /// Fills the config home so that the CLI uses the stand-in, with made-up credentials. Unless
    /// [`Lab::stock`], it also turns off what only costs time.
    fn furnish(&self, lab: &Lab) -> Result<()>;

    /// Makes the CLI trust `folder`. A second call changes nothing.
    fn trust(&self, lab: &Lab, folder: &Path) -> Result<()>;

    /// Arguments that every interactive launch needs.
    fn session_arguments(&self, _lab: &Lab) -> Result<Vec<String>> {
        Ok(Vec::new())
    }

    /// What a whole frame of the screen shows.
    fn sight(&self, screen: &str) -> Sight;

    /// Sends `text` as a message, in a way that works on every release.
    fn submit(&self, tui: &Tui, text: &str) -> Result<()> {
        tui.paste(text)?;
        tui.press(pinspike_rig::terminal::Key::Enter)
    }

    /// The transcript files in a config home.
    fn transcripts(&self, home: &Path) -> Vec<PathBuf>;

    /// How a turn ended, if this record of a transcript says that one did.
    fn turn_end(&self, record: &Value) -> Option<TurnEnd>;

    /// Removes the vendor's prompts from a record that is to become a fixture.
    fn redact(&self, record: &mut Value);

    /// Other ways in which the CLI spells a folder's path, as in the name of a transcript's folder.
    fn respellings(&self, _folder: &Path) -> Vec<String> {
        Vec::new()
    }

    /// Every live check for this CLI: the common spikes and its own.
    fn spikes(&self) -> Vec<Spike>;

    /// Spikes that move one home between two releases, which only `repin` runs.
    fn upgrade_spikes(&self) -> Vec<Spike> {
        Vec::new()
    }

    /// Inputs for the obligations on spawning, recipes and trust.
    fn core_samples(&self) -> CoreSamples;

    /// Inputs for the obligations on unattended sessions.
    fn session_samples(&self) -> SessionSamples;

    /// Inputs for the obligations on profiles.
    fn profile_samples(&self) -> ProfileSamples;

    /// What only the real service could show, each as a line of Markdown for the record.
    fn not_measured(&self) -> &'static [&'static str];
}

/// What a screen shows.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Sight {
    /// Nothing that can be acted on yet.
    Starting,
    /// The composer takes input, and no turn is running.
    Ready,
    /// A turn is running.
    Working,
    /// The trust prompt, with its question.
    TrustPrompt(String),
    /// Some other dialog, with its question.
    Dialog(String),
}

/// How a turn ended, with the words of the record that says so.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TurnEnd {
    pub interrupted: bool,
    pub excerpt: String,
}
