//! What a run leaves in its artifacts folder.
//!
//! Evidence gathers inside the room and is copied out at the end, so that a full disk or another
//! run in the same folder changes no result.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use crate::{Lab, SessionStore};

/// A failure keeps the room's files up to this size each, and this many of them.
const MAX_KEPT_BYTES: u64 = 1 << 20;
const MAX_KEPT_FILES: usize = 300;

impl Lab<'_> {
    /// Copies out the recordings, requests and transcripts or, after a failure, all the room's files
    /// under `root/`. An obligation that holds leaves nothing.
    pub fn save_evidence(&self, failed: bool) -> io::Result<()> {
        let Some(destination) = &self.setup.evidence else { return Ok(()) };
        let _ = fs::remove_dir_all(destination);
        if self.setup.binary.is_none() && !failed {
            return Ok(());
        }
        fs::create_dir_all(destination)?;
        for gathered in fs::read_dir(self.evidence())?.flatten() {
            fs::copy(gathered.path(), destination.join(gathered.file_name()))?;
        }
        self.save_requests(&destination.join("requests.jsonl"))?;
        let sessions = self.part::<SessionStore>().map(|store| (store.list)(self.home())).unwrap_or_default();
        let (files, others): (Vec<_>, Vec<_>) = sessions.into_iter().partition(|path| path.is_file());
        let kept_as = |path: &Path| destination.join(path.file_name().unwrap_or_default());
        if !others.is_empty() {
            for session in self.sessions().iter().filter(|session| others.contains(&session.path)) {
                let lines: String = session.records.iter().map(|record| format!("{record}\n")).collect();
                fs::write(kept_as(&session.path).with_added_extension("jsonl"), lines)?;
            }
        }
        if !failed {
            return files.iter().try_for_each(|path| fs::copy(path, kept_as(path)).map(drop));
        }
        for path in files.into_iter().chain(self.small_files()) {
            if let (Ok(inside), Ok(content)) = (path.strip_prefix(self.root()), fs::read(&path)) {
                let _ = self.write(destination.join("root").join(inside), content);
            }
        }
        Ok(())
    }

    fn small_files(&self) -> Vec<PathBuf> {
        let skipped = [self.evidence(), self.room.bin()];
        let of_interest = |entry: &DirEntry| {
            entry.file_name() != ".git" && !skipped.iter().any(|path| path == entry.path())
        };
        let is_small = |entry: &DirEntry| {
            entry.metadata().is_ok_and(|file| file.is_file() && file.len() <= MAX_KEPT_BYTES)
        };
        let entries = WalkDir::new(self.root()).into_iter().filter_entry(of_interest).flatten();
        entries.filter(is_small).map(DirEntry::into_path).take(MAX_KEPT_FILES).collect()
    }

    fn save_requests(&self, path: &Path) -> io::Result<()> {
        let requests = self.model().all_requests();
        if requests.is_empty() {
            return Ok(());
        }
        let mut log = File::create(path)?;
        requests
            .iter()
            .try_for_each(|request| log.write_all(&request.raw).and_then(|()| log.write_all(b"\n")))
    }
}
