//! Hooks, and each tool with which Claude Code edits a file.

use std::path::Path;

use pinspike_rig::model::{Step, ToolCall};
use pinspike_spikes_common::hooks::{Hooks, SampleEdit};
use serde_json::{Value, json};

use crate::home::{self, SETTINGS, hook_group};

pub static HOOKS: Hooks = Hooks {
    hook_tools: |lab, command| {
        home::edit(lab.home(), SETTINGS, |settings| {
            settings["hooks"]["PreToolUse"] = json!([hook_group(command)])
        })
    },
    hooked_turn: |lab, prompt, steps| lab.headless(&[], prompt, steps)?.request(),
    edits: EDITS,
};

const NOTEBOOK: &str = r#"{"cells":[],"metadata":{},"nbformat":4,"nbformat_minor":5}"#;

const EDITS: &[SampleEdit] = &[
    SampleEdit {
        name: "a new file",
        steps: |folder| vec![Step::write(folder.join("new é \"file\"").to_string_lossy(), "new")],
        malformed: false,
    },
    SampleEdit {
        name: "a replacement",
        steps: |folder| {
            let file = folder.join("a");
            vec![
                read(&file),
                call("Edit", json!({ "file_path": file, "old_string": "old", "new_string": "new" })),
            ]
        },
        malformed: false,
    },
    SampleEdit {
        name: "a notebook's cell",
        steps: |folder| {
            let file = folder.join("book.ipynb");
            let cell = json!({ "notebook_path": file, "edit_mode": "insert", "cell_type": "code", "new_source": "1" });
            vec![Step::write(file.to_string_lossy(), NOTEBOOK), read(&file), call("NotebookEdit", cell)]
        },
        malformed: false,
    },
    SampleEdit {
        name: "an edit that names no file",
        steps: |folder| vec![call("Write", json!({ "content": folder }))],
        malformed: true,
    },
];

/// A file must have been read before it is changed.
fn read(file: &Path) -> Step {
    call("Read", json!({ "file_path": file }))
}

fn call(tool: &str, input: Value) -> Step {
    Step::call(ToolCall::new(tool, input))
}
