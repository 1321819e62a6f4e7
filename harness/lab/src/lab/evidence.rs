//! What a run leaves in its artifacts folder.
//!
//! Evidence gathers inside the room and is copied out at the end, so that a full disk or another
//! run in the same folder changes no result.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use pinspike_kit::process::Output;
use pinspike_kit::text::clip;
use walkdir::{DirEntry, WalkDir};

use crate::Lab;

/// A failure keeps the room's files up to this size each, and this many of them.
const MAX_KEPT_BYTES: u64 = 1 << 20;
const MAX_KEPT_FILES: usize = 300;

impl Lab<'_> {
    pub(super) fn evidence(&self) -> PathBuf {
        self.root().join("evidence")
    }

    pub(super) fn log_command(&self, command: &Command, output: &Output) -> io::Result<()> {
        let (stdout, stderr) = (clip(&output.stdout, 20_000), clip(&output.stderr, 20_000));
        let entry = format!("$ {command:?}\nexit: {:?}\nstdout:\n{stdout}\nstderr:\n{stderr}\n", output.code);
        File::options()
            .create(true)
            .append(true)
            .open(self.evidence().join("commands.txt"))?
            .write_all(entry.as_bytes())
    }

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
        let transcripts = self.stage.transcripts(&self.home);
        if !failed {
            let copy = |path: &PathBuf| {
                fs::copy(path, destination.join(path.file_name().unwrap_or_default())).map(drop)
            };
            return transcripts.iter().try_for_each(copy);
        }
        for path in transcripts.into_iter().chain(self.small_files()) {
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
        let requests = self.model.all_requests();
        if requests.is_empty() {
            return Ok(());
        }
        let mut log = File::create(path)?;
        requests
            .iter()
            .try_for_each(|request| log.write_all(&request.raw).and_then(|()| log.write_all(b"\n")))
    }
}
