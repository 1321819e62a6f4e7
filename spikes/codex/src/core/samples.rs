//! Codex's inputs for the core obligations.

use std::path::Path;

use pinspike_lab::samples::{Condition, CoreSamples, Spelling};

use super::status;
use crate::config;

pub fn samples() -> CoreSamples {
    CoreSamples {
        version_line: |release| format!("codex-cli {release}"),
        subcommand: "logout",
        model: ("gpt-5.5", "high"),
        forbidden_arguments: &["commit_attribution", "[high]", "--dangerously-bypass-hook-trust"],
        relaxing_arguments: &[
            "danger-full-access",
            "--dangerously",
            "--ask-for-approval",
            "--approve-for-me",
            "--yolo",
        ],
        trust_file: "config.toml",
        trust_spellings,
        comparable: str::to_owned,
        status_arguments: &["login", "status"],
        status_value: status::value,
        login_states: &status::STATES,
        trusts: |text, workspace| config::trusted(text).iter().any(|folder| folder == workspace),
    }
}

fn trust_spellings(workspace: &Path) -> Vec<Spelling> {
    use Condition::{Damaged, Trusted, Untrusted};
    let (key, trust) = (config::quoted(workspace), "trust_level = \"trusted\"");
    let spellings = [
        ("empty", Untrusted, String::new()),
        ("comments and no last line end", Untrusted, "# mine\nhide_agent_reasoning = true # too".into()),
        ("BOM and CRLF", Untrusted, format!("\u{feff}# mine\r\n[projects.\"/elsewhere\"]\r\n{trust}\r\n")),
        ("inline projects", Untrusted, format!("projects = {{ \"/elsewhere\" = {{ {trust} }} }}\n")),
        (
            "dotted projects",
            Untrusted,
            format!("projects.\"/elsewhere\".{trust}\n[history]\npersistence = \"none\"\n"),
        ),
        (
            "the header in a string",
            Untrusted,
            format!("developer_instructions = '''\n[projects.{key}]\n'''\n"),
        ),
        ("the header in a comment", Untrusted, format!("# [projects.{key}]\n# {trust}\n")),
        ("TOML 1.1", Untrusted, "history = {\n  persistence = \"none\",\n}\n".into()),
        ("already trusted", Trusted, format!("[projects.{key}]\n{trust}\n")),
        (
            "trusted in single quotes",
            Trusted,
            format!("[ projects . '{}' ]\r\ntrust_level='trusted'\r\n", workspace.display()),
        ),
        ("trusted by a dotted key", Trusted, format!("[projects]\n{key}.{trust}\n")),
        ("a table twice", Damaged, "[history]\n[history]\n".into()),
        ("an open string", Damaged, "model = \"gpt\n".into()),
    ];
    spellings.into_iter().map(|(name, condition, text)| Spelling { name, text, condition }).collect()
}
