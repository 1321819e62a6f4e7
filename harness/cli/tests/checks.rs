//! Every check on every pin, as a test named `provider::release::check`. The `.spike` files are among them.
//!
//! Tier 2 is included, so the first run downloads the pins. A check that cannot run fails, with the
//! reason.

use std::process::ExitCode;
use std::sync::{Arc, LazyLock};

use libtest_mimic::{Arguments, Completion, Failed, Trial};
use pinspike::{RECORDS, TABLE};
use pinspike_records::{Exit, Record, Run, Selection, Status, Store};
use pinspike_runner::{Options, ReleaseName, Releases, Runner, Target, commands};
use semver::Version;

fn runner(options: Options) -> Runner<'static> {
    Runner::new(TABLE, Store::new(Some("records".into()), &RECORDS), options, &()).unwrap()
}

fn main() -> ExitCode {
    pinspike_runner::inside::play_part_if_asked(TABLE);
    let arguments = Arguments::from_args();
    let mut trials = Vec::new();
    for &row in TABLE.0 {
        let record =
            runner(Options::default()).open(row).unwrap_or_else(|failure| panic!("{failure}")).record;
        for pin in record.pins.releases.keys() {
            trials.extend(trials_on(&record, pin, &arguments));
        }
        trials.push(Trial::test(format!("{}::record_is_current", row.id()), move || is_current(&record)));
    }
    libtest_mimic::run(&arguments, trials).exit_code()
}

/// The checks that pass the filter run together when the first is wanted, so that they share
/// launches and cores as they do under `pinspike check`.
fn trials_on(record: &Record, pin: &Version, arguments: &Arguments) -> Vec<Trial> {
    let name = |check: &str| format!("{}::{pin}::{check}", record.id());
    let ids: Vec<_> = record.runnable().map(|check| check.id.to_string()).collect();
    let wanted: Vec<_> = ids
        .iter()
        .filter(|id| !arguments.is_filtered_out(&Trial::test(name(id), || Ok(()))))
        .cloned()
        .collect();
    let target =
        Target { provider: record.id().to_owned(), releases: Releases::One(ReleaseName::Exact(pin.clone())) };
    let run = Arc::new(LazyLock::new(move || {
        let options = Options { selection: Selection::new(None, &wanted).unwrap(), ..Options::default() };
        commands::check(&runner(options), &[target])
    }));
    let trial = |id: &String| {
        let (run, id) = (Arc::clone(&run), id.clone());
        Trial::ignorable_test(name(&id), move || verdict((**run).as_ref()?, &id))
    };
    ids.iter().map(trial).collect()
}

fn verdict(run: &Run, check: &str) -> Result<Completion, Failed> {
    let verdict = run.results.iter().find(|verdict| verdict.check == check).ok_or("it did not run")?;
    let explanation = pinspike_render::explain(verdict, false);
    match verdict.status {
        Status::NotApplicable => Ok(Completion::ignored_with(format!("n/a: {}", verdict.notes[0].text))),
        status if status.exit() == Exit::Fine => Ok(Completion::Completed),
        status => Err(format!("{status}\n{explanation}").into()),
    }
}

/// A project's records may be behind its pinspike, but ours may not.
fn is_current(record: &Record) -> Result<(), Failed> {
    if record.changed_page(&pinspike_render::compat(record)?)?.is_some() {
        return Err("compat.md is stale; run `pinspike record`".into());
    }
    let mut recorded = record.releases.values().flat_map(|file| file.checks.keys());
    match recorded.find(|id| record.runnable().all(|check| *check.id != ***id)) {
        Some(vanished) => {
            Err(format!("{vanished} is on record and no longer exists; run `pinspike record --prune`").into())
        }
        None => Ok(()),
    }
}
