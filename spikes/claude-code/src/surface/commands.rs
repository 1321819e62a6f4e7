//! Claude Code's command line. It has no completions, so what `--help` hides must be tried by name.

use anyhow::Result;
use pinspike_lab::Lab;
use pinspike_spikes_common::surface::commands::{CommandTree, Commands};

pub static COMMANDS: Commands = Commands { listed, ever_had: &[include_str!("flags.txt")] };

/// The commands whose help is read, listed or not. Each costs a launch, so these are the ones that hosts run.
const READ: [&str; 10] = [
    "",
    "agents",
    "auth",
    "auth login",
    "auth status",
    "mcp",
    "mcp add",
    "plugin",
    "project",
    "project purge",
];

fn listed(lab: &Lab) -> Result<CommandTree> {
    let mut tree = CommandTree::default();
    for path in READ {
        let help = lab.run_ok(lab.command().args(path.split_whitespace()).arg("--help"))?;
        let command = format!("claude {path}").trim_end().to_owned();
        // Given a subcommand that it lacks, it prints the parent's help.
        if !help.starts_with(&format!("Usage: {command}")) {
            continue;
        }
        if let Some((parent, name)) = command.rsplit_once(' ') {
            tree.subcommand(parent, name, name);
        }
        for entry in entries(&help, "Options:") {
            let choices = entry.split_once("(choices: ").and_then(|(_, rest)| rest.split(')').next());
            let choices = choices.into_iter().flat_map(|list| list.split(", "));
            let values =
                Vec::from_iter(choices.filter_map(|value| value.strip_prefix('"')?.strip_suffix('"')));
            let flags = entry.split(' ').take_while(|word| word.starts_with('-'));
            flags.for_each(|flag| tree.flag(&command, flag.trim_end_matches(','), values.iter().copied()));
        }
        for entry in entries(&help, "Commands:") {
            let names = Vec::from_iter(entry.split(' ').take(1).flat_map(|names| names.split('|')));
            let real = names.iter().filter(|name| **name != "help" && name.starts_with(char::is_lowercase));
            real.for_each(|name| tree.subcommand(&command, name, names[0]));
        }
    }
    Ok(tree)
}

/// The entries under a heading, each on one line. A description that wraps is indented further.
fn entries(help: &str, heading: &str) -> Vec<String> {
    let section = help.lines().skip_while(|line| *line != heading).skip(1);
    let mut entries = Vec::<String>::new();
    for line in section.take_while(|line| line.is_empty() || line.starts_with(' ')) {
        match entries.last_mut() {
            Some(entry) if line.is_empty() || line.starts_with("   ") => {
                *entry += &format!(" {}", line.trim())
            }
            _ => entries.push(line.trim().to_owned()),
        }
    }
    entries
}
