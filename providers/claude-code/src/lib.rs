//! Spawn, seed, drive, read and meter Claude Code.
