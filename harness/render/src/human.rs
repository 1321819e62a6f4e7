//! Results for a terminal. The colours are escape codes, which the caller strips where unwanted.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use anstyle::{AnsiColor, Style};
use pinspike_kit::text::{clip, printable};
use pinspike_lab::Kind;

use crate::findings::{lines, summary};
use crate::phrases::{BOLD, brief, isolation, rerun, tally};
use pinspike_records::{Run, Status, Verdict};

/// A longer run lists only the checks that need attention.
const MAX_CHECKS_LISTED: usize = 12;

fn style(status: Status) -> Style {
    match status {
        Status::Ok => AnsiColor::Green.on_default(),
        Status::NotApplicable => Style::new().dimmed(),
        Status::New => AnsiColor::Cyan.on_default(),
        Status::Unmeasured => AnsiColor::Yellow.on_default().bold(),
        Status::Changed | Status::Broken => AnsiColor::Red.on_default().bold(),
    }
}

/// The checks, then what needs attention, then the totals.
pub fn human(run: &Run) -> String {
    let mut text = String::new();
    for verdicts in run.results.chunk_by(|left, right| left.provider == right.provider) {
        overview(&mut text, verdicts);
    }
    attention(&mut text, run);
    for path in &run.stale {
        let red = style(Status::Changed);
        let _ = writeln!(
            text,
            "{red}stale{red:#}  {}\n  it or the values have changed since it was written; `pinspike record` writes it again\n",
            path.display()
        );
    }
    text.extend(run.untried.iter().map(|reason| format!("Nothing was proved: {reason}.\n")));
    if !run.accepted && run.results.iter().any(|verdict| verdict.status == Status::New) {
        text.push_str("New checks have no value on record; `pinspike record` adds them.\n");
    }
    for path in &run.written {
        let _ = writeln!(text, "wrote {}", path.display());
    }
    let _ = writeln!(text, "{BOLD}{}{BOLD:#}{}", tally(&run.results), isolation(run));
    text
}

/// What `try` found on each release.
pub fn tried(run: &Run) -> String {
    let block = |verdict: &Verdict| {
        let colour = style(if verdict.value.is_some() { Status::Ok } else { Status::Unmeasured });
        let value = printable(verdict.value.as_deref().unwrap_or("unmeasured"));
        let notes = verdict.notes.iter().map(|note| labelled(&note.label, &note.text));
        let evidence =
            verdict.evidence.iter().map(|folder| labelled("evidence", &format!("{}/", folder.display())));
        let details = printable(&String::from_iter(notes.chain(evidence)));
        format!(
            "{BOLD}{} {}{BOLD:#}  {colour}{value}{colour:#}\n{details}",
            verdict.provider, verdict.release
        )
    };
    run.results.iter().map(block).collect()
}

/// One provider's checks, each with its value on the first release and then wherever it differs.
fn overview(text: &mut String, verdicts: &[Verdict]) {
    let mut releases: Vec<_> = verdicts.iter().map(|verdict| verdict.release.to_string()).collect();
    releases.dedup();
    let releases = match releases.as_slice() {
        [first, _, _, _, .., last] => format!("{first}..{last} ({} releases)", releases.len()),
        few => few.join(", "),
    };
    let _ = writeln!(text, "{BOLD}{} {releases}{BOLD:#}", verdicts[0].provider);

    let mut by_check = BTreeMap::<_, Vec<_>>::new();
    verdicts
        .iter()
        .for_each(|verdict| by_check.entry((verdict.kind, &verdict.check)).or_default().push(verdict));
    if by_check.len() > MAX_CHECKS_LISTED {
        by_check.retain(|_, row| row.iter().any(|verdict| verdict.status > Status::Ok));
    }
    let is_empty = by_check.is_empty();
    let width = by_check.keys().map(|(_, check)| check.len()).max().unwrap_or(0);
    for ((_, check), mut row) in by_check {
        let worst = row.iter().map(|verdict| verdict.status).max().unwrap_or(Status::Ok);
        row.dedup_by_key(|verdict| &verdict.value);
        let value = |(index, verdict): (usize, &&Verdict)| {
            let value = match (&verdict.value, verdict.notes.first()) {
                (_, Some(reason)) if verdict.status == Status::NotApplicable => reason.text.clone(),
                (Some(value), _) => clip(&brief(value, verdict.inventory), 60),
                (None, _) => "?".to_owned(),
            };
            if index == 0 { value } else { format!("{value} ({})", verdict.release) }
        };
        let values = clip(&Vec::from_iter(row.iter().enumerate().map(value)).join(" → "), 150);
        let (colour, worst) = (style(worst), worst.to_string());
        let _ = writeln!(
            text,
            "  {colour}{worst:10}{colour:#} {:width$}  {}",
            printable(check),
            printable(&values)
        );
    }
    text.push_str(if is_empty { "" } else { "\n" });
}

