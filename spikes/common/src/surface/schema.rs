//! Turning a JSON Schema into an inventory, in which each type is an owner that its fields link to.

use std::collections::{BTreeMap, BTreeSet};

use pinspike_lab::{Inventory, ItemKind};
use serde_json::Value;

/// A schema that nests deeper than this without naming a field only refers to itself.
const MAX_DEPTH: usize = 12;

/// Who writes a value. That decides which changes can break a host.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Flow {
    FromCli,
    ToCli,
    /// The user does, in a config file.
    Config,
}

impl Flow {
    pub fn field(self, required: bool) -> ItemKind {
        match (self, required) {
            (Self::FromCli, true) => ItemKind::SentField,
            (Self::FromCli, false) => ItemKind::OptionalSentField,
            (Self::ToCli, true) => ItemKind::RequiredField,
            (Self::ToCli, false) => ItemKind::Field,
            (Self::Config, _) => ItemKind::Setting,
        }
    }

    fn value(self) -> ItemKind {
        if self == Self::FromCli { ItemKind::SentValue } else { ItemKind::Value }
    }
}

/// Reads the types of one schema into `inventory`.
pub struct SchemaReader<'a> {
    root: &'a Value,
    pub inventory: Inventory,
    /// The owners so far. A type that goes both ways has two, the later of which ends in `input`.
    owners: BTreeMap<String, Flow>,
}

/// One form that a value may take: it meets all of these schemas.
#[derive(Clone, Default)]
struct Form<'a> {
    schemas: Vec<&'a Value>,
    /// The arrays and maps that it is in, as in `array of `.
    within: String,
}

impl<'a> Form<'a> {
    fn fields(&self) -> impl Iterator<Item = (&'a String, &'a Value)> {
        self.schemas.iter().filter_map(|schema| schema["properties"].as_object()).flatten()
    }

    fn requires(&self, field: &str) -> bool {
        self.schemas.iter().flat_map(|schema| list(&schema["required"])).any(|name| name == field)
    }

    fn values(&self) -> impl Iterator<Item = &'a str> {
        self.schemas.iter().flat_map(|schema| values(schema))
    }

    fn types(&self) -> impl Iterator<Item = &'a str> {
        self.schemas.iter().flat_map(|schema| list(&schema["type"])).filter_map(Value::as_str)
    }

    /// The field that tells this form from the others, and its one value.
    fn tag(&self) -> Option<(&'a str, &'a str)> {
        self.fields().find_map(|(name, field)| match Vec::from_iter(values(field))[..] {
            [value] if self.requires(name) => Some((&**name, value)),
            _ => None,
        })
    }
}

impl<'a> SchemaReader<'a> {
    pub fn new(root: &'a Value) -> Self {
        Self { root, inventory: Inventory::default(), owners: BTreeMap::new() }
    }

    /// Reads a type, and returns the detail for what has it: its owner or, if it has no fields and
    /// no listed values, its plain type. Unless the schema names it, the owner is `place`.
    pub fn read(&mut self, schema: &'a Value, place: &str, flow: Flow) -> String {
        let mut forms = self.forms(schema, Form::default(), 0);
        forms.retain(|form| !form.types().eq(["null"]));
        if forms.iter().all(|form| form.fields().next().is_none() && form.values().next().is_none()) {
            let types = forms.iter().flat_map(|form| {
                form.types().filter(|name| *name != "null").map(|name| format!("{}{name}", form.within))
            });
            let types = Vec::from_iter(BTreeSet::from_iter(types));
            // Left unsaid, so that taking a second type is no change.
            return if flow != Flow::FromCli && types.len() > 1 { String::new() } else { types.join(" or ") };
        }
        let mut owner = type_name(schema).unwrap_or(place).to_owned();
        if self.owners.get(&owner).is_some_and(|first| *first != flow) {
            owner += " input";
        }
        if self.owners.insert(owner.clone(), flow).is_none() {
            self.add_forms(&owner, &forms, flow);
        }
        owner
    }

