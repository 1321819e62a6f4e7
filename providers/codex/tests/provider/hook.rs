//! Hook payloads, patches and denials.

use std::path::PathBuf;

use pinspike_codex::Codex;
use pinspike_contract::{HookCall, HookOperation, Hooks, Refusal, Result};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

fn payload(event: &str, tool: &str, command: &str) -> Vec<u8> {
    json!({ "hook_event_name": event, "cwd": "/srv/app", "tool_name": tool, "tool_input": { "command": command } })
        .to_string()
        .into_bytes()
}

fn patch(text: &str) -> Result<HookCall> {
    Codex.parse(&payload("PreToolUse", "apply_patch", text))
}

fn framed(body: &str) -> String {
    format!("*** Begin Patch\n{body}\n*** End Patch")
}

fn paths(names: &[&str]) -> Vec<PathBuf> {
    names.iter().map(PathBuf::from).collect()
}

#[test]
fn a_patch_gives_edits_and_deletes_apart() {
    let call = patch(&framed(
        "*** Add File: new.txt\n+a\n*** Update File: src/ü b.rs\n@@ fn b\n-a\n+b\n\
         *** Update File: from\n*** Move to: /abs/to\n-a\n*** Delete File: ../gone\n*** Add File: new.txt",
    ));
    let expected = HookCall {
        event: "PreToolUse".into(),
        operation: HookOperation::Edit,
        edits: paths(&["new.txt", "src/ü b.rs", "/abs/to"]),
        deletes: paths(&["from", "../gone"]),
        gateable: true,
        cwd: Some("/srv/app".into()),
    };
    assert_eq!(call.unwrap(), expected);
}

#[test]
fn takes_the_loose_spellings_that_codex_applies() {
    for (text, edits) in [
        (format!("\n  {}  \n\n", framed("*** Add File: a\n+x")), &["a"][..]),
        ("*** Begin Patch\n*** Add File: a\n+x\n  *** End Patch".to_owned(), &["a"]),
        (format!("<<'EOF'\n{}\nEOF\n", framed("*** Add File: a\n+x")), &["a"]),
        (framed("*** Environment ID: local\n*** Add File: a\n+x\n*** End Patch"), &["a"]),
        (framed("*** Add File: a\n+x\n \u{a0}*** Add File:  b \n+x"), &["a", " b"]),
        (framed("*** Add File: a\n+*** Add File: text"), &["a"]),
        (framed("*** Update File: a\n@@\n *** Add File: context\n *** End Patch\n+x"), &["a"]),
        (framed("*** Update File: a\n+x\n*** End of File\n\n*** Add File: b"), &["a", "b"]),
        (framed("*** Update File: a\n*** End of File\n*** Move to: b\n+x"), &["b"]),
    ] {
        assert_eq!(patch(&text).unwrap().edits, paths(edits), "{text}");
    }
}

#[test]
fn a_malformed_patch_is_an_error_naming_the_line() {
    for (text, expected) in [
        (" \n".to_owned(), "1: the patch is empty"),
        ("\n--- a\n+++ b".to_owned(), "2: expected `*** Begin Patch`"),
        ("*** Begin Patch".to_owned(), "1: the last line must be"),
        ("*** Begin Patch\n*** Add File: a\n+x".to_owned(), "3: the last line must be"),
        ("*** Begin Patch\n*** End Patch".to_owned(), "1: the patch names no file"),
        (framed("*** Add File: "), "2: expected `*** Add File: `"),
        (framed("*** Add File: a\nno plus"), "3: expected `*** Add File: `"),
        (framed("*** Delete File: a\n*** End Patch\n*** Delete File: b"), "3: expected `*** Add File: `"),
        (framed("*** Update File: a\n*** Move to: b"), "2: the update has no lines"),
        (framed("*** Update File: a\n+x\n*** Move to: b"), "4: a line of an update"),
        (framed("*** Update File: a\n+x\n*** Rename File: b"), "4: a line of an update"),
    ] {
        let error = patch(&text).unwrap_err().to_string();
        assert!(error.starts_with(&format!("the patch on stdin:{expected}")), "{text}\n{error}");
    }
}

#[test]
fn a_path_is_given_plainly_or_refused() {
    let edits = |section: String| patch(&framed(&section)).ok().map(|call| json!(call.edits));
    let sections =
        |path| [format!("*** Add File: {path}\n+x"), format!("*** Update File: a\n*** Move to: {path}\n+x")];
    for path in [".env/", ".env/.", ".env//", "./.env", "x/../.env", ".env/x/..", ".env\r"] {
        assert_eq!(sections(path).map(edits), [Some(json!([".env"])), Some(json!([".env"]))], "{path:?}");
    }
    for path in [".e\tnv", ".e\rnv", "\t.env", "~/.env", "~", "x/..", "/", ".env\0"] {
        assert_eq!(sections(path).map(edits), [None, None], "{path:?}");
    }
    assert_eq!(sections(".env\u{a0}").map(edits), [Some(json!([".env"])), None]);
}

