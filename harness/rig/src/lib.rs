//! The rig: a sealed room, a terminal with an emulated screen, stand-ins for the model, and a cache
//! of real releases. A [`Spike`] is an experiment in a [`Lab`]; a [`Stage`] says how one CLI is set
//! up there.

mod check;
pub mod fake;
pub mod fixture;
pub mod http;
mod lab;
pub mod model;
mod observation;
pub mod releases;
pub mod room;
pub mod samples;
mod stage;
pub mod terminal;
mod wait;

pub use anyhow::Result;
pub use check::{Belief, Check, Kind, Spike};
pub use lab::{Findings, Lab, RawTranscript, Setup, Tui};
pub use observation::{Note, Observation, Outcome, Violation, agree, demand, not_applicable};
pub use stage::{Sight, Stage, TurnEnd};
pub use wait::Waiter;
