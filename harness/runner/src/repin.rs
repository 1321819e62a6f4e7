//! `repin`: measure a release, and make it a pin only if the provider works with it.

use pinspike_kit::edit::toml::TomlFile;
use pinspike_lab::{Check, Observation, Outcome};
use pinspike_rig::releases::{self, FetchError, Platform};
use semver::Version;
use serde::Serialize;

use crate::records::{Digests, PINS, Pins, Record};
use crate::schedule::{Measured, Order};
use crate::{
    Exit, Failure, Registration, ReleaseName, Releases, Result, Run, Session, Status, Target, Verdict,
};

#[derive(Debug, Serialize)]
pub struct Repin {
    pub provider: &'static str,
    pub release: Version,
    /// The pin that it was compared with.
    pub previous: Version,
    pub replaced: Option<Version>,
    /// Whether the pins, records and fixtures were updated.
    pub pinned: bool,
    /// What happened when one home moved between the two releases. It informs, and does not block.
    pub upgrade: Vec<Verdict>,
    #[serde(flatten)]
    pub run: Run,
}

impl Session<'_> {
    pub fn repin(&self, id: &str, name: &ReleaseName, replace: Option<&Version>) -> Result<Repin> {
        self.ensure_own_records("repin")?;
        let target = Target { provider: id.to_owned(), releases: Releases::One(name.clone()) };
        let (mut record, release) = self.single_subject(&target, |row| self.open_to_record(row))?;
        let row = record.row;
        // A folder that is starting takes over what is known of the other pins.
        let inherited =
            if record.releases.is_empty() { self.store.look_up(row)?.pinned_files() } else { Vec::new() };
        record.releases.extend(inherited.iter().map(|file| (file.release.clone(), file.clone())));
        let previous = predecessor(&record, &release, replace)?;

        let (live, obligations): (Vec<Check>, Vec<Check>) =
            record.checks().into_iter().partition(|check| check.kind.tier() == 2);
        let order = |checks| Order {
            baseline: Some(previous.clone()),
            stock: false,
            ..Order::new(self, &record, &release, checks)
        };
        let upgrades = (row.spikes)()
            .into_iter()
            .flat_map(|spike| spike.checks)
            .filter(|check| check.upgrade && previous != release);
        let orders = [
            order(live.clone()),
            Order { stock: true, ..order(live) },
            Order { upgrade_from: Some(previous.clone()), ..order(upgrades.collect()) },
        ];
        let [mut measured, stock, upgrade] = self.measure_all(&orders)?;
        if let Some(error) = measured.unfetched {
            return Err(error.into());
        }
        doubt_where_stock_differs(&mut measured, stock);
        let hermetic = [Order { fresh_fixtures: measured.fixtures.clone(), ..order(obligations) }];
        let [replayed] = self.measure_all(&hermetic)?;

        let mut run = Run { accepted: true, ..Run::default() };
        run.results = self.judge(&orders[0], &measured);
        if !hermetic[0].checks.is_empty() {
            run.results.extend(self.judge(&hermetic[0], &replayed));
        }
        run.records.insert(row.id(), record.source.to_string());
        measured.sightings.extend(replayed.sightings);
        let pinned = run.exit() == Exit::Fine;
        if pinned {
            let digests = digests(row, &release, measured.digest.as_deref())?;
            run.written = self.store.update(row, |record, fixtures| {
                for file in inherited.into_iter().filter(|file| file.platform == Platform::CURRENT.name()) {
                    record.releases.entry(file.release.clone()).or_insert(file);
                }
                record.pins = with_pin(record, &release, &digests, replace)?;
                self.merge(record, fixtures, &release, &measured)?;
                fixtures.insert(release.clone(), Some(measured.fixtures.clone()));
                fixtures.extend(replace.map(|old| (old.clone(), None)));
                Ok(())
            })?;
        }
        let informative = |verdict: Verdict| Verdict {
            status: if verdict.status == Status::New { Status::Ok } else { verdict.status },
            ..verdict
        };
        let upgrade = self.verdicts(&orders[2], &upgrade).into_iter().map(informative).collect();
        Ok(Repin {
            provider: row.id(),
            release,
            previous,
            replaced: replace.cloned(),
            pinned,
            upgrade,
            run: self.finish(run),
        })
    }

    fn measure_all<const N: usize>(&self, orders: &[Order; N]) -> Result<[Measured; N]> {
        let mut all = std::array::from_fn(|_| Measured::default());
        self.measure(orders, |order, measured| {
            all[orders.iter().position(|known| std::ptr::eq(known, order)).expect("one of them")] = measured;
            Ok(())
        })?;
        Ok(all)
    }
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
            crate::render::list(pins.keys())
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
    for (id, mut other) in stock.sightings {
        let quiet = &measured.sightings[&id].observation.outcome;
        if *quiet == other.observation.outcome || matches!(quiet, Outcome::Broken | Outcome::Unmeasured) {
            continue;
        }
        let difference = format!("{quiet} by default, but {} with --stock", other.observation.outcome);
        other.observation = match other.observation.outcome {
            Outcome::Broken | Outcome::Unmeasured => other.observation.citing("stock", difference),
            _ => Observation::unmeasured(difference),
        };
        measured.sightings.insert(id, other);
    }
}

/// The release's digest on each platform that has a package. `checked` is this platform's.
pub(crate) fn digests(row: Registration, release: &Version, checked: Option<&str>) -> Result<Digests> {
    let ask = |platform: Platform| match checked.filter(|_| platform == Platform::CURRENT) {
        Some(digest) => Ok(digest.to_owned()),
        None => releases::digest(&row.stage.package(platform), release),
    };
    let answers = std::thread::scope(|scope| {
        Platform::ALL
            .map(|platform| scope.spawn(move || ask(platform)))
            .map(|asking| asking.join().expect("no panic"))
    });
    let mut digests = Digests::new();
    for (platform, answer) in Platform::ALL.into_iter().zip(answers) {
        match answer {
            Err(FetchError::NotPublished(_)) if platform != Platform::CURRENT => {}
            answer => drop(digests.insert(platform.to_string(), answer?)),
        }
    }
    Ok(digests)
}

/// The pins with one added and perhaps one removed, and every other byte of the file as it was.
fn with_pin(
    record: &Record,
    release: &Version,
    digests: &Digests,
    replace: Option<&Version>,
) -> Result<Pins> {
    let path = record.source.path(PINS);
    let mut file = TomlFile::parse(&path, record.pins.text.clone())?;
    for (platform, digest) in digests {
        // A digest that is already on record is the lock, and the registry does not get to change it.
        if file.get(&["pins", &release.to_string(), platform]).is_none() {
            let mut locked =
                file.get(&["pins", &release.to_string()]).cloned().unwrap_or_else(|| serde_json::json!({}));
            locked[platform] = digest.as_str().into();
            file.set(&["pins", &release.to_string()], &locked)?;
        }
    }
    if let Some(old) = replace {
        file.remove(&["pins", &old.to_string()])?;
    }
    Ok(Pins::parse(file.text(), &path)?)
}
