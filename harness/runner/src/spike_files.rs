//! Finding `.spike` files: those that are built in, and the project's own.

use std::path::{Path, PathBuf};

use include_dir::Dir;
use pinspike_contract::Error;
use pinspike_kit::edit::files;
use pinspike_lab::spike_file::{EXTENSION, MAX_BYTES, SpikeFile};
use walkdir::WalkDir;

use crate::{Failure, Registration, Result, Table};

const FOLDER: &str = "spikes";
pub(crate) const EXAMPLE: &str = "_example.spike";

/// Where the project keeps its checks for a CLI.
pub(crate) fn folder(row: Registration) -> PathBuf {
    Path::new(FOLDER).join(row.id())
}

/// A name that starts with `_` or a dot keeps a file or a folder out of the gate.
fn is_passed_over(path: &Path) -> bool {
    path.file_name().is_some_and(|name| matches!(name.as_encoded_bytes().first(), Some(b'_' | b'.')))
}

fn is_spike(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending == EXTENSION) && !is_passed_over(path)
}

pub(crate) fn built_in(folder: &Dir) -> Vec<(PathBuf, String)> {
    let own = folder.files().filter(|file| is_spike(file.path()));
    let texts =
        own.map(|file| (file.path().to_owned(), file.contents_utf8().expect("it is text").to_owned()));
    texts.chain(folder.dirs().flat_map(built_in)).collect()
}

pub(crate) fn read(path: &Path) -> Result<SpikeFile, Error> {
    if path.metadata().map_err(Error::io("read", path))?.len() > MAX_BYTES as u64 {
        return Err(Error::invalid(path, None, format!("it is over {} KiB", MAX_BYTES >> 10)));
    }
    SpikeFile::parse(path, files::read(path)?.unwrap_or_default())
}

/// The project's files for a CLI. Every mistake in them is reported at once.
pub(crate) fn of_project(table: Table, row: Registration) -> Result<Vec<SpikeFile>> {
    let is_misplaced = |path: &PathBuf| !table.0.iter().any(|row| path.starts_with(folder(*row)));
    let ids = pinspike_render::list(table.0.iter().map(Registration::id));
    let misplaced = paths_in(Path::new(FOLDER), 2)?.into_iter().filter(is_misplaced);
    let mut mistakes = Vec::from_iter(
        misplaced
            .map(|path| format!("{}: move it into {FOLDER}/ID/, where ID is one of: {ids}", path.display())),
    );
    let mut found = Vec::<SpikeFile>::new();
    for path in paths_in(&folder(row), usize::MAX)? {
        match read(&path) {
            Ok(file) => match found.iter().find(|other| other.check.id == file.check.id) {
                Some(other) => mistakes.push(format!(
                    "{}: {} has the same name, which is the check's id",
                    path.display(),
                    other.path.display()
                )),
                None => found.push(file),
            },
            Err(mistake) => mistakes.push(mistake.to_string()),
        }
    }
    if mistakes.is_empty() { Ok(found) } else { Err(Failure::usage(mistakes.join("\n"))) }
}

pub(crate) fn project_has_any(row: Registration) -> bool {
    paths_in(&folder(row), usize::MAX).is_ok_and(|paths| !paths.is_empty())
}

fn paths_in(folder: &Path, depth: usize) -> Result<Vec<PathBuf>> {
    let walk =
        folder.is_dir().then(|| WalkDir::new(folder).follow_links(true).max_depth(depth).sort_by_file_name());
    let entries = walk
        .into_iter()
        .flat_map(|walk| walk.into_iter().filter_entry(|entry| !is_passed_over(entry.path())));
    let files = entries.filter(|entry| {
        entry.as_ref().map_or(true, |entry| is_spike(entry.path()) && entry.file_type().is_file())
    });
    files.map(|entry| entry.map(|entry| entry.into_path()).map_err(Failure::usage)).collect()
}
