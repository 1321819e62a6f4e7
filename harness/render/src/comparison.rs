//! What `bisect` and `repin` print.

use std::fmt::Write;

use pinspike_kit::text::printable;
use semver::Version;

use crate::findings::lines;
use crate::human::{attention, labelled};
use crate::markdown::markdown;
use crate::markup::{code, code_block, excerpt_line, head, prose, row};
use crate::phrases::{BOLD, isolation, list, tally};
use pinspike_records::Repin;
use pinspike_records::bisect::{Bisection, Subject};

fn excerpt_cell(value: &str, excerpt: &[String]) -> String {
    Vec::from_iter([code(value)].into_iter().chain(excerpt.iter().map(|line| excerpt_line(line))))
        .join("<br>")
}

/// Markdown that also reads well in a terminal, to paste into an issue as it is.
pub fn bisection(found: &Bisection) -> String {
    let Bisection {
        subject: Subject { provider, check, question, inventory, is_command, file },
        range: [first, last],
        ..
    } = found;
    let places = list(found.boundaries.iter().map(|boundary| &boundary.first_after));
    let mut text = format!("### {provider}: {} changes at {places}\n\n{}\n", code(check), prose(question));
    for boundary in &found.boundaries {
        let values = if *inventory {
            String::new()
        } else {
            format!(": {}", code(&format!("{} → {}", boundary.from, boundary.to)))
        };
        let _ = writeln!(text, "\n**{} → {}**{values}\n", boundary.last_before, boundary.first_after);
        text.extend(
            lines(&boundary.findings, true).0.iter().map(|line| format!("- {}\n", line.markdown(None))),
        );
        let cite = |release: &Version, excerpt: &[String]| {
            String::from_iter(excerpt.iter().map(|line| format!("- {release}, {}\n", excerpt_line(line))))
        };
        if !inventory {
            text += &(cite(&boundary.last_before, &boundary.from_excerpt)
                + &cite(&boundary.first_after, &boundary.to_excerpt));
        }
        if !boundary.between.is_empty() {
            let _ = writeln!(
                text,
                "- It may have come earlier, in a release with no value: {}",
                list(&boundary.between)
            );
        }
    }
    text.push('\n');
    text.extend(
        found
            .skipped
            .iter()
            .map(|skipped| format!("Stepped round {}: {}.\n", skipped.release, code(&skipped.reason))),
    );
    let source = match found.measured.as_slice() {
        [] => "from the records".to_owned(),
        measured => format!("by measuring {}", list(measured)),
    };
    let arguments =
        if *is_command { format!("{first} {last} -- {check}") } else { format!("{check} {first} {last}") };
    let _ =
        writeln!(text, "Found {source}, with {}.", code(&format!("pinspike bisect {provider} {arguments}")));
    let file =
        file.iter().map(|(name, text)| format!("\nThe check, {}:\n\n{}", code(name), code_block(text)));
    text.replace("\n\n\n", "\n\n") + &String::from_iter(file)
}

fn conclusion(repin: &Repin) -> String {
    let Repin { provider, release, .. } = repin;
    match (repin.pinned, &repin.replaced) {
        (true, Some(old)) => format!("{provider} {release} is pinned in place of {old}."),
        (true, None) => format!("{provider} {release} is pinned."),
        (false, _) => format!(
            "{provider} {release} is not pinned, and nothing was changed. Mend what is broken, lost or unmeasured, then run this again."
        ),
    }
}

pub fn repin(repin: &Repin) -> String {
    let mut text = String::new();
    attention(&mut text, &repin.run);
    if !repin.upgrade.is_empty() {
        let _ =
            writeln!(text, "{BOLD}One home, moved between {} and {}{BOLD:#}", repin.previous, repin.release);
        for verdict in &repin.upgrade {
            let mut lines =
                format!("  {}: {}\n", verdict.check, verdict.value.as_deref().unwrap_or("unmeasured"));
            lines.extend(verdict.notes.iter().map(|note| format!("  {}", labelled(&note.label, &note.text))));
            text += &printable(&lines);
        }
        text.push('\n');
    }
    text.extend(repin.run.untried.iter().map(|reason| format!("Nothing was proved: {reason}.\n")));
    text.extend(repin.run.written.iter().map(|path| format!("wrote {}\n", path.display())));
    text + &format!(
        "Against {}: {}{}\n{BOLD}{}{BOLD:#}\n",
        repin.previous,
        tally(&repin.run.results),
        isolation(&repin.run),
        conclusion(repin)
    )
}

pub fn repin_markdown(repin: &Repin) -> String {
    let mut text =
        format!("{}\n\nCompared with {}.\n\n{}", conclusion(repin), repin.previous, markdown(&repin.run));
    if !repin.upgrade.is_empty() {
        let _ = write!(
            text,
            "\n### One home, moved between {} and {}\n\n{}",
            repin.previous,
            repin.release,
            head(&["check", "result"])
        );
        for verdict in &repin.upgrade {
            let notes: Vec<_> =
                verdict.notes.iter().map(|note| format!("{}: {}", note.label, note.text)).collect();
            text += &row([
                code(&verdict.check),
                excerpt_cell(verdict.value.as_deref().unwrap_or("unmeasured"), &notes),
            ]);
        }
    }
    text
}
