//! Texts by number, so that the page holds each once.

use std::collections::HashMap;

#[derive(Default)]
pub struct Texts(HashMap<String, usize>);

impl Texts {
    pub fn number(&mut self, text: &str) -> usize {
        let next = self.0.len();
        self.0.get(text).copied().unwrap_or_else(|| *self.0.entry(text.to_owned()).or_insert(next))
    }

    pub fn into_list(self) -> Vec<String> {
        let mut texts = Vec::from_iter(self.0);
        texts.sort_unstable_by_key(|(_, number)| *number);
        texts.into_iter().map(|(text, _)| text).collect()
    }
}
