//! `diff`: what differs between two releases.

use pinspike_lab::Kind;
use pinspike_records::Diff;

use crate::subjects::{ensure_selection_matches, selected};
use crate::values::values;
use crate::{Failure, ReleaseName, Result, Runner};

pub fn diff(runner: &Runner, id: &str, from: &ReleaseName, to: &ReleaseName) -> Result<Diff> {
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
    Ok(Diff::new(id, [&from, &to], checks.into_iter().zip(pairs)))
}
