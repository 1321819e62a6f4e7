//! `bisect`: the release at which a check's value, or a command's result, changes.

use std::path::Path;

use pinspike_lab::spike_file::{EXTENSION, FAILS, PASSES};
use pinspike_records::bisect::{Bisection, Subject, Values, has_change, narrow_first};
use pinspike_records::{Entry, Known, Published, Selection, Store};
use semver::Version;

use super::exec::exec_on;
use crate::values::values;
use crate::{Failure, ReleaseName, Result, Runner, Suite, UserCommand, spike_files};

/// `check` is an id, or the path of a `.spike` file.
pub fn bisect(runner: &Runner, id: &str, check: &str, ends: [&ReleaseName; 2]) -> Result<Bisection> {
    let (row, path) = (runner.table.find(id)?, Path::new(check));
    let (suite, check_id) = if path.extension().is_some_and(|ending| ending == EXTENSION) {
        let file = spike_files::read(path)?;
        let check_id = file.check.id.to_string();
        (runner.open_with(row, vec![file], Store::open)?, check_id)
    } else {
        (runner.open(row)?, check.to_owned())
    };
    let record = &suite.record;
    Selection::new(None, &[&check_id])
        .and_then(|one| one.ensure_matches(record.runnable()))
        .map_err(Failure::usage)?;
    let info = record.runnable().find(|known| *known.id == check_id);
    let info =
        info.ok_or_else(|| Failure::usage(format!("`{check}` is a pattern; bisect takes one check's id")))?;

    let range = range(runner, &suite, ends)?;
    let in_range =
        record.known_releases().into_iter().filter(|release| (&range[0]..=&range[1]).contains(release));
    let known = in_range
        .filter_map(|release| Some((release.clone(), Ok(record.known(release, info)?.clone()))))
        .collect();
    let subject = Subject {
        provider: id.to_owned(),
        check: check_id,
        question: info.question.clone(),
        inventory: info.inventory,
        is_command: false,
        file: suite.files.get(&info.id).map(|file| (format!("{}.{EXTENSION}", info.id), file.text.clone())),
    };
    search(runner, &suite, subject, range, known, |releases| {
        Ok(values(runner, &suite, releases, &[info])?.into_iter().flatten().collect())
    })
}

pub fn bisect_command(
    runner: &Runner,
    id: &str,
    command: &UserCommand,
    ends: [&ReleaseName; 2],
) -> Result<Bisection> {
    let suite = runner.open_quietly(runner.table.find(id)?)?;
    command.check_for(suite.row)?;
    let range = range(runner, &suite, ends)?;
    let subject = Subject {
        provider: id.to_owned(),
        check: command.line(),
        question: "Does the command pass?".into(),
        is_command: true,
        ..Subject::default()
    };
    let result_on = |release: &&Version| {
        runner.progress.note(&format!("{id} {release}: running"));
        let ran = match runner.downloads.fetch(&suite, release) {
            Ok(cached) => exec_on(runner, &suite, release, Some(cached), command)?,
            Err(error) => return Ok(Err(error.to_string())),
        };
        ran.evidence
            .as_ref()
            .inspect(|folder| runner.progress.note(&format!("evidence: {}/", folder.display())));
        let entry = |value: &str| {
            Ok(Ok(Entry {
                value: value.to_owned(),
                excerpt: vec![format!("exit: {}", ran.status)],
                ..Entry::default()
            }))
        };
        match ran.status {
            0 => entry(PASSES),
            _ if ran.was_interrupted() => Err(Failure::unmeasured("the command was interrupted")),
            // As for `git bisect run`.
            125 => Ok(Err("the command exited 125, which asks to skip the release".into())),
            _ if ran.was_not_tried() => {
                Ok(Err(format!("the command could not be run (exit {})", ran.status)))
            }
            _ => entry(FAILS),
        }
    };
    let found = search(runner, &suite, subject, range, Values::new(), |releases| {
        releases.iter().map(result_on).collect()
    });
    runner.downloads.cache.trim();
    found
}

fn range(runner: &Runner, suite: &Suite, [first, last]: [&ReleaseName; 2]) -> Result<[Version; 2]> {
    let (first, last) = (runner.downloads.release(suite, first)?, runner.downloads.release(suite, last)?);
    if first >= last {
        let fault = if first == last { "empty" } else { "reversed" };
        return Err(Failure::usage(format!(
            "the range {first} to {last} is {fault}; give the older release, then the newer"
        )));
    }
    Ok([first, last])
}

/// Makes sure of both ends, and then narrows the earliest change.
fn search(
    runner: &Runner,
    suite: &Suite,
    subject: Subject,
    range: [Version; 2],
    mut known: Values,
    measure: impl Fn(&[&Version]) -> Result<Vec<Known>>,
) -> Result<Bisection> {
    let ([first, last], Subject { provider, check, .. }) = (&range, &subject);
    let unknown = Vec::from_iter(range.iter().filter(|end| !known.contains_key(end)));
    let mut measured = Vec::from_iter(unknown.iter().copied().cloned());
    known.extend(measured.iter().cloned().zip(measure(&unknown)?));
    let value_at = |end: &Version| match &known[end] {
        Ok(entry) => Ok(pinspike_render::brief(&entry.value, subject.inventory)),
        Err(reason) => Err(Failure::unmeasured(format!(
            "{check} has no value on {provider} {end} ({reason}); choose another end"
        ))),
    };
    let (start, _) = (value_at(first)?, value_at(last)?);
    if !has_change(&known) {
        return Err(Failure::usage(format!(
            "{check} is `{start}` on both {first} and {last}, so there is no change to find; widen the range"
        )));
    }
    // From the records if they cover the range, which needs no network.
    let published = match suite.record.published_between([first, last]) {
        Some(published) => published,
        None => runner
            .downloads
            .listing(suite.row)
            .map(|listing| Published::new(listing.available, listing.unpackaged))?,
    };
    narrow_first(&mut known, &published, |release| {
        measured.push(release.clone());
        measure(&[release]).map(|mut one| one.remove(0))
    })?;
    let inventory = suite.record.runnable().find(|info| subject.inventory && *info.id == subject.check);
    let mut found = Bisection::new(subject, range, &known, &published, measured);
    for boundary in found.boundaries.iter_mut().chain([&mut found.first]) {
        if let (Some(info), Ok(from), Ok(to)) =
            (inventory, &known[&boundary.last_before], &known[&boundary.first_after])
        {
            boundary.findings = suite.record.findings(info, from, to)?;
        }
    }
    Ok(found)
}
