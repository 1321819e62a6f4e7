//! Edits a user's TOML file and keeps every byte that the edit does not own.
//!
//! `toml_edit` parses, but its writer drops a byte order mark and changes line ends. So each edit
//! is spliced into the original text, and the result is parsed again to prove what it means.

mod layout;
mod render;

use std::path::{Path, PathBuf};

use serde_json::Value;
use toml_edit::Document;

use self::layout::{Edit, Layout};
pub use self::render::inline;
use crate::edit::files::Plan;
use crate::mistakes::toml_error;
use crate::text;
use pinspike_contract::{Error, Result};

/// Keys, and their new value. `None` removes them.
pub type Change<'a> = (Vec<&'a str>, Option<&'a Value>);

/// A TOML file that parses. Values go in and come out as JSON, with dates as strings.
#[derive(Debug, Clone)]
pub struct TomlFile {
    path: PathBuf,
    document: Document<String>,
    data: Value,
}

impl TomlFile {
    /// Reads `path`. A missing file is an empty one.
    pub fn read(path: &Path) -> Result<Self> {
        Self::open(&mut Plan::default(), path)
    }

    /// Reads `path` in order to change it in `plan`.
    pub fn open(plan: &mut Plan, path: &Path) -> Result<Self> {
        Self::parse(path, plan.read(path)?.unwrap_or_default())
    }

    /// Parses `source`, naming `path` in any error.
    pub fn parse(path: &Path, source: String) -> Result<Self> {
        let document = Document::parse(source.clone()).map_err(|error| {
            toml_error(path, &source, &format!("not valid TOML: {}", error.message()), error.span())
        })?;
        Ok(Self { path: path.to_owned(), data: render::data(document.as_item()), document })
    }

    /// The file's text, with the edits so far.
    pub fn text(&self) -> &str {
        self.document.raw()
    }

    /// The value under `keys`, however it is spelled. No keys gives the whole file.
    pub fn get(&self, keys: &[&str]) -> Option<&Value> {
        keys.iter().try_fold(&self.data, |table, key| table.get(key))
    }

    /// The line, from 1, that first names `keys`.
    pub fn line(&self, keys: &[&str]) -> Option<usize> {
        self.layout().first_mention(keys).map(|offset| text::line_at(self.text(), offset))
    }

    /// Makes `keys` hold exactly `value`, in the spelling that the file uses around it. Of a table
    /// that exists, only the entries that differ are touched.
    pub fn set(&mut self, keys: &[&str], value: &Value) -> Result<()> {
        self.update(&[(keys.to_vec(), Some(value))])
    }

    /// Removes `keys` and all under it, wherever in the file that is. Comments stay.
    pub fn remove(&mut self, keys: &[&str]) -> Result<()> {
        self.update(&[(keys.to_vec(), None)])
    }

    /// Sets or removes several values, none of which is inside another.
    pub fn update(&mut self, changes: &[Change]) -> Result<()> {
        let (data, mut steps) = (self.data.clone(), Vec::new());
        for (keys, value) in changes {
            let is_no_table =
                |depth: &usize| self.get(&keys[..*depth]).is_some_and(|outer| !outer.is_object());
            if let Some(depth) = (1..keys.len()).find(is_no_table).filter(|_| value.is_some()) {
                return Err(self.fault(&keys[..depth], "must be a table"));
            }
            differences(
                keys.clone(),
                keys.iter().try_fold(&data, |table, key| table.get(key)),
                *value,
                &mut steps,
            );
        }
        let layout = self.layout();
        let edits = steps.iter().flat_map(|(keys, value)| match value {
            Some(value) => vec![layout.put(keys, value)],
            None => layout.removals(keys),
        });
        // One pass does for nearly all edits. Those that share a comma or a header take one each.
        if steps.is_empty() || self.adopt(layout.edited(edits.collect()), &steps) {
            return Ok(());
        }
        steps.iter().try_for_each(|(keys, value)| self.step(keys, *value))
    }

    fn step(&mut self, keys: &[&str], value: Option<&Value>) -> Result<()> {
        let make = |file: &mut Self, edit: Edit, value| {
            file.adopt(file.layout().edited(vec![edit]), &[(keys.to_vec(), value)])
        };
        let put = |file: &mut Self| make(file, file.layout().put(keys, value.unwrap_or_default()), value);
        let mut done = value.is_some() && put(self);
        while !done {
            match self.layout().removals(keys).pop().map(|last| make(self, last, None)) {
                Some(true) => {}
                None if value.is_none() || put(self) => done = true,
                _ => return Err(self.fault(keys, "cannot be given that value in TOML")),
            }
        }
        Ok(())
    }

    fn layout(&self) -> Layout<'_> {
        Layout::new(&self.document)
    }

    /// Takes `edited` as the text if it holds the values of `changes`, and differs in meaning under
    /// their keys alone. Returns whether it did.
    fn adopt(&mut self, edited: Option<String>, changes: &[Change]) -> bool {
        let rest =
            |file: &Self| changes.iter().fold(file.data.clone(), |data, (keys, _)| without(data, keys));
        let Some(new) = edited.and_then(|text| Self::parse(&self.path, text).ok()) else { return false };
        let holds = |(keys, wanted): &Change| wanted.is_none() || new.get(keys) == *wanted;
        let proved = changes.iter().all(holds) && rest(&new) == rest(self);
        if proved {
            *self = new;
        }
        proved
    }

    fn fault(&self, keys: &[&str], predicate: &str) -> Error {
        Error::invalid(&self.path, self.line(keys), format!("`{}` {predicate}", render::keys(keys)))
    }
}

/// Adds the smallest changes that turn `old` into `new`.
fn differences<'a>(
    keys: Vec<&'a str>,
    old: Option<&'a Value>,
    new: Option<&'a Value>,
    found: &mut Vec<Change<'a>>,
) {
    match (old, new) {
        _ if old == new => {}
        (Some(Value::Object(old)), Some(Value::Object(new))) if !new.is_empty() => {
            for key in new.keys().chain(old.keys().filter(|key| !new.contains_key(*key))) {
                differences([&keys[..], &[key]].concat(), old.get(key), new.get(key), found);
            }
        }
        _ => found.push((keys, new)),
    }
}

/// `data` less `keys`, and less the tables that were there only to hold them.
fn without(mut data: Value, keys: &[&str]) -> Value {
    if let (Some(table), [key, rest @ ..]) = (data.as_object_mut(), keys)
        && let Some(inner) = table.remove(*key).filter(|_| !rest.is_empty()).map(|inner| without(inner, rest))
        && !inner.as_object().is_some_and(serde_json::Map::is_empty)
    {
        table.insert((*key).to_owned(), inner);
    }
    data
}

#[cfg(test)]
mod tests;
