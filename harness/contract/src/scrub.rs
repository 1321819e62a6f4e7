//! Attribution patterns, joined over providers.

use std::collections::BTreeSet;

use regex::{RegexSet, RegexSetBuilder};

use crate::{Description, Error, Result};

/// Recognises the attribution lines of any of a set of providers.
#[derive(Debug, Clone)]
pub struct Scrubber(RegexSet);

impl Scrubber {
    /// The union of the providers' patterns.
    pub fn union<'a>(providers: impl IntoIterator<Item = &'a Description>) -> Result<Self> {
        let patterns: BTreeSet<_> = providers.into_iter().flat_map(|one| &one.scrub_patterns).collect();
        let set = RegexSetBuilder::new(patterns).case_insensitive(true).build();
        set.map(Self).map_err(|error| Error::invalid("scrub_patterns", None, error.to_string()))
    }

    /// Each pattern once, in order, as for `grep -i -f`.
    pub fn patterns(&self) -> &[String] {
        self.0.patterns()
    }

    /// Whether one line, without its line end, is attribution.
    pub fn matches(&self, line: &str) -> bool {
        self.0.is_match(line)
    }

    /// `text` less its attribution lines.
    pub fn scrub(&self, text: &str) -> String {
        text.split_inclusive('\n').filter(|line| !self.matches(line.trim_end_matches(['\r', '\n']))).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_union_drops_the_lines_of_every_provider_and_no_other() {
        let provider = |patterns: [&str; 2]| Description {
            scrub_patterns: patterns.map(String::from).into(),
            ..Description::default()
        };
        let union = Scrubber::union(&[provider(["^by a$", "^both"]), provider(["^by b$", "^both"])]).unwrap();
        assert_eq!(union.patterns(), ["^both", "^by a$", "^by b$"]);
        assert_eq!(union.scrub("Fix it\r\nBy A\r\nby another\nby b"), "Fix it\r\nby another\n");
    }
}
