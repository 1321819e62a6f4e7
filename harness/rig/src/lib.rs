//! The rig: a sealed room, a cache of real releases, stand-ins for the services that a CLI calls,
//! and drivers for its terminal and its pipes. It judges nothing.

pub mod fake;
pub mod http;
pub mod mcp;
pub mod model;
pub mod pipe;
pub mod releases;
pub mod room;
pub mod terminal;
mod wait;

pub use wait::Waiter;
