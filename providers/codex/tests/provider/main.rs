//! The provider through its public interface. The real binary judges the same code in the spikes.

mod argv;
mod deploy;
mod hook;
mod hook_approval;
mod locate;
mod login;
mod models;
mod read;
mod recipe;
mod sandbox;
mod seed_files;
mod seed_trust;
mod usage;
