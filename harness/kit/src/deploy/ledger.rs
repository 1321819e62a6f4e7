//! The record, kept in the home, of what deploys have put in files that are not ours.
//!
//! Marks inside those files would not last: a CLI drops comments and unknown keys when it rewrites
//! one, and may refuse a key that it once ignored.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::edit::block::BOM;
use crate::edit::files::{Access, Plan};
use crate::mistakes::json_error;
use pinspike_contract::Result;

const NAME: &str = ".pinspike-ledger.json";

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Ledger {
    /// By event, our groups as we wrote them, and where.
    pub hooks: BTreeMap<String, BTreeMap<usize, Value>>,
    /// By server, the settings that we set. Their values may be secrets, and are not copied here.
    pub mcp_servers: BTreeMap<String, BTreeSet<Setting>>,
    /// What a deploy was about to make ours. It is here only if that deploy was killed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pending: Option<Box<Self>>,
}

/// A key of a server, or the keys that lead into one of its tables.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(untagged)]
pub(super) enum Setting {
    Key(String),
    Nested(Vec<String>),
}

impl Setting {
    pub fn new(keys: &[String]) -> Self {
        if let [key] = keys { Self::Key(key.clone()) } else { Self::Nested(keys.to_vec()) }
    }

    pub fn keys(&self) -> &[String] {
        match self {
            Self::Key(key) => std::slice::from_ref(key),
            Self::Nested(keys) => keys,
        }
    }
}

impl Ledger {
    pub fn read(home: &Path, plan: &mut Plan) -> Result<Self> {
        let path = home.join(NAME);
        let Some(text) = plan.read(&path)? else { return Ok(Self::default()) };
        serde_json::from_str(text.trim_start_matches(BOM)).map_err(|error| json_error(path, &error))
    }

    /// Plans to save both ledgers before the other files change, and this one alone after them.
    pub fn save(self, before: Self, home: &Path, plan: &mut Plan) -> Result<()> {
        let (path, text) = (home.join(NAME), |ledger: &Self| format!("{:#}\n", serde_json::json!(ledger)));
        if self == before {
            return Ok(());
        }
        if !plan.changes().is_empty() {
            let both = Self { pending: Some(Box::new(self.clone())), ..before };
            plan.write_first(&path, text(&both), Access::Private)?;
        }
        if self == Self::default() {
            plan.remove(path)
        } else {
            plan.write(path, text(&self), Access::Private)
        }
    }
}
