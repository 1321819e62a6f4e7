//! Codex's command line, read from its bash completions, which also list what `--help` hides.

use std::collections::BTreeMap;

use anyhow::Result;
use pinspike_lab::Lab;
use pinspike_spikes_common::surface::commands::{CommandTree, Commands};
use regex::Regex;

pub static COMMANDS: Commands = Commands {
    listed,
    // Completions leave out hidden aliases and hidden values. A flag may not come twice in one launch.
    ever_had: &[
        "--yolo",
        "--not-so-yolo",
        "--full-auto",
        "--ask-for-approval=untrusted",
        "--ask-for-approval=on-failure",
        "-a=untrusted",
        "-a=on-failure",
        "exec --yolo",
        "exec --not-so-yolo",
        "exec --full-auto",
        "exec --experimental-json",
    ],
};

fn listed(lab: &Lab) -> Result<CommandTree> {
    let script = lab.run_ok(lab.command().args(["completion", "bash"]))?;
    // The script names each command by an id, such as `codex__exec`. It first maps a parent's id and
    // a word to an id, and then gives each id's words and each of its flags' values.
    let steps = Regex::new(r#"(?m)^ +([^\s,]+),(\S+)\)\n +cmd="(\S+)""#)?;
    let steps = Vec::from_iter(steps.captures_iter(&script).map(|step| step.extract::<3>().1));
    let sections = script.split("\n            opts=\"").collect::<Vec<_>>();
    let sections =
        BTreeMap::from_iter(sections.windows(2).filter_map(|pair| {
            Some((pair[0].rsplit(' ').next()?.strip_suffix(')')?, pair[1].split_once('"')?))
        }));

    let mut tree = CommandTree::default();
    let mut pending = vec![("codex", "codex".to_owned())];
    while let Some((id, command)) = pending.pop() {
        let (words, cases) = sections.get(id).copied().unwrap_or_default();
        for flag in words.split(' ').filter(|word| word.starts_with('-')) {
            let case = cases.split_once(&format!(" {flag})\n")).and_then(|(_, rest)| rest.lines().next());
            let values = case.and_then(|line| line.split_once("-W \"")?.1.split('"').next());
            tree.flag(&command, flag, values.unwrap_or_default().split_whitespace());
        }
        let children = || steps.iter().filter(|[parent, name, _]| *parent == id && *name != "help");
        for [_, name, child] in children() {
            let spells_it = |[_, name, other]: &&[&str; 3]| {
                other == child
                    && child.replace("__subcmd__", "__").ends_with(&format!("__{}", name.replace('-', "__")))
            };
            let canonical = children().find(spells_it).map_or(name, |[_, name, _]| name);
            tree.subcommand(&command, name, canonical);
            if name == canonical {
                pending.push((child, format!("{command} {name}")));
            }
        }
    }
    Ok(tree)
}
