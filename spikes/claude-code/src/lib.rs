//! How to stage Claude Code in the pinspike rig, and its live checks.
