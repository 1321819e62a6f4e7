//! What the checks on profiles need from a stage, and what they record.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use anyhow::{Context, Result};
use pinspike_contract::{Bypass, Deployment, Error, Profile, Tokens};
use pinspike_kit::profiles::Profiles;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::fixture::RecordedFiles;
use crate::{Lab, Observation, agree, demand, not_applicable};
use pinspike_rig::model::{Request, Step};

/// None of these calls the provider.
pub struct ProfileSamples {
    /// The strongest bypass level that these arguments grant.
    pub grant: fn(&[String]) -> Option<Bypass>,
    /// Whether the real binary has a level.
    pub has_level: fn(&Lab, Bypass) -> Result<bool>,
    /// Starts a session with a command that ends in the prompt, and tells the level it really has.
    pub granted: fn(&Lab, Command, &str) -> Result<Option<Bypass>>,

    /// Config homes as people leave them, given the home's path.
    pub homes: fn(&Path) -> Vec<SampleHome>,
    /// A line for each hook and MCP server in a home's files. A hook's line has its command and all
    /// that its approval depends on; a server's has its name.
    pub holdings: fn(&Path) -> Result<Vec<String>>,
    /// The names of the MCP servers that the real binary lists.
    pub listed_servers: fn(&Lab) -> Result<Vec<String>>,

    /// Declares a command as the home's hook before every tool call.
    pub hook_tools: fn(&Lab, &str) -> Result<()>,
    /// Plays a prompt and its steps in a new session, with tools allowed and the home's hooks
    /// approved. Returns the last request.
    pub hooked_turn: fn(&Lab, &str, Vec<Step>) -> Result<Arc<Request>>,
    /// Ways of editing files. The first is a single call that touches as many files as one can.
    pub edits: &'static [SampleEdit],

    /// Plays sessions that are hard to meter.
    pub history: fn(&Lab, AfterEvent) -> Result<()>,
}

/// Called with the name of each event in a history, once the transcripts have all of it.
pub type AfterEvent<'a> = &'a mut dyn FnMut(&'static str) -> Result<()>;

/// One way of editing files.
#[derive(Clone, Copy)]
pub struct SampleEdit {
    pub name: &'static str,
    /// Its calls, given a folder of the workspace whose files `a`, `b` and `c` hold the line `old`.
    /// The last call is the one that is judged, and it touches every file that the others do.
    pub steps: fn(&Path) -> Vec<Step>,
    /// Whether the CLI cannot parse it.
    pub malformed: bool,
}

/// A config home with its owner's hooks, servers and trust.
pub struct SampleHome {
    pub name: &'static str,
    /// Each file's path in the home, and its text.
    pub files: Vec<(&'static str, String)>,
    /// Whether the CLI rejects one of the files.
    pub damaged: bool,
}

/// Transcripts, and what the stand-in served for them. The fixture's name starts with `usage`.
#[derive(Debug, Serialize, Deserialize)]
pub struct Metered {
    pub served: Tokens,
    pub files: RecordedFiles,
}

/// What the binary gave a hook, and what the call then did. The fixture `hook-calls` is a list of these.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct RecordedCall {
    pub case: String,
    pub payload: Value,
    pub effect: Effect,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Effect {
    /// It wrote and removed these files, given by their whole paths.
    Files { edits: BTreeSet<PathBuf>, deletes: BTreeSet<PathBuf> },
    /// It was a shell command, which could have changed anything.
    Shell,
    /// It was an edit that the binary could not parse.
    Malformed,
}

impl RecordedCall {
    pub fn judge_all(calls: &[Self], lab: &Lab) -> Result<Observation> {
        calls.iter().try_for_each(|call| call.judge(lab))?;
        Ok(Observation::holds()
            .citing("calls", Vec::from_iter(calls.iter().map(|call| call.case.as_str())).join(", ")))
    }

    /// Demands that the provider's reading of the payload agrees with the effect.
    pub fn judge(&self, lab: &Lab) -> Result<()> {
        let hooks = lab.provider().hooks().ok_or_else(|| not_applicable("hook"))?;
        let read = hooks.parse(self.payload.to_string().as_bytes());
        let whole = |paths: Vec<PathBuf>| paths.iter().map(|path| lab.workspace().join(path)).collect();
        let judged = match (&self.effect, read) {
            (Effect::Malformed, Err(Error::Invalid { .. } | Error::Refused { .. })) => Ok(()),
            (_, Err(error)) => Err(error.into()),
            (Effect::Malformed, Ok(_)) => demand(false, "an edit that cannot be parsed must be an error"),
            (Effect::Shell, Ok(call)) => demand(!call.gateable, "a shell command is reported as gateable"),
            (files, Ok(call)) => {
                let reported = Effect::Files { edits: whole(call.edits), deletes: whole(call.deletes) };
                agree(&self.payload["tool_input"], files, &reported)
                    .and_then(|()| demand(call.gateable, "an edit is reported as not gateable"))
            }
        };
        judged.context(self.case.clone())
    }
}

impl Lab<'_> {
    /// Demands that the provider meters `home` as `served`.
    pub fn meters_as(&self, home: &Path, served: Tokens) -> Result<()> {
        let meter = self.provider().meter().ok_or_else(|| not_applicable("usage"))?;
        // Only some protocols tell cache writes from other input, so the true totals do not.
        agree(home.display(), &served, &Tokens { cache_write_input: 0, ..meter.usage(home, None)?.tokens })
    }

    /// Has the provider deploy into `home` a profile with the keys in `body`, which is TOML. Its
    /// file is in the root.
    pub fn deploy(&self, home: &Path, body: &str, dry_run: bool) -> Result<Deployment> {
        let deployer = self.provider().deployer().ok_or_else(|| not_applicable("deploy"))?;
        Ok(deployer.deploy(&self.cli_in(home), &self.profile(home, body)?, dry_run)?)
    }

    fn profile(&self, home: &Path, body: &str) -> Result<Profile> {
        let (path, agent) = (self.root().join("pinspike.toml"), self.provider().identity().id);
        let home = Value::from(home.to_string_lossy());
        self.write(&path, format!("[profiles.sample]\nagent = \"{agent}\"\nconfig_dir = {home}\n{body}\n"))?;
        let profile = Profiles::load(&path).and_then(|profiles| profiles.named("sample").cloned());
        // Flattened to text, so that it is not taken for the provider's error.
        profile.map_err(|error| anyhow::anyhow!("{error}"))
    }
}
