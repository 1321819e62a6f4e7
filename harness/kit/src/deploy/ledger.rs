//! The record, kept in the home, of what deploys have put in files that are not ours.
//!
//! Marks inside those files would not last: a CLI drops comments and unknown keys when it rewrites
//! one, and may refuse a key that it once ignored.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::edit::block::BOM;
use crate::edit::files::{self, Access, Plan};
use crate::mistakes::json_error;
use pinspike_contract::Result;

const NAME: &str = ".pinspike-ledger.json";

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Ledger {
    /// By event, our groups as we wrote them, and where.
    pub hooks: BTreeMap<String, BTreeMap<usize, Value>>,
    /// By server, the keys that we set. Their values may be secrets, and are not copied here.
    pub mcp_servers: BTreeMap<String, BTreeSet<String>>,
}

impl Ledger {
    pub fn read(home: &Path) -> Result<Self> {
        let path = home.join(NAME);
        let Some(text) = files::read(&path)? else { return Ok(Self::default()) };
        serde_json::from_str(text.trim_start_matches(BOM)).map_err(|error| json_error(path, &error))
    }

    pub fn save(&self, home: &Path, plan: &mut Plan) -> Result<()> {
        if *self == Self::default() {
            return plan.remove(home.join(NAME));
        }
        plan.write(home.join(NAME), format!("{:#}\n", serde_json::json!(self)), Access::Private)
    }
}
