use std::path::{Path, PathBuf};

use pinspike_codex::Codex;
use pinspike_contract::Provider;
use serde_json::{Value, json};

use crate::sandbox::{Sandbox, write};

fn rollout(sandbox: &Sandbox, name: &str, hour: u8, cwd: &Path, source: Value) -> PathBuf {
    let meta = json!({"timestamp": format!("2026-05-01T{hour:02}:00:00Z"), "cwd": cwd, "source": source});
    let text = format!("{}\nnot JSON\n", json!({"type": "session_meta", "payload": meta}));
    let path = sandbox.home.join(name);
    write(
        &path,
        if name.ends_with(".zst") { zstd::encode_all(text.as_bytes(), 1).unwrap() } else { text.into() },
    );
    path
}

#[test]
fn finds_the_workspaces_newest_session_by_the_time_inside() {
    let sandbox = Sandbox::new();
    let here = &sandbox.workspace;
    let locate = || Codex.locate(&sandbox.home, here).unwrap();
    assert_eq!(locate(), None);

    let first = rollout(&sandbox, "sessions/2026/05/02/rollout-z.jsonl", 1, here, json!("cli"));
    rollout(&sandbox, "sessions/rollout-helper.jsonl", 9, here, json!({"subagent": "review"}));
    rollout(&sandbox, "sessions/rollout-below.jsonl", 9, &here.join("below"), json!("cli"));
    write(sandbox.home.join("sessions/rollout-unborn.jsonl"), "{\"type\":\"sess");
    write(sandbox.home.join("sessions/rollout-damaged.jsonl.zst"), "not compressed");
    assert_eq!(locate(), Some(first));

    let second =
        rollout(&sandbox, "archived_sessions/rollout-a.jsonl.zst", 2, here, json!({"custom": "host"}));
    assert_eq!(locate(), Some(second));
}

#[test]
fn a_workspace_is_known_by_any_path_and_after_its_removal() {
    let sandbox = Sandbox::new();
    let alias = sandbox.root.join("an \"alias\" é");
    std::os::unix::fs::symlink("work", &alias).unwrap();
    let locate = |workspace: &Path| Codex.locate(&sandbox.home, workspace).unwrap();

    let by_real_path = rollout(&sandbox, "sessions/rollout-a.jsonl", 1, &sandbox.workspace, json!("cli"));
    assert_eq!(locate(&alias.join("")), Some(by_real_path.clone()));
    let by_alias = rollout(&sandbox, "sessions/rollout-b.jsonl", 2, &alias, json!("cli"));
    assert_eq!(locate(&sandbox.workspace), Some(by_alias));

    std::fs::remove_dir(&sandbox.workspace).unwrap();
    assert_eq!(locate(&sandbox.workspace), Some(by_real_path));
}
