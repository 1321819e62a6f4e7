//! Every check on every pin, as a test named `provider::release::check`.
//!
//! Tier 2 is included, so the first run downloads the pins. A check that cannot run fails, with the
//! reason.

use std::process::ExitCode;
use std::sync::{Arc, LazyLock};

use libtest_mimic::{Arguments, Completion, Failed, Trial};
use pinspike::{RECORDS, TABLE};
use pinspike_runner::records::{Record, Store};
use pinspike_runner::{
    Exit, Options, ReleaseName, Releases, Run, Selection, Session, Status, Target, render,
};
use semver::Version;

fn store() -> Store {
    Store::new(Some("records".into()), &RECORDS)
}

fn main() -> ExitCode {
    pinspike_runner::inside::play_part_if_asked(TABLE);
    let arguments = Arguments::from_args();
    let mut trials = Vec::new();
    for &row in TABLE.0 {
        let record = store().open(row).unwrap_or_else(|failure| panic!("{failure}"));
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
    let name = |check: &str| format!("{}::{pin}::{check}", record.row.id());
    let ids: Vec<_> = record.checks().iter().map(|check| check.id.to_string()).collect();
    let wanted: Vec<_> = ids
        .iter()
        .filter(|id| !arguments.is_filtered_out(&Trial::test(name(id), || Ok(()))))
        .cloned()
        .collect();
    let target = Target {
        provider: record.row.id().to_owned(),
        releases: Releases::One(ReleaseName::Exact(pin.clone())),
    };
    let run = Arc::new(LazyLock::new(move || {
        let options = Options { selection: Selection::new(None, &wanted)?, ..Options::default() };
        Session::new(TABLE, store(), options, &())?.check(&[target])
    }));
    let trial = |id: &String| {
        let (run, id) = (Arc::clone(&run), id.clone());
        Trial::ignorable_test(name(&id), move || verdict((**run).as_ref()?, &id))
    };
    ids.iter().map(trial).collect()
}

fn verdict(run: &Run, check: &str) -> Result<Completion, Failed> {
    let verdict = run.results.iter().find(|verdict| verdict.check == check).ok_or("it did not run")?;
    let explanation = render::explain(verdict, false);
    match verdict.status {
        Status::NotApplicable => Ok(Completion::ignored_with(format!("n/a: {}", verdict.notes[0].text))),
        status if status.exit() == Exit::Fine => Ok(Completion::Completed),
        status => Err(format!("{status}\n{explanation}").into()),
    }
}

fn is_current(record: &Record) -> Result<(), Failed> {
    if let Some(path) = record.stale_compat()? {
        return Err(format!("{} is stale; run `pinspike record`", path.display()).into());
    }
    let known = record.checks();
    let mut recorded = record.releases.values().flat_map(|file| file.checks.keys());
    match recorded.find(|id| known.iter().all(|check| *check.id != **id)) {
        Some(vanished) => {
            Err(format!("{vanished} is on record and no longer exists; run `pinspike record`").into())
        }
        None => Ok(()),
    }
}
