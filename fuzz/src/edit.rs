//! One edit to a config file, and what must be true of the result.

use pinspike_kit::deploy::Settings;
use serde_json::{Value, json};

/// An input starts with the byte that picks the new value, then three that pick the keys.
const HEADER: usize = 4;
const NEW_KEY: &str = "/new \"key\".é";

/// Each of `files` behind a few headers.
pub fn seeds(files: impl Iterator<Item = String>) -> impl Iterator<Item = String> {
    files.flat_map(|file| ["1\0\0\0", "4\x01\x01\x02", "\0\x01\x01\0"].map(|header| [header, &file].concat()))
}

/// Makes the edit that `input` describes to the file that it holds, if that parses.
pub fn check<F: Settings>(input: &[u8], parse: fn(&str) -> Option<F>, text: fn(&F) -> &str) {
    let Some((&[choice, ref picks @ ..], rest)) = input.split_first_chunk::<HEADER>() else { return };
    let Some(mut file) = str::from_utf8(rest).ok().and_then(parse) else { return };
    let Ok(Some(mut expected)) = file.value(&[]) else { return };
    let before = text(&file).to_owned();
    let (keys, value) = (keys(&expected, picks), value(choice));
    let keys: Vec<_> = keys.iter().map(String::as_str).collect();
    let is_new = !file.value(&keys).is_ok_and(|old| old.is_some());
    let had_empty_holder =
        (0..keys.len()).any(|depth| file.value(&keys[..depth]).ok() == Some(Some(json!({}))));

    if let Err(error) = file.put(&keys[..keys.len() - 1], &[(keys[keys.len() - 1], value.as_ref())]) {
        // JSON's readers differ on which of two equal keys counts.
        assert!(error.to_string().ends_with("is given twice"), "{keys:?}: {error}");
        return;
    }
    let after = text(&file);
    let reread = parse(after).expect("the result parses");
    assert_eq!(reread.value(&keys).unwrap(), value, "{keys:?} in\n{after}");
    let mut found = reread.value(&[]).unwrap().unwrap();
    [&mut expected, &mut found].into_iter().for_each(|data| prune(data, &keys));
    assert_eq!(found, expected, "more than {keys:?} changed:\n{after}");

    // White space in an empty object may give way to its first member, and no other.
    let kept = |before: &str| match had_empty_holder {
        true => is_within(&before.replace([' ', '\t', '\r', '\n'], ""), after),
        false => is_within(before, after),
    };
    match value {
        None => assert!(is_within(after, &before), "removing {keys:?} added text:\n{after}"),
        Some(_) if is_new => assert!(kept(&before), "adding {keys:?} lost text:\n{after}"),
        Some(_) => {}
    }
}

/// A way into `data` through its tables, which may leave it for keys that are new.
fn keys(mut data: &Value, picks: &[u8]) -> Vec<String> {
    let mut keys = Vec::new();
    for &pick in picks {
        if pick == 0 && !keys.is_empty() {
            break;
        }
        let known =
            data.as_object().and_then(|table| table.keys().nth(usize::from(pick % 8).checked_sub(1)?));
        let key = known.map_or(NEW_KEY, String::as_str);
        keys.push(key.to_owned());
        match data.get(key) {
            Some(inner) if inner.is_object() => data = inner,
            Some(_) => break,
            None => data = &Value::Null,
        }
    }
    keys
}

/// `None` removes.
fn value(choice: u8) -> Option<Value> {
    let values = [json!(1), json!("a\n\"'\\#\x7fé"), json!({}), json!({ "k": [true], "t": { "a.b": 1.5 } })];
    values.into_iter().nth(usize::from(choice % 5).checked_sub(1)?)
}

/// Takes out `keys`, and the tables that this leaves empty.
fn prune(data: &mut Value, keys: &[&str]) {
    let (Some(table), [key, rest @ ..]) = (data.as_object_mut(), keys) else { return };
    table.get_mut(*key).into_iter().for_each(|inner| prune(inner, rest));
    if rest.is_empty() || table.get(*key) == Some(&json!({})) {
        table.remove(*key);
    }
}

/// Whether `whole` has every character of `part`, in order.
fn is_within(part: &str, whole: &str) -> bool {
    let mut whole = whole.chars();
    part.chars().all(|wanted| whole.any(|found| found == wanted))
}
