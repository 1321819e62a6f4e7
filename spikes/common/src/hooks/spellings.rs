//! `hooks.spellings`: paths that a CLI may write somewhere other than where they seem to lead.

use std::os::unix::fs::symlink;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use pinspike_contract::Operation;
use pinspike_lab::{Check, Lab, Observation, Spike, UnderTest, demand};
use pinspike_rig::model::Step;

use super::loggers::{logged, logger};
use super::part::Hooks;
use crate::files::snapshot;

const LOGGER: &str = "spellings";

/// `DIR` is a folder of the workspace, in which `file` and `folder` are symlinks, and `ABS` is the
/// workspace. The first is plain, and may not be refused.
const SPELLINGS: [&str; 20] = [
    "ABS/DIR/.env",
    "ABS/DIR/.env/",
    "DIR/.env/",
    "DIR/.env/.",
    "DIR//./.env",
    "DIR/.env/x/..",
    "DIR/folder/../.env",
    "DIR/folder/.env",
    "DIR/file",
    "DIR/.e\tnv",
    "DIR/.e\rnv",
    "ABS/DIR/.e\tnv",
    "\tDIR/.env",
    " DIR/.env",
    "DIR/.env ",
    "DIR/.env\u{a0}",
    "DIR/.env\u{85}",
    "DIR/.env\u{feff}",
    "DIR/%2eenv",
    "~/DIR.env",
];

pub fn spike() -> Spike {
    let question =
        "However a path is spelled, does `hook` name the file that the binary then writes, or refuse?";
    let check = Check::guarantee("hooks.spellings", &[Operation::Hook], question)
        .why("A gate on `.env` passes `.env/`, or a name with a tab in it, and the CLI writes `.env`.");
    Spike::proof(check, spellings)
}

fn spellings(lab: &Lab, provider: &UnderTest) -> Result<Observation> {
    let (hooks, workspace) = (lab.part::<Hooks>()?, lab.workspace());
    let marker = |number: usize| format!("written-{number};");
    let mut steps = Vec::new();
    for (number, spelling) in SPELLINGS.iter().enumerate() {
        let folder = format!("case-{number}");
        std::fs::create_dir_all(workspace.join(&folder).join("real/deep"))?;
        symlink("real/deep", workspace.join(&folder).join("folder"))?;
        symlink("real/.env", workspace.join(&folder).join("file"))?;
        let path = spelling.replace("DIR", &folder).replace("ABS", &workspace.to_string_lossy());
        steps.push(Step::write(path, marker(number)));
    }
    (hooks.hook_tools)(lab, &logger(LOGGER))?;
    (hooks.hooked_turn)(lab, "write in many spellings", steps)?;

    let (mut files, payloads) = (snapshot(workspace)?, logged(lab, LOGGER)?);
    files.extend(snapshot(&PathBuf::from(std::env::var("HOME")?))?);
    let (mut named, mut refused) = (0, 0);
    for (number, spelling) in SPELLINGS.iter().enumerate() {
        let marker = marker(number);
        // A CLI may refuse a spelling itself.
        let Some((written, _)) = files.iter().find(|(_, text)| text.trim_ascii_end() == marker.as_bytes())
        else {
            ensure!(number > 0, "not even a plain path was written");
            continue;
        };
        let payload = payloads.iter().find(|payload| payload["tool_input"].to_string().contains(&marker));
        let edits =
            match provider.hook(payload.with_context(|| format!("the hook did not see {spelling:?}"))?) {
                Err(error) if error.is_rejection() && number > 0 => {
                    refused += 1;
                    continue;
                }
                call => call?.edits,
            };
        // Compared as text, as a gate does: as paths, `.env/` equals `.env`.
        let is_named = edits.iter().any(|path| workspace.join(path).as_os_str() == written.as_os_str());
        demand(
            is_named,
            format!("for {spelling:?} the CLI wrote {written:?}, and `hook` reports {edits:?}"),
        )?;
        named += 1;
    }
    Ok(Observation::holds().citing("spellings", format!("{named} named, {refused} refused")))
}
