//! What `diff` prints: what can break first, then what to do next.

use pinspike_kit::text::printable;
use pinspike_records::{Diff, Gap, Status};

use crate::findings::{Line, lines, summary};
use crate::human::heading;
use crate::markup::{code, excerpt_line};
use crate::phrases::{BOLD, count, list, some_of};

fn headline(diff: &Diff, all: bool) -> String {
    let Diff { provider, from_release: from, to_release: to, findings, .. } = diff;
    let mut text = match (findings.len(), diff.same) {
        (0, same) => format!("no change in {}", count(same + diff.changes.len(), "check")),
        _ => summary(findings),
    };
    if !all && findings.iter().any(|finding| !finding.breaking) {
        text += " (--all)";
    }
    text.extend((!diff.unmeasured.is_empty()).then(|| format!("; {} unmeasured", diff.unmeasured.len())));
    format!("{provider} {from} → {to}: {text}")
}

/// The findings, under a title for each part if the source was scanned.
fn body(diff: &Diff, all: bool, title: fn(String) -> String, line: impl Fn(&Line) -> String) -> String {
    let (lines, left_out) = lines(&diff.findings, all);
    let (used, others): (Vec<_>, Vec<_>) = lines.iter().partition(|line| line.is_used());
    let mut text = String::new();
    if let Some(files) = diff.scanned.map(|files| count(files, "file")).filter(|_| !lines.is_empty()) {
        text += &title(if used.is_empty() {
            format!("None was found in your {files}.")
        } else {
            format!("In your {files}:")
        });
        text.extend(used.iter().copied().map(&line));
        if !others.is_empty() {
            text += if used.is_empty() { "" } else { "\n" };
            text += &title("Not found there, though a search cannot rule out a behaviour:".into());
        }
    }
    text.extend(others.into_iter().map(line));
    text.extend((left_out > 0).then(|| format!("\nand {left_out} more that can break you (--all)\n")));
    text
}

fn gaps(diff: &Diff) -> impl Iterator<Item = &[Gap]> {
    diff.unmeasured.chunk_by(|left, right| (&left.release, &left.reason) == (&right.release, &right.reason))
}

/// The commands that a reader would run next.
fn next(diff: &Diff) -> Vec<String> {
    let Diff { provider, from_release: from, to_release: to, .. } = diff;
    let mut breaking = diff.findings.iter().filter(|finding| finding.breaking).peekable();
    let scan = (breaking.peek().is_some() && diff.scanned.is_none())
        .then(|| format!("pinspike diff {provider} {from} {to} --scan ."));
    let undated =
        breaking.filter(|finding| finding.since.is_none()).min_by_key(|finding| finding.uses.is_empty());
    let bisect = undated.and_then(|finding| {
        let [last, first] = finding.between.as_ref()?;
        Some(format!("pinspike bisect {provider} {} {last} {first}", finding.check))
    });
    scan.into_iter().chain(bisect).chain([format!("pinspike repin {provider} {to}")]).collect()
}

pub fn diff(diff: &Diff, all: bool) -> String {
    let ends = [&diff.from_release, &diff.to_release];
    let mut parts = vec![
        format!("{BOLD}{}{BOLD:#}\n", headline(diff, all)),
        body(diff, all, |title| format!("{BOLD}{title}{BOLD:#}\n"), |line| line.for_terminal(ends)),
    ];
    parts.extend(gaps(diff).map(|gaps| {
        let checks = some_of(gaps.iter().map(|gap| &gap.check), 3);
        let subject = format!("{} {}", diff.provider, gaps[0].release);
        format!("{}  {}\n", heading(Status::Unmeasured, &checks, &subject), printable(&gaps[0].reason))
    }));
    parts.push(format!("next: {}\n", next(diff).join("\n      ")));
    parts.retain(|part| !part.is_empty());
    parts.join("\n")
}

pub fn diff_markdown(diff: &Diff, all: bool) -> String {
    let next = list(next(diff).iter().map(|command| code(command)));
    format!("## {}\n\n{}\nNext: {next}.\n", headline(diff, all), findings_markdown(diff, all))
        .replace("\n\n\n", "\n\n")
}

/// The findings and the gaps as lists.
pub(crate) fn findings_markdown(diff: &Diff, all: bool) -> String {
    let ends = [&diff.from_release, &diff.to_release];
    let mut text = body(diff, all, |title| format!("{title}\n\n"), |line| line.markdown_item(ends));
    text.extend(gaps(diff).map(|gaps| {
        let checks = list(gaps.iter().map(|gap| code(&gap.check)));
        format!("\nNot measured on {}: {checks}; {}\n", gaps[0].release, excerpt_line(&gaps[0].reason))
    }));
    text
}
