//! Obligations, scheduling, judging and records of pinspike.
