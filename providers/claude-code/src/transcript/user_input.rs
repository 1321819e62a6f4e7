//! Tells what the user wrote from all else that Claude Code records in the user's name.

use crate::transcript::record::{Attachment, Content, Origin, Record};

const INTERRUPTS: [&str; 2] = ["[Request interrupted by user]", "[Request interrupted by user for tool use]"];

/// The tags that open what a local command, a shell escape or an editor left.
const INJECTED: [&str; 7] = [
    "<command-name>",
    "<local-command-",
    "<bash-input>",
    "<bash-stdout>",
    "<system-reminder>",
    "<task-notification>",
    "<ide_",
];

#[derive(Debug, PartialEq)]
pub(crate) enum UserInput {
    Prompt(String),
    /// The user stopped the turn, and these are Claude Code's words for it.
    Interrupt(String),
    /// Something other than the user, such as a background task, starts a turn.
    Notice,
    Nothing,
}

/// What a `user` record says, apart from any tool results.
pub(crate) fn in_message(record: Record) -> UserInput {
    if !is_human(record.origin.as_ref()) {
        return UserInput::Notice;
    }
    if record.is_meta || record.is_compact_summary {
        return UserInput::Nothing;
    }
    let content = record.message.content;
    let has = |kind| content.0.iter().any(|block| block.kind == kind);
    let (has_result, has_picture) = (has("tool_result"), has("image") || has("document"));
    let mut texts: Vec<_> = content.texts().collect();
    // The user may type anything, these tags included. Only an editor adds blocks to a prompt.
    if record.prompt_source.is_some() && texts.len() == 1 {
        return UserInput::Prompt(unwrap_pastes(texts.remove(0)));
    }
    texts.retain(|text| !INJECTED.iter().any(|tag| text.starts_with(tag)));
    match texts.first() {
        Some(text) if INTERRUPTS.contains(&text.as_str()) => UserInput::Interrupt(texts.remove(0)),
        _ if has_result || (texts.is_empty() && !has_picture) => UserInput::Nothing,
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
