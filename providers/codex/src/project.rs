//! What a workspace's own `.codex` folders add to a session. The binary knows which of them count.

use std::path::Path;

use pinspike_contract::{Installation, Result};
use pinspike_kit::deploy::{Scratch, if_answered};
use pinspike_kit::edit::toml::TomlFile;
use pinspike_kit::workspace::Start;
use serde_json::{Value, json};

use crate::approval::{self, Approvals};
use crate::{app_server, loading};

const FOLDER: &str = ".codex";

#[derive(Default)]
pub(crate) struct Project {
    /// The settings that it makes, which outrank the home's.
    pub config: Value,
    pub hooks: Approvals,
    /// Why Codex cannot load its config.
    pub fault: Option<String>,
}

impl Project {
    /// Runs the binary only if there is such a folder.
    pub fn at(cli: &Installation, home: &TomlFile, start: &Start) -> Result<Self> {
        let own =
            [cli.identity().usual_home(), Some(cli.home().to_owned())].map(|home| home?.canonicalize().ok());
        let has_folder =
            |above: &Path| above.join(FOLDER).canonicalize().is_ok_and(|real| !own.contains(&Some(real)));
        if !start.folder.ancestors().chain([start.project.as_path()]).any(has_folder) {
            return Ok(Self::default());
        }
        let mut config = json!({ "features": approval::switches(home) });
        for key in ["projects", "project_root_markers"] {
            home.get(&[key]).into_iter().for_each(|value| config[key] = value.clone());
        }
        home.get(&["hooks", "state"]).into_iter().for_each(|state| config["hooks"]["state"] = state.clone());
        let folder = start.folder.to_string_lossy();
        let requests =
            [("config/read", json!({ "cwd": folder })), ("hooks/list", json!({ "cwds": [folder] }))];
        let Some([read, hooks]) = if_answered(app_server::ask(cli, &Scratch::new()?, config, requests))?
        else {
            return Ok(Self::default());
        };

        let mut config = json!({});
        for (path, origin) in read["result"]["origins"].as_object().into_iter().flatten() {
            let key = path.split('.').next().unwrap_or_default();
            if origin["name"]["type"] == "project" {
                config[key] = read["result"]["config"][key].clone();
            }
        }
        let fault = read["error"]["message"].as_str().map(loading::cause);
        Ok(Self { config, hooks: Approvals::listed(&hooks, "").unwrap_or_default(), fault })
    }
}
