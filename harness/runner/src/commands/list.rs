//! `list`: what there is.

use pinspike_records::{Listed, ListedCheck, Selection};

use crate::subjects::{Subjects, selected, subjects};
use crate::{Releases, Result, Runner, Target};

/// With `published`, it asks the registry, and a target's range narrows the answer.
pub fn list(runner: &Runner, targets: &[Target], published: bool, all_checks: bool) -> Result<Vec<Listed>> {
    let open = |row| {
        let mut suite = runner.open(row)?;
        if all_checks {
            suite.record.scope = Selection::default();
        }
        Ok(suite)
    };
    let describe = |Subjects { suite, releases }: Subjects| {
        let record = &suite.record;
        let narrowed =
            targets.iter().any(|target| target.provider == record.id() && target.releases != Releases::Pins);
        let checks = selected(runner, &suite).into_iter();
        Ok(Listed {
            id: record.id().to_owned(),
            title: record.about.title.clone(),
            records: record.source.to_string(),
            pins: record.pins.releases.keys().cloned().collect(),
            releases: record.releases.keys().cloned().collect(),
            published: match published {
                true if narrowed => Some(releases.into_keys().collect()),
                true => Some(Vec::from_iter(runner.downloads.listing(suite.row)?.available)),
                false => None,
            },
            checks: checks
                .map(|check| ListedCheck {
                    id: check.id.to_string(),
                    tier: check.kind.tier(),
                    kind: check.kind,
                    question: check.question.clone(),
                })
                .collect(),
        })
    };
    subjects(runner, targets, open)?.into_iter().map(describe).collect()
}
