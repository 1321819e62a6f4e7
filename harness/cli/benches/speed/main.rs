//! `cargo bench [-- SECTION…]`: every speed figure, each interleaved with its baseline.
//!
//! A section is `live`, `pins`, `commands`, `transcripts`, `ccusage` or `operations`. What is particular to a
//! CLI is in `spikes/<id>/bench/bench.toml`. The output is Markdown, for docs/speed.md.

mod ccusage;
mod commands;
mod corpus;
mod live;
mod operations;
mod subject;
mod timing;
mod transcripts;

use pinspike::TABLE;

use self::subject::Subject;

/// A name, the heads of its table's columns, and what prints one provider's rows.
type Section = (&'static str, &'static str, fn(&Subject));

const SECTIONS: [Section; 6] = [
    ("live", "pin | pinspike | baseline | speed-up | harness CPU", live::against_baseline),
    ("pins", "pin | wall | children's CPU ÷ cores | ratio | harness CPU | harness memory", live::whole_pins),
    ("commands", "provider | command | time | compared with | ratio", commands::run),
    (
        "transcripts",
        "provider | operation | input | CLI | library | memory | jq | speed-up",
        transcripts::run,
    ),
    ("ccusage", "provider | input | period | `usage` | ccusage | speed-up | by CPU time", ccusage::run),
    (
        "operations",
        "provider | operation | usual input | CLI | library | ten times the size: CLI | library",
        operations::run,
    ),
];

fn main() {
    let wanted: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    for (name, heads, run) in
        SECTIONS.into_iter().filter(|(name, ..)| wanted.is_empty() || wanted.iter().any(|word| word == name))
    {
        println!("\n### {name}\n\n| {heads} |\n|{}", "---|".repeat(heads.split('|').count()));
        TABLE.0.iter().for_each(|&row| run(&Subject::new(row)));
    }
}
