//! Live checks that apply to any coding-agent CLI.
