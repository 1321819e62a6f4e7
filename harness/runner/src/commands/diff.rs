//! `diff`: what differs between two releases.

use std::path::Path;

use pinspike_lab::Kind;
use pinspike_records::Diff;

use crate::scan::scan;
use crate::subjects::{ensure_selection_matches, selected};
use crate::values::values;
use crate::{Failure, ReleaseName, Result, Runner};

/// With `source`, it also finds where the files there use what can break.
pub fn diff(
    runner: &Runner,
    id: &str,
    from: &ReleaseName,
    to: &ReleaseName,
    source: Option<&Path>,
) -> Result<Diff> {
    if let Some(folder) = source.filter(|folder| !folder.exists()) {
        return Err(Failure::usage(format!("--scan {}: there is no such folder", folder.display())));
    }
    let suite = runner.open(runner.table.find(id)?)?;
    ensure_selection_matches(runner, &[&suite])?;
    let mut checks = selected(runner, &suite);
    checks.retain(|check| check.kind != Kind::Obligation);
    runner.options.selection.ensure_matches(checks.iter().copied()).map_err(|_| {
        Failure::usage("obligations are about the provider, not the release; select facts or guarantees")
    })?;
    let (from, to) = (runner.downloads.release(&suite, from)?, runner.downloads.release(&suite, to)?);
    if from == to {
        return Err(Failure::usage(format!("both ends are {id} {from}; name two releases")));
    }
    let [before, after] =
        values(runner, &suite, &[&from, &to], &checks)?.try_into().expect("one for each release");
    let pairs = before.into_iter().zip(after).map(<[_; 2]>::from);
    let mut diff = Diff::new(&suite.record, [&from, &to], checks.into_iter().zip(pairs))?;
    source.map(|folder| scan(&mut diff, folder, suite.row.stage.identity().command)).transpose()?;
    Ok(diff)
}
