//! JSON from JavaScript, which writes half of an emoji that it cut as an escape that is no character.

use std::borrow::Cow;

use serde::de::DeserializeOwned;

/// Parses `json`, in which half of an emoji is U+FFFD.
pub fn from_json<T: DeserializeOwned>(json: &[u8]) -> serde_json::Result<T> {
    serde_json::from_slice(&mended(json))
}

/// `json` with each such escape as that of U+FFFD. Every offset stays the same.
pub fn mended(json: &[u8]) -> Cow<'_, [u8]> {
    if memchr::memmem::find(json, br"\u").is_none() {
        return Cow::Borrowed(json);
    }
    let unit_at = |start: usize| {
        let digits = json.get(start..start + 6)?.strip_prefix(br"\u")?;
        u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
    };
    let (mut mended, mut next) = (Cow::Borrowed(json), 0);
    for start in memchr::memchr_iter(b'\\', json) {
        if start < next {
            continue;
        }
        next = start + 2;
        match unit_at(start) {
            Some(0xd800..=0xdbff) if matches!(unit_at(start + 6), Some(0xdc00..=0xdfff)) => next = start + 12,
            Some(0xd800..=0xdfff) => mended.to_mut()[start..start + 6].copy_from_slice(br"\ufffd"),
            _ => {}
        }
    }
    mended
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_a_lone_half_is_replaced() {
        let text: String = super::from_json(br#""\ud83d \ud83d\ude42 \\ud83d \ude42""#).unwrap();
        assert_eq!(text, "\u{fffd} 🙂 \\ud83d \u{fffd}");
    }
}
