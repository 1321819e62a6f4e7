//! `diff --scan`: where a project's source, in any language, uses what changed.

mod clue;
mod source_file;

use std::path::{Path, PathBuf};

use aho_corasick::AhoCorasick;
use pinspike_contract::Error;
use pinspike_kit::text::clip;
use pinspike_records::{Diff, PINS, Use};
use rayon::prelude::*;

use self::clue::Clue;
use self::source_file::SourceFile;

/// Adds its uses under `folder` to each finding that can break a host. `command` is the CLI's.
pub(crate) fn scan(diff: &mut Diff, folder: &Path, command: &str) -> Result<(), Error> {
    let breaking = diff.findings.iter().enumerate().filter(|(_, finding)| finding.breaking);
    let clues =
        Vec::from_iter(breaking.flat_map(|(index, finding)| Clue::to(finding).map(|clue| (index, clue))));
    let terms = AhoCorasick::new(clues.iter().map(|(_, clue)| &clue.term)).expect("the terms are few");
    let search = |path: &PathBuf| {
        let Some(file) = SourceFile::read(path, folder, command)? else { return Ok(None) };
        let used = terms.find_overlapping_iter(&file.text).filter_map(|found| {
            let ((index, clue), place) = (&clues[found.pattern()], file.place(found.range())?);
            clue.is_met_at(&place).then(|| {
                let path = path.strip_prefix(".").unwrap_or(path).to_owned();
                (*index, Use { path, line: place.line_number(), text: clip(place.line().trim(), 100) })
            })
        });
        Ok(Some(Vec::from_iter(used)))
    };
    let by_file: Vec<_> = files(folder)?.par_iter().map(search).collect::<Result<_, Error>>()?;
    diff.scanned = Some(by_file.iter().flatten().count());
    let mut uses = Vec::from_iter(by_file.into_iter().flatten().flatten());
    uses.sort();
    uses.dedup();
    uses.into_iter().for_each(|(index, one)| diff.findings[index].uses.push(one));
    Ok(())
}

/// Hidden files count, since CI jobs and a CLI's settings are among them.
fn files(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let is_own = |entry: &ignore::DirEntry| {
        let is_folder = entry.depth() > 0 && entry.file_type().is_some_and(|kind| kind.is_dir());
        let name = entry.file_name();
        !is_folder || !(name == ".git" || name == "node_modules" || entry.path().join(PINS).exists())
    };
    let walk = ignore::WalkBuilder::new(folder).hidden(false).require_git(false).filter_entry(is_own).build();
    let entries: Vec<_> =
        walk.collect::<Result<_, _>>().map_err(|error| Error::invalid(folder, None, error.to_string()))?;
    let files = entries.into_iter().filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()));
    Ok(files.map(ignore::DirEntry::into_path).collect())
}
