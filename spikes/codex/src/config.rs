//! The config.toml of a staged home. It is written as text, so that facts do not rest on the
//! provider's editor.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;

/// Each of these only costs time at start-up.
const QUIET: &str = "\
check_for_update_on_startup = false
analytics.enabled = false
tui.animations = false
skills.bundled.enabled = false
features.shell_snapshot = false
features.plugins = false
features.apps = false
";

/// Set even with stock settings. A daemon would serve one launch with an earlier one's config; and
/// only the footer's run state is on the screen for all of a turn.
const STAGED: &str = "\
features.daemon_auto_start = false
tui.status_line = [\"run-state\", \"model-with-reasoning\", \"current-dir\"]
";

pub fn path(home: &Path) -> PathBuf {
    home.join("config.toml")
}

/// Points a home at the stand-in.
pub fn create(home: &Path, url: &str, stock: bool) -> Result<()> {
    let quiet = if stock { "" } else { QUIET };
    let config = format!(
        "model_provider = \"standin\"\nchatgpt_base_url = \"{url}/\"\n{quiet}{STAGED}\n\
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
