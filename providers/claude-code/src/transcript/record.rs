//! The parts of a transcript's line that matter here.

use std::fmt;

use pinspike_kit::transcript::jsonl::after_tear;
use serde::Deserialize;
use serde::de::{Deserializer, Error, SeqAccess, Visitor};
use serde_json::value::RawValue;

/// The model named in a message that Claude Code wrote itself, such as an API error.
const SYNTHETIC: &str = "<synthetic>";

/// A block takes far more memory than the shortest JSON for one, so a line with more is damaged.
const MAX_BLOCKS: usize = 100_000;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound = "'de: 'a")]
pub(crate) struct Record<'a> {
    #[serde(rename = "type")]
    pub kind: &'a str,
    pub subtype: Option<&'a str>,
    pub uuid: Option<&'a str>,
    pub parent_uuid: Option<&'a str>,
    pub session_id: Option<&'a str>,
    pub cwd: Option<String>,
    pub timestamp: Option<&'a str>,
    pub is_sidechain: bool,
    pub is_meta: bool,
    pub is_compact_summary: bool,
    pub is_api_error_message: bool,
    /// On a `system` record: a hook ended the turn.
    #[serde(alias = "preventedContinuation")]
    pub prevent_continuation: bool,
    pub tool_denial_kind: Option<&'a str>,
    pub relocated_cwd: Option<String>,
    pub origin: Option<Origin<'a>>,
    /// Present on a prompt, and never on what a local command left.
    pub prompt_source: Option<&'a str>,
    pub request_id: Option<&'a str>,
    pub request_ref: Option<&'a str>,
    pub agent_id: Option<&'a str>,
    pub tool_use_result: Option<&'a RawValue>,
    pub message: Message<'a>,
    pub attachment: Attachment<'a>,
}

impl<'a> Record<'a> {
    /// `line` must have been through [`mended`](pinspike_kit::surrogates::mended).
    pub fn parse(line: &'a [u8]) -> Option<Self> {
        // One check of the whole line is much cheaper than one of each key and value.
        serde_json::from_str(str::from_utf8(line).ok()?).ok()
    }

    /// The record that a resumed session wrote on the end of a line torn by a crash.
    pub fn after_tear(line: &'a [u8]) -> Option<Self> {
        Self::parse(after_tear(line, "parentUuid")?)
    }
}

#[derive(Deserialize)]
pub(crate) struct Origin<'a> {
    pub kind: &'a str,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
pub(crate) struct Message<'a> {
    pub id: Option<&'a str>,
    pub model: Option<String>,
    pub stop_reason: Option<&'a str>,
    pub usage: Option<&'a RawValue>,
    pub content: Content<'a>,
}

impl Message<'_> {
    pub fn is_synthetic(&self) -> bool {
        self.model.as_deref() == Some(SYNTHETIC)
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound = "'de: 'a")]
pub(crate) struct Attachment<'a> {
    #[serde(rename = "type")]
    pub kind: &'a str,
    pub prompt: Option<&'a RawValue>,
    pub command_mode: Option<&'a str>,
    /// Whether the goal of a `/goal` is reached.
    pub met: Option<bool>,
    /// Of a `model_call`: what it was for, and its request or its answer.
    pub source: Option<&'a RawValue>,
    pub sent: Option<&'a RawValue>,
    pub came: Option<&'a RawValue>,
    pub origin: Option<Origin<'a>>,
    pub is_meta: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
pub(crate) struct Block<'a> {
    #[serde(rename = "type")]
    pub kind: &'a str,
    pub text: Option<String>,
    pub thinking: Option<String>,
    pub id: Option<&'a str>,
    pub name: Option<&'a str>,
    pub input: Option<&'a RawValue>,
    pub tool_use_id: Option<&'a str>,
    pub content: Option<&'a RawValue>,
}

/// A list of blocks. A plain string is one block of text.
#[derive(Default)]
pub(crate) struct Content<'a>(pub Vec<Block<'a>>);

impl<'a> Content<'a> {
    pub fn of(raw: &'a RawValue) -> Option<Self> {
        serde_json::from_str(raw.get()).ok()
    }

    /// The texts of its text blocks.
    pub fn texts(self) -> impl Iterator<Item = String> {
        self.0.into_iter().filter_map(|block| block.text)
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for Content<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ContentVisitor)
    }
}

struct ContentVisitor;

impl<'de> Visitor<'de> for ContentVisitor {
    type Value = Content<'de>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a string or a list of blocks")
    }

    fn visit_str<E>(self, text: &str) -> Result<Self::Value, E> {
        Ok(Content(vec![Block { kind: "text", text: Some(text.to_owned()), ..Block::default() }]))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Self::Value, A::Error> {
        let mut blocks = Vec::new();
        while let Some(block) = list.next_element()? {
            if blocks.len() == MAX_BLOCKS {
                return Err(A::Error::custom("too many blocks"));
            }
            blocks.push(block);
        }
        Ok(Content(blocks))
    }
}
