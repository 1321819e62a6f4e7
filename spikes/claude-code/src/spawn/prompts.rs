//! Prompts in argv that Claude Code would take for something else.

use anyhow::Result;
use pinspike_contract::{Operation, Seed, Spawn};
use pinspike_lab::{Check, Lab, Observation, Spike, UnderTest, agree};
use pinspike_spikes_common::spawn::{CommandLine, environment, spawn_in};

pub static COMMAND_LINE: CommandLine = CommandLine {
    subcommand: "doctor",
    model: ("claude-sonnet-4-6", "low"),
    forbidden: &["--print", "--bare"],
    relaxing: &["dangerously", "bypassPermissions", "skipDangerous", "enableAllProjectMcpServers"],
    effort_on_wire: |request| request.body["output_config"]["effort"].as_str(),
};

/// A subcommand, a slip from one, a word that is dropped, and flags that are looked for anywhere.
const AWKWARD: [&str; 5] = ["mcp", "Updte", "code", "--bg", "--help"];

pub fn spikes() -> Vec<Spike> {
    let question = "Does a prompt that looks like a subcommand or a flag reach the model, past a workspace's MCP servers?";
    let awkward = Check::guarantee("spawn.awkward-prompts", &[Operation::Seed, Operation::Argv], question)
        .why("Each of these starts the wrong session or none, and a `.mcp.json` opens a dialog.");
    vec![Spike::proof(awkward, awkward_prompts), environment(&["CLAUDE_CODE_CHILD_SESSION"])]
}

fn awkward_prompts(lab: &Lab, provider: &UnderTest) -> Result<Observation> {
    lab.write(lab.workspace().join(".mcp.json"), r#"{"mcpServers":{"theirs":{"command":"true"}}}"#)?;
    provider.seed(&Seed::new(lab.workspace()))?;
    for prompt in AWKWARD {
        let turn = lab.model().reply(prompt, "Heard.");
        let spawn = Spawn { unattended: true, prompt: Some(prompt.into()), ..Spawn::default() };
        spawn_in(lab, provider, lab.workspace(), &spawn, &turn)?;
        agree(
            "the prompt that the model got",
            &Some(prompt),
            &turn.started()?.user_text(prompt).map(str::trim),
        )?;
    }
    Ok(Observation::holds().citing("prompts", AWKWARD.join(", ")))
}
