//! What a spike is written against. A [`Spike`] is an experiment in a [`Lab`], and answers a
//! [`Check`]. A [`Stage`] says how one CLI is set up there.

mod check;
mod check_id;
pub mod fixture;
mod lab;
mod observation;
pub mod samples;
mod stage;

pub use anyhow::Result;
pub use check::{Belief, Check, Kind, Spike};
pub use check_id::CheckId;
pub use lab::{Findings, Lab, RawTranscript, Setup, Tui};
pub use observation::{Note, Observation, Outcome, Violation, agree, demand, not_applicable};
pub use stage::{Sight, Stage, TurnEnd};
