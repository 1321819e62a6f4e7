//! The provider through its public interface, with no binary.

mod argv_and_recipe;
mod deploy;
mod dialogs;
mod hook;
mod read_blocks;
mod sandbox;
mod seed;
mod status;
mod transcripts;
mod usage;
