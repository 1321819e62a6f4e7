//! Inventories: all that a release has of some kind, so that a diff finds what nobody thought to ask about.

use std::collections::BTreeSet;
use std::fmt::{self, Display};
use std::str::FromStr;
use std::sync::Arc;

use serde::de::IntoDeserializer;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

/// What an item is. That decides whether its coming or going can break a host.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ItemKind {
    Method,
    Subcommand,
    Flag,
    /// A value that the CLI accepts.
    Value,
    /// A field that the CLI accepts.
    Field,
    #[serde(rename = "required field")]
    RequiredField,
    /// A key of the CLI's config.
    Setting,
    Tool,
    Model,
    /// A type of message or record that the CLI sends or stores.
    Message,
    #[serde(rename = "sent field")]
    SentField,
    /// A field that the CLI may leave out.
    #[serde(rename = "optional sent field")]
    OptionalSentField,
    #[serde(rename = "sent value")]
    SentValue,
    Header,
    File,
    /// A file without which the CLI fails.
    #[serde(rename = "needed file")]
    NeededFile,
    /// Words on the screen or in the title.
    Text,
    /// A default, which is the item's detail.
    Default,
}

impl Display for ItemKind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

/// One thing that a release has. `OWNER KIND NAME` should read well, as in `codex exec flag --json`.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Item {
    pub owner: String,
    pub kind: ItemKind,
    /// In the CLI's own spelling, since users' source is searched for it.
    pub name: String,
    /// Its type or its value, if that is known. A detail that is also an owner links to that owner's items:
    /// those then come and go with this one, and are still compared if the owner is renamed.
    pub detail: String,
}

/// An item is stored as one line, with tabs between its parts.
impl Display for Item {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let tab = if self.detail.is_empty() { "" } else { "\t" };
        write!(formatter, "{}\t{}\t{}{tab}{}", self.owner, self.kind, self.name, self.detail)
    }
}

impl FromStr for Item {
    type Err = String;

    fn from_str(line: &str) -> Result<Self, String> {
        let mut parts = line.splitn(4, '\t');
        let mut next = || parts.next().unwrap_or_default();
        let owner = next().to_owned();
        let kind = ItemKind::deserialize(next().into_deserializer()).map_err(
            |_: serde::de::value::Error| "an item is an owner, a kind and a name, with tabs between",
        )?;
        Ok(Self { owner, kind, name: next().to_owned(), detail: next().to_owned() })
    }
}

/// A set of items. Copies share them, since a history holds many that are nearly the same.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Inventory(pub BTreeSet<Arc<Item>>);

const DIGEST_LENGTH: usize = 12;

impl Inventory {
    pub fn add(&mut self, owner: &str, kind: ItemKind, name: &str) {
        self.add_with(owner, kind, name, "");
    }

    pub fn add_with(&mut self, owner: &str, kind: ItemKind, name: &str, detail: &str) {
        let [owner, name, detail] =
            [owner, name, detail].map(|text| Vec::from_iter(text.split_whitespace()).join(" "));
        let name = if name.is_empty() { "\"\"".to_owned() } else { name };
        self.0.insert(Arc::new(Item { owner, kind, name, detail }));
    }

    pub fn of<'a>(&'a self, owner: &'a str) -> impl Iterator<Item = &'a Item> {
        let first = Item {
            owner: owner.to_owned(),
            kind: ItemKind::Method,
            name: String::new(),
            detail: String::new(),
        };
        self.0.range::<Item, _>(&first..).map(|item| &**item).take_while(move |item| item.owner == owner)
    }

    pub fn has_owner(&self, owner: &str) -> bool {
        self.of(owner).next().is_some()
    }

    pub fn digest(&self) -> String {
        let digest = Sha256::digest(String::from(self.clone()));
        digest[..DIGEST_LENGTH / 2].iter().map(|byte| format!("{byte:02x}")).collect()
    }

    /// What stands for it in a release's file.
    pub fn value(&self) -> String {
        format!("{} entries, {}", self.0.len(), self.digest())
    }

    /// The digest in such a value.
    pub fn digest_in(value: &str) -> Option<&str> {
        let (_, digest) = value.split_once(" entries, ")?;
        (digest.len() == DIGEST_LENGTH && digest.bytes().all(|byte| byte.is_ascii_hexdigit()))
            .then_some(digest)
    }
}

impl From<Inventory> for String {
    fn from(inventory: Inventory) -> Self {
        inventory.0.iter().map(|item| format!("{item}\n")).collect()
    }
}

impl TryFrom<String> for Inventory {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.lines().map(|line| line.parse().map(Arc::new)).collect::<Result<_, _>>().map(Self)
    }
}

/// How to read a small inventory whose value is its own words, such as `exec:--json` or `apps=true`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Words {
    pub owner: String,
    pub kind: ItemKind,
}

impl Words {
    pub fn read(&self, value: &str) -> Inventory {
        let mut inventory = Inventory::default();
        for word in value.split_whitespace() {
            let (path, detail) = word.split_once('=').unwrap_or((word, ""));
            let (within, name) = path.rsplit_once([':', '.', '/']).unwrap_or(("", path));
            inventory.add_with(&format!("{} {within}", self.owner), self.kind, name, detail);
        }
        inventory
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]
        #[test]
        fn any_text_survives_being_stored(texts in any::<[String; 3]>(), gap in "[ \t\r\n]*") {
            let mut inventory = Inventory::default();
            inventory.add_with(&texts[0], ItemKind::SentValue, &format!("{gap}{}", texts[1]), &texts[2]);
            prop_assert_eq!(Inventory::try_from(String::from(inventory.clone())), Ok(inventory));
        }
    }
}
