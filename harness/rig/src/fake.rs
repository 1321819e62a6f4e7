//! Tier 1's fake CLI: this executable behind a shim, replaying recorded streams and exit statuses.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};
use pinspike_kit::process::Output;
use serde::{Deserialize, Serialize};

/// The first argument of a run that is to be a fake CLI.
pub const ARGUMENT: &str = "__fake";

/// What the fake does when called a certain way. The first rule that matches is played; with none,
/// it prints nothing and exits 0.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Rule {
    arguments: Vec<String>,
    if_exists: Option<PathBuf>,
    acts: Vec<Act>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Act {
    Stdout(String),
    Stderr(String),
    Create(PathBuf),
    Remove(PathBuf),
    AwaitFile(PathBuf),
    Hang,
    /// Prints without end.
    Flood,
    Exit(i32),
}

impl Rule {
    /// For calls whose arguments include these, in a row.
    pub fn new(arguments: &[impl AsRef<str>], acts: impl Into<Vec<Act>>) -> Self {
        Self {
            arguments: arguments.iter().map(|word| word.as_ref().to_owned()).collect(),
            if_exists: None,
            acts: acts.into(),
        }
    }

    /// Plays back what the real binary printed, and its exit status.
    pub fn replaying(arguments: &[impl AsRef<str>], output: &Output) -> Self {
        let Output { code, stdout, stderr } = output.clone();
        Self::new(arguments, [Act::Stderr(stderr), Act::Stdout(stdout), Act::Exit(code.unwrap_or(1))])
    }

    /// Applies only while `path` exists, which gives the fake a state.
    pub fn if_exists(self, path: impl Into<PathBuf>) -> Self {
        Self { if_exists: Some(path.into()), ..self }
    }

    fn matches(&self, arguments: &[String]) -> bool {
        (self.arguments.is_empty()
            || arguments.windows(self.arguments.len()).any(|run| run == self.arguments))
            && self.if_exists.as_ref().is_none_or(|path| path.exists())
    }
}

/// A fake CLI on disk.
pub struct Fake {
    folder: PathBuf,
    program: PathBuf,
}

impl Fake {
    /// Makes `program` a fake that keeps its rules and its log in `folder`.
    pub fn install(folder: PathBuf, program: PathBuf, rules: &[Rule]) -> Result<Self> {
        fs::create_dir_all(&folder)?;
        fs::write(folder.join("rules.json"), serde_json::to_vec(rules)?)?;
        fs::write(folder.join("calls.jsonl"), "")?;
        write_shim(&program, &[&std::env::current_exe()?, Path::new(ARGUMENT), &folder])?;
        Ok(Self { folder, program })
    }

    pub fn program(&self) -> &Path {
        &self.program
    }

    /// The arguments of each call so far.
    pub fn calls(&self) -> Result<Vec<Vec<String>>> {
        let log = fs::read(self.folder.join("calls.jsonl"))?;
        Ok(serde_json::Deserializer::from_slice(&log).into_iter().collect::<Result<_, _>>()?)
    }
}

/// Writes a script at `path` that runs `words` and then its own arguments.
pub fn write_shim(path: &Path, words: &[&Path]) -> Result<()> {
    let words: Option<Vec<_>> = words.iter().map(|word| word.to_str()).collect();
    fs::write(
        path,
        format!("#!/bin/sh\nexec {} \"$@\"\n", shlex::try_join(words.context("a path is not UTF-8")?)?),
    )?;
    Ok(fs::set_permissions(path, fs::Permissions::from_mode(0o755))?)
}

/// Acts as the fake whose folder is the first argument, and returns its exit status.
pub fn play(mut arguments: impl Iterator<Item = OsString>) -> Result<i32> {
    let folder = PathBuf::from(arguments.next().context("a fake needs its folder")?);
    let arguments: Vec<_> = arguments.map(|word| word.to_string_lossy().into_owned()).collect();
    let mut log = File::options().append(true).open(folder.join("calls.jsonl"))?;
    log.write_all(format!("{}\n", serde_json::to_string(&arguments)?).as_bytes())?;

    let rules: Vec<Rule> = serde_json::from_slice(&fs::read(folder.join("rules.json"))?)?;
    for act in rules.iter().find(|rule| rule.matches(&arguments)).into_iter().flat_map(|rule| &rule.acts) {
        match act {
            Act::Stdout(text) => {
                io::stdout().write_all(text.as_bytes()).and_then(|()| io::stdout().flush())?
            }
            Act::Stderr(text) => io::stderr().write_all(text.as_bytes())?,
            Act::Create(path) => fs::write(path, "")?,
            Act::Remove(path) => fs::remove_file(path)?,
            Act::AwaitFile(path) => {
                while !path.exists() {
                    thread::sleep(Duration::from_millis(2));
                }
            }
            Act::Hang => loop {
                thread::park();
            },
            Act::Flood => loop {
                io::stdout().write_all(&[b' '; 64 << 10])?;
            },
            Act::Exit(code) => return Ok(*code),
        }
    }
    Ok(0)
}
