//! Codex's screens as its users see them.

use std::fs;

use pinspike_spikes_common::surface::Screens;

use crate::config;

pub static SCREENS: Screens = Screens {
    as_shipped: |lab, _| {
        let path = config::path(lab.home());
        let staged = fs::read_to_string(&path)?;
        let kept = staged.split_inclusive('\n').filter(|line| !line.starts_with("tui."));
        Ok(fs::write(path, String::from_iter(kept))?)
    },
    suggestions: &[
        "Explain this codebase",
        "Find and fix a bug in @filename",
        "Implement {feature}",
        "Improve documentation in @filename",
        "Run /review on my current changes",
        "Summarize recent commits",
        "Use /skills to list available skills",
        "Write tests for @filename",
    ],
    passing: &[],
};
