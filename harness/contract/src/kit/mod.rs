//! What every provider needs and none should write again.

pub mod files;
pub mod jsonl;
pub mod keys;
pub mod process;
pub mod profiles;
pub mod sessions;
pub mod text;
