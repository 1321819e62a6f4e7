//! Seeding workspaces and reading sessions.
