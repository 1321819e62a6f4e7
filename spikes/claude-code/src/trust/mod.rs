//! The trust prompt, and the file that keeps its answer.

mod file;
mod prompt;

pub use self::file::TRUST_FILE;
pub use self::prompt::spikes;
