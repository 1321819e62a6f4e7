//! `compat.md`: one provider's record, for people.

use std::collections::BTreeMap;
use std::fmt::{self, Write};

use pinspike_contract::{Installation, Intent, RecipeStep, TurnState};
use pinspike_lab::{Check, Kind};

use super::markdown::{code, excerpt_line, head, row};
use super::{between, came_and_went, list, rerun};
use crate::records::{BROKEN, Record, Span};

pub fn compat(record: &Record) -> String {
    let mut page = Page { record, checks: record.checks(), text: String::new() };
    page.write().expect("writing to memory does not fail");
    page.text
}

struct Page<'a> {
    record: &'a Record,
    checks: Vec<Check>,
    text: String,
}

impl Page<'_> {
    fn write(&mut self) -> fmt::Result {
        self.introduction()?;
        self.differences()?;
        self.beliefs()?;
        self.timeline()?;
        self.section(
            Kind::Fact,
            "Facts",
            "What the binary did, seen on its screen, in its requests, in its files or in its exit status.",
        )?;
        self.section(Kind::Guarantee, "Guarantees", "Proof that the provider works with the real binary.")?;
        self.section(
            Kind::Obligation,
            "Obligations",
            "What the provider must do against a fake binary and recorded transcripts.",
        )?;
        self.recipes()?;
        self.not_measured()
    }

    fn introduction(&mut self) -> fmt::Result {
        let record = self.record;
        let identity = record.row.provider.identity();
        writeln!(self.text, "# {} compatibility\n", identity.title)?;
        writeln!(
            self.text,
            "Written by `pinspike record` from the files in `releases/`; do not edit it. Each value was measured on"
        )?;
        writeln!(self.text, "the real binary, in a pty, against a scripted model on loopback.\n")?;
        writeln!(self.text, "- Pins: {}", list(record.pins.releases.keys()))?;
        if let (Some((first, file)), Some((last, _))) =
            (record.releases.first_key_value(), record.releases.last_key_value())
        {
            let (count, platform) = (record.releases.len(), code(&file.platform));
            writeln!(self.text, "- Releases on record: {count}, {}, on {platform}", between(first, last))?;
        }
        let broken = |check: &&Check| record.spans(&check.id).iter().any(|span| span.entry.value == BROKEN);
        let broken: Vec<_> =
            self.checks.iter().filter(|check| check.kind != Kind::Fact).filter(broken).map(link).collect();
        let broken = if broken.is_empty() { "none".to_owned() } else { broken.join(", ") };
        writeln!(self.text, "- Guarantees and obligations broken on some release: {broken}")
    }

    fn differences(&mut self) -> fmt::Result {
        let record = self.record;
        let pins: Vec<_> = record.pins.releases.keys().collect();
        writeln!(self.text, "\n## What differs between the pins\n")?;
        let values = |check: &Check| {
            Vec::from_iter(pins.iter().map(|pin| record.entry(pin, &check.id).map(|entry| &entry.value)))
        };
        let differs = |check: &&Check| {
            Vec::from_iter(values(check).into_iter().flatten()).windows(2).any(|pair| pair[0] != pair[1])
        };
        let (inventories, plain): (Vec<&Check>, Vec<&Check>) =
            self.checks.iter().filter(differs).partition(|check| check.inventory);
        if plain.is_empty() && inventories.is_empty() {
            return writeln!(self.text, "Nothing that is on record.");
        }
        if !plain.is_empty() {
            self.text += &head(&Vec::from_iter(
                ["check".to_owned(), "question".to_owned()]
                    .into_iter()
                    .chain(pins.iter().map(|pin| pin.to_string())),
            ));
        }
        for check in plain {
            let values = values(check);
            let cell = |(index, value): (usize, &Option<&String>)| match value {
                None => "not measured".to_owned(),
                Some(_) if index > 0 && values[index - 1] == *value => "=".to_owned(),
                Some(value) => code(value),
            };
            self.text += &row([link(check), check.question.to_owned()]
                .into_iter()
                .chain(values.iter().enumerate().map(cell)));
        }
        write!(self.text, "\n`=` is the value to its left.")?;
        if !inventories.is_empty() {
            write!(self.text, " Entries also came and went in {}.", list(inventories.into_iter().map(link)))?;
        }
        writeln!(self.text)
    }

    fn beliefs(&mut self) -> fmt::Result {
        let mut rows = String::new();
        for check in &self.checks {
            let Some(belief) = &check.belief else { continue };
            let contrary =
                self.record.spans(&check.id).into_iter().filter(|span| span.entry.value != belief.value);
            let seen: Vec<_> =
                contrary.map(|span| format!("{} on {}", code(&span.entry.value), releases(&span))).collect();
            if !seen.is_empty() {
                rows += &row([link(check), belief.text.to_owned(), seen.join("<br>")]);
            }
        }
        self.table("Where common belief is wrong", &["check", "believed", "measured"], &rows)
    }

    /// Worth its space only when there is more on record than the pins.
    fn timeline(&mut self) -> fmt::Result {
        if self.record.releases.keys().all(|release| self.record.pins.has(release)) {
            return Ok(());
        }
        let mut changes = BTreeMap::<_, Vec<_>>::new();
        for check in self.checks.iter().filter(|check| !check.inventory) {
            for span in self.record.spans(&check.id).iter().skip(1) {
                changes.entry(span.first).or_default().push(format!(
                    "{}: {}",
                    link(check),
                    code(&span.entry.value)
                ));
            }
        }
        let rows: String = changes
            .iter()
            .rev()
            .map(|(release, changed)| row([release.to_string(), changed.join("<br>")]))
            .collect();
        self.table("When things changed", &["release", "new values"], &rows)
    }

    fn table(&mut self, title: &str, columns: &[&str], rows: &str) -> fmt::Result {
        if rows.is_empty() { Ok(()) } else { write!(self.text, "\n## {title}\n\n{}{rows}", head(columns)) }
    }

    fn section(&mut self, kind: Kind, title: &str, meaning: &str) -> fmt::Result {
        let checks: Vec<_> = self.checks.iter().filter(|check| check.kind == kind).cloned().collect();
        if !checks.is_empty() {
            writeln!(self.text, "\n## {title}\n\n{meaning}")?;
        }
        checks.iter().try_for_each(|check| self.check(check))
    }

    fn check(&mut self, check: &Check) -> fmt::Result {
        writeln!(self.text, "\n### `{}`\n\n**{}** {}\n", &*check.id, check.question, check.why)?;
        let spans = self.record.spans(&check.id);
        if spans.is_empty() {
            writeln!(self.text, "Not measured.")?;
        } else if check.inventory {
            self.inventory(&spans)?;
        } else {
            self.text += &head(&["releases", "value", "evidence"]);
            for span in &spans {
                let evidence =
                    Vec::from_iter(span.entry.excerpt.iter().map(|line| excerpt_line(line))).join("<br>");
                self.text += &row([releases(span), code(&span.entry.value), evidence]);
            }
        }
        writeln!(self.text)?;
        if let Some(belief) =
            check.belief.as_ref().filter(|belief| spans.iter().any(|span| span.entry.value != belief.value))
        {
            writeln!(self.text, "- Commonly believed: {}.", belief.text)?;
        }
        let sources = self.record.row.relied_on(check);
        if !sources.is_empty() {
            writeln!(self.text, "- Relied on by {}", list(sources.iter().map(|source| code(source))))?;
        }
        writeln!(self.text, "- Run it: `{}`", rerun(self.record.row.id(), None, &check.id))
    }

    fn inventory(&mut self, spans: &[Span]) -> fmt::Result {
        writeln!(
            self.text,
            "<details><summary>The entries on {}, then what came (+) and went (-)</summary>\n",
            spans[0].first
        )?;
        self.text += &head(&["releases", "entries"]);
        self.text += &row([releases(&spans[0]), code(&spans[0].entry.value)]);
        for pair in spans.windows(2) {
            self.text +=
                &row([releases(&pair[1]), code(&came_and_went(&pair[0].entry.value, &pair[1].entry.value))]);
        }
        writeln!(self.text, "\n</details>")
    }

    fn recipes(&mut self) -> fmt::Result {
        let recipes = [
            ("reply", Intent::Reply("TEXT".into()), TurnState::Idle),
            ("reply during a turn", Intent::Reply("TEXT".into()), TurnState::Working),
            ("run a command", Intent::Command("/COMMAND".into()), TurnState::Idle),
            ("clear", Intent::Clear, TurnState::Idle),
            ("interrupt", Intent::Interrupt, TurnState::Working),
        ];
        let step = |step: &RecipeStep| match step {
            RecipeStep::Keys(keys) => {
                format!("send {}", code(&keys.escape_default().to_string().replace("\\u{1b}", "\\e")))
            }
            RecipeStep::PauseMs(pause) => format!("pause {pause} ms"),
            RecipeStep::UntilShown(text) => format!("wait for {} on the screen", code(text)),
            RecipeStep::UntilGone(text) => format!("wait until {} is off the screen", code(text)),
        };
        let provider = self.record.row.provider;
        let newest = self.record.pins.releases.keys().next_back().expect("there is a pin");
        let cli = Installation::new(provider.identity(), "").with_release(newest.clone());
        let line = |(name, intent, state): (&str, Intent, TurnState)| {
            let recipe = provider.recipe(&cli, &intent, state).ok()?;
            Some(row([name.to_owned(), Vec::from_iter(recipe.steps.iter().map(step)).join(", then ")]))
        };
        let rows: String = recipes.into_iter().filter_map(line).collect();
        self.table("Key recipes", &["to", &format!("on {newest} (`\\e` is Esc, `\\r` is Enter)")], &rows)
    }

    fn not_measured(&mut self) -> fmt::Result {
        let record = self.record;
        writeln!(self.text, "\n## Not measured\n")?;
        record.row.stage.not_measured().iter().try_for_each(|line| writeln!(self.text, "- {line}"))?;
        if !record.published.unpackaged.is_empty() {
            writeln!(
                self.text,
                "- Releases with no package for this platform: {}.",
                list(&record.published.unpackaged)
            )?;
        }
        let skipped: Vec<_> = record
            .published
            .available
            .iter()
            .filter(|release| !record.releases.contains_key(release))
            .collect();
        if !skipped.is_empty() {
            writeln!(self.text, "- Releases that are not on record: {}.", list(skipped))?;
        }
        for check in &self.checks {
            let mut gaps = BTreeMap::<_, Vec<_>>::new();
            for (release, file) in record.releases.iter().filter(|(_, file)| file.value(&check.id).is_none())
            {
                gaps.entry(file.unmeasured.get(&*check.id)).or_default().push(release);
            }
            for (reason, releases) in gaps
                .into_iter()
                .filter(|(reason, releases)| reason.is_some() || releases.len() < record.releases.len())
            {
                let reason = reason.map_or("not run".to_owned(), |reason| excerpt_line(reason));
                writeln!(self.text, "- {} on {}; {reason}", link(check), list(releases))?;
            }
        }
        Ok(())
    }
}

fn link(check: &Check) -> String {
    format!("[`{}`](#{})", &*check.id, check.id.replace('.', ""))
}

fn releases(span: &Span) -> String {
    between(span.first, span.last)
}
