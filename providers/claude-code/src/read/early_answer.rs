//! Puts right the start of a transcript. On a busy machine, Claude Code can write the first answer
//! before the prompt that it answers.

use std::mem;

use crate::transcript::record::Record;

/// If this many lines or bytes wait for a prompt, it is not coming.
const MAX_HELD: usize = 64;
const MAX_HELD_BYTES: usize = 16 << 20;

/// Where a read is with respect to the first message.
#[derive(Default)]
pub(crate) enum Start {
    /// Nothing has been read but the bookkeeping that a transcript may start with.
    #[default]
    Header,
    /// These lines came before their prompt, the first at this time.
    Holding(Vec<Vec<u8>>, String),
    Over,
}

/// When a line is to be read.
pub(crate) enum Order {
    Later,
    Now,
    /// Before these lines, which were held.
    Before(Vec<Vec<u8>>),
    /// After these lines, whose own prompt is lost.
    After(Vec<Vec<u8>>),
}

fn has_room(held: &[Vec<u8>]) -> bool {
    held.len() < MAX_HELD && held.iter().map(Vec::len).sum::<usize>() < MAX_HELD_BYTES
}

impl Start {
    /// `record` is what `line` holds, unless it is damaged.
    pub(crate) fn place(&mut self, line: &[u8], record: Option<&Record>) -> Order {
        let is_header = record.is_some_and(|record| record.uuid.is_none());
        let follower = record.filter(|record| record.parent_uuid.is_some() && record.prompt_source.is_none());
        let time = record.and_then(|record| record.timestamp);
        let order;
        (*self, order) = match mem::take(self) {
            Self::Header if is_header => (Self::Header, Order::Now),
            Self::Header if follower.is_some_and(|record| record.kind == "assistant") => {
                (Self::Holding(vec![line.to_vec()], time.unwrap_or_default().to_owned()), Order::Later)
            }
            waiting @ Self::Holding(..) if is_header => (waiting, Order::Now),
            Self::Holding(mut held, since) if follower.is_some() && has_room(&held) => {
                held.push(line.to_vec());
                (Self::Holding(held, since), Order::Later)
            }
            // Times are all in UTC and of one length, so they compare as text.
            Self::Holding(held, since) if time.is_some_and(|time| *time <= *since) => {
                (Self::Over, Order::Before(held))
            }
            Self::Holding(held, _) => (Self::Over, Order::After(held)),
            Self::Header | Self::Over => (Self::Over, Order::Now),
        };
        order
    }
}
