//! One provider under measurement, with a folder to work in.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use pinspike_records::{About, Store};
use pinspike_runner::Registration;
use semver::Version;
use serde::Deserialize;
use tempfile::TempDir;

use crate::timing::stdout;

pub const PINSPIKE: &str = env!("CARGO_BIN_EXE_pinspike");

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    /// A shell command that plays one turn, with tools allowed.
    pub session: String,
    pub jq_read: String,
    pub jq_usage: String,
    /// ccusage's name for the CLI, if it meters it.
    pub ccusage: Option<String>,
    /// An edit, whose `CONTENT` is replaced.
    pub hook_payload: String,
    pub baseline: Option<Baseline>,
}

/// A script that does by hand what these checks do. It prints JSON with its `total` seconds.
#[derive(Deserialize)]
pub struct Baseline {
    pub script: PathBuf,
    pub checks: Vec<String>,
}

pub struct Subject {
    pub row: Registration,
    pub pins: Vec<Version>,
    pub settings: Settings,
    pub settings_folder: PathBuf,
    scratch: TempDir,
}

impl Subject {
    pub fn new(row: Registration) -> Self {
        let settings_folder =
            Path::new(env!("CARGO_MANIFEST_DIR")).join("spikes").join(row.id()).join("bench");
        let settings =
            toml_edit::de::from_str(&std::fs::read_to_string(settings_folder.join("bench.toml")).unwrap())
                .unwrap();
        let pins = Store::new(None, &pinspike::RECORDS)
            .open(&About::new(row.id(), ""))
            .unwrap()
            .pins
            .releases
            .into_keys()
            .collect();
        let subject = Self {
            row,
            pins,
            settings,
            settings_folder,
            scratch: tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap(),
        };
        stdout(&mut subject.pinspike(&["fetch", row.id()]));
        subject
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    pub fn newest_pin(&self) -> &Version {
        self.pins.last().unwrap()
    }

    pub fn target(&self, pin: &Version) -> String {
        format!("{}@{pin}", self.row.id())
    }

    /// pinspike, in the scratch folder.
    pub fn pinspike(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(PINSPIKE);
        command.args(arguments).current_dir(self.scratch.path()).stdin(Stdio::null());
        command
    }

    pub fn operation(&self, arguments: &[&str]) -> Command {
        self.pinspike(&[&["provider", self.row.id(), "--format", "json"], arguments].concat())
    }

    /// `check` against the repository's own records, as the gate runs it.
    pub fn check(&self, target: &str, options: &[&str]) -> Command {
        let records = concat!(env!("CARGO_MANIFEST_DIR"), "/records");
        self.pinspike(&[&["check", target, "--format", "json", "--records", records], options].concat())
    }
}
