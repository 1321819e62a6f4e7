//! Which paths and overrides get past the trust prompt.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::Result;
use pinspike_contract::Operation;
use pinspike_lab::{Check, Lab, Observation, Sight, Spike};
use pinspike_rig::terminal::Key;
use pinspike_spikes_common::trust_question;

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
        Spike::shared(overrides, by_override),
        Spike::new(worktree, accept_in_worktree),
        Spike::new(symlink, under_symlink),
    ]
}

fn by_override(lab: &Lab) -> Result<()> {
    let prompted = trust_question(lab, lab.session_command()?)?.is_some();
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
            Ok(Observation::either(question.is_none(), "suppresses", "ignored")
                .citing("screen", question.as_deref().unwrap_or("the composer"))
                .control(prompted, "without the override, the prompt is shown"))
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
    let none_before = trusted().is_empty();
    let tui = lab.launch(launch_in(lab, &worktree)?)?;
    // Enter is dropped just after the prompt appears, so it is pressed until the prompt goes.
    let mut pressed: Option<Instant> = None;
    let written = lab.wait("the trust prompt to be accepted", || {
        if matches!(tui.sight(), Sight::TrustPrompt(_))
            && pressed.is_none_or(|time| time.elapsed() > Duration::from_millis(100))
        {
            pressed = tui.press(Key::Enter).ok().map(|()| Instant::now());
        }
        trusted().pop()
    })?;
    let value = match &written {
        path if path == lab.workspace() => "main-repo",
        path if *path == worktree => "worktree",
        _ => "other",
    };
    Ok(Observation::new(value)
        .citing(
            "config.toml",
            format!("[projects.{}], after a launch in {}", config::quoted(&written), worktree.display()),
        )
        .control(none_before, "no folder was trusted before"))
}

/// Each spelling is the other's control.
fn under_symlink(lab: &Lab) -> Result<Observation> {
    let link = lab.root().join("link");
    std::os::unix::fs::symlink(lab.workspace(), &link)?;
    let suffices = |folder: &Path| {
        config::furnish(lab, lab.home())?;
        lab.trust(folder)?;
        trust_question(lab, launch_in(lab, &link)?).map(|question| question.is_none())
    };
    let (real, linked) = (suffices(lab.workspace())?, suffices(&link)?);
    let screen = |suffices| if suffices { "the composer" } else { "the prompt" };
    let value = match (real, linked) {
        (true, false) => "real-path",
        (false, true) => "link-path",
        (true, true) => "either",
        (false, false) => "neither",
    };
    let seen = Observation::new(value)
        .citing("real path trusted", screen(real))
        .citing("link trusted", screen(linked));
    if real && linked {
        config::furnish(lab, lab.home())?;
        return Ok(seen.control(
            trust_question(lab, launch_in(lab, &link)?)?.is_some(),
            "with neither trusted, the prompt is shown",
        ));
    }
    Ok(seen)
}
