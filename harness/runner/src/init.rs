//! `init`: a project's own pins, and the checks that it relies on.

use std::fmt::Write;
use std::path::PathBuf;

use pinspike_kit::edit::files::{Access, Plan};
use pinspike_lab::Kind;
use semver::Version;
use serde::Serialize;

use crate::records::{PINS, Record, has_record, json_text, release_path};
use crate::session::Subjects;
use crate::{Failure, Result, Session, Target};

#[derive(Debug, Default, Serialize)]
pub struct Init {
    pub written: Vec<PathBuf>,
    /// Targets that have no values yet, and so need a `record`.
    pub unrecorded: Vec<String>,
}

impl Session<'_> {
    /// With no selection, the project relies on every fact that is not an inventory.
    pub fn init(&self, targets: &[Target], select_facts: bool) -> Result<Init> {
        let (mut plan, mut init) = (Plan::default(), Init::default());
        for Subjects { record, releases } in self.subjects(targets, |row| self.store.open_built_in(row))? {
            let folder = self.store.destination(record.row);
            if has_record(&folder) {
                return Err(Failure::usage(format!(
                    "{} already has a record; edit its {PINS}, or use `pinspike repin`",
                    folder.display()
                )));
            }
            let relied_on = self
                .selected(&record)
                .into_iter()
                .filter(|check| !select_facts || (check.kind == Kind::Fact && !check.inventory));
            let checks: Vec<_> = relied_on.map(|check| check.id).collect();
            if checks.is_empty() {
                continue;
            }
            for release in releases.keys() {
                match record.releases.get(release) {
                    Some(file) => {
                        plan.write(folder.join(release_path(release)), json_text(file), Access::Ordinary)?
                    }
                    None => init.unrecorded.push(format!("{}@{release}", record.row.id())),
                }
            }
            plan.write(folder.join(PINS), pins_text(&record, &checks, releases.keys())?, Access::Ordinary)?;
        }
        init.written = plan.apply()?;
        Ok(init)
    }
}

fn pins_text<'a>(
    record: &Record,
    checks: &[pinspike_lab::CheckId],
    releases: impl Iterator<Item = &'a Version>,
) -> Result<String> {
    let mut text = format!(
        "format = {}\n\n# The gate runs these checks and no others. `pinspike list --all` shows the rest.\nchecks = [\n",
        u32::from(crate::records::Format)
    );
    text.extend(checks.iter().map(|id| format!("  \"{id}\",\n")));
    text += "]\n\n# The releases that the gate runs, each locked by its package's digest. `pinspike repin` adds one.";
    for release in releases {
        let recorded = record.digest(release);
        let digests = record
            .pins
            .releases
            .get(release)
            .cloned()
            .map_or_else(|| crate::repin::digests(record.row, release, recorded), Ok)?;
        let _ = writeln!(text, "\n[pins.\"{release}\"]");
        text.extend(
            digests
                .iter()
                .map(|(platform, digest)| format!("{platform} = {}\n", toml_edit::Value::from(digest))),
        );
    }
    Ok(text)
}
