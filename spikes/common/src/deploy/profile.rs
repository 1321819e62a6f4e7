//! Deploying a profile, and the homes that it is deployed into.

use std::path::Path;

use anyhow::Result;
use pinspike_contract::{Deployment, Profile};
use pinspike_kit::profiles::Profiles;
use pinspike_lab::{Lab, Part, UnderTest};
use serde_json::Value;

/// The CLI's config home holds hooks and MCP servers.
pub struct Deployable {
    /// Config homes as people leave them, given the home's path.
    pub homes: fn(&Path) -> Vec<SampleHome>,
    /// A line for each hook and MCP server in a home's files. A hook's line has its command and all
    /// that its approval depends on; a server's has its name.
    pub holdings: fn(&Path) -> Result<Vec<String>>,
    /// The names of the MCP servers that the real binary lists.
    pub listed_servers: fn(&Lab) -> Result<Vec<String>>,
}

impl Part for Deployable {
    const NAME: &str = "hooks and servers to deploy";
}

/// A config home with its owner's hooks, servers and trust.
pub struct SampleHome {
    pub name: &'static str,
    /// Each file's path in the home, and its text.
    pub files: Vec<(&'static str, String)>,
    /// Whether the CLI rejects one of the files.
    pub damaged: bool,
}

/// A profile for `home` with the keys in `body`, which is TOML. Its file is in the root.
pub fn profile(lab: &Lab, home: &Path, body: &str) -> Result<Profile> {
    let (path, agent) = (lab.root().join("pinspike.toml"), lab.stage().identity().id);
    let home = Value::from(home.to_string_lossy());
    lab.write(&path, format!("[profiles.sample]\nagent = \"{agent}\"\nconfig_dir = {home}\n{body}\n"))?;
    Ok(Profiles::load(&path)?.named("sample")?.clone())
}

/// Has the provider deploy such a profile into the room's own home.
pub fn deploy_profile(lab: &Lab, provider: &UnderTest, body: &str) -> Result<Deployment> {
    Ok(provider.deploy(&profile(lab, lab.home(), body)?, false)?)
}
