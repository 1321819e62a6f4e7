//! From targets to the suites, releases and checks that a command is about.

use std::collections::BTreeMap;

use pinspike_lab::Kind;
use pinspike_records::{CheckInfo, PINS};
use semver::Version;

use crate::{Failure, Registration, ReleaseName, Releases, Result, Runner, Suite, Target, spike_files};

/// A CLI's suite, and the releases that the targets name.
pub(crate) struct Subjects {
    pub suite: Suite,
    /// Each with whether only a range named it.
    pub releases: BTreeMap<Version, bool>,
}

pub(crate) fn subjects(
    runner: &Runner,
    targets: &[Target],
    open: impl Fn(Registration) -> Result<Suite>,
) -> Result<Vec<Subjects>> {
    let mut all: Vec<Subjects> = Vec::new();
    for (row, releases) in with_defaults(runner, targets)? {
        if all.iter().all(|subjects| subjects.suite.row.id() != row.id()) {
            all.push(Subjects { suite: open(row)?, releases: BTreeMap::new() });
        }
        let subjects =
            all.iter_mut().find(|subjects| subjects.suite.row.id() == row.id()).expect("added above");
        let named = match &releases {
            Releases::One(ReleaseName::Exact(given)) if runner.options.binary.is_some() => {
                vec![given.clone()]
            }
            _ => runner.downloads.releases(&subjects.suite, &releases)?,
        };
        for release in named {
            *subjects.releases.entry(release).or_insert(true) &= matches!(releases, Releases::Range(..));
        }
    }
    ensure_selection_matches(runner, &Vec::from_iter(all.iter().map(|subjects| &subjects.suite)))?;
    Ok(all)
}

/// The one release that a target names; of the pins, the newest.
pub(crate) fn single_subject(
    runner: &Runner,
    target: &Target,
    open: impl Fn(Registration) -> Result<Suite>,
) -> Result<(Suite, Version)> {
    let Subjects { suite, mut releases } = subjects(runner, std::slice::from_ref(target), open)?.remove(0);
    Ok((suite, releases.pop_last().expect("a target names a release").0))
}

/// The CLIs that a run with no target is about: those for which the project has a record or a
/// check, or else all.
pub(crate) fn default_rows(runner: &Runner) -> Vec<Registration> {
    let is_used = |row: &Registration| {
        runner.store.destination(row.id()).is_dir() || spike_files::project_has_any(*row)
    };
    let used = Vec::from_iter(runner.table.0.iter().copied().filter(is_used));
    if used.is_empty() { runner.table.0.to_vec() } else { used }
}

/// The targets with their defaults filled in. An executable given with `--bin` is its own target.
fn with_defaults(runner: &Runner, targets: &[Target]) -> Result<Vec<(Registration, Releases)>> {
    let named =
        targets.iter().map(|target| Ok((runner.table.find(&target.provider)?, target.releases.clone())));
    let named: Vec<_> = named.collect::<Result<_>>()?;
    let Some(binary) = &runner.options.binary else {
        return Ok(if named.is_empty() {
            default_rows(runner).into_iter().map(|row| (row, Releases::Pins)).collect()
        } else {
            named
        });
    };
    let (row, release) = runner
        .rooms
        .identify(&named.first().map_or(runner.table.0.to_vec(), |(row, _)| vec![*row]), binary)?;
    let own = Releases::One(ReleaseName::Exact(release.clone()));
    if named.len() > 1 || named.iter().any(|(_, releases)| *releases != Releases::Pins && *releases != own) {
        let (id, binary) = (row.id(), binary.display());
        return Err(Failure::usage(format!(
            "--bin {binary} is {id} {release}, which is not the target; make the target just `{id}`"
        )));
    }
    Ok(vec![(row, own)])
}

/// Tells a mistyped check from one that the project's own list leaves out.
pub(crate) fn ensure_selection_matches(runner: &Runner, suites: &[&Suite]) -> Result<()> {
    let selection = &runner.options.selection;
    selection.ensure_matches(suites.iter().flat_map(|suite| eligible(runner, suite))).or_else(|_| {
        selection
            .ensure_matches(suites.iter().flat_map(|suite| suite.record.runnable()))
            .map_err(Failure::usage)?;
        let with_list = suites.iter().filter(|suite| suite.record.scope.has_patterns());
        let files = pinspike_render::list(
            with_list.map(|suite| suite.record.source.path(PINS).display().to_string()),
        );
        Err(Failure::usage(format!(
            "the `checks` list in {files} leaves out what was selected; add it there"
        )))
    })
}

/// The checks that the project relies on and, for an adapter, every obligation and guarantee: a
/// list that held none of its operations would leave it untried.
fn eligible<'a>(runner: &Runner, suite: &'a Suite) -> impl Iterator<Item = &'a CheckInfo> {
    let has_adapter = runner.options.adapter.is_some();
    suite
        .record
        .runnable()
        .filter(move |check| suite.record.relies_on(check) || (has_adapter && check.kind != Kind::Fact))
}

pub(crate) fn selected<'a>(runner: &Runner, suite: &'a Suite) -> Vec<&'a CheckInfo> {
    eligible(runner, suite).filter(|check| runner.options.selection.has(check)).collect()
}
