//! Rollouts: the files in which Codex records its sessions.

mod first_turn;
mod records;

pub use self::first_turn::spikes;
pub use self::records::{RESUMABLE, STORE, event, payload, text};
