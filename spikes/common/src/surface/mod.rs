//! Inventories of what a release has, so that a diff finds what nobody thought to ask about.

mod asked;
pub mod commands;
mod links;
mod package;
pub mod schema;
mod screens;

use pinspike_lab::Spike;

pub use self::asked::{Catalog, Settings};
pub use self::links::without_loose_links;
pub use self::package::Packaged;
pub use self::screens::Screens;

pub fn spikes() -> Vec<Spike> {
    [screens::spike(), commands::spike(), package::spike()].into_iter().chain(asked::spikes()).collect()
}
