//! The types, keys and enum values in some JSON, without its data.

use std::collections::{BTreeMap, BTreeSet};

use pinspike_lab::{Inventory, ItemKind};
use serde_json::{Map, Value};

/// The keys that say what an object is, outermost first.
const TAGS: [&str; 4] = ["method", "hook_event_name", "type", "subtype"];

/// A key that ends in one of these, in any case, holds one of a few words.
const ENUM_ENDINGS: [&str; 13] = [
    "decision",
    "entrypoint",
    "error",
    "kind",
    "mode",
    "operation",
    "phase",
    "policy",
    "reason",
    "role",
    "source",
    "status",
    "tool_name",
];

/// What is particular to one CLI's JSON.
pub struct Reading {
    /// Keys whose contents are left out: schemas, and the CLI's notes to itself.
    pub opaque: &'static [&'static str],
    /// Types, keys and values that come in some runs only, by timing or by machine.
    pub unsteady: &'static [&'static str],
    /// Keys that hold a list of names, and what those name.
    pub lists: &'static [(&'static str, ItemKind)],
}

/// All that was seen in one place.
#[derive(Default)]
struct Shape {
    json_types: BTreeSet<&'static str>,
    members: BTreeMap<(ItemKind, String), Shape>,
}

impl Reading {
    /// Each type and key links to an owner of its own, so one that comes or goes is one finding.
    pub fn inventory<'a>(&self, owner: &str, messages: impl IntoIterator<Item = &'a Value>) -> Inventory {
        let mut shape = Shape::default();
        for message in messages.into_iter().filter_map(Value::as_object) {
            self.add_object(&mut shape, message, ItemKind::Message);
        }
        let mut inventory = Inventory::default();
        shape.list(&mut inventory, owner, [" ", " "]);
        inventory
    }

    fn add_object(&self, mut shape: &mut Shape, object: &Map<String, Value>, tag_kind: ItemKind) {
        let tag = |key: &str| object.get(key)?.as_str().filter(|_| TAGS.contains(&key));
        for name in TAGS.into_iter().filter_map(tag) {
            if self.unsteady.contains(&name) {
                return;
            }
            shape = shape.member(tag_kind, name);
        }
        for (key, value) in object {
            if is_data(key) {
                self.add(shape, "", value);
            } else if tag(key).is_none() && !self.unsteady.contains(&key.as_str()) {
                let field = shape.member(ItemKind::SentField, key);
                field.json_types.extend(json_type(value));
                self.add(field, key, value);
            }
        }
    }

    /// The elements of a list, and the values of a map, are all added to the one shape.
    fn add(&self, shape: &mut Shape, key: &str, value: &Value) {
        match value {
            _ if self.opaque.contains(&key) => {}
            Value::Object(object) => self.add_object(shape, object, ItemKind::SentValue),
            Value::Array(values) => values.iter().for_each(|value| self.add(shape, key, value)),
            Value::String(word) if is_word(word) && !self.unsteady.contains(&word.as_str()) => {
                let listed = self.lists.iter().find(|(list, _)| *list == key).map(|(_, kind)| *kind);
                let is_enum = ENUM_ENDINGS.iter().any(|ending| key.to_lowercase().ends_with(ending));
                if let Some(kind) = listed.or(is_enum.then_some(ItemKind::SentValue)) {
                    shape.member(kind, word);
                }
            }
            _ => {}
        }
    }
}

impl Shape {
    fn member(&mut self, kind: ItemKind, name: &str) -> &mut Self {
        self.members.entry((kind, name.to_owned())).or_default()
    }

    /// The last two are what joins `owner` to a type and to a key, as in `exec item.started item/reasoning.text`.
    fn list(&self, inventory: &mut Inventory, owner: &str, [to_type, to_key]: [&str; 2]) {
        for ((kind, name), member) in &self.members {
            let is_key = *kind == ItemKind::SentField;
            let inner = format!("{owner}{}{name}", if is_key { to_key } else { to_type });
            member.list(inventory, &inner, ["/", if is_key { "." } else { to_key }]);
            let json_types = || Vec::from_iter(member.json_types.iter().copied()).join(" or ");
            let detail = if member.members.is_empty() { json_types() } else { inner };
            inventory.add_with(owner, *kind, name, &detail);
        }
    }
}

/// A null says nothing of the type.
fn json_type(value: &Value) -> Option<&'static str> {
    Some(match value {
        Value::Null => return None,
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    })
}

fn is_word(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|letter| letter.is_ascii_alphabetic() || "_-".contains(letter))
}

/// Whether a key is a path, a sentence, an id or a model. A field's name has few digits, and then no dash.
fn is_data(key: &str) -> bool {
    let digits = key.chars().filter(char::is_ascii_digit).count();
    !is_word(&key.replace(|letter: char| letter.is_ascii_digit(), ""))
        || digits > if key.contains('-') { 0 } else { 2 }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn listed(messages: &[Value]) -> Vec<String> {
        let reading =
            Reading { opaque: &["schema"], unsteady: &["tick"], lists: &[("tools", ItemKind::Tool)] };
        String::from(reading.inventory("out", messages)).lines().map(|line| line.replace('\t', "|")).collect()
    }

    #[test]
    fn each_type_owns_its_keys() {
        let parts = json!([{ "type": "text", "text": "Prose" }]);
        assert_eq!(
            listed(&[
                json!({ "subtype": "init", "type": "system", "tools": ["Bash"] }),
                json!({ "type": "user", "parts": parts, "status": "done" }),
            ]),
            [
                "out|message|system|out system",
                "out|message|user|out user",
                "out system|message|init|out system/init",
                "out system/init|sent field|tools|out system/init tools",
                "out system/init tools|tool|Bash",
                "out user|sent field|parts|out user parts",
                "out user|sent field|status|out user status",
                "out user parts|sent value|text|out user parts/text",
                "out user parts/text|sent field|text|string",
                "out user status|sent value|done",
            ]
        );
    }

    #[test]
    fn data_and_what_is_unsteady_are_left_out() {
        for data in ["/work/a.txt", "model-5", "Which one?", "call_0123", "0c1d-ab"] {
            let message =
                json!({ "by": { data: { "in_1h": 1 } }, "error": data, "schema": { "a": 1 }, "tick": 1 });
            assert_eq!(
                listed(&[message, json!({ "type": "tick" }), json!({ "error": null })]),
                [
                    "out|sent field|by|out by",
                    "out|sent field|error|string",
                    "out|sent field|schema|object",
                    "out by|sent field|in_1h|number",
                ]
            );
        }
    }
}
