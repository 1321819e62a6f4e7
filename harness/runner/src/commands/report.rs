//! `report`: what is on record of the targets. It asks the registry nothing.

use pinspike_render::Sheet;
use semver::Version;

use crate::subjects::default_rows;
use crate::{Failure, Result, Runner, Target};

/// The page's HTML.
pub fn report(runner: &Runner, targets: &[Target]) -> Result<String> {
    let named: Vec<_> =
        targets.iter().map(|target| runner.table.find(&target.provider)).collect::<Result<_>>()?;
    let rows = if named.is_empty() { default_rows(runner) } else { named };
    let (mut sheets, selection) = (Vec::new(), &runner.options.selection);
    for row in runner.table.0.iter().filter(|row| rows.iter().any(|named| named.id() == row.id())) {
        let record = runner.open(*row)?.record;
        let newest = record.releases.keys().next_back();
        let names = |release: &Version| {
            targets.iter().any(|target| target.provider == row.id() && target.releases.cover(release, newest))
        };
        let releases = Vec::from_iter(
            record.releases.keys().filter(|release| targets.is_empty() || names(release)).cloned(),
        );
        if releases.is_empty() && !targets.is_empty() {
            return Err(Failure::usage(format!(
                "no such release of {} is on record; `pinspike record` adds one",
                row.id()
            )));
        }
        sheets.push(Sheet {
            checks: record.shown().filter(|check| selection.has(check)).cloned().collect(),
            releases,
            record,
        });
    }
    selection.ensure_matches(sheets.iter().flat_map(|sheet| &sheet.checks)).map_err(Failure::usage)?;
    Ok(pinspike_render::report(&sheets, &runner.options.artifacts)?)
}
