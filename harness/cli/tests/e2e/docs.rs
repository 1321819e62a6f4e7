//! The docs' examples, run as they are printed.

use crate::scratch::{Scratch, TARGET};

/// The text of each block of this language on a page.
fn blocks(page: &str, language: &str) -> Vec<String> {
    let text = std::fs::read_to_string(page).unwrap();
    text.split(&format!("```{language}\n"))
        .skip(1)
        .map(|rest| rest.split_once("```").unwrap().0.to_owned())
        .collect()
}

/// Runs each `$ pinspike` line, and compares its output with the lines below, where `…` is any lines.
fn replay(scratch: &Scratch, block: &str) {
    for example in block.split("$ pinspike ").skip(1) {
        let (arguments, shown) = example.split_once('\n').unwrap();
        let pattern = Vec::from_iter(shown.split("…\n").map(regex::escape)).join("(.*\n)*");
        let outcome = scratch.run(arguments);
        let is_as_shown = regex::Regex::new(&format!("^{pattern}$")).unwrap().is_match(&outcome.stdout);
        assert!(is_as_shown, "pinspike {arguments}\n{}\n{}", outcome.stdout, outcome.stderr);
    }
}

#[test]
fn a_newcomer_gets_from_nothing_to_a_bisected_check() {
    let scratch = Scratch::new();
    scratch.write("spikes/codex/undo.spike", &blocks("docs/spikes.md", "spike")[0]);
    blocks("docs/spikes.md", "console").iter().for_each(|block| replay(&scratch, block));
}

#[test]
fn the_other_spikes_on_that_page_give_values() {
    let (scratch, spikes) = (Scratch::new(), blocks("docs/spikes.md", "spike"));
    scratch.write("package.json", r#"{"scripts": {"test": "codex --version"}}"#);
    assert_eq!(spikes.len(), 3);
    for (text, value) in spikes[1..].iter().zip(["passes", "approves"]) {
        scratch.write("a.spike", text);
        scratch.run(&format!("try a.spike {TARGET}")).exits(0).says(&format!("0.154.0  {value}"));
    }
}
