//! What the commands of one run share: its options, the cache, the records and the isolation.

mod releases;
mod rooms;
mod subjects;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Mutex, OnceLock};
use std::time::Duration;

use pinspike_rig::releases::{Cache, Listing};
use pinspike_rig::room::{Cost, Isolation};

pub(crate) use self::rooms::absolute_paths_in;
pub(crate) use self::subjects::Subjects;
use crate::records::Store;
use crate::{AdapterCommand, Failure, Result, Selection, Table};

#[derive(Debug, Clone)]
pub struct Options {
    pub selection: Selection,
    /// How many rooms run at once.
    pub jobs: usize,
    pub repeat: usize,
    pub artifacts: PathBuf,
    pub stock: bool,
    pub require_sealed: bool,
    /// How long one wait may take.
    pub deadline: Duration,
    /// An executable to run in place of a download.
    pub binary: Option<PathBuf>,
    pub adapter: Option<AdapterCommand>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            selection: Selection::default(),
            // A CLI spends half of a spike, or a little more, waiting on its own timers.
            jobs: 2 * std::thread::available_parallelism().map_or(1, usize::from) + 1,
            repeat: 1,
            artifacts: "target/pinspike".into(),
            stock: false,
            require_sealed: false,
            deadline: Duration::from_secs(20),
            binary: None,
            adapter: None,
        }
    }
}

/// Hears how a run is going.
pub trait Progress: Sync {
    /// Something that the user should know, such as which records are in use.
    fn note(&self, _text: &str) {}
    /// This many more checks are to be run.
    fn planned(&self, _checks: usize) {}
    /// These checks have been run.
    fn advanced(&self, _subject: &str, _checks: &[String]) {}
}

impl Progress for () {}

pub struct Session<'a> {
    pub table: Table,
    pub store: Store,
    pub options: Options,
    pub progress: &'a dyn Progress,
    pub cache: Cache,
    /// Set once a room is needed.
    isolation: OnceLock<Isolation>,
    listings: Mutex<HashMap<&'static str, Listing>>,
    pub(crate) cost: Mutex<Cost>,
}

impl<'a> Session<'a> {
    pub fn new(table: Table, store: Store, mut options: Options, progress: &'a dyn Progress) -> Result<Self> {
        if let Some(binary) = &mut options.binary {
            let found = std::path::absolute(&binary).and_then(|path| path.metadata().map(|_| path));
            *binary = found.map_err(|error| {
                Failure::usage(format!(
                    "--bin {}: {error}; give the path of the CLI's executable",
                    binary.display()
                ))
            })?;
        }
        let cache = Cache::from_environment().map_err(Failure::usage)?;
        Ok(Self {
            table,
            store,
            options,
            progress,
            cache,
            isolation: OnceLock::new(),
            listings: Mutex::default(),
            cost: Mutex::default(),
        })
    }
}
