//! Which paths and overrides get past the trust prompt.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use pinspike_contract::Operation;
use pinspike_lab::{Check, Lab, Observation, ScreenState, Spike};
use pinspike_rig::terminal::Key;
use pinspike_spikes_common::trust::{PROMPT, trust_question};

use crate::config;

pub fn spikes() -> Vec<Spike> {
    let overrides = [
        Check::fact(
            "trust.override-quoted",
            "What does `-c projects.\"<dir>\".trust_level=…` do to the prompt, with no dot in the path?",
        )
        .why("It is the obvious way to grant trust without writing a file."),
        Check::fact(
            "trust.override-inline",
            "What does `-c projects={\"<dir>\"={trust_level=…}}` do to the prompt?",
        )
        .why("It grants trust for one launch, and leaves the user's config alone.")
        .believed("ignored", "no command-line override can grant trust"),
    ];
    let worktree = Check::fact(
        "trust.worktree",
        "Which path does accepting the prompt write, in a linked worktree?",
    )
    .why("Accepting in one worktree may trust the whole repository, and an entry may be under either path.")
    .informs(Operation::Seed);
    let symlink = Check::fact(
        "trust.symlink",
        "Which path must be trusted, under a symlinked working directory?",
    )
    .why(
        "Temp folders and home folders are often symlinks, and an entry for the wrong spelling does nothing.",
    )
    .informs(Operation::Seed);
    vec![
        Spike::facts(overrides, by_override),
        Spike::fact(worktree, accept_in_worktree),
        Spike::fact(symlink, under_symlink),
    ]
}

fn by_override(lab: &Lab) -> Result<()> {
    let prompted = lab.as_control(|| trust_question(lab, lab.session_command()?))?.is_some();
    let folder = config::quoted(lab.workspace());
    let overrides = [
        ("trust.override-quoted", format!("projects.{folder}.trust_level=\"trusted\"")),
        ("trust.override-inline", format!("projects={{{folder}={{trust_level=\"trusted\"}}}}")),
    ];
    for (id, setting) in overrides {
        lab.observe(id, || {
            let mut launch = lab.session_command()?;
            launch.args(["-c", &setting]);
            let question = trust_question(lab, launch)?;
            Ok(Observation::whether(question.is_some(), "ignored", "suppresses")
                .citing("screen", question.as_deref().unwrap_or("the composer"))
                .control_as("with no override", PROMPT, prompted))
        });
    }
    Ok(())
}

fn launch_in(lab: &Lab, folder: &Path) -> Result<Command> {
    let mut launch = lab.session_command()?;
    launch.current_dir(folder).env("PWD", folder);
    Ok(launch)
}

fn accept_in_worktree(lab: &Lab) -> Result<Observation> {
    let worktree = lab.linked_worktree("linked")?;
    let trusted = || config::trusted(&fs::read_to_string(config::path(lab.home())).unwrap_or_default());
    let tui = lab.launch(launch_in(lab, &worktree)?)?;
    lab.wait("the trust prompt", || matches!(tui.state(), ScreenState::TrustPrompt(_)).then_some(()))?;
    let written = tui.press_until(Key::Enter, "the trust prompt to be accepted", || trusted().pop())?;
    let value = match &written {
        path if path == lab.workspace() => "main-repo",
        path if *path == worktree => "worktree",
        _ => "other",
    };
    Ok(Observation::seen(value).citing(
        "config.toml",
        format!("[projects.{}], after a launch in {}", config::quoted(&written), worktree.display()),
    ))
}

fn under_symlink(lab: &Lab) -> Result<Observation> {
    let link = lab.root().join("link");
    std::os::unix::fs::symlink(lab.workspace(), &link)?;
    let prompts = |trusted: &Path, folder: &Path| {
        lab.set_up_home(lab.home())?;
        lab.trust(trusted)?;
        trust_question(lab, launch_in(lab, folder)?).map(|question| question.is_some())
    };
    let (despite_real, despite_link) = (prompts(lab.workspace(), &link)?, prompts(&link, &link)?);
    let seen = match (despite_real, despite_link) {
        (false, true) => Observation::seen("real-path"),
        (true, false) => Observation::seen("link-path"),
        (false, false) => Observation::whether(false, "neither", "either").control_as(
            "with another folder trusted",
            PROMPT,
            lab.as_control(|| prompts(&lab.root().join("elsewhere"), &link))?,
        ),
        (true, true) => Observation::whether(false, "real-path", "neither")
            .control("with no link", !lab.as_control(|| prompts(lab.workspace(), lab.workspace()))?),
    };
    let screen = |prompted| if prompted { "the prompt" } else { "the composer" };
    Ok(seen.citing("real path trusted", screen(despite_real)).citing("link trusted", screen(despite_link)))
}
