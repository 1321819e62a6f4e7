//! A folder to run pinspike in, and ways to look at what it did.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use assert_cmd::assert::OutputAssertExt;
use serde_json::Value;
use tempfile::TempDir;

pub const PINSPIKE: &str = env!("CARGO_BIN_EXE_pinspike");
pub const RELEASE: &str = "0.154.0";
pub const TARGET: &str = "codex@0.154.0";

/// The real binary.
pub static CODEX: LazyLock<String> =
    LazyLock::new(|| Scratch::new().run(&format!("fetch {TARGET}")).exits(0).stdout.trim().to_owned());

/// An empty folder in the temp folder, which rooms replace, with an awkward name.
pub struct Scratch(TempDir);

pub struct Outcome {
    pub stdout: String,
    pub stderr: String,
    output: std::process::Output,
}

impl Scratch {
    pub fn new() -> Self {
        Self(tempfile::Builder::new().prefix("pinspike tést ").tempdir().unwrap())
    }

    pub fn root(&self) -> &Path {
        self.0.path()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn edit(&self, name: &str, from: &str, to: &str) {
        assert!(self.read(name).contains(from), "{name} has no {from:?}");
        self.write(name, self.read(name).replace(from, to));
    }

    /// Writes a shell script, in which `$HERE` is this folder.
    pub fn script(&self, name: &str, body: &str) {
        // Copied into place by another process: a file that this one had open for writing could
        // still be open in a sibling test's child, and would then be too busy to run.
        let source = format!("{name}.source");
        self.write(&source, format!("#!/bin/sh\nHERE='{}'\n{body}\n", self.root().display()));
        fs::set_permissions(self.path(&source), fs::Permissions::from_mode(0o755)).unwrap();
        Command::new("cp").arg(self.path(&source)).arg(self.path(name)).assert().success();
    }

    /// Writes `./wrapper`, which runs `before` and then the real binary. `$CODEX` is the latter.
    pub fn wrapper(&self, before: &str) {
        self.script("wrapper", &format!("CODEX='{}'\n{before}\nexec \"$CODEX\" \"$@\"", *CODEX));
    }

    /// pinspike with these arguments, split as a shell would.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(PINSPIKE);
        command.args(shlex::split(arguments).unwrap()).current_dir(self.root()).stdin(Stdio::null());
        command
    }

    pub fn run(&self, arguments: &str) -> Outcome {
        Outcome::of(&mut self.command(arguments))
    }

    /// Every file under `name`, hidden ones too.
    pub fn files(&self, name: &str) -> BTreeMap<PathBuf, Vec<u8>> {
        let entries = walkdir::WalkDir::new(self.path(name))
            .into_iter()
            .flatten()
            .filter(|entry| entry.file_type().is_file());
        entries
            .map(|entry| {
                (entry.path().strip_prefix(self.root()).unwrap().to_owned(), fs::read(entry.path()).unwrap())
            })
            .collect()
    }

    /// How many files under `name` have names that start so.
    pub fn files_named(&self, name: &str, start: &str) -> usize {
        let entries = walkdir::WalkDir::new(self.path(name)).into_iter().flatten();
        entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(start)).count()
    }

    /// The command lines of the processes that mention this folder.
    pub fn processes(&self) -> Vec<String> {
        let lines = fs::read_dir("/proc")
            .unwrap()
            .flatten()
            .filter_map(|entry| fs::read(entry.path().join("cmdline")).ok());
        let name = self.root().file_name().unwrap().to_str().unwrap();
        lines
            .map(|line| String::from_utf8_lossy(&line).replace('\0', " "))
            .filter(|line| line.contains(name))
            .collect()
    }
}

/// Waits for something that another process brings about.
#[track_caller]
pub fn eventually(what: &str, mut has_happened: impl FnMut() -> bool) {
    let started = Instant::now();
    while !has_happened() {
        assert!(started.elapsed() < Duration::from_secs(60), "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(2));
    }
}

impl Outcome {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Self { stdout: text(&output.stdout), stderr: text(&output.stderr), output }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        self.output.clone().assert().code(code);
        self
    }

    /// On either stream.
    #[track_caller]
    pub fn says(self, words: &str) -> Self {
        assert!(
            self.stdout.contains(words) || self.stderr.contains(words),
            "no {words:?} in:\n{}\n{}",
            self.stdout,
            self.stderr
        );
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|error| panic!("{error}:\n{}\n{}", self.stdout, self.stderr))
    }

    /// Each result as `check status value`.
    #[track_caller]
    pub fn results(&self) -> Vec<String> {
        let line = |result: &Value| {
            Vec::from_iter(["check", "status", "value"].iter().filter_map(|key| result[key].as_str()))
                .join(" ")
        };
        self.json()["results"].as_array().unwrap().iter().map(line).collect()
    }
}
