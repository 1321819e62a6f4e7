//! Hooks and servers that some release of Codex rejects or skips.

use anyhow::Result;
use pinspike_lab::Lab;
use pinspike_spikes_common::deploy::{BadHome, Rejections};
use serde_json::json;

use crate::config;
use crate::hooks::setup::{self, matching};

const SERVER: &str = "command = 'true'";

pub static REJECTIONS: Rejections = Rejections {
    profiles: &[
        ("a permission rule as a matcher", "matcher = 'Bash(git status*)'", SERVER),
        ("a server with an unknown kind of login", "", "url = 'about:blank', auth = 'bearer'"),
        ("a server with a port out of range", "", "url = 'about:blank', oauth.callback_port = 70000"),
        ("a server with a number for a client's id", "", "url = 'about:blank', oauth.client_id = 7"),
    ],
    homes: &[
        BadHome { name: "a sound home", set_up: |lab, command| fill(lab, command, "Bash", SERVER) },
        BadHome {
            name: "a permission rule as a matcher",
            set_up: |lab, command| fill(lab, command, "Bash(git status*)", SERVER),
        },
        BadHome {
            name: "a server with no transport",
            set_up: |lab, command| fill(lab, command, "Bash", "startup_timeout_sec = 60"),
        },
        BadHome {
            name: "a setting of the wrong type",
            set_up: |lab, command| {
                fill(lab, command, "Bash", "command = 'true'\n[history]\nmax_bytes = 'many'")
            },
        },
    ],
    loads: |lab| Ok(lab.run(lab.command().args(["mcp", "list"]))?.success()),
};

fn fill(lab: &Lab, command: &str, matcher: &str, server: &str) -> Result<()> {
    setup::declare(lab, json!({ "PreToolUse": [matching(matcher, command)] }))?;
    config::append(lab.home(), &format!("[mcp_servers.docs]\n{server}\n"))
}
