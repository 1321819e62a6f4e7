//! The app-server's protocol, as its own schema gives it.

use std::collections::BTreeSet;
use std::fs;

use anyhow::{Context, Result, ensure};
use pinspike_lab::{Check, ItemKind, Lab, Observation, Spike};
use pinspike_spikes_common::surface::schema::{Flow, SchemaReader, type_name};
use serde_json::{Value, json};

const ROOT: &str = "app-server";

/// The unions of messages: who sends each, and whether it has a result.
const GROUPS: [(&str, Flow, bool); 4] = [
    ("ServerNotification", Flow::FromCli, false),
    ("ServerRequest", Flow::FromCli, true),
    ("ClientRequest", Flow::ToCli, true),
    ("ClientNotification", Flow::ToCli, false),
];

pub fn spike() -> Spike {
    let check = Check::fact(
        "surface.protocol",
        "Which methods, fields and values does the app-server's schema have?",
    )
    .why("A client fails on a method that is gone, and a strict one on a value that it does not know.")
    .inventory();
    Spike::fact(check, protocol)
}

fn generate(lab: &Lab, name: &str, options: &[&str]) -> Result<Value> {
    let folder = lab.root().join(name);
    lab.run_ok(lab.command().args([ROOT, "generate-json-schema"]).args(options).arg("--out").arg(&folder))?;
    let schema = fs::read(folder.join("codex_app_server_protocol.schemas.json"))?;
    fs::remove_dir_all(folder)?;
    Ok(serde_json::from_slice(&schema)?)
}

/// The types are the experimental schema's, since the server sends its fields to every client. The
/// stable schema says which methods and params a client may use without `experimentalApi`.
fn protocol(lab: &Lab) -> Result<Observation> {
    let (whole, stable) = (generate(lab, "whole", &["--experimental"])?, generate(lab, "stable", &[])?);
    let results = Results::of(&whole);
    // Each is a method, one of its two parts, that part's schema, whether it is required, and its flow.
    let mut parts = Vec::new();
    let (mut reader, stable_reader) = (SchemaReader::new(&whole), SchemaReader::new(&stable));
    for (group, flow, has_result) in GROUPS {
        for (method, message) in messages(&whole, group) {
            let kind = if flow == Flow::ToCli { ItemKind::Method } else { ItemKind::Message };
            reader.inventory.add_with(ROOT, kind, method, method);
            let params = &message["properties"]["params"];
            let is_required =
                message["required"].as_array().is_some_and(|all| all.contains(&json!("params")));
            parts.push((method, "params", params, is_required, flow));
            if has_result {
                let back = if flow == Flow::ToCli { Flow::FromCli } else { Flow::ToCli };
                parts.push((method, "result", results.find(method, params), true, back));
            }
            if flow == Flow::ToCli {
                let open = messages(&stable, group).find(|(name, _)| *name == method);
                reader.inventory.add(method, flow.field(open.is_none()), "experimentalApi");
                let owner = format!("stable {method}");
                let fields = open.map(|(_, open)| stable_reader.field_names(&open["properties"]["params"]));
                fields
                    .iter()
                    .flatten()
                    .for_each(|field| reader.inventory.add(&owner, ItemKind::Field, field));
                let link = if reader.inventory.has_owner(&owner) { &owner } else { "" };
                reader.inventory.add_with(method, ItemKind::Field, "stable params", link);
            }
        }
    }
    // What the server sends comes first, and so takes the types' plain names.
    parts.sort_by_key(|(.., flow)| *flow != Flow::FromCli);
    for (method, part, schema, is_required, flow) in parts {
        let detail = reader.read(schema, &format!("{method} {part}"), flow);
        reader.inventory.add_with(method, flow.field(is_required), part, &detail);
    }
    let start = reader.inventory.of("turn/start").find(|item| item.name == "params");
    let start = start.context("the schema cannot be read: it has no turn/start")?;
    ensure!(reader.inventory.has_owner(&start.detail), "the schema cannot be read: turn/start has no params");
    Ok(Observation::listing(reader.inventory))
}

fn messages<'a>(schema: &'a Value, group: &str) -> impl Iterator<Item = (&'a str, &'a Value)> + use<'a> {
    let variants = schema["definitions"][group]["oneOf"].as_array().into_iter().flatten();
    variants.filter_map(|message| Some((message["properties"]["method"]["enum"][0].as_str()?, message)))
}

/// A reference to each `…Response` type, by the rest of its name. The schema does not say which
/// method returns which, so they are paired by name.
struct Results(Vec<(String, Value)>);

impl Results {
    fn of(schema: &Value) -> Self {
        let references = ["/definitions/v2", "/definitions"].into_iter().flat_map(|path| {
            let names =
                schema.pointer(path).and_then(Value::as_object).into_iter().flat_map(|all| all.keys());
            names.filter_map(move |name| {
                Some((
                    name.strip_suffix("Response")?.to_owned(),
                    json!({ "$ref": format!("#{path}/{name}") }),
                ))
            })
        });
        Self(references.collect())
    }

    /// The type that is named like the params or, failing that, most like the method.
    fn find(&self, method: &str, params: &Value) -> &Value {
        let stem = type_name(params).and_then(|name| name.strip_suffix("Params"));
        let wanted = words(method);
        let likeness = |name: &str| {
            let words = words(name);
            let (shared, others) = (words.intersection(&wanted).count(), words.difference(&wanted).count());
            (shared > 1 && others <= 1).then(|| 2 * shared - others)
        };
        let most_like = || {
            let scored = self.0.iter().filter_map(|result| Some((likeness(&result.0)?, result)));
            scored.max_by_key(|(score, (name, _))| (*score, name)).map(|(_, result)| result)
        };
        let named = self.0.iter().find(|(name, _)| Some(&**name) == stem);
        named.or_else(most_like).map_or(&Value::Null, |(_, reference)| reference)
    }
}

/// The words of a method's or a type's name, in lower case and singular, without `get`.
fn words(name: &str) -> BTreeSet<String> {
    let spaced =
        name.chars().flat_map(|letter| letter.is_uppercase().then_some('/').into_iter().chain([letter]));
    let spaced = String::from_iter(spaced).to_lowercase();
    let words = spaced.split('/').filter(|word| !["", "get"].contains(word));
    words.map(|word| word.trim_end_matches('s').to_owned()).collect()
}