    /// A union owns the fields of all its variants, so one that moves into a variant has not gone.
    fn add_forms(&mut self, owner: &str, forms: &[Form<'a>], flow: Flow) {
        // Each field's details, and the number of forms that require it.
        let mut fields = BTreeMap::<&str, (BTreeSet<String>, usize)>::new();
        let mut variants = BTreeMap::<_, Vec<Form>>::new();
        for form in forms {
            form.values().for_each(|value| self.inventory.add(owner, flow.value(), value));
            variants.entry(form.tag()).or_default().push(form.clone());
        }
        for (tag, forms) in variants {
            let variant = tag.map_or_else(|| owner.to_owned(), |(_, value)| format!("{owner} {value}"));
            let mut own = BTreeMap::<&str, (BTreeSet<String>, usize)>::new();
            for form in &forms {
                for (name, schema) in BTreeMap::from_iter(form.fields()) {
                    let is_tag = tag.is_some_and(|(tag, _)| tag == name);
                    let detail = if is_tag {
                        format!("{owner} {name}")
                    } else {
                        self.read(schema, &format!("{variant} {name}"), flow)
                    };
                    let required =
                        form.requires(name) && !(flow == Flow::FromCli && self.is_nullable(schema));
                    for table in [&mut fields, &mut own].into_iter().take(if is_tag { 1 } else { 2 }) {
                        let (details, requiring) = table.entry(name).or_default();
                        details.insert(detail.clone());
                        *requiring += usize::from(required);
                    }
                }
            }
            if let Some((name, value)) = tag {
                let link = if own.is_empty() { "" } else { &variant };
                self.inventory.add_with(&format!("{owner} {name}"), flow.value(), value, link);
                self.add_fields(&variant, own, forms.len(), flow);
            }
        }
        self.add_fields(owner, fields, forms.len(), flow);
    }

    fn add_fields(
        &mut self,
        owner: &str,
        fields: BTreeMap<&str, (BTreeSet<String>, usize)>,
        forms: usize,
        flow: Flow,
    ) {
        for (name, (details, requiring)) in fields {
            let agreed = details.first().filter(|_| details.len() == 1).map_or("", String::as_str);
            self.inventory.add_with(owner, flow.field(requiring == forms), name, agreed);
        }
    }

    /// The names of a type's own fields.
    pub fn field_names(&self, schema: &'a Value) -> Vec<&'a str> {
        let forms = self.forms(schema, Form::default(), 0);
        forms.iter().flat_map(Form::fields).map(|(name, _)| &**name).collect()
    }

    fn is_nullable(&self, schema: &'a Value) -> bool {
        let forms = self.forms(schema, Form::default(), 0);
        list(&schema["type"]).iter().any(|name| name == "null")
            || forms.iter().any(|form| form.within.is_empty() && form.types().any(|name| name == "null"))
    }

    /// Follows references and unions, and looks into arrays and maps.
    fn forms(&self, schema: &'a Value, mut form: Form<'a>, depth: usize) -> Vec<Form<'a>> {
        if depth > MAX_DEPTH {
            return Vec::new();
        }
        let target = schema["$ref"].as_str().and_then(|path| self.root.pointer(path.trim_start_matches('#')));
        if let Some(target) = target {
            return self.forms(target, form, depth + 1);
        }
        for (key, holder) in [("items", "array of "), ("additionalProperties", "map of ")] {
            if schema[key].is_object() && schema.get("properties").is_none() {
                form.within += holder;
                return self.forms(&schema[key], form, depth + 1);
            }
        }
        form.schemas.push(schema);
        let all = list(&schema["allOf"]).iter().map(std::slice::from_ref);
        let choices = all.chain([list(&schema["oneOf"]), list(&schema["anyOf"])]);
        choices.filter(|choice| !choice.is_empty()).fold(vec![form], |forms, choice| {
            let pairs = forms.iter().flat_map(|form| choice.iter().map(move |option| (form, option)));
            pairs.flat_map(|(form, option)| self.forms(option, form.clone(), depth + 1)).collect()
        })
    }
}

/// The named type that a schema is, or is a list, a map or an option of.
pub fn type_name(schema: &Value) -> Option<&str> {
    if let Some(path) = schema["$ref"].as_str() {
        return path.rsplit('/').next();
    }
    let inner = ["allOf", "anyOf", "items", "additionalProperties"].iter().flat_map(|key| list(&schema[key]));
    match Vec::from_iter(inner.filter(|inner| inner.is_object() && inner["type"] != "null"))[..] {
        [only] if schema.get("properties").is_none() => type_name(only),
        _ => None,
    }
}

/// A keyword's entries, where it may also have one alone, or none.
fn list(value: &Value) -> &[Value] {
    match value {
        Value::Array(entries) => entries,
        Value::Null => &[],
        one => std::slice::from_ref(one),
    }
}

fn values(schema: &Value) -> impl Iterator<Item = &str> {
    list(&schema["enum"]).iter().chain(list(&schema["const"])).filter_map(Value::as_str)
}

#[cfg(test)]
mod tests {
    use pinspike_records::Finding;
    use serde_json::json;

