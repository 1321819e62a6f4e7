//! What seeding asks of git.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use crate::process::{self, Limits, Output};
use pinspike_contract::{Error, Result};

/// The repository that holds a workspace. Paths are relative to the workspace.
#[derive(Debug)]
pub(super) struct Repository {
    workspace: PathBuf,
    /// The folder that all its worktrees share.
    common: PathBuf,
    /// The workspace's place in its worktree: empty, or ending in a slash.
    prefix: String,
}

impl Repository {
    pub(super) fn holding(workspace: &Path) -> Result<Option<Self>> {
        if !workspace.ancestors().any(is_checkout) {
            return Ok(None);
        }
        let ask = |question| {
            let answer = run(git(workspace).args(["rev-parse", question]), "", &[0])?.stdout;
            Ok(answer.strip_suffix('\n').unwrap_or(&answer).to_owned())
        };
        let common = workspace.join(ask("--git-common-dir")?);
        let common = common.canonicalize().map_err(Error::io("open", &common))?;
        Ok(Some(Self { workspace: workspace.to_owned(), common, prefix: ask("--show-prefix")? }))
    }

    pub(super) fn main_worktree(&self) -> &Path {
        self.common.parent().filter(|_| self.common.ends_with(".git")).unwrap_or(&self.common)
    }

    /// Git reads this one file for every worktree; one under a linked worktree's own folder is ignored.
    pub(super) fn exclude_file(&self) -> PathBuf {
        self.common.join("info/exclude")
    }

    /// The line for the exclude file that matches `path` alone.
    pub(super) fn pattern(&self, path: &str) -> String {
        let literal = |character| match character {
            '\\' | '*' | '?' | '[' | ' ' => format!("\\{character}"),
            '\n' | '\r' => "?".to_owned(),
            other => other.to_string(),
        };
        ["/", &self.prefix, path].concat().chars().map(literal).collect()
    }

    /// A tracked file at or under one of `paths`, or a submodule above one that is not checked out.
    pub(super) fn first_tracked(&self, paths: &BTreeSet<String>) -> Result<Option<String>> {
        let tops = BTreeSet::from_iter(paths.iter().filter_map(|path| path.split('/').next()));
        let mut command = git(&self.workspace);
        command.args(["--literal-pathspecs", "ls-files", "-z", "--"]).args(tops);
        let overlaps = |file: &String| {
            paths.iter().any(|path| Path::new(file).starts_with(path) || Path::new(path).starts_with(file))
        };
        Ok(names(&run(&mut command, "", &[0])?).into_iter().find(overlaps))
    }

    /// Those of `files` that git would ignore, given `patterns` as well as its own.
    pub(super) fn ignored(&self, files: &BTreeSet<String>, patterns: &[String]) -> Result<BTreeSet<String>> {
        let trial = tempfile::NamedTempFile::new()
            .and_then(|mut file| file.write_all(patterns.join("\n").as_bytes()).map(|()| file))
            .map_err(Error::io("write in", &std::env::temp_dir()))?;
        let mut command = git(&self.workspace);
        command.arg("-c").arg(format!("core.excludesFile={}", trial.path().display()));
        command.args(["check-ignore", "--no-index", "-z", "--stdin"]);
        Ok(names(&run(&mut command, &Vec::from_iter(files.iter().cloned()).join("\0"), &[0, 1])?))
    }
}

/// An empty `.git` folder, such as a sandbox leaves as a mount point, does not make one.
pub(super) fn is_checkout(folder: &Path) -> bool {
    folder.join(".git").is_file() || folder.join(".git/HEAD").exists()
}

fn git(folder: &Path) -> Command {
    let mut command = Command::new("git");
    command.current_dir(folder).args(["-c", "core.fsmonitor=false"]);
    // A host that runs in a git hook inherits these, and they name some other repository.
    for variable in ["GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE"] {
        command.env_remove(variable);
    }
    command
}

fn run(command: &mut Command, input: &str, good_codes: &[i32]) -> Result<Output> {
    // Long enough for a huge repository on a slow disk, so that only a hang reaches it.
    let limits = Limits { time: Duration::from_secs(600), ..Limits::default() };
    let output =
        process::run(command, input.as_bytes(), limits).map_err(|error| process::blame("git", error))?;
    match output.code {
        Some(code) if good_codes.contains(&code) => Ok(output),
        _ => Err(Error::program("git", output.summary())),
    }
}

fn names(output: &Output) -> BTreeSet<String> {
    output.stdout.split_terminator('\0').map(str::to_owned).collect()
}
