//! Finds the transcript that was used last, and reads little of the others.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};
use rayon::prelude::*;

use crate::transcript::jsonl::Lines;

/// How much of a file's end is searched first.
const TAIL: u64 = 16 << 10;

/// How many files are looked at side by side.
const BATCH: usize = 128;

/// How far a file system's clock may lag behind the CLI's.
const CLOCK_SKEW: SignedDuration = SignedDuration::from_hours(24);

/// The file for which `last_used` gives the latest time. It is also told how many files were written
/// after that one. Files that were last written long before the best time so far are not opened.
pub fn used_last(
    files: Vec<PathBuf>,
    last_used: impl Fn(&Path, usize) -> Option<Timestamp> + Sync,
) -> Option<PathBuf> {
    let written = |file: &Path| Timestamp::try_from(file.metadata().ok()?.modified().ok()?).ok();
    let mut files: Vec<_> = files.into_par_iter().filter_map(|file| Some((written(&file)?, file))).collect();
    files.sort_by_key(|(written, _)| Reverse(*written));
    let mut best: Option<(Timestamp, &PathBuf, Timestamp)> = None;
    for (number, batch) in files.chunks(BATCH).enumerate() {
        if best.is_some_and(|(used, _, written)| used.min(written).duration_since(batch[0].0) > CLOCK_SKEW) {
            break;
        }
        let used = batch.par_iter().enumerate().filter_map(|(index, (written, file))| {
            Some((last_used(file, number * BATCH + index)?, file, *written))
        });
        best = best.max(used.max());
    }
    best.map(|(_, file, _)| file.clone())
}

/// The greatest thing that `pick` makes of a line, in the shortest end of `file` where it makes any.
pub fn in_tail<T: Ord>(file: &Path, pick: impl Fn(&[u8]) -> Option<T>) -> Option<T> {
    let length = file.metadata().ok()?.len();
    // The end of a compressed file is reached only through all the rest.
    let mut reach = if Lines::is_compressed(file) { length } else { TAIL };
    loop {
        let (mut lines, mut found) = (Lines::open(file, length.saturating_sub(reach)).ok()?, None);
        while let Ok(Some(line)) = lines.next_line() {
            found = found.max(pick(line));
        }
        if found.is_some() || reach >= length {
            return found;
        }
        reach *= 8;
    }
}

#[cfg(test)]
mod tests {
    use std::fs::File;
    use std::sync::atomic::{AtomicUsize, Ordering};

    use super::*;

    #[test]
    fn a_file_that_was_only_touched_does_not_win_and_old_files_stay_shut() {
        let folder = tempfile::tempdir().unwrap();
        let day = |number: usize| Timestamp::from_second(number as i64 * 86_400).unwrap();
        let file = |number: usize| folder.path().join(number.to_string());
        let files: Vec<_> = (0..4 * BATCH).map(file).collect();
        for (number, path) in files.iter().enumerate() {
            File::create(path).unwrap().set_modified(day(number).try_into().unwrap()).unwrap();
        }
        let (right, opened) = (3 * BATCH - 10, AtomicUsize::new(0));
        let found = used_last(files, |path, _| {
            opened.fetch_add(1, Ordering::Relaxed);
            Some(day(if path == file(right) { right } else { 0 }))
        });
        assert_eq!((found, opened.into_inner()), (Some(file(right)), 2 * BATCH));
    }
}
