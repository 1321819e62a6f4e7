//! What every provider needs and none should write again.
#![warn(missing_docs)]

pub mod deploy;
pub mod edit;
pub mod hook;
pub mod keys;
pub mod mistakes;
pub mod process;
pub mod profiles;
pub mod surrogates;
pub mod text;
pub mod transcript;
pub mod workspace;
