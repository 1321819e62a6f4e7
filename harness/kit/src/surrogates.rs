//! JSON from JavaScript, which writes half of an emoji that it cut as an escape that is no character.

use std::borrow::Cow;

/// `json` with each such escape as that of U+FFFD. Every offset stays the same.
pub(super) fn mended(json: &[u8]) -> Cow<'_, [u8]> {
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
    use serde_json::json;

    use crate::edit::Step::Key;
    use crate::edit::json::JsonFile;
    use crate::hook::Payload;

    const CUT: &str = r#""\ud83d \ud83d\ude42 \\ud83d \ude42""#;

    #[test]
    fn a_payload_with_half_an_emoji_is_read() {
        let payload = format!(r#"{{"hook_event_name":"E","tool_name":"T","tool_input":{{"text":{CUT}}}}}"#);
        assert_eq!(
            Payload::parse(payload.as_bytes()).unwrap().input("text").unwrap(),
            "\u{fffd} 🙂 \\ud83d \u{fffd}"
        );
    }

    #[test]
    fn a_file_with_half_an_emoji_is_edited_and_keeps_it() {
        let mut file = JsonFile::parse("file".as_ref(), format!("{{{CUT}:{CUT}}}")).unwrap();
        file.set(&[Key("new")], &json!(1)).unwrap();
        assert_eq!(file.text(), format!("{{{CUT}:{CUT},\"new\":1}}"));
    }
}
