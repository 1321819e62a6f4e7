//! `.claude.json` as people save it, and whether Claude Code then trusts a workspace.

use std::path::Path;

use anyhow::Result;
use pinspike_lab::Lab;
use pinspike_spikes_common::seed::{Condition, Spelling, TrustFile};
use pinspike_spikes_common::trust::trust_question;
use serde_json::json;

use crate::home::{self, STATE};

pub static TRUST_FILE: TrustFile = TrustFile { name: STATE, spellings, trusts: home::trusts, verdict };

fn spellings(workspace: &Path) -> Vec<Spelling> {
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

/// Only the terminal tells: every other way of running skips the question.
fn verdict(lab: &Lab, workspace: &Path) -> Result<String> {
    let mut command = lab.command();
    command.current_dir(workspace);
    Ok(if trust_question(lab, command)?.is_some() { "untrusted" } else { "trusted" }.into())
}
