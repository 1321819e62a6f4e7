//! Inputs for the obligations on profiles.

pub struct ProfileSamples {}
