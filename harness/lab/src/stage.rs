//! How one CLI is set up in a room.

use std::any::Any;
use std::path::Path;

use anyhow::Result;
use pinspike_contract::{Identity, Version};
use pinspike_rig::model::Client;
use pinspike_rig::releases::{Package, Platform};
use pinspike_rig::room::OutsideFiles;

/// How one CLI is set up in a room. A stage never calls the provider: facts rest on it, and they
/// must not depend on the code that they check.
pub trait Stage: Send + Sync {
    /// The CLI's names, and where it keeps its config.
    fn identity(&self) -> Identity;

    /// Where releases for `platform` are published.
    fn package(&self, platform: Platform) -> Package;

    /// What the CLI reads outside its home and its workspace, which rooms must hide.
    fn outside_files(&self) -> OutsideFiles {
        Default::default()
    }

    /// How the CLI talks to its model.
    fn client(&self) -> &'static dyn Client;

    /// Fills an empty config home so that the CLI uses the stand-in, with made-up credentials.
    fn set_up_home(&self, home: &Path, staging: Staging) -> Result<()>;

    /// Variables that the CLI needs, beyond the one that names its config home.
    fn environment(&self, _model_url: &str, _stock: bool) -> Vec<(&'static str, String)> {
        Vec::new()
    }

    /// What else the CLI has, such as a terminal UI or a trust prompt.
    fn parts(&self) -> Parts {
        Parts::default()
    }

    /// What `--version` prints, for Tier 1's fake to repeat.
    fn version_line(&self, release: &Version) -> String {
        release.to_string()
    }

    /// What only the real service could show, each as a line of Markdown for the record.
    fn not_measured(&self) -> &'static [&'static str] {
        &[]
    }
}

/// What a home is set up for.
#[derive(Debug, Clone, Copy)]
pub struct Staging<'a> {
    pub model_url: &'a str,
    /// The CLI is to run as its users run it. Otherwise, in the quickest and plainest way.
    pub stock: bool,
    /// The room has no network, and nothing outlives it.
    pub sealed: bool,
}

/// The CLI has SDKs that bring their own copy of it. Under `exec` they run the room's release.
pub struct Sdks {
    /// Where a copy is, below `node_modules` or `site-packages`. A name may end in `*`.
    pub bundled: &'static [&'static str],
    /// Shell code that runs before the CLI, and may change its arguments.
    pub before_launch: &'static str,
}

impl Part for Sdks {
    const NAME: &str = "SDK";
}

/// Something that a CLI may have, described for the checks on it. A part is defined beside those
/// checks, so a new one changes nothing here.
pub trait Part: Any + Sync {
    /// It completes "this CLI has no …".
    const NAME: &str;
}

/// The parts that one CLI has.
#[derive(Default)]
pub struct Parts(Vec<(&'static str, &'static dyn Any)>);

impl Parts {
    pub fn with<P: Part>(mut self, part: &'static P) -> Self {
        self.0.push((P::NAME, part));
        self
    }

    pub fn get<P: Part>(&self) -> Option<&'static P> {
        self.0.iter().find_map(|(_, part)| part.downcast_ref())
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.iter().any(|(known, _)| *known == name)
    }
}

/// The CLI asks before it works in a folder.
pub struct Trust {
    /// Given a config home and a folder, makes the CLI trust the folder. A second call changes nothing.
    pub grant: fn(&Path, &Path) -> Result<()>,
}

impl Part for Trust {
    const NAME: &str = "trust prompt";
}