#[test]
fn a_symlink_is_listed_with_the_file_behind_it() {
    let folder = tempfile::tempdir().unwrap();
    let cwd = folder.path().canonicalize().unwrap();
    std::fs::create_dir(cwd.join("secrets")).unwrap();
    std::os::unix::fs::symlink("secrets", cwd.join("docs")).unwrap();
    std::os::unix::fs::symlink("docs/.env", cwd.join("notes")).unwrap();
    let command =
        framed("*** Add File: notes\n*** Add File: plain\n*** Delete File: notes\n*** Delete File: docs/a");
    let payload = json!({ "hook_event_name": "PreToolUse", "cwd": cwd, "tool_name": "apply_patch", "tool_input": { "command": command } });
    let call = Codex.parse(payload.to_string().as_bytes()).unwrap();
    assert_eq!(call.edits, ["notes".into(), cwd.join("secrets/.env"), "plain".into()]);
    assert_eq!(call.deletes, ["notes".into(), "docs/a".into(), cwd.join("secrets/a")]);
}

#[test]
fn a_patch_in_a_shell_command_is_listed_or_refused_and_never_gateable() {
    let edits = |before: &str, path: &str, after: &str| {
        let command = format!("{before}{}{after}", framed(&format!("*** Add File: {path}\n+$x")));
        let call = Codex.parse(&payload("PreToolUse", "Bash", &command)).ok()?;
        assert!(!call.gateable);
        Some(call.edits)
    };
    assert_eq!(edits("apply_patch <<EOF\n", ".env/", "\nEOF\n"), Some(paths(&[".env"])));
    assert_eq!(edits("cd a && applypatch <<'P'\n", "$b", "\nP"), Some(paths(&["a/$b"])));
    assert_eq!(edits("apply_patch <<EOF\n", ".e$()nv", "\nEOF"), None);
    assert_eq!(edits("apply_patch '", ".e''nv", "'"), None);
    assert_eq!(edits("cd \"$A\" && apply_patch <<EOF\n", "b", "\nEOF"), None);
}

#[test]
fn only_a_patch_is_gateable() {
    for (payload, operation) in [
        (payload("PreToolUse", "Bash", "grep -r apply_patch ."), HookOperation::Shell),
        (payload("PostToolUse", "mcp__docs__write", "a"), HookOperation::Other),
        (br#"{"hook_event_name":"Stop"}"#.to_vec(), HookOperation::None),
    ] {
        let call = Codex.parse(&payload).unwrap();
        assert_eq!(
            (call.operation, call.gateable, call.edits, call.deletes),
            (operation, false, vec![], vec![])
        );
    }
}

#[test]
fn a_malformed_payload_is_an_error() {
    for (payload, expected) in [
        ("{\n\"hook_event_name\":", "stdin:2: not valid JSON: EOF while parsing a value"),
        ("{}", "stdin:1: missing field `hook_event_name`"),
        (r#"{"hook_event_name":"PreToolUse"}"#, "stdin: missing field `tool_name`"),
        (
            r#"{"hook_event_name":"PreToolUse","tool_name":"apply_patch","tool_input":[]}"#,
            "stdin: `tool_input.command` must be a string",
        ),
    ] {
        assert_eq!(Codex.parse(payload.as_bytes()).unwrap_err().to_string(), expected);
    }
}

#[test]
fn a_denial_fits_its_event_and_always_has_a_reason() {
    let deny = |event, reason| Codex.deny(&payload(event, "apply_patch", "not a patch"), reason);
    let forms =
        [deny("PreToolUse", "say \"no\""), deny("PermissionRequest", "no"), deny("UserPromptSubmit", " ")];
    insta::assert_snapshot!(forms.map(|form| form.unwrap().to_string()).join("\n"), @r#"
    {"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":"say \"no\""}}
    {"hookSpecificOutput":{"hookEventName":"PermissionRequest","decision":{"behavior":"deny","message":"no"}}}
    {"decision":"block","reason":"Denied by a hook."}
    "#);
    assert_eq!(deny("PostToolUse", "too late").unwrap_err().refusal(), Some(Refusal::Unsupported));
}

const MARKED_LINE: &str = r" ?(\*\*\* (Begin Patch|End Patch|End of File|(Add File|Delete File|Update File|Move to): [ab]?)|@@|[-+ ]x|)";

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn every_section_is_reported_whatever_its_content(
        sections in prop::collection::vec((0..4, "([a-zé*+@ -]{1,4}/)?[a-zé*+@ .-]{0,4}", MARKED_LINE), 1..8),
        line_end in "\r?\n",
    ) {
        let (mut body, mut edits, mut deletes) = (Vec::new(), Vec::new(), Vec::new());
        for (index, (kind, name, content)) in sections.into_iter().enumerate() {
            let (path, target) = (format!("{name}{index}"), format!("{name}{index}.moved"));
            let (section, edit, delete) = match kind {
                0 => (format!("*** Add File: {path}\n+{content}"), Some(path), None),
                1 => (format!("*** Delete File: {path}"), None, Some(path)),
                2 => (format!("*** Update File: {path}\n@@\n {content}\n+x"), Some(path), None),
                _ => (format!("*** Update File: {path}\n*** Move to: {target}\n-{content}"), Some(target), Some(path)),
            };
            body.push(section);
            edits.extend(edit.map(PathBuf::from));
            deletes.extend(delete.map(PathBuf::from));
        }
        let call = patch(&framed(&body.join("\n")).replace('\n', &line_end)).unwrap();
        prop_assert_eq!((call.edits, call.deletes), (edits, deletes));
    }

    #[test]
    fn no_text_is_reported_as_touching_nothing(lines in prop::collection::vec(MARKED_LINE, 0..5)) {
        if let Ok(call) = patch(&framed(&lines.join("\n"))) {
            prop_assert!(!call.edits.is_empty() || !call.deletes.is_empty());
        }
    }
}
