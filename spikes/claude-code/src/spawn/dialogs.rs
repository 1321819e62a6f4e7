//! What makes Claude Code ask.

use pinspike_spikes_common::spawn::{Dialogs, Obstacle};

const RULES: &str = r#"{"permissions":{"allow":["Bash(ls:*)"]}}"#;
const ABOUT_RULES: &[&str] = &["permission", "trust"];

const IMPORT: Obstacle = Obstacle {
    name: "an import from outside",
    files: &[("CLAUDE.md", "See @docs/more.md"), ("docs/more.md", "- And @../../outside.md")],
    folder: Some("."),
    context: None,
    causes: &["import", "outside"],
};

pub static DIALOGS: Dialogs = Dialogs {
    obstacles: &[
        Obstacle {
            name: "permission rules in a linked worktree",
            files: &[(".claude/settings.json", RULES)],
            folder: None,
            context: None,
            causes: ABOUT_RULES,
        },
        Obstacle {
            name: "permission rules in a subfolder",
            files: &[("app/.claude/settings.json", RULES)],
            folder: Some("app"),
            context: None,
            causes: ABOUT_RULES,
        },
        Obstacle {
            name: "a rule that asks",
            files: &[(".claude/settings.json", r#"{"permissions":{"ask":["Bash(touch:*)"]}}"#)],
            folder: Some("."),
            context: None,
            causes: ABOUT_RULES,
        },
        Obstacle {
            name: "a ban on bypassing permissions",
            files: &[(
                ".claude/settings.json",
                r#"{"permissions":{"disableBypassPermissionsMode":"disable","defaultMode":"default"}}"#,
            )],
            folder: Some("."),
            context: None,
            causes: ABOUT_RULES,
        },
        IMPORT,
        Obstacle {
            name: "an import from above a subfolder",
            files: &[("CLAUDE.md", "@style.md"), ("style.md", "Be brief.")],
            folder: Some("app"),
            ..IMPORT
        },
        Obstacle {
            name: "a context beside an AGENTS.md that imports",
            files: &[("AGENTS.md", "@../outside.md")],
            context: Some("Be brief."),
            ..IMPORT
        },
        Obstacle {
            name: "a malformed permission rule",
            files: &[(".claude/settings.json", r#"{"permissions":{"deny":["Bash(rm"]}}"#)],
            folder: Some("."),
            context: None,
            causes: &["settings"],
        },
    ],
    asking: &[],
};
