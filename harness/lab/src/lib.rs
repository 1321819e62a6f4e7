//! What a spike is written against. A [`Spike`] is an experiment in a [`Lab`], and answers a
//! [`Check`]. A [`Stage`] says how one CLI is set up there.

mod answers;
mod check;
mod check_id;
mod evidence;
mod fixtures;
mod git;
mod headless;
mod inventory;
mod lab;
mod launch_labels;
mod observation;
mod provider;
mod session_store;
mod sessions;
mod spike;
pub mod spike_file;
mod stage;
mod tui;
mod violation;

pub use answers::{Answers, Fixtures};
pub use anyhow::Result;
pub use check::{Belief, Check, Kind};
pub use check_id::CheckId;
pub use fixtures::RecordedSessions;
pub use headless::{Headless, HeadlessTurn};
pub use inventory::{Inventory, Item, ItemKind, Words};
pub use lab::{Lab, Setup};
pub use launch_labels::{CONTROL_LABEL, LABEL_EXTENSION};
pub use observation::{NeedsControl, Note, Observation, Outcome};
pub use provider::{NoProvider, UnderTest};
pub use session_store::{JSON_LINES, Session, SessionStore, Storage, TurnEnd};
pub use spike::Spike;
pub use stage::{Part, Parts, Sdks, Stage, Staging, Trust};
pub use tui::{ScreenState, TerminalUi, Tui};
pub use violation::{ProviderError, Violation, agree, demand, not_applicable};
