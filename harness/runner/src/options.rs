//! What the user asked of a run.

use std::path::PathBuf;
use std::time::Duration;

use pinspike_records::Selection;

use crate::adapter::AdapterCommand;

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
