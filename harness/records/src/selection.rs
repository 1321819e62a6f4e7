//! Which checks a run is about.

use globset::{Glob, GlobMatcher};
use pinspike_kit::mistakes::did_you_mean;

use crate::CheckInfo;

/// Checks by tier and by id. With no pattern, every id is selected.
#[derive(Debug, Clone, Default)]
pub struct Selection {
    tier: Option<u8>,
    /// Each with its matcher, unless it is a plain id: a long list of those must be quick to read.
    patterns: Vec<(String, Option<GlobMatcher>)>,
}

impl Selection {
    pub fn new(tier: Option<u8>, patterns: &[impl AsRef<str>]) -> Result<Self, String> {
        let compile = |pattern: &str| {
            let glob = pattern.contains(['*', '?', '[', '{', '\\']).then(|| Glob::new(pattern)).transpose();
            Ok((
                pattern.to_owned(),
                glob.map_err(|error| error.to_string())?.map(|glob| glob.compile_matcher()),
            ))
        };
        Ok(Self {
            tier,
            patterns: patterns
                .iter()
                .map(|pattern| compile(pattern.as_ref()))
                .collect::<Result<_, String>>()?,
        })
    }

    pub fn has_patterns(&self) -> bool {
        !self.patterns.is_empty()
    }

    /// Whether a pattern is this very id.
    pub fn names(&self, id: &str) -> bool {
        self.patterns.iter().any(|(pattern, _)| pattern == id)
    }

    pub fn has_id(&self, id: &str) -> bool {
        !self.has_patterns() || self.patterns.iter().any(|pattern| matches(pattern, id))
    }

    pub fn has(&self, check: &CheckInfo) -> bool {
        self.has_tier(check) && self.has_id(&check.id)
    }

    fn has_tier(&self, check: &CheckInfo) -> bool {
        self.tier.is_none_or(|tier| tier == check.kind.tier())
    }

    /// Fails if a pattern selects none of `checks`, which is usually a typing mistake.
    pub fn ensure_matches<'a>(&self, checks: impl IntoIterator<Item = &'a CheckInfo>) -> Result<(), String> {
        self.ensure_matches_ids(&Vec::from_iter(
            checks.into_iter().filter(|check| self.has_tier(check)).map(|check| &*check.id),
        ))
    }

    pub(crate) fn ensure_matches_ids(&self, ids: &[&str]) -> Result<(), String> {
        let tier = self.tier.map(|tier| format!(" in Tier {tier}")).unwrap_or_default();
        match self.patterns.iter().find(|pattern| !ids.iter().any(|id| matches(pattern, id))) {
            Some((pattern, _)) => Err(format!(
                "no check{tier} matches `{pattern}` (`pinspike list` shows them all){}",
                did_you_mean(pattern, ids)
            )),
            None if ids.is_empty() => Err(format!("there is no check{tier} to run")),
            None => Ok(()),
        }
    }
}

fn matches((pattern, glob): &(String, Option<GlobMatcher>), id: &str) -> bool {
    glob.as_ref().map_or(pattern == id, |glob| glob.is_match(id))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn checks() -> [CheckInfo; 3] {
        [("trust.prompt", "fact"), ("keys.enter", "fact"), ("trust.seed", "obligation")]
            .map(|(id, kind)| CheckInfo::sample(id, kind))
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
        let complaint =
            |tier, patterns: &[&str]| Selection::new(tier, patterns).unwrap().ensure_matches(&checks()).err();
        assert_eq!(complaint(None, &["keys.*"]), None);
        assert!(
            complaint(None, &["keys.*", "trust.promt"]).unwrap().contains("did you mean `trust.prompt`?")
        );
        assert!(complaint(Some(1), &["keys.*"]).unwrap().starts_with("no check in Tier 1 matches `keys.*`"));
    }
}
