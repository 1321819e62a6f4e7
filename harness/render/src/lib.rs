//! Results and records as text and HTML. Nothing here calls a provider or starts a program.

mod comparison;
mod compat;
mod diff;
mod findings;
mod human;
mod junit;
mod listing;
mod markdown;
mod markup;
mod phrases;
mod report;

pub use comparison::{bisection, repin, repin_markdown};
pub use compat::compat;
pub use diff::{diff, diff_markdown};
pub use human::{explain, human, tried};
pub use junit::junit;
pub use listing::{listing, listing_markdown};
pub use markdown::markdown;
pub use phrases::{brief, list, tally};
pub use report::{Sheet, report};
