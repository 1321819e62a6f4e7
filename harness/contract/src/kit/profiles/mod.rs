//! Loading, deploying and pricing profiles.
