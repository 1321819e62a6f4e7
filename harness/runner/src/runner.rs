//! What the commands of one run share: its options, its records, its downloads and its rooms.

use std::path::PathBuf;
use std::sync::Mutex;

use include_dir::Dir;
use pinspike_contract::Error;
use pinspike_lab::spike_file::SpikeFile;
use pinspike_records::{About, FixtureChanges, Record, Store, has_record};
use pinspike_rig::releases::{Cache, Platform};
use pinspike_rig::room::Cost;

use crate::downloads::Downloads;
use crate::rooms::{RoomOptions, Rooms};
use crate::{Failure, Options, Progress, Registration, Result, Suite, Table, spike_files};

pub struct Runner<'a> {
    pub table: Table,
    pub store: Store,
    pub options: Options,
    pub progress: &'a dyn Progress,
    pub(crate) downloads: Downloads<'a>,
    pub(crate) rooms: Rooms<'a>,
    /// What the rooms have used so far.
    pub(crate) cost: Mutex<Cost>,
}

impl<'a> Runner<'a> {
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
            downloads: Downloads::new(cache, progress),
            rooms,
            cost: Mutex::default(),
        })
    }

    /// A CLI's checks, the project's own included, and its record. It says where that was found.
    pub fn open(&self, row: Registration) -> Result<Suite> {
        self.open_with(row, spike_files::of_project(self.table, row)?, Store::open)
    }

    /// The same, with `files` as the project's checks, and another way to `find` the record.
    pub(crate) fn open_with(
        &self,
        row: Registration,
        files: Vec<SpikeFile>,
        find: fn(&Store, &About) -> Result<Record, Error>,
    ) -> Result<Suite> {
        let suite = Suite::new(row, files, |about| find(&self.store, about))?;
        self.progress.note(&format!("{} records: {}", row.id(), suite.record.source));
        Ok(suite)
    }

    /// For a command that runs no check, and so is not stopped by a mistake in one.
    pub(crate) fn open_quietly(&self, row: Registration) -> Result<Suite> {
        static NO_FILES: Dir = Dir::new("", &[]);
        // Only a project's own list of checks needs them read.
        let has_list = self.store.was_given() || has_record(&self.store.destination(row.id()));
        let files =
            if has_list { spike_files::of_project(self.table, row).unwrap_or_default() } else { Vec::new() };
        let row = if has_list { row } else { Registration { files: &NO_FILES, ..row } };
        Suite::new(row, files, |about| self.store.open_for_pins(about))
    }

    /// Refuses to write what an executable from `--bin` did into the usual records.
    pub(crate) fn ensure_own_records(&self) -> Result<()> {
        if self.options.binary.is_some() && !self.store.was_given() {
            return Err(Failure::usage(
                "--bin needs a --records folder of its own here, since that binary is not a checked download",
            ));
        }
        Ok(())
    }

    /// For a command that writes the record, after [`Self::ensure_own_records`].
    pub(crate) fn open_to_write(&self, row: Registration) -> Result<Suite> {
        let suite =
            self.open_with(row, spike_files::of_project(self.table, row)?, Store::open_for_writing)?;
        match suite.record.other_platform() {
            Some(platform) => Err(Failure::usage(format!(
                "{} was recorded on {platform}; give --records a folder of its own for {}",
                suite.record.source,
                Platform::CURRENT
            ))),
            None => Ok(suite),
        }
    }

    /// Changes the suite's record as it now stands on disk, and returns the files that changed.
    pub(crate) fn update(
        &self,
        suite: &Suite,
        change: impl FnOnce(&mut Record, &mut FixtureChanges) -> Result<(), Error>,
    ) -> Result<Vec<PathBuf>> {
        Ok(self.store.update(&suite.record.about, pinspike_render::compat, |record, fixtures| {
            change(record, fixtures)?;
            record.about.recipes =
                suite.row.recipes(record.pins.releases.keys().next_back().expect("there is a pin"));
            Ok(())
        })?)
    }
}
