//! Flaws in profiles.

use crate::flawed::Flaw;

pub fn flaws() -> Vec<Flaw> {
    Vec::new()
}
