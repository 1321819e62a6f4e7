//! The user's own command in a room, with a release and the stand-in ready.

mod command;
pub(crate) mod inside;
mod job;
mod launcher;

pub use self::command::{Ran, UserCommand};
