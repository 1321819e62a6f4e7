//! The records, and what is worked out from them: baselines, verdicts, differences and boundaries.
//!
//! It is plain data in and out. Nothing here starts a program or calls a provider.

mod about;
pub mod bisect;
mod diff;
mod evidence;
mod finding;
mod format;
mod history;
mod inventories;
mod listing;
mod page_stamp;
mod pins;
mod record;
mod release;
mod run;
mod selection;
mod source;
mod store;
mod verdict;

pub use about::{About, CheckInfo};
pub use diff::{Change, Diff, Gap, Known};
pub use evidence::{EvidenceIndex, evidence_name};
pub use finding::{Effect, Finding, Use};
pub use format::{PINS, json_text, release_path};
pub use history::{FindingOrder, History};
pub use listing::{Listed, ListedCheck};
pub use pins::{Digests, Pins};
pub use record::{Published, Record, Span};
pub use release::{BROKEN, Entry, HOLDS, NOT_APPLICABLE, ReleaseFile, excerpt};
pub use run::{Repin, Run};
pub use selection::Selection;
pub use source::Source;
pub use store::{FixtureChanges, Store, has_record};
pub use verdict::{Exit, Measurement, Status, Verdict};
