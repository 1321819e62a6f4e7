//! `.claude.json`: trust, MCP servers and much else, which every running session rewrites.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use pinspike_contract::{Error, Installation, Result};
use pinspike_kit::edit::Step::Key;
use pinspike_kit::edit::json::JsonFile;

const NAME: &str = ".claude.json";

/// What the first releases called it. Claude Code still prefers a file of this name.
const FIRST_NAME: &str = ".config.json";

/// A holder touches its lock more often than this, so an older one was left by a crash.
const STALE: Duration = Duration::from_secs(10);
const RETRY: Duration = Duration::from_millis(10);

/// The file is in the config home if a variable names that, and otherwise beside it.
pub(crate) fn path(cli: &Installation) -> PathBuf {
    let first = cli.home().join(FIRST_NAME);
    match (cli.home_setting(), env::home_dir()) {
        _ if first.exists() => first,
        (None, Some(users_home)) => users_home.join(NAME),
        _ => cli.home().join(NAME),
    }
}

/// [`path`], and the file in the default home too if a host may be naming that home by the
/// variable: it has done so before, or Claude Code has not run yet.
pub(crate) fn paths_in_use(cli: &Installation) -> Vec<PathBuf> {
    let (own, inside) = (path(cli), cli.home().join(NAME));
    let beside = !own.starts_with(cli.home());
    if beside && (inside.exists() || !own.exists()) { vec![own, inside] } else { vec![own] }
}

/// Whether the file says yes to `question` for the project in `folder`.
pub(crate) fn says(state: &JsonFile, folder: &Path, question: &str) -> bool {
    let answer = state.get(&[Key("projects"), Key(&folder.to_string_lossy()), Key(question)]);
    answer.is_ok_and(|answer| answer == Some(true.into()))
}

/// The lock under which Claude Code reads and rewrites the file: a folder beside it.
#[derive(Debug)]
pub(crate) struct Lock(PathBuf);

impl Lock {
    /// Waits for the lock on `file`. There is none to take if its folder does not exist yet.
    pub(crate) fn take(file: &Path) -> Result<Option<Self>> {
        let (folder, started) = (file.with_added_extension("lock"), Instant::now());
        let is_stale = || {
            folder
                .metadata()
                .and_then(|lock| lock.modified())
                .is_ok_and(|at| at.elapsed().is_ok_and(|age| age > STALE))
        };
        loop {
            match fs::create_dir(&folder) {
                Ok(()) => return Ok(Some(Self(folder))),
                Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(None),
                Err(cause) if cause.kind() == ErrorKind::AlreadyExists && started.elapsed() < 2 * STALE => {
                    if !(is_stale() && fs::remove_dir(&folder).is_ok()) {
                        thread::sleep(RETRY);
                    }
                }
                Err(cause) => return Err(Error::io("take the lock", &folder)(cause)),
            }
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        let _ = fs::remove_dir(&self.0);
    }
}
