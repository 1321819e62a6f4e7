//! Scans a home's transcripts in parallel, and each copy after its original.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use pinspike_contract::{Error, Result, Usage};
use rayon::prelude::*;

use crate::transcript::tally::{Tally, Totals};

/// How far the scan of one file got.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Scan {
    /// To the end.
    Done,
    /// Nothing was counted, because the file copies from others, which describe the same responses
    /// better. It is scanned again later.
    Postponed {
        /// The round to scan it in, which is later than the present one.
        round: usize,
        /// The ids that end the names of those files. They are scanned however old they are, since
        /// a copy may bear the time at which it was made.
        originals: Vec<String>,
    },
}

/// Runs `scan` over the `files` of `home`, and totals what was first recorded from `since` on.
pub fn meter(
    home: &Path,
    files: Vec<PathBuf>,
    since: Option<SystemTime>,
    scan: impl Fn(&Path, &mut Tally) -> Result<Scan> + Sync,
) -> Result<Usage> {
    // A mistyped home must not pass for an unused one.
    fs::read_dir(home).map_err(Error::io("read", home))?;
    let totals = Totals::new(since);
    let scan_file = |round: usize, path: &Path| {
        let mut tally = Tally::new(&totals, path, round);
        let outcome = match scan(path, &mut tally) {
            // The CLI has removed it since it was listed.
            Err(Error::Io { cause, .. }) if cause.kind() == ErrorKind::NotFound => Scan::Done,
            // What comes before the damage in a compressed file has been counted.
            Err(error @ Error::Invalid { .. }) if path.extension() == Some("zst".as_ref()) => {
                totals.add_reason(error.to_string());
                Scan::Done
            }
            outcome => outcome?,
        };
        tally.finish().map(|()| outcome)
    };

    let is_old = |path: &PathBuf| since.is_some_and(|since| modified_before(path, since));
    let (mut old, recent): (Vec<_>, Vec<_>) = files.into_par_iter().partition(is_old);
    let mut rounds = BTreeMap::from([(0, recent)]);
    while let Some((round, files)) = rounds.pop_first() {
        let outcomes: Vec<_> = files.par_iter().map(|path| scan_file(round, path)).collect();
        let mut wanted = HashSet::new();
        for (path, outcome) in files.into_iter().zip(outcomes) {
            if let Scan::Postponed { round, originals } = outcome? {
                rounds.entry(round).or_default().push(path);
                wanted.extend(originals);
            }
        }
        if !wanted.is_empty() {
            rounds.entry(0).or_default().extend(old.extract_if(.., |path| is_named_for(path, &wanted)));
        }
    }
    Ok(totals.into_usage())
}

/// A file's time comes from a coarser clock than its records' do, so it is given some slack.
fn modified_before(path: &Path, time: SystemTime) -> bool {
    let modified = fs::metadata(path).and_then(|file| file.modified());
    modified.is_ok_and(|modified| time.duration_since(modified).is_ok_and(|age| age.as_secs() >= 2))
}

fn is_named_for(path: &Path, ids: &HashSet<String>) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let name = name.split('.').next().unwrap_or_default();
    name.match_indices('-').any(|(dash, _)| ids.contains(&name[dash + 1..]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_has_gone_is_passed_over_and_one_that_cannot_be_read_is_an_error() {
        let home = tempfile::tempdir().unwrap();
        let scan =
            |path: &Path, _: &mut Tally| fs::read(path).map(|_| Scan::Done).map_err(Error::io("read", path));
        let usage = |file: &str| meter(home.path(), vec![home.path().join(file)], None, scan);
        assert_eq!(usage("gone").unwrap(), Usage::default());
        assert!(usage(".").is_err());
    }
}
