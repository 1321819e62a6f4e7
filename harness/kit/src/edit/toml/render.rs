//! TOML to and from plain data.

use serde_json::Value;
use toml_edit::{Item, TableLike};

/// `value` as TOML on one line, which suits any line ends and a command line. TOML has no null, so
/// one comes out as a word that does not parse.
pub fn inline(value: &Value) -> String {
    match value {
        Value::String(text) => quoted(text),
        Value::Array(items) => format!("[{}]", items.iter().map(inline).collect::<Vec<_>>().join(", ")),
        Value::Object(table) if !table.is_empty() => {
            let pairs: Vec<_> = table.iter().map(|(key, value)| pair(&[key], value)).collect();
            format!("{{ {} }}", pairs.join(", "))
        }
        other => other.to_string(),
    }
}

pub(super) fn pair(path: &[&str], value: &Value) -> String {
    format!("{} = {}", keys(path), inline(value))
}

pub(super) fn keys(path: &[&str]) -> String {
    let bare = |key: &str| {
        !key.is_empty() && key.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
    };
    path.iter()
        .map(|key| if bare(key) { (*key).to_owned() } else { quoted(key) })
        .collect::<Vec<_>>()
        .join(".")
}

/// A JSON string is a TOML one, except that TOML forbids a raw DEL.
fn quoted(text: &str) -> String {
    Value::from(text).to_string().replace('\x7f', "\\u007f")
}

pub(super) fn data(item: &Item) -> Value {
    match item {
        Item::None => Value::Null,
        Item::Value(value) => value_data(value),
        Item::Table(table) => table_data(table),
        Item::ArrayOfTables(tables) => tables.iter().map(|table| table_data(table)).collect(),
    }
}

fn table_data(table: &dyn TableLike) -> Value {
    table.iter().map(|(key, item)| (key, data(item))).collect()
}

fn value_data(value: &toml_edit::Value) -> Value {
    use toml_edit::Value::*;
    match value {
        String(text) => text.value().as_str().into(),
        Integer(number) => (*number.value()).into(),
        Float(number) => (*number.value()).into(),
        Boolean(flag) => (*flag.value()).into(),
        Datetime(time) => time.value().to_string().into(),
        Array(items) => items.iter().map(value_data).collect(),
        InlineTable(table) => table_data(table),
    }
}
