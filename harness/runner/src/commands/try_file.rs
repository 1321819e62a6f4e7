//! `try`: one `.spike` file on any releases, with each step shown as it begins.

use std::path::Path;

use pinspike_records::{Run, Store};

use crate::results::{finish, orders, untried, verdicts};
use crate::schedule::{Order, measure_all};
use crate::subjects::subjects;
use crate::{Failure, Releases, Result, Runner, Target, spike_files};

/// With no target, it takes the pins of the CLI whose folder the file is in.
pub fn try_file(runner: &Runner, path: &Path, targets: &[Target]) -> Result<Run> {
    let file = spike_files::read(path)?;
    let mut targets = targets.to_vec();
    if targets.is_empty() && runner.options.binary.is_none() {
        let whole = std::path::absolute(path).map_err(Failure::usage)?;
        let row = whole.iter().rev().find_map(|folder| runner.table.find(folder.to_str()?).ok());
        let row = row.ok_or_else(|| {
            Failure::usage(format!(
                "say which CLI to try it on, as in `pinspike try {} {}`",
                path.display(),
                runner.table.0[0].id()
            ))
        })?;
        targets.push(Target { provider: row.id().to_owned(), releases: Releases::Pins });
    }
    let all = subjects(runner, &targets, |row| runner.open_with(row, vec![file.clone()], Store::open))?;
    let orders = orders(runner, &all, |_, _, check| check.id == file.check.id);
    let orders = Vec::from_iter(orders.into_iter().map(|order| Order { show_steps: true, ..order }));
    let mut run = Run { accepted: true, refuses_losses: true, ..Run::default() };
    for (order, measured) in orders.iter().zip(measure_all(runner, &orders)?) {
        run.results.extend(verdicts(runner, order, &measured));
    }
    run.untried = untried(runner, &all, &run.results);
    Ok(finish(runner, &all, run))
}