    use super::*;

    /// The changes that can break a host, when the type `T` goes from `before` to `after`.
    fn breaking(flow: Flow, before: &Value, after: &Value) -> Vec<String> {
        let [before, after] = [before, after].map(|definition| {
            let root = json!({ "$ref": "#/T", "T": definition });
            let mut reader = SchemaReader::new(&root);
            let detail = reader.read(&root, "", flow);
            reader.inventory.add_with("cli", ItemKind::Method, "call", &detail);
            reader.inventory
        });
        let findings = Finding::in_inventory("a", &before, &after).into_iter().filter(|one| one.breaking);
        findings.map(|one| format!("{} {} {}", one.effect, one.owners.join("+"), one.name)).collect()
    }

    fn variant(tag: &str, field: &str) -> Value {
        let properties = json!({ "type": { "enum": [tag] }, field: { "type": "string" } });
        json!({ "properties": properties, "required": ["type", field] })
    }

    #[test]
    fn a_field_that_moved_into_a_variant_has_not_gone_and_is_not_newly_required() {
        let properties = json!({ "type": { "enum": ["a", "b"] }, "url": { "type": "string" } });
        let before = json!({ "properties": properties, "required": ["type"] });
        let after = json!({ "oneOf": [variant("a", "url"), variant("b", "id")] });
        assert_eq!(breaking(Flow::ToCli, &before, &after), [""; 0]);
        assert_eq!(breaking(Flow::FromCli, &before, &after), [""; 0]);
    }

    #[test]
    fn a_field_that_left_one_variant_has_gone_though_another_has_it() {
        let union =
            |field| json!({ "oneOf": [variant("a", "url"), variant("b", field), variant("c", "id")] });
        assert_eq!(breaking(Flow::FromCli, &union("url"), &union("id")), ["removed T b url"]);
        assert_eq!(
            breaking(Flow::ToCli, &union("url"), &union("id")),
            ["removed T b url", "required T b id"]
        );
    }

    #[test]
    fn a_new_value_breaks_only_what_reads_it_and_free_text_loses_none() {
        let [one, two] =
            [json!({ "enum": ["a"] }), json!({ "oneOf": [{ "enum": ["a"] }, { "const": "b" }] })];
        assert_eq!(breaking(Flow::FromCli, &one, &two), ["now sent T b"]);
        assert_eq!(breaking(Flow::ToCli, &one, &two), [""; 0]);
        assert_eq!(breaking(Flow::ToCli, &two, &json!({ "type": "string" })), [""; 0]);
    }

    #[test]
    fn a_second_type_breaks_only_what_reads_it() {
        let [one, two] = [json!({ "type": "string" }), json!({ "type": ["integer", "string"] })];
        assert_eq!(breaking(Flow::FromCli, &one, &two), ["changed cli call"]);
        assert_eq!(breaking(Flow::ToCli, &one, &two), [""; 0]);
    }

    #[test]
    fn a_sent_field_that_may_now_be_null_or_has_another_type_has_changed() {
        let with =
            |field| json!({ "properties": { "x": field, "next": { "$ref": "#/T" } }, "required": ["x"] });
        for after in [json!({ "type": ["string", "null"] }), json!({ "items": { "type": "string" } })] {
            assert_eq!(
                breaking(Flow::FromCli, &with(json!({ "type": "string" })), &with(after)),
                ["changed T x"]
            );
        }
    }
}
