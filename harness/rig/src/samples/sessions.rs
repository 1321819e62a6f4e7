//! Inputs for the obligations on unattended sessions.

pub struct SessionSamples {}
