//! The command line that starts a session.

use anyhow::Result;
use pinspike_contract::{Operation, Seed, Spawn};
use pinspike_lab::{Check, Lab, Observation, Spike, UnderTest, agree, demand};
use pinspike_spikes_common::spawn::{CommandLine, Dialogs, Obstacle, spawn_in};

use crate::model;

pub static COMMAND_LINE: CommandLine = CommandLine {
    subcommand: "logout",
    model: ("gpt-5.5", "high"),
    forbidden: &["commit_attribution", "[high]", "--dangerously-bypass-hook-trust"],
    relaxing: &["danger-full-access", "--dangerously", "--ask-for-approval", "--approve-for-me", "--yolo"],
    effort_on_wire: model::effort,
};

const HOOKS: Obstacle = Obstacle {
    name: "a workspace's hooks",
    files: &[(
        ".codex/hooks.json",
        r#"{"hooks":{"UserPromptSubmit":[{"hooks":[{"type":"command","command":"cat ../outside.md"}]}]}}"#,
    )],
    folder: Some("."),
    context: None,
    causes: &["hook"],
};

pub static DIALOGS: Dialogs = Dialogs {
    obstacles: &[
        HOOKS,
        Obstacle {
            name: "hooks in a linked worktree's config",
            files: &[(
                ".codex/config.toml",
                "hooks.UserPromptSubmit = [{ hooks = [{ type = 'command', command = 'cat ../outside.md' }] }]",
            )],
            folder: None,
            ..HOOKS
        },
    ],
    asking: &["--ask-for-approval", "on-request", "--sandbox", "read-only"],
};

pub fn spikes() -> Vec<Spike> {
    let question = "Does an unattended session keep the effort and the fallback files in a project's `.codex/config.toml`?";
    let check = Check::guarantee("spawn.project-config", &[Operation::Seed, Operation::Argv], question)
        .why("A `-c` outranks the project, so a host's default silently replaces the team's choice.");
    vec![Spike::proof(check, project_config)]
}

fn project_config(lab: &Lab, provider: &UnderTest) -> Result<Observation> {
    let (folder, rule) = (lab.workspace(), "Name every branch after a heron.");
    let config =
        "model = 'gpt-5.5'\nmodel_reasoning_effort = 'xhigh'\nproject_doc_fallback_filenames = ['TEAM.md']";
    lab.write(folder.join(".codex/config.toml"), config)?;
    lab.write(folder.join("TEAM.md"), rule)?;
    let provider = provider.on(lab.cli().with_workspace(folder));
    provider.seed(&Seed::new(folder))?;
    let turn = lab.model().reply("go ahead", "Heard.");
    let spawn = Spawn { unattended: true, prompt: Some("go ahead".into()), ..Spawn::default() };
    spawn_in(lab, &provider, folder, &spawn, &turn)?;
    let request = turn.started()?;
    agree("the project's effort on the wire", &Some("xhigh"), &model::effort(&request))?;
    demand(request.mentions(rule), "the project's fallback file did not reach the model")?;
    Ok(Observation::holds().citing("request", "the project's effort, and the text of its TEAM.md"))
}
