//! What rollouts say of usage.

mod history;
mod records;

pub use self::history::HISTORY;
pub use self::records::spikes;
