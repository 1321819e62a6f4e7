//! The transcripts under `projects/`.

pub(crate) mod record;
pub(crate) mod user_input;

use std::path::{Path, PathBuf};

use pinspike_contract::Result;
use pinspike_kit::transcript::walk;

pub(crate) const PROJECTS: &str = "projects";

/// The transcripts in `folder`, down to `depth`.
pub(crate) fn transcripts(folder: &Path, depth: usize) -> Result<Vec<PathBuf>> {
    walk(folder, depth, |entry| {
        entry.file_type().is_file() && entry.path().extension() == Some("jsonl".as_ref())
    })
}
