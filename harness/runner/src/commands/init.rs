//! `init`: a project's own pins, the checks that it relies on, and an example of a check of its own.

use std::collections::BTreeMap;
use std::path::PathBuf;

use pinspike_kit::edit::files::{Access, Plan};
use pinspike_lab::Kind;
use pinspike_records::{PINS, Pins, has_record, json_text, release_path};
use serde::Serialize;

use crate::downloads::digests;
use crate::spike_files::{self, EXAMPLE};
use crate::subjects::{Subjects, selected, subjects};
use crate::{Failure, Result, Runner, Suite, Target};

#[derive(Debug, Default, Serialize)]
pub struct Init {
    pub written: Vec<PathBuf>,
    /// Targets that lack values, and so need a `record`.
    pub unrecorded: Vec<String>,
    pub examples: Vec<PathBuf>,
}

/// With `select_facts`, the project relies on every fact that is not an inventory.
pub fn init(runner: &Runner, targets: &[Target], select_facts: bool) -> Result<Init> {
    let (mut plan, mut init) = (Plan::default(), Init::default());
    let open = |row| {
        Suite::new(row, spike_files::of_project(runner.table, row)?, |about| {
            runner.store.open_to_start(about)
        })
    };
    for Subjects { suite, releases } in subjects(runner, targets, open)? {
        let (record, folder) = (&suite.record, runner.store.destination(suite.row.id()));
        if has_record(&folder) {
            return Err(Failure::usage(format!(
                "{} already has a record; edit its {PINS}, or use `pinspike repin`",
                folder.display()
            )));
        }
        if releases.is_empty() {
            return Err(Failure::usage(format!(
                "{0} has no pins yet; name a release, as in {0}@latest",
                record.id()
            )));
        }
        let mut checks = selected(runner, &suite);
        checks.retain(|check| !select_facts || (check.kind == Kind::Fact && !check.inventory));
        if checks.is_empty() {
            continue;
        }
        let mut pins = BTreeMap::new();
        for release in releases.into_keys() {
            if let Some(mut file) = record.releases.get(&release).cloned() {
                // To the project these are built-in checks, whose values outlast an upgrade.
                file.checks.values_mut().for_each(|entry| entry.steps = None);
                plan.write(folder.join(release_path(&release)), json_text(&file), Access::Ordinary)?;
            }
            let own = record.runnable().filter(|check| check.file.is_some());
            if checks.iter().copied().chain(own).any(|check| record.entry(&release, check).is_none()) {
                init.unrecorded.push(format!("{}@{release}", record.id()));
            }
            let locked = record.pins.releases.get(&release).cloned();
            let locked = locked.map_or_else(|| digests(suite.row, &release, record.digest(&release)), Ok)?;
            runner.downloads.cache.pin(record.id(), &release);
            pins.insert(release, locked);
        }
        plan.write(
            folder.join(PINS),
            Pins::text_for(checks.iter().map(|check| &*check.id), &pins),
            Access::Ordinary,
        )?;

        let example = spike_files::folder(suite.row).join(EXAMPLE);
        if let Some(file) = suite.row.files.get_file(EXAMPLE).filter(|_| !example.exists()) {
            plan.write(&example, file.contents(), Access::Ordinary)?;
            init.examples.push(example);
        }
    }
    init.written = plan.apply()?;
    Ok(init)
}
