//! The files within a file, and putting them in the room.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result};
use pinspike_contract::Error;
use pinspike_rig::model::Script;
use serde_json::Value;

use super::syntax::Section;
use super::variables::Variables;
use crate::Lab;

const SCRIPT: &str = "model.toml";

pub enum Placed {
    Script(Script),
    /// A path that cannot lead out of the workspace or, `in_home`, out of the room's home.
    File {
        in_home: bool,
        path: PathBuf,
        content: String,
    },
}

impl Placed {
    /// A mistake comes with its line in the `.spike` file.
    pub fn of(section: &Section, variables: &Variables) -> Result<Self, (usize, String)> {
        let name = variables.text(&section.name).map_err(|mistake| (section.number, mistake))?;
        let content = variables.where_set(&section.content).map_err(|mistake| (section.number, mistake))?;
        if name == SCRIPT {
            return Script::parse(&content, Path::new(SCRIPT)).map(Self::Script).map_err(
                |error| match error {
                    Error::Invalid { line, cause, .. } => (section.number + line.unwrap_or(0), cause),
                    other => (section.number, other.to_string()),
                },
            );
        }
        let path = Path::new(name.strip_prefix("~/").unwrap_or(&name));
        let stays_inside =
            path.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
        if !stays_inside || path.file_name().is_none() || name.ends_with('/') || name.contains('\0') {
            return Err((
                section.number,
                format!(
                    "`{name}` is not a file in the room; name one like `notes.txt` or `~/.config/file`, with no `..`"
                ),
            ));
        }
        let path = path.components().filter(|part| *part != Component::CurDir).collect();
        Ok(Self::File { in_home: name.starts_with("~/"), path, content })
    }

    pub fn put_in(self, lab: &Lab) -> Result<()> {
        let (path, content) = match self {
            Self::Script(script) => {
                lab.model().load(script);
                return Ok(());
            }
            Self::File { in_home: true, path, content } => (in_home(lab, &path), content),
            Self::File { path, content, .. } => (lab.workspace().join(path), content),
        };
        let staged = path.starts_with(lab.home()).then(|| fs::read_to_string(&path).ok()).flatten();
        let merged = match (staged, path.extension().and_then(|ending| ending.to_str())) {
            (Some(staged), Some("toml")) => {
                let own = toml_edit::de::from_str(&content)
                    .context("it is laid over the room's config, so it must be TOML")?;
                toml_edit::ser::to_string_pretty(&laid_over(toml_edit::de::from_str(&staged)?, own))?
            }
            (Some(staged), Some("json")) => {
                let own = serde_json::from_str(&content)
                    .context("it is laid over the room's config, so it must be JSON")?;
                laid_over(serde_json::from_str(&staged)?, own).to_string()
            }
            _ => content,
        };
        lab.write(&path, &merged)?;
        if merged.starts_with("#!") {
            fs::set_permissions(&path, fs::Permissions::from_mode(0o755))?;
        }
        Ok(())
    }
}

/// Where `~/PATH` is. Rooms name the config home in a variable, and a CLI may then keep there a file
/// that is usually beside it.
pub fn in_home(lab: &Lab, path: &Path) -> PathBuf {
    let (usual, moved) = (lab.room.home().join(path), lab.home().join(path));
    if !usual.exists() && moved.is_file() { moved } else { usual }
}

fn laid_over(below: Value, above: Value) -> Value {
    match (below, above) {
        (Value::Object(mut below), Value::Object(above)) => {
            for (key, value) in above {
                let entry = below.entry(key).or_insert(Value::Null);
                *entry = laid_over(entry.take(), value);
            }
            below.into()
        }
        (_, above) => above,
    }
}
