//! One CLI's checks, and its record.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use pinspike_contract::Error;
use pinspike_lab::spike_file::SpikeFile;
use pinspike_lab::{Check, CheckId};
use pinspike_records::{About, CheckInfo, Record};

use crate::{Registration, Result, spike_files};

/// One CLI's checks, in Rust and as text, and its record.
pub struct Suite {
    pub row: Registration,
    pub record: Record,
    /// The checks of each Rust spike, which share a room.
    pub(crate) spikes: Vec<Vec<Check>>,
    pub(crate) files: BTreeMap<CheckId, SpikeFile>,
    /// The checks that only `repin` runs. They are never on record.
    pub(crate) on_upgrade: Vec<CheckInfo>,
}

impl Suite {
    /// A file of the project's takes the place of a built-in check with its id, so that a new
    /// built-in one never gets in its way.
    pub(crate) fn new(
        row: Registration,
        project: Vec<SpikeFile>,
        open: impl FnOnce(&About) -> Result<Record, Error>,
    ) -> Result<Self> {
        let offered = row.provider.describe().operations;
        let in_checkout = Path::new("spikes/common/Cargo.toml").exists();
        let describe = |check: &Check, steps, built_in: bool, file: Option<PathBuf>| CheckInfo {
            id: check.id.clone(),
            kind: check.kind,
            question: check.question.clone(),
            why: check.why.clone(),
            belief: check.belief.clone(),
            // Our own source means nothing outside our checkout.
            relied_on: if built_in && !in_checkout { Vec::new() } else { row.relied_on(check, &offered) },
            inventory: check.inventory,
            words: check.words.clone(),
            steps,
            built_in,
            file,
            exists: true,
        };
        let (mut files, mut described) = (BTreeMap::new(), BTreeMap::new());
        for (path, text) in spike_files::built_in(row.files) {
            let file = SpikeFile::parse(&path, text)?;
            described
                .insert(file.check.id.clone(), describe(&file.check, Some(file.fingerprint()), true, None));
            files.insert(file.check.id.clone(), file);
        }
        for file in project {
            let (id, steps) = (file.check.id.clone(), Some(file.fingerprint()));
            let built_in = described.get(&id).is_some_and(|own: &CheckInfo| own.steps == steps);
            described.insert(id.clone(), describe(&file.check, steps, built_in, Some(file.path.clone())));
            files.insert(id, file);
        }
        let mut spikes = Vec::from_iter((row.spikes)().into_iter().map(|spike| spike.checks));
        spikes.iter_mut().for_each(|checks| checks.retain(|check| !files.contains_key(&check.id)));

        let mut about = About::new(row.id(), row.stage.identity().title);
        about.not_measured = row.stage.not_measured().iter().map(|line| (*line).to_owned()).collect();
        let in_rust = |upgrade| {
            spikes
                .iter()
                .flatten()
                .filter(move |check| check.upgrade == upgrade)
                .map(|check| describe(check, None, true, None))
        };
        about.checks = described.into_values().chain(in_rust(false)).collect();
        Ok(Self { row, record: open(&about)?, on_upgrade: in_rust(true).collect(), spikes, files })
    }

    /// What a check needs and calls.
    pub fn definition(&self, id: &CheckId) -> &Check {
        let in_rust = || self.spikes.iter().flatten().find(|check| check.id == *id);
        self.files.get(id).map(|file| &file.check).or_else(in_rust).expect("only checks that exist are run")
    }

    /// The checks that can be run, and that the project relies on.
    pub fn relied_on(&self) -> impl Iterator<Item = &CheckInfo> {
        self.record.runnable().filter(|check| self.record.relies_on(check))
    }
}
