//! Where a CLI keeps its sessions, and how they are read without the provider.

use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::Result;
use pinspike_kit::transcript::jsonl::Lines;
use serde_json::Value;

use crate::Part;

/// The CLI keeps its sessions, each a list of records: lines of a file, say, or rows in a database.
pub struct SessionStore {
    /// The sessions in a config home, each by the path that the provider's `read` takes. That need
    /// not be a file's.
    pub list: fn(&Path) -> Vec<PathBuf>,
    pub storage: Storage,
    /// How a turn ended, if this record says that one did.
    pub turn_end: fn(&Value) -> Option<TurnEnd>,
    /// Removes the vendor's prompts from a record that is to become a fixture.
    pub redact: fn(&mut Value),
    /// Other ways in which the CLI spells a folder's path, as in the name of a session's folder.
    pub respellings: fn(&Path) -> Vec<String>,
}

impl Part for SessionStore {
    const NAME: &str = "session store";
}

/// How one session is read and written.
pub struct Storage {
    /// Brings a session's records up to date. The offset is 0 at first, and then whatever this leaves in it.
    pub read: fn(&mut Session, &mut u64),
    /// Makes a session hold just these records, given as JSON. With one more, it is left as a
    /// reader would find it while the CLI writes that one.
    pub write: fn(&Path, &[&str], Option<&str>) -> Result<()>,
}

/// A file for each session, and a line for each record.
pub const JSON_LINES: Storage = Storage {
    read: |session, offset| {
        // Most looks find nothing new, and cost a `stat`.
        if session.path.metadata().is_ok_and(|file| file.len() > *offset)
            && let Ok(mut lines) = Lines::open(&session.path, *offset)
        {
            while let Ok(Some(line)) = lines.next_line() {
                Rc::make_mut(&mut session.records).extend(serde_json::from_slice(line).ok());
            }
            *offset = lines.offset();
        }
    },
    write: |path, records, unfinished| {
        let whole: String = records.iter().flat_map(|record| [record, "\n"]).collect();
        let torn = unfinished.map_or(&[][..], |record| &record.as_bytes()[..record.len() / 2]);
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        Ok(fs::write(path, [whole.as_bytes(), torn].concat())?)
    },
};

/// The whole records of one session so far.
#[derive(Debug, Clone, Default)]
pub struct Session {
    pub path: PathBuf,
    pub records: Rc<Vec<Value>>,
}

/// How a turn ended, with the words of the record that says so.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TurnEnd {
    pub interrupted: bool,
    pub excerpt: String,
}
