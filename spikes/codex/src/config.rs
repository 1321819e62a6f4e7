//! The config.toml of a staged home. It is written as text, so that facts do not rest on the
//! provider's editor.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use pinspike_lab::Staging;

use crate::account;

/// What `--stock` leaves out. The provider needs no login, the footer shows the run state for all of a
/// turn, and the rest only cost time at start-up.
const PLAIN: &str = "\
model_provider = \"standin\"
tui.status_line = [\"run-state\", \"model-with-reasoning\", \"current-dir\"]
check_for_update_on_startup = false
analytics.enabled = false
tui.animations = false
skills.bundled.enabled = false
features.shell_snapshot = false
features.plugins = false
features.apps = false
";

/// A daemon serves one launch with an earlier one's config. It also looks for updates and outlives its
/// parent, so even `--stock` has it only in a sealed room.
const NO_DAEMON: &str = "features.daemon_auto_start = false\n";

pub fn path(home: &Path) -> PathBuf {
    home.join("config.toml")
}

/// Points a home at the stand-in.
pub fn create(home: &Path, Staging { model_url: url, stock, sealed }: Staging) -> Result<()> {
    if stock {
        fs::write(home.join("auth.json"), account::login())?;
    }
    let plain = if stock { "" } else { PLAIN };
    let daemon = if stock && sealed { "" } else { NO_DAEMON };
    let config = format!(
        "openai_base_url = \"{url}/v1\"\nchatgpt_base_url = \"{url}/backend-api/\"\n{plain}{daemon}\n\
         [model_providers.standin]\nname = \"standin\"\nbase_url = \"{url}/v1\"\nwire_api = \"responses\"\n"
    );
    Ok(fs::write(path(home), config)?)
}

/// Adds tables to the end of the file.
pub fn append(home: &Path, tables: &str) -> Result<()> {
    Ok(write!(File::options().append(true).open(path(home))?, "\n{tables}")?)
}

pub fn trust(home: &Path, folder: &Path) -> Result<()> {
    if !trusted(&fs::read_to_string(path(home))?).iter().any(|trusted| trusted == folder) {
        append(home, &format!("[projects.{}]\ntrust_level = \"trusted\"\n", quoted(folder)))?;
    }
    Ok(())
}

/// The folders that a config trusts; none if it does not parse.
pub fn trusted(config: &str) -> Vec<PathBuf> {
    let Ok(document) = config.parse::<toml_edit::DocumentMut>() else { return Vec::new() };
    let projects = document.get("projects").and_then(|projects| projects.as_table_like());
    let entries = projects.into_iter().flat_map(|projects| projects.iter());
    entries
        .filter(|(_, entry)| entry.get("trust_level").and_then(|level| level.as_str()) == Some("trusted"))
        .map(|(folder, _)| folder.into())
        .collect()
}

/// A path as a TOML basic string, whose escapes include JSON's.
pub fn quoted(path: &Path) -> String {
    serde_json::Value::from(path.to_string_lossy()).to_string()
}
