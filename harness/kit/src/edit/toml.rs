//! Edits a user's TOML file and keeps every byte that the edit does not own.
//!
//! `toml_edit` parses, but its writer drops a byte order mark and changes line ends. So each edit
//! is spliced into the original text, and the result is parsed again to prove what it means.

mod layout;
mod render;

use std::path::{Path, PathBuf};

use serde_json::Value;
use toml_edit::Document;

use self::layout::Layout;
pub use self::render::inline;
use crate::edit::files;
use crate::text;
use pinspike_contract::{Error, Result};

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
        Self::parse(path, files::read(path)?.unwrap_or_default())
    }

    /// Parses `source`, naming `path` in any error.
    pub fn parse(path: &Path, source: String) -> Result<Self> {
        let document = Document::parse(source.clone()).map_err(|error| {
            let line = error.span().map(|span| text::line_at(&source, span.start));
            Error::invalid(path, line, format!("not valid TOML: {}", error.message()))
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
        if let Some(depth) =
            (1..keys.len()).find(|&depth| self.get(&keys[..depth]).is_some_and(|outer| !outer.is_object()))
        {
            return Err(self.fault(&keys[..depth], "must be a table"));
        }
        match (self.get(keys).cloned(), value) {
            (Some(old), _) if old == *value => Ok(()),
            (Some(Value::Object(old)), Value::Object(new)) if !new.is_empty() => {
                new.iter().try_for_each(|(key, value)| self.set(&[keys, &[key]].concat(), value))?;
                let mut dropped = old.keys().filter(|key| !new.contains_key(*key));
                dropped.try_for_each(|key| self.remove(&[keys, &[key]].concat()))
            }
            (old, _) => {
                if let Some(edited) = self.layout().replace(keys, value) {
                    return self.adopt(edited, keys, Some(value));
                }
                if old.is_some() {
                    self.remove(keys)?;
                }
                self.adopt(self.layout().insert(keys, value), keys, Some(value))
            }
        }
    }

    /// Removes `keys` and all under it, wherever in the file that is. Comments stay.
    pub fn remove(&mut self, keys: &[&str]) -> Result<()> {
        while let Some(edited) = self.layout().remove_last(keys) {
            self.adopt(edited, keys, None)?;
        }
        Ok(())
    }

    fn layout(&self) -> Layout<'_> {
        Layout::new(&self.document)
    }

    /// Takes `edited` as the text, if it differs in meaning under `keys` alone, and holds any
    /// `wanted` value there.
    fn adopt(&mut self, edited: String, keys: &[&str], wanted: Option<&Value>) -> Result<()> {
        *self = Self::parse(&self.path, edited)
            .ok()
            .filter(|new| wanted.is_none() || new.get(keys) == wanted)
            .filter(|new| without(new.data.clone(), keys) == without(self.data.clone(), keys))
            .ok_or_else(|| self.fault(keys, "cannot be given that value in TOML"))?;
        Ok(())
    }

    fn fault(&self, keys: &[&str], predicate: &str) -> Error {
        Error::invalid(&self.path, self.line(keys), format!("`{}` {predicate}", render::keys(keys)))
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
