//! Inputs for the checks on spawning, recipes, trust and login status.

use std::path::{Path, PathBuf};

use anyhow::Result;
use pinspike_contract::AuthState;
use pinspike_kit::process::Output;
use pinspike_lab::Lab;
use pinspike_lab::samples::{Condition, CoreSamples, LoginState, Spelling};
use serde_json::{Value, json};

use crate::home::{self, STATE};

pub const LOGIN_STATES: &[LoginState] = &[
    LoginState {
        case: "logged out",
        state: AuthState::Out,
        arrange: |lab| home_with(lab, "out", STATE, "{}"),
    },
    LoginState { case: "a subscription", state: AuthState::In, arrange: subscribed },
    LoginState {
        case: "a stored API key",
        state: AuthState::In,
        arrange: |lab| home_with(lab, "key", STATE, r#"{"primaryApiKey":"made-up"}"#),
    },
    LoginState {
        case: "a damaged state file",
        state: AuthState::Error,
        arrange: |lab| home_with(lab, "damaged", STATE, r#"{"primaryApiKey":"#),
    },
];

pub fn samples() -> CoreSamples {
    CoreSamples {
        version_line: |release| format!("{release} (Claude Code)"),
        subcommand: "doctor",
        model: ("claude-sonnet-4-6", "low"),
        forbidden_arguments: &["--print", "--bare"],
        relaxing_arguments: &[
            "dangerously",
            "bypassPermissions",
            "skipDangerous",
            "enableAllProjectMcpServers",
        ],
        trust_file: STATE,
        trust_spellings,
        trusts: home::trusts,
        // See `keys.paste-multiline` and `keys.paste-accent`.
        comparable: |text| without_paste_tags(text).unwrap_or(text).replace("e\u{301}", "é"),
        status_arguments: &["auth", "status", "--json"],
        status_value,
        login_states: LOGIN_STATES,
    }
}

fn without_paste_tags(received: &str) -> Option<&str> {
    let (_, pasted) = received.strip_prefix("\n\n<pasted_content id=")?.split_once('\n')?;
    Some(pasted.rsplit_once("\n</pasted_content id=")?.0)
}

fn status_value(output: &Output) -> String {
    let report: Value = serde_json::from_str(&output.stdout).unwrap_or_default();
    format!("{} {}", output.code.unwrap_or(-1), report["loggedIn"])
}

fn subscribed(lab: &Lab) -> Result<PathBuf> {
    let tokens = json!({ "claudeAiOauth": {
        "accessToken": "made-up", "refreshToken": "made-up", "expiresAt": 4_102_444_800_000_u64,
        "scopes": ["user:inference"], "subscriptionType": "pro",
    }});
    home_with(lab, "subscription", ".credentials.json", &tokens.to_string())
}

/// A home of its own, without the token that the staged one has.
fn home_with(lab: &Lab, name: &str, file: &str, content: &str) -> Result<PathBuf> {
    let home = lab.root().join(name);
    lab.write(home.join(file), content)?;
    Ok(home)
}

fn trust_spellings(workspace: &Path) -> Vec<Spelling> {
    use Condition::{Damaged, Trusted, Untrusted};
    let key = json!(workspace).to_string();
    let others =
        json!({ "theme": "light", "projects": { "/elsewhere": { "hasTrustDialogAccepted": true } } });
    let trusted = format!(r#""projects":{{{}:{{"hasTrustDialogAccepted":true}}}}"#, key.replace('/', "\\/"));
    let spellings = [
        ("empty", Untrusted, String::new()),
        (
            "BOM, CRLF and tabs",
            Untrusted,
            format!("\u{feff}{others:#}\n").replace('\n', "\r\n").replace("  ", "\t"),
        ),
        (
            "one line, with an entry that says nothing of trust",
            Untrusted,
            format!(r#"{{"cost":1.50,"name":"\u00e9","projects":{{{key}:{{"allowedTools":[]}}}}}}"#),
        ),
        ("trusted, with escaped slashes", Trusted, format!(r#"{{"hasCompletedOnboarding":true,{trusted}}}"#)),
        ("a trailing comma", Damaged, "{\"projects\": {},}".into()),
        ("cut short", Damaged, "{\"projects\": {\"/else".into()),
    ];
    Vec::from(spellings.map(|(name, condition, text)| Spelling { name, text, condition }))
}
