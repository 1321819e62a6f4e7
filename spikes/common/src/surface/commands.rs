//! The subcommands, flags and values that a release takes, whether or not `--help` shows them.

use std::sync::LazyLock;

use anyhow::{Result, ensure};
use pinspike_lab::{Check, Inventory, ItemKind, Lab, Observation, Part, Spike};
use regex::Regex;

use super::links::without_loose_links;

/// No CLI has this flag, so a command line that ends with it is parsed and never run.
const END: &str = "--pinspike-end";

/// What follows a flag that is tried with no value of its own, in case it needs one.
const FILLER: &str = "1";

static UNKNOWN: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("unknown option|unexpected argument").expect("it is valid"));
static CHOICES: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?:possible values:|Allowed choices are|Valid values:|must be one of:?) ([^.\]]+)")
        .expect("it is valid")
});

/// How to learn a CLI's command line.
pub struct Commands {
    /// What the CLI lists by itself, in its help or its shell completions.
    pub listed: fn(&Lab) -> Result<CommandTree>,
    /// Names that some release has had, and that one may take without listing. Each entry is a
    /// subcommand, if any, and then the `--flag` and `--flag=value` words that one launch may try.
    pub ever_had: &'static [&'static str],
}

impl Part for Commands {
    const NAME: &str = "list of commands";
}

/// An inventory of commands, each named by its whole path, such as `codex exec`.
#[derive(Default)]
pub struct CommandTree(Inventory);

impl CommandTree {
    /// `name` is `canonical`, or an alias of it.
    pub fn subcommand(&mut self, command: &str, name: &str, canonical: &str) {
        self.0.add_with(command, ItemKind::Subcommand, name, &format!("{command} {canonical}"));
    }

    pub fn flag<'a>(&mut self, command: &str, flag: &str, values: impl IntoIterator<Item = &'a str>) {
        let owner = format!("{command} {flag}");
        self.0.add_with(command, ItemKind::Flag, flag, &owner);
        values.into_iter().for_each(|value| self.0.add(&owner, ItemKind::Value, value));
    }

    pub fn has(&self, owner: &str, name: &str) -> bool {
        self.0.of(owner).any(|item| item.name == name)
    }
}

pub fn spike() -> Spike {
    let check = Check::fact("surface.commands", "Which subcommands, flags and values does it take?")
        .why("One that is gone stops the launch. One that `--help` only hides still works.")
        .inventory();
    Spike::fact(check, |lab| {
        let commands = lab.part::<Commands>()?;
        let mut tree = (commands.listed)(lab)?;
        ensure!(tree.has(lab.stage().identity().command, "--help"), "the list of flags cannot be read");
        commands.ever_had.iter().try_for_each(|names| try_names(lab, names, &mut tree))?;
        Ok(Observation::listing(without_loose_links(&tree.0)))
    })
    .needs::<Commands>()
}

/// Gives the CLI all the unlisted names at once, and again without each one that it complains of.
fn try_names(lab: &Lab, names: &str, tree: &mut CommandTree) -> Result<()> {
    let (words, path): (Vec<_>, Vec<_>) = names.split_whitespace().partition(|word| word.starts_with('-'));
    let command = [&[lab.stage().identity().command], &path[..]].concat().join(" ");
    let mut untried = Vec::from_iter(words.into_iter().map(Attempt::from));
    untried.retain(|Attempt { flag, value }| match value {
        Some(value) => !tree.has(&format!("{command} {flag}"), value),
        None => !tree.has(&command, flag),
    });
    while !untried.is_empty() && tree.0.has_owner(&command) {
        let arguments = untried.iter().flat_map(Attempt::arguments);
        let output = lab.run(lab.command().args(&path).args(arguments).arg(END))?;
        let stderr = output.stderr.replace("\n  [", " [");
        let complaints = Vec::from_iter(
            stderr.lines().filter(|line| ["error", "Warning"].iter().any(|start| line.starts_with(start))),
        );
        let (tried, parsed_all) = (untried.len(), complaints.iter().any(|line| line.contains(END)));
        untried.retain(|attempt| {
            let complaint = complaints.iter().find(|line| attempt.is_named_in(line));
            match complaint {
                Some(line) if UNKNOWN.is_match(line) => {}
                Some(line) => {
                    let choices = CHOICES.captures(line).map(|found| found.extract::<1>().1[0]);
                    tree.flag(
                        &command,
                        attempt.flag,
                        choices.iter().flat_map(|list| list.trim().split(", ")),
                    );
                }
                None if parsed_all => tree.flag(&command, attempt.flag, attempt.value),
                None => return true,
            }
            false
        });
        ensure!(untried.len() < tried, "asked about its flags, `{command}` {}", output.summary());
    }
    Ok(())
}

struct Attempt<'a> {
    flag: &'a str,
    value: Option<&'a str>,
}

impl<'a> From<&'a str> for Attempt<'a> {
    fn from(word: &'a str) -> Self {
        let (flag, value) = word.split_once('=').unzip();
        Self { flag: flag.unwrap_or(word), value }
    }
}

impl Attempt<'_> {
    fn arguments(&self) -> Vec<String> {
        match self.value {
            Some(value) => vec![format!("{}={value}", self.flag)],
            None => vec![self.flag.to_owned(), FILLER.to_owned()],
        }
    }

    fn is_named_in(&self, complaint: &str) -> bool {
        let names_flag = complaint.split([' ', '\'', ',', '=']).any(|word| word == self.flag);
        let names_value = complaint.contains(&format!("'{}'", self.value.unwrap_or(FILLER)));
        // A refusal of a short flag's value names the long flag.
        let is_short = self.value.is_some() && !self.flag.starts_with("--");
        (names_flag && UNKNOWN.is_match(complaint)) || (names_value && (names_flag || is_short))
    }
}
