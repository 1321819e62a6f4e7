//! The command line that starts a session.

mod bypass;
mod dialogs;
mod prompts;

pub use self::bypass::LEVELS;
pub use self::dialogs::DIALOGS;
pub use self::prompts::{COMMAND_LINE, spikes};
