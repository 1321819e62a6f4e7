//! Which checks a run is about.

use globset::{Glob, GlobMatcher};
use pinspike_lab::Check;

use crate::{Failure, Result};

/// Checks by tier and by id. With no pattern, every id is selected.
#[derive(Debug, Clone, Default)]
pub struct Selection {
    tier: Option<u8>,
    patterns: Vec<GlobMatcher>,
}

impl Selection {
    pub fn new(tier: Option<u8>, patterns: &[impl AsRef<str>]) -> Result<Self> {
        let compile =
            |pattern: &str| Glob::new(pattern).map(|glob| glob.compile_matcher()).map_err(Failure::usage);
        Ok(Self {
            tier,
            patterns: patterns.iter().map(|pattern| compile(pattern.as_ref())).collect::<Result<_>>()?,
        })
    }

    pub fn has_id(&self, id: &str) -> bool {
        self.patterns.is_empty() || self.patterns.iter().any(|pattern| pattern.is_match(id))
    }

    pub fn has(&self, check: &Check) -> bool {
        self.has_tier(check) && self.has_id(&check.id)
    }

    fn has_tier(&self, check: &Check) -> bool {
        self.tier.is_none_or(|tier| tier == check.kind.tier())
    }

    /// Fails if a pattern selects none of `checks`, which is usually a typing mistake.
    pub fn ensure_matches(&self, checks: &[Check]) -> Result<()> {
        let in_tier = || checks.iter().filter(|check| self.has_tier(check)).map(|check| &*check.id);
        let tier = self.tier.map(|tier| format!(" in Tier {tier}")).unwrap_or_default();
        let Some(unmatched) = self.patterns.iter().find(|pattern| !in_tier().any(|id| pattern.is_match(id)))
        else {
            return in_tier()
                .next()
                .map(drop)
                .ok_or_else(|| Failure::usage(format!("there is no check{tier} to run")));
        };
        let pattern = unmatched.glob().glob();
        let hint = match similar::get_close_matches(pattern, &Vec::from_iter(in_tier()), 1, 0.7).first() {
            Some(close) => format!("did you mean `{close}`? "),
            None => String::new(),
        };
        Err(Failure::usage(format!(
            "no check{tier} matches `{pattern}`; {hint}`pinspike list` shows them all"
        )))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn checks() -> [Check; 3] {
        [
            Check::fact("trust.prompt", ""),
            Check::fact("keys.enter", ""),
            Check::obligation("trust.seed", &[], ""),
        ]
    }

    #[test]
    fn a_check_must_be_of_the_tier_and_match_a_pattern() {
        let selected = |tier, patterns: &[&str]| {
            checks().map(|check| Selection::new(tier, patterns).unwrap().has(&check))
        };
        assert_eq!(selected(None, &[]), [true, true, true]);
        assert_eq!(selected(Some(1), &[]), [false, false, true]);
        assert_eq!(selected(None, &["keys.*", "*.seed"]), [false, true, true]);
        assert_eq!(selected(Some(2), &["trust.*"]), [true, false, false]);
    }

    #[test]
    fn a_pattern_that_selects_nothing_is_refused() {
        let complaint = |tier, patterns: &[&str]| {
            Selection::new(tier, patterns)
                .unwrap()
                .ensure_matches(&checks())
                .err()
                .map(|failure| failure.message)
        };
        assert_eq!(complaint(None, &["keys.*"]), None);
        assert!(
            complaint(None, &["keys.*", "trust.promt"]).unwrap().contains("did you mean `trust.prompt`?")
        );
        assert!(complaint(Some(1), &["keys.*"]).unwrap().starts_with("no check in Tier 1 matches `keys.*`"));
    }
}
