//! Patches in the spellings that every release applies.

use std::path::Path;

use pinspike_rig::model::Step;
use pinspike_spikes_common::hooks::{Hooks, SampleEdit};
use serde_json::json;

use super::setup::{declare, group, hooked_turn};

pub static HOOKS: Hooks = Hooks {
    hook_tools: |lab, command| declare(lab, json!({ "PreToolUse": [group(command)] })),
    hooked_turn,
    edits: EDITS,
};

const EDITS: &[SampleEdit] = &[
    sound("a patch with every kind of section", |folder| {
        let body = "*** Add File: DIR/né w\n+x\n*** Update File: DIR/a\n@@\n-old\n+new\n\
                    *** Update File: DIR/b\n*** Move to: DIR/moved\n@@\n-old\n+new\n*** Delete File: DIR/c";
        vec![patch(folder, &framed(body))]
    }),
    sound("CRLF", |folder| {
        let text = framed("*** Update File: DIR/a\n*** Move to: DIR/b\n@@\n-old\n+new");
        vec![patch(folder, &text.replace('\n', "\r\n"))]
    }),
    sound("padded headers", |folder| {
        vec![patch(
            folder,
            "\n *** Begin Patch \n*** Add File: DIR/d\n+x\n\t *** Delete File: DIR/a  \n  *** End Patch\n",
        )]
    }),
    sound("a heredoc", |folder| {
        vec![patch(folder, &format!("<<'EOF'\n{}EOF\n", framed("*** Delete File: DIR/a")))]
    }),
    sound("headers as text", |folder| {
        let bodies = [
            "*** Update File: DIR/a\n@@\n old\n+*** Delete File: DIR/b",
            "*** Update File: DIR/a\n@@\n-old\n+*** Delete File: DIR/c\n *** Delete File: DIR/b",
        ];
        bodies.map(|body| patch(folder, &framed(body))).into()
    }),
    SampleEdit {
        name: "a malformed patch",
        steps: |folder| vec![patch(folder, &framed("*** Delete File: DIR/a\n*** Rename File: DIR/b"))],
        malformed: true,
    },
];

const fn sound(name: &'static str, steps: fn(&Path) -> Vec<Step>) -> SampleEdit {
    SampleEdit { name, steps, malformed: false }
}

fn framed(body: &str) -> String {
    format!("*** Begin Patch\n{body}\n*** End Patch\n")
}

/// `DIR` stands for the folder, from the workspace.
fn patch(folder: &Path, text: &str) -> Step {
    Step::patch(text.replace("DIR", &folder.file_name().unwrap_or_default().to_string_lossy()))
}
