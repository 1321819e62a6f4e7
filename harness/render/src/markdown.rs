//! Results as Markdown.

use std::fmt::Write;

use crate::findings::{lines, summary};
use crate::markup::{code, excerpt_line, head, row};
use crate::phrases::{brief, isolation, tally};
use pinspike_records::{Run, Status};

/// A run's results, with what needs attention first and the rest folded away.
pub fn markdown(run: &Run) -> String {
    let mut text = format!("## pinspike: {}{}\n\n", tally(&run.results), isolation(run));
    for path in &run.stale {
        let _ = writeln!(
            text,
            "{} is stale; `pinspike record` writes it again.\n",
            code(&path.display().to_string())
        );
    }
    text.extend(run.untried.iter().map(|reason| format!("Nothing was proved: {reason}.\n\n")));
    let (troubled, fine): (Vec<_>, Vec<_>) =
        run.results.iter().partition(|verdict| verdict.status > Status::Ok);
    for (verdicts, folded) in
        [(troubled, false), (fine, true)].into_iter().filter(|(verdicts, _)| !verdicts.is_empty())
    {
        if folded {
            let _ = writeln!(text, "<details><summary>{} as on record</summary>\n", verdicts.len());
        }
        text += &head(&["status", "check", "release", "value", "evidence"]);
        for verdict in verdicts {
            let value = match (&verdict.recorded, &verdict.value) {
                _ if verdict.inventory && !verdict.findings.is_empty() => {
                    let listed = lines(&verdict.findings, false)
                        .0
                        .into_iter()
                        .map(|line| format!("<br>{}", line.markdown(None)));
                    summary(&verdict.findings) + &String::from_iter(listed)
                }
                (Some(from), Some(to)) if from != to => code(&format!("{from} → {to}")),
                (_, Some(value)) => code(&brief(value, verdict.inventory)),
                (_, None) => String::new(),
            };
            let notes = verdict
                .notes
                .iter()
                .filter(|_| !folded)
                .map(|note| excerpt_line(&format!("{}: {}", note.label, note.text)));
            let release = format!("{} {}", verdict.provider, verdict.release);
            text += &row([
                verdict.status.to_string(),
                code(&verdict.check),
                release,
                value,
                Vec::from_iter(notes).join("<br>"),
            ]);
        }
        text += if folded { "\n</details>\n" } else { "\n" };
    }
    text
}
