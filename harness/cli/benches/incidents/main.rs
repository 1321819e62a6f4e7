//! `cargo bench --bench incidents`: how many reported breakages `diff` names as able to break a host.
//!
//! It downloads and measures the two releases of each. The output is Markdown.

use std::process::{Command, Stdio};

use serde::Deserialize;
use serde_json::Value;

#[derive(Deserialize)]
struct Incidents {
    incident: Vec<Incident>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Incident {
    cli: String,
    releases: [String; 2],
    what: String,
    reported_in: String,
    /// The checks to run, which saves running them all.
    only: String,
    /// Words that the finding must have.
    names: String,
}

fn is_named(incident: &Incident) -> bool {
    let mut diff = Command::new(env!("CARGO_BIN_EXE_pinspike"));
    diff.args(["diff", &incident.cli]).args(&incident.releases).args([
        "--format",
        "json",
        "--only",
        &incident.only,
    ]);
    let diff: Value =
        serde_json::from_slice(&diff.stderr(Stdio::inherit()).output().unwrap().stdout).unwrap();
    diff["findings"].as_array().unwrap().iter().any(|finding| {
        let has_words = |key: &&str| finding[key].to_string().contains(&incident.names);
        finding["breaking"] == true && ["name", "owners", "from", "to"].iter().any(has_words)
    })
}

fn main() {
    let Incidents { incident: all } = toml_edit::de::from_str(include_str!("incidents.toml")).unwrap();
    println!("| CLI | releases | what broke | reported in | named |\n|---|---|---|---|---|");
    let report = |incident: &&Incident| {
        let (Incident { cli, releases: [from, to], what, reported_in, .. }, named) =
            (incident, is_named(incident));
        println!("| {cli} | {from} → {to} | {what} | {reported_in} | {} |", if named { "yes" } else { "no" });
        named
    };
    println!("\n{} of {} are named.", all.iter().filter(report).count(), all.len());
}
