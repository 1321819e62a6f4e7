//! Lists a folder that a running CLI may be changing.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use pinspike_contract::{Error, Result};

/// What is `wanted` in `folder`, down to `depth`. A folder that was never made, a file that has
/// just moved and a link that leads back are passed over.
pub fn walk(folder: &Path, depth: usize, wanted: impl Fn(&DirEntry) -> bool) -> Result<Vec<PathBuf>> {
    let keep = |entry: Result<DirEntry, walkdir::Error>| match entry {
        Ok(entry) => wanted(&entry).then(|| Ok(entry.into_path())),
        Err(error) => {
            let path = error.path().unwrap_or(folder).to_owned();
            let cause = error.into_io_error().filter(|cause| cause.kind() != ErrorKind::NotFound)?;
            Some(Err(Error::io("list", &path)(cause)))
        }
    };
    WalkDir::new(folder)
        .follow_links(true)
        .min_depth(1)
        .max_depth(depth)
        .into_iter()
        .filter_map(keep)
        .collect()
}