/// A block for each verdict that is changed, broken or unmeasured.
pub(super) fn attention(text: &mut String, run: &Run) {
    let troubled = run
        .results
        .iter()
        .filter(|verdict| verdict.status >= Status::Unmeasured || (run.refuses_losses && verdict.is_loss()));
    // Over a range, a change is told once, at the first release that has it.
    let mut told = BTreeSet::new();
    let troubled = troubled.filter(|verdict| {
        verdict.status != Status::Changed
            || told.insert((&verdict.provider, &verdict.check, &verdict.recorded, &verdict.value))
    });
    // A release that could not be fetched has one reason for all its checks.
    let never_ran = |verdict: &Verdict| verdict.evidence.is_none() && verdict.status != Status::Changed;
    let same_cause = |left: &&Verdict, right: &&Verdict| {
        never_ran(left) && never_ran(right) && (&left.release, &left.notes) == (&right.release, &right.notes)
    };
    for group in Vec::from_iter(troubled).chunk_by(same_cause) {
        let verdict = group[0];
        let others = if group.len() > 1 { format!(" and {} more", group.len() - 1) } else { String::new() };
        let from = verdict
            .compared_with
            .as_ref()
            .filter(|from| verdict.status == Status::Changed && **from != verdict.release);
        let from = from.map(|from| format!("{from} → ")).unwrap_or_default();
        let subject = format!("{} {from}{}", verdict.provider, verdict.release);
        text.push_str(&heading(verdict.status, &format!("{}{others}", verdict.check), &subject));
        let _ = writeln!(text, "{}", explain(verdict, run.accepted));
    }
}

/// What a maintainer needs in order to act on a verdict, as indented plain lines.
pub fn explain(verdict: &Verdict, accepted: bool) -> String {
    let Verdict { provider, release, check, .. } = verdict;
    let mut text = match (&verdict.recorded, &verdict.value) {
        _ if verdict.inventory && !verdict.findings.is_empty() => {
            let listed =
                lines(&verdict.findings, false).0.into_iter().map(|line| format!("  {}\n", line.plain()));
            format!("  {}\n{}", summary(&verdict.findings), String::from_iter(listed))
        }
        (Some(from), Some(to)) if verdict.status == Status::Changed => {
            let question = verdict.findings.iter().map(|finding| format!("  {}\n", finding.name));
            format!("{}  {from} → {to}\n", String::from_iter(question))
        }
        (None, Some(to)) if verdict.status == Status::New => format!("  {to}, with no value on record\n"),
        _ => String::new(),
    };
    let mut line = |label: &str, content: &str| text.push_str(&labelled(label, content));
    verdict.notes.iter().for_each(|note| line(&note.label, &note.text));
    verdict.relied_on.iter().for_each(|source| line("relied on", source));
    if let Some(folder) = &verdict.evidence {
        line("evidence", &format!("{}/", folder.display()));
    }
    match (verdict.status, &verdict.compared_with) {
        (Status::Changed, Some(from))
            if from != release && verdict.kind != Kind::Obligation && verdict.value.is_some() =>
        {
            line(
                "find when",
                &format!("pinspike bisect {provider} {check} {} {}", from.min(release), from.max(release)),
            );
        }
        (Status::Changed | Status::New, _) if accepted => {}
        (Status::Changed | Status::New, _) => {
            line("accept", &format!("pinspike record {provider}@{release}"))
        }
        _ if verdict.evidence.is_some() && !verdict.by_adapter => {
            line("run again", &rerun(provider, Some(release), check))
        }
        _ => {}
    }
    printable(&text)
}

pub(super) fn heading(status: Status, check: &str, subject: &str) -> String {
    let colour = style(status);
    format!("{colour}{status}{colour:#}  {BOLD}{}{BOLD:#}  {subject}\n", printable(check))
}

pub(super) fn labelled(label: &str, content: &str) -> String {
    format!("  {:11} {}\n", format!("{label}:"), content.replace('\n', "\n              "))
}
