//! Tells what the user wrote from all else that Claude Code records in the user's name.

use crate::transcript::record::{Attachment, Content, Origin, Record};

const INTERRUPTS: [&str; 2] = ["[Request interrupted by user]", "[Request interrupted by user for tool use]"];

/// What opens the text that a local command, a shell escape, a hook or an editor left.
const INJECTED: [&str; 9] = [
    "<command-name>",
    "<local-command-",
    "<bash-input>",
    "<bash-stdout>",
    "<system-reminder>",
    "<task-notification>",
    "<ide_",
    "<bash-stderr>",
    "Operation stopped by hook",
];

/// What Claude Code itself puts beside the result of a search for tools.
const TOOL_LOADED: &str = "Tool loaded.";

/// In the result of a call that the user refused, this comes before what they typed.
const REFUSAL_NOTE: &str = "the user said:\n";

#[derive(Debug, PartialEq)]
pub(crate) enum UserInput {
    /// A prompt, or words that were typed with the answer to an approval.
    Prompt(String),
    /// The user stopped the turn, and these are Claude Code's words for it.
    Interrupt(String),
    /// Something other than the user, such as a background task, starts a turn.
    Notice,
    /// The model is not asked about the command that comes next.
    Caveat,
    /// A `!` command has ended.
    ShellOutput,
    /// A local command has ended.
    CommandOutput,
    Nothing,
}

/// What a `user` record says, apart from any tool results.
pub(crate) fn in_message(record: Record) -> UserInput {
    if !is_human(record.origin.as_ref()) {
        return UserInput::Notice;
    }
    let content = record.message.content;
    let opening = content.0.first().and_then(|block| block.text.as_deref()).unwrap_or_default();
    if record.is_meta && (record.prompt_source.is_some() || opening.starts_with("Stop hook feedback:")) {
        return UserInput::Notice;
    }
    let marks = [
        ("<local-command-caveat>", UserInput::Caveat),
        ("<local-command-std", UserInput::CommandOutput),
        ("<bash-stdout>", UserInput::ShellOutput),
    ];
    if record.prompt_source.is_none()
        && let Some((_, mark)) = marks.into_iter().find(|(tag, _)| opening.starts_with(tag))
    {
        return mark;
    }
    if record.is_meta || record.is_compact_summary {
        return UserInput::Nothing;
    }
    let refusal_note = (record.tool_denial_kind == Some("user-rejected")).then(|| refusal_note(&content));
    let has = |kind| content.0.iter().any(|block| block.kind == kind);
    let (has_result, has_picture) = (has("tool_result"), has("image") || has("document"));
    let mut texts: Vec<_> = refusal_note.flatten().into_iter().chain(content.texts()).collect();
    // The user may type anything, these tags included. Only an editor adds blocks to a prompt.
    if record.prompt_source.is_some() && texts.len() == 1 {
        return UserInput::Prompt(unwrap_pastes(texts.remove(0)));
    }
    texts.retain(|text| !INJECTED.iter().any(|tag| text.starts_with(tag)));
    texts.retain(|text| !(has_result && text == TOOL_LOADED));
    match texts.first() {
        Some(text) if INTERRUPTS.contains(&text.as_str()) => UserInput::Interrupt(texts.remove(0)),
        None if !has_picture => UserInput::Nothing,
        _ => {
            let text = texts.join("\n");
            UserInput::Prompt(skill_call(&text).unwrap_or_else(|| unwrap_pastes(text)))
        }
    }
}

/// A reply that was sent during a turn, which gets no `user` record.
pub(crate) fn in_attachment(attachment: &Attachment) -> Option<String> {
    let is_reply = attachment.kind == "queued_command"
        && attachment.command_mode.is_none_or(|mode| mode == "prompt")
        && is_human(attachment.origin.as_ref())
        && !attachment.is_meta;
    let content = Content::of(attachment.prompt.filter(|_| is_reply)?)?;
    Some(unwrap_pastes(Vec::from_iter(content.texts()).join("\n")))
}

fn refusal_note(content: &Content) -> Option<String> {
    let result = Content::of(content.0.first()?.content?)?.texts().next()?;
    let note = result.split_once(REFUSAL_NOTE)?.1;
    // A reminder for the model may follow.
    Some(note.split_once("\n\nNote: The user's").map_or(note, |(note, _)| note).to_owned())
}

fn is_human(origin: Option<&Origin>) -> bool {
    origin.is_none_or(|origin| origin.kind == "human")
}

/// A command that prompts the model, as it was typed. A local one starts with its name instead.
fn skill_call(text: &str) -> Option<String> {
    let rest = text.strip_prefix("<command-message>")?.split_once("<command-name>")?.1;
    let (name, rest) = rest.split_once("</command-name>")?;
    let arguments =
        rest.trim().strip_prefix("<command-args>").and_then(|rest| rest.strip_suffix("</command-args>"));
    Some(format!("{name} {}", arguments.unwrap_or_default()).trim_end().to_owned())
}

/// Later releases put a long paste between tags, set apart by line ends that a queued reply lacks,
/// and escape any such tag within it.
fn unwrap_pastes(text: String) -> String {
    let (mut plain, mut rest) = (String::new(), text.as_str());
    while let Some((before, opened)) = rest.split_once("<pasted_content id=\"")
        && let Some((id, opened)) = opened.split_once("\">\n")
        && let Some((pasted, after)) = opened.split_once(&format!("\n</pasted_content id=\"{id}\">"))
    {
        plain += if before == "\n\n" { "" } else { before };
        plain += &pasted
            .replace("<\\/pasted_content", "</pasted_content")
            .replace("<\\pasted_content", "<pasted_content");
        rest = if after == "\n" { "" } else { after };
    }
    if rest.len() == text.len() { text } else { plain + rest }
}
