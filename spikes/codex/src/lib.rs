//! How to stage the Codex CLI in the pinspike rig, and its live checks.
