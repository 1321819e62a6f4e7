//! `inventories/<check>/<digest>.txt`: each distinct inventory, as what came and went since another.
//!
//! A file is named for what it adds up to, so it never changes, and records merge by union.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use pinspike_contract::{Error, Result};
use pinspike_lab::Inventory;

use crate::Source;
use crate::format::INVENTORIES;

/// The base of a file that lists everything.
const NOTHING: &str = "nothing";

/// The stored inventories of one record, each read once.
#[derive(Clone)]
pub(crate) struct Inventories {
    /// The record's own first.
    sources: Vec<Source>,
    read: Arc<Mutex<BTreeMap<String, Inventory>>>,
}

pub(crate) fn path(check: &str, digest: &str) -> PathBuf {
    Path::new(INVENTORIES).join(check).join(format!("{digest}.txt"))
}

/// The text of the file for `inventory`.
pub(crate) fn text(inventory: &Inventory, base: Option<&Inventory>) -> String {
    let nothing = Inventory::default();
    let (name, base) = base.map_or((NOTHING.to_owned(), &nothing), |base| (base.digest(), base));
    let sign = |item| if inventory.0.contains(item) { '+' } else { '-' };
    let changes = inventory.0.symmetric_difference(&base.0).map(|item| format!("{}{item}\n", sign(item)));
    format!("from {name}\n{}", String::from_iter(changes))
}

impl Inventories {
    pub fn new(sources: Vec<Source>) -> Self {
        Self { sources, read: Arc::default() }
    }

    pub fn get(&self, check: &str, digest: &str) -> Result<Inventory> {
        let mut read = self.read.lock().expect("no reader panics");
        if let Some(known) = read.get(digest) {
            return Ok(known.clone());
        }
        let mut inventory = Inventory::default();
        let files = self
            .chain(check, digest, |base| read.get(base).map(|known| inventory = known.clone()).is_some())?;
        for (path, text) in files.iter().rev() {
            for (index, line) in text.lines().enumerate().skip(1).filter(|(_, line)| !line.is_empty()) {
                let item = line.get(1..).unwrap_or_default().parse();
                let item = Arc::new(item.map_err(|cause| Error::invalid(path, Some(index + 1), cause))?);
                if line.starts_with('+') {
                    inventory.0.insert(item)
                } else {
                    inventory.0.remove(&item)
                };
            }
        }
        if inventory.digest() != digest {
            let cause = "it, or a file that it builds on, has been edited; restore it from version control";
            return Err(Error::invalid(&files[0].0, None, cause));
        }
        read.insert(digest.to_owned(), inventory.clone());
        Ok(inventory)
    }

    /// The record's own files of a check that none of `digests` builds on.
    pub fn unused(&self, check: &str, digests: &[&str]) -> Result<Vec<PathBuf>> {
        let (own, folder) = (&self.sources[0], Path::new(INVENTORIES).join(check));
        let mut used = BTreeSet::new();
        for digest in digests {
            let files = self.chain(check, digest, |base| used.contains(&own.path(path(check, base))))?;
            used.extend(files.into_iter().map(|(path, _)| path));
        }
        let stored = own.list(&folder)?.into_iter().map(|name| own.path(folder.join(name)));
        Ok(stored.filter(|path| !used.contains(path)).collect())
    }

    /// The file for `digest` and those that it builds on, up to a base that `is_known`.
    fn chain(
        &self,
        check: &str,
        digest: &str,
        mut is_known: impl FnMut(&str) -> bool,
    ) -> Result<Vec<(PathBuf, String)>> {
        let (mut files, mut name) = (Vec::new(), path(check, digest));
        loop {
            let found = |source: &Source| {
                Some(source.read(&name).transpose()?.map(|text| (source.path(&name), text)))
            };
            let missing = || {
                Error::invalid(
                    self.sources[0].path(&name),
                    None,
                    "it is missing; restore it from version control",
                )
            };
            let (file, text) = self.sources.iter().find_map(found).ok_or_else(missing)??;
            let base = text
                .trim_start_matches('\u{feff}')
                .lines()
                .next()
                .and_then(|line| line.strip_prefix("from "));
            let is_new = files.iter().all(|(other, _)| *other != file);
            let base = base.map(str::trim).filter(|base| is_new && base.chars().all(char::is_alphanumeric));
            let base =
                base.ok_or_else(|| Error::invalid(&file, Some(1), "it must name another file to build on"))?;
            let is_last = base == NOTHING || is_known(base);
            name = path(check, base);
            files.push((file, text));
            if is_last {
                return Ok(files);
            }
        }
    }
}
