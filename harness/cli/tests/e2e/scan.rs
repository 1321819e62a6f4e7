//! `diff --scan`, on source that is written here.

use crate::scratch::{Outcome, Scratch};

/// Each use as `path:line name`. With no npm and an empty cache, the records alone must answer.
fn uses(scratch: &Scratch) -> Vec<String> {
    let mut diff = scratch.command("diff codex 0.133.0 0.177.4 --only 'surface.*' --scan . --format json");
    let diff = Outcome::of(diff.env("PATH", "/nowhere").env("PINSPIKE_CACHE", "cache")).exits(1).json();
    let mut found = Vec::new();
    for finding in diff["findings"].as_array().unwrap() {
        let text = |value: &serde_json::Value| value.as_str().unwrap().to_owned();
        let uses = finding["uses"].as_array().unwrap().iter();
        found.extend(
            uses.map(|one| format!("{}:{} {}", text(&one["path"]), one["line"], text(&finding["name"]))),
        );
    }
    found.sort();
    found
}

#[test]
fn uses_are_found_in_any_language_however_the_file_is_saved() {
    let scratch = Scratch::new();
    scratch.write("undo.ts", "\u{feff}const a = 1;\r\nawait rpc.call('thread/rollback', {});\r\n");
    scratch.write("run.py", "subprocess.run([\n    \"codex\",\n    \"apply\",\n])\n");
    scratch.write("codex/args.go", b"// caf\xe9\nargs = append(args, \"--full-auto\")");
    scratch.write(".github/workflows/ci.yml", "steps:\n  - run: codex mcp-server\n");
    assert_eq!(
        uses(&scratch),
        [
            ".github/workflows/ci.yml:2 mcp-server",
            "codex/args.go:2 --full-auto",
            "run.py:3 apply",
            "undo.ts:2 thread/rollback"
        ]
    );
}

#[test]
fn namesakes_comments_and_what_is_not_the_projects_own_source_are_not() {
    let scratch = Scratch::new();
    let call = "rpc.call('thread/rollback')\n";
    scratch.write(
        "codex/patch.ts",
        "git(['apply', file]);\nconst where = 'cloud';\nrpc.call('thread/rollback2');\n",
    );
    scratch.write("other/args.ts", "args.push('--full-auto');\n");
    scratch.write("codex/old.ts", format!("// {call}run(); // {call}/*\n * {call} */"));
    scratch.write("codex/types.ts", format!("// Generated code. Do not edit.\n{call}"));
    scratch.write(".gitignore", "dist/\n");
    ["dist/a.js", "node_modules/a/a.js", "README.md"].iter().for_each(|name| scratch.write(name, call));
    assert_eq!(uses(&scratch), [""; 0]);
}

#[test]
fn what_is_used_comes_first_and_a_missing_folder_is_named() {
    let scratch = Scratch::new();
    scratch.write("src/a.ts", "rpc.call('thread/rollback', '\x1b[31m');\n");
    let shown = scratch.run("diff codex 0.154.0 0.177.4 --scan src").exits(1).stdout;
    let first = Vec::from_iter(shown.lines().skip(2).take(3));
    assert!(
        first[0] == "In your 1 file:" && first[1].starts_with("removed  app-server method thread/rollback"),
        "{shown}"
    );
    assert_eq!(first[2].trim(), "src/a.ts:1: rpc.call('thread/rollback', '␛[31m');");
    scratch.run("diff codex 0.154.0 0.177.4 --scan nowhere").exits(2).says("no such folder");
}
