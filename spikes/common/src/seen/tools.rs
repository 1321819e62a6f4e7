//! The tools that the model is offered on an interface, with their inputs.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use pinspike_lab::{Check, Inventory, ItemKind, Lab, Observation, Spike};
use serde_json::Value;

use super::cli::Seen;
use crate::interface::Interface;

pub fn spike(interface: &'static Interface, cli: &'static Seen) -> Spike {
    let question = format!("Which tools is the model offered in {}, and with which inputs?", interface.title);
    let check = Check::fact(&format!("surface.tools.{}", interface.id), &question)
        .why("Hosts allow, match and draw tool calls by these names.")
        .inventory();
    Spike::fact(check, move |lab| offered(lab, interface, cli))
}

fn offered(lab: &Lab, interface: &Interface, cli: &Seen) -> Result<Observation> {
    lab.own_setup()?;
    let turn = lab.model().reply("what can you do", "This much.");
    let mut connection = interface.attend(lab, cli.show_all_tools)?;
    connection.turn(lab, "what can you do")?;
    let request = turn.started()?;
    let mut tools = BTreeMap::from_iter((cli.tools)(&request));
    ensure!(!tools.is_empty(), "no tool was found in the request");
    if let Some(call) = (cli.list_hidden_tools)(&request) {
        let turn = lab.model().on("and what else", [call]);
        connection.submit("and what else")?;
        let request = turn.answered()?;
        let words = request.outputs().flat_map(str::split_whitespace);
        let names = Vec::from_iter(words.filter_map(|word| word.strip_prefix("tool:")));
        ensure!(!names.is_empty(), "the call that lists the tools named none");
        for name in names {
            tools.entry(name.to_owned()).or_default();
        }
    }
    let mut inventory = Inventory::default();
    for (name, input) in tools {
        let detail = add_schema(&mut inventory, &format!("{} {name}", interface.id), &input);
        inventory.add_with(interface.id, ItemKind::Tool, &name, &detail);
    }
    Ok(Observation::listing(inventory))
}

/// Adds a schema's fields and values, and returns the detail for what has that schema.
/// A host reads a tool's input and does not write it, so these count as sent.
fn add_schema(inventory: &mut Inventory, owner: &str, schema: &Value) -> String {
    let list = |key: &str| schema[key].as_array().into_iter().flatten();
    for (name, field) in schema["properties"].as_object().into_iter().flatten() {
        let is_required = list("required").any(|required| required == name);
        let kind = if is_required { ItemKind::SentField } else { ItemKind::OptionalSentField };
        let detail = add_schema(inventory, &format!("{owner}.{name}"), field);
        inventory.add_with(owner, kind, name, &detail);
    }
    for value in list("enum").chain(schema.get("const")).filter_map(Value::as_str) {
        inventory.add(owner, ItemKind::SentValue, value);
    }
    for inner in list("anyOf").chain(list("oneOf")).chain(schema.get("items")) {
        add_schema(inventory, owner, inner);
    }
    match schema["type"].as_str() {
        _ if inventory.has_owner(owner) => owner.to_owned(),
        Some("integer") => "number".to_owned(),
        other => other.unwrap_or_default().to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_schema_gives_its_names_and_none_of_its_prose() {
        let state = json!({ "anyOf": [{ "enum": ["open"] }, { "const": "done" }], "description": "Prose." });
        let todos = json!({ "type": "array", "items": { "properties": { "state": state } } });
        let schema = json!({ "properties": { "todos": todos, "limit": { "type": "integer" } }, "required": ["todos"] });
        let mut inventory = Inventory::default();
        assert_eq!(add_schema(&mut inventory, "T", &schema), "T");
        assert_eq!(
            Vec::from_iter(String::from(inventory).replace('\t', "|").lines()),
            [
                "T|sent field|todos|T.todos",
                "T|optional sent field|limit|number",
                "T.todos|optional sent field|state|T.todos.state",
                "T.todos.state|sent value|done",
                "T.todos.state|sent value|open",
            ]
        );
    }
}
