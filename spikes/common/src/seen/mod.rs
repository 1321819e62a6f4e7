//! Inventories of what a CLI is seen to send and store, whatever its documents say.
//!
//! These keep the plain home under `--stock`, whose background work would add records at any time.

mod cli;
mod request;
mod session;
mod shape;
mod tools;

use pinspike_lab::Spike;

pub use self::cli::{MCP_SERVER, Seen};
pub use self::shape::Reading;
use crate::interface::Interfaces;

/// The checks for one CLI. Their ids name its interfaces.
pub fn spikes(Interfaces { all, .. }: &Interfaces, cli: &'static Seen) -> Vec<Spike> {
    all.iter().map(|interface| tools::spike(interface, cli)).chain([session::spike(all, cli)]).collect()
}
