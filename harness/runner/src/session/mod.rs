//! What the commands of one run share: its options, the cache, the records and the isolation.

mod releases;
mod subjects;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::Duration;

use pinspike_rig::releases::{Cache, Listing};
use pinspike_rig::room::Cost;

pub(crate) use self::subjects::Subjects;
use crate::records::Store;
use crate::rooms::{RoomOptions, Rooms};
use crate::{AdapterCommand, Failure, Progress, Result, Selection, Table};

#[derive(Debug, Clone)]
pub struct Options {
    pub selection: Selection,
    /// How many rooms run at once.
    pub jobs: usize,
    pub repeat: usize,
    pub artifacts: PathBuf,
    pub stock: bool,
    pub require_sealed: bool,
    /// Paths outside that rooms may read and write.
    pub allow: Vec<PathBuf>,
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
            allow: Vec::new(),
            deadline: Duration::from_secs(20),
            binary: None,
            adapter: None,
        }
    }
}

pub struct Session<'a> {
    pub table: Table,
    pub store: Store,
    pub options: Options,
    pub progress: &'a dyn Progress,
    pub cache: Cache,
    pub(crate) rooms: Rooms<'a>,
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
        let room_options = RoomOptions {
            require_sealed: options.require_sealed,
            allow: options.allow.clone(),
            deadline: options.deadline,
            releases: cache.releases_folder(),
        };
        let rooms = Rooms::new(table, room_options, progress)?;
        Ok(Self {
            table,
            store,
            options,
            progress,
            cache,
            rooms,
            listings: Mutex::default(),
            cost: Mutex::default(),
        })
    }
}
