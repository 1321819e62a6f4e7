//! `repin`: measure a release, and make it a pin only if all that the project relies on works with it.

use pinspike_lab::{Observation, Outcome};
use pinspike_records::{Exit, PINS, Record, Repin, Run, Status, Verdict};
use pinspike_rig::releases::Platform;
use semver::Version;

use crate::downloads::digests;
use crate::results::{finish, judge, merge, untried, verdicts};
use crate::schedule::{Measured, Order, measure_all};
use crate::subjects::{Subjects, single_subject};
use crate::{Failure, ReleaseName, Releases, Result, Runner, Target};

pub fn repin(runner: &Runner, id: &str, name: &ReleaseName, replace: Option<&Version>) -> Result<Repin> {
    runner.ensure_own_records()?;
    let target = Target { provider: id.to_owned(), releases: Releases::One(name.clone()) };
    let (mut suite, release) = single_subject(runner, &target, |row| runner.open_to_write(row))?;
    // A folder that is starting takes over what is known of the other pins.
    let inherited = if suite.record.releases.is_empty() {
        runner.store.look_up(&suite.record.about)?.pinned_files()
    } else {
        Vec::new()
    };
    suite.record.releases.extend(inherited.iter().map(|file| (file.release.clone(), file.clone())));
    let previous = predecessor(&suite.record, &release, replace)?;
    let all = [Subjects { suite, releases: Default::default() }];
    let suite = &all[0].suite;

    let (live, obligations): (Vec<_>, Vec<_>) = suite.relied_on().partition(|check| check.kind.tier() == 2);
    let order = |checks| Order {
        compare_as: previous.clone(),
        stock: false,
        ..Order::new(runner, suite, &release, checks)
    };
    let orders = [
        order(live.clone()),
        Order { stock: true, ..order(live) },
        Order {
            upgrade_from: Some(previous.clone()),
            ..order(suite.on_upgrade.iter().filter(|_| previous != release).collect())
        },
    ];
    let [mut measured, stock, upgrade] =
        measure_all(runner, &orders)?.try_into().expect("one for each order");
    if let Some(error) = measured.unfetched {
        return Err(error.into());
    }
    doubt_where_stock_differs(&mut measured, stock);
    let hermetic = [Order { fresh_fixtures: measured.fixtures.clone(), ..order(obligations) }];
    let replayed = measure_all(runner, &hermetic)?.remove(0);

    let mut run = Run { accepted: true, refuses_losses: true, ..Run::default() };
    run.results = judge(runner, &orders[0], &measured);
    if !hermetic[0].checks.is_empty() {
        run.results.extend(judge(runner, &hermetic[0], &replayed));
    }
    run.untried = untried(runner, &all, &run.results);
    measured.checks.extend(replayed.checks);
    let pinned = run.exit() == Exit::Fine;
    if pinned {
        let digests = digests(suite.row, &release, measured.digest.as_deref())?;
        run.written = runner.update(suite, |record, fixtures| {
            for file in inherited.into_iter().filter(|file| file.platform == Platform::CURRENT.name()) {
                record.releases.entry(file.release.clone()).or_insert(file);
            }
            record.pins = record.pins.with(&record.source.path(PINS), &release, &digests, replace)?;
            merge(record, fixtures, &orders[0], &measured)?;
            fixtures.insert(release.clone(), Some(measured.fixtures.clone()));
            fixtures.extend(replace.map(|old| (old.clone(), None)));
            Ok(())
        })?;
        runner.downloads.cache.pin(id, &release);
    }
    let informative = |verdict: Verdict| Verdict {
        status: if verdict.status == Status::New { Status::Ok } else { verdict.status },
        ..verdict
    };
    let upgrade = verdicts(runner, &orders[2], &upgrade).into_iter().map(informative).collect();
    let run = finish(runner, &all, run);
    Ok(Repin {
        provider: id.to_owned(),
        release: release.clone(),
        previous: previous.clone(),
        replaced: replace.cloned(),
        pinned,
        upgrade,
        run,
    })
}

/// The pin that is replaced, or else the nearest at or below `release`, or else the oldest.
fn predecessor(record: &Record, release: &Version, replace: Option<&Version>) -> Result<Version> {
    let pins = &record.pins.releases;
    match replace {
        Some(old) if old == release => {
            Err(Failure::usage(format!("{old} cannot replace itself; drop --replace to measure it afresh")))
        }
        Some(old) if !record.pins.has(old) => Err(Failure::usage(format!(
            "--replace {old}: it is not a pin; the pins are {}",
            pinspike_render::list(pins.keys())
        ))),
        Some(old) => Ok(old.clone()),
        None => Ok(pins
            .range(..=release)
            .next_back()
            .or(pins.first_key_value())
            .expect("there is a pin")
            .0
            .clone()),
    }
}

/// What the stage turns off for speed must change no result.
fn doubt_where_stock_differs(measured: &mut Measured, stock: Measured) {
    for (id, mut other) in stock.checks {
        let quiet = &measured.checks[&id].observation.outcome;
        if *quiet == other.observation.outcome || matches!(quiet, Outcome::Broken | Outcome::Unmeasured) {
            continue;
        }
        let difference = format!("{quiet} by default, but {} with --stock", other.observation.outcome);
        other.observation = match other.observation.outcome {
            Outcome::Broken | Outcome::Unmeasured => other.observation.citing("stock", difference),
            _ => Observation::unmeasured(difference),
        };
        measured.checks.insert(id, other);
    }
}
