//! `scrub.markers`: attribution patterns, under each engine that a host might use.

use std::process::Command;

use anyhow::Result;
use pinspike_contract::{Description, Operation, Scrubber};
use pinspike_lab::{
    Check, Lab, Observation, Part, ProviderError, Spike, UnderTest, agree, demand, not_applicable,
};

/// No provider's patterns may match these, so neither does a union of them.
const ORDINARY: [&str; 5] = [
    "",
    "Fix the parser",
    "Co-authored-by: A Colleague <colleague@example.com>",
    "Signed-off-by: A Colleague <colleague@example.com>",
    "Generated with protoc 30.1",
];

/// The CLI, or its model, signs commits.
pub struct Attribution {
    /// The lines that it writes.
    pub lines: &'static [&'static str],
    /// Lines that resemble those and must be kept.
    pub lookalikes: &'static [&'static str],
}

impl Part for Attribution {
    const NAME: &str = "attribution lines";
}

pub(crate) fn spike() -> Spike {
    let question =
        "Do the patterns match attribution and nothing else, under `regex`, `grep -i` and in a union?";
    let check = Check::obligation("scrub.markers", &[Operation::Describe], question)
        .why("Hosts scrub commit messages in their own code and in shell hooks, and the two must agree.");
    Spike::proof(check, markers).needs::<Attribution>()
}

fn markers(lab: &Lab, provider: &UnderTest) -> Result<Observation> {
    let description = provider.describe();
    if description.scrub_patterns.is_empty() {
        return Err(not_applicable("scrubbing"));
    }
    let attribution = lab.part::<Attribution>()?;
    let marked: Vec<_> =
        attribution.lines.iter().flat_map(|line| [line.to_string(), line.to_uppercase()]).collect();
    let clean: Vec<_> = ORDINARY.iter().chain(attribution.lookalikes).map(|line| line.to_string()).collect();
    let text = |lines: &[String]| lines.iter().flat_map(|line| [line, "\n"]).collect::<String>();
    let (kept, message) = (text(&clean), text(&clean) + &text(&marked));

    let alone = Scrubber::union([&description]).map_err(ProviderError::from)?;
    agree("what `regex` keeps of a message", &kept, &alone.scrub(&message))?;

    let other =
        Description { scrub_patterns: vec!["^made by another tool$".into()], ..Description::default() };
    let union = Scrubber::union([&description, &other])?;
    let message = message + "Made by another tool\n";
    agree("what a union keeps of a message", &kept, &union.scrub(&message))?;

    let file = lab.root().join("message");
    lab.write(&file, message)?;
    for locale in ["C", "C.UTF-8"] {
        let patterns = union.patterns().iter().flat_map(|pattern| ["-e", pattern]);
        let grep =
            lab.run(Command::new("grep").env("LC_ALL", locale).arg("-iv").args(patterns).arg(&file))?;
        demand(grep.stderr.is_empty(), format!("`grep` {}", grep.summary()))?;
        agree(format!("what `grep -iv` keeps of a message, in the {locale} locale"), &kept, &grep.stdout)?;
    }
    Ok(Observation::holds().citing("lines", format!("{} marked, {} clean", marked.len(), clean.len())))
}
