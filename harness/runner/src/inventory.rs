//! What there is, for `list` and `report`, and getting it, for `fetch`.

use std::path::PathBuf;

use pinspike_lab::Kind;
use semver::Version;
use serde::Serialize;

use crate::render::Sheet;
use crate::session::Subjects;
use crate::{Failure, Releases, Result, Session, Target};

#[derive(Debug, Serialize)]
pub struct Listed {
    pub id: &'static str,
    pub title: &'static str,
    /// Where its record is.
    pub records: String,
    pub pins: Vec<Version>,
    /// The releases on record.
    pub releases: Vec<Version>,
    /// The stable releases with a package for this platform, if they were asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub published: Option<Vec<Version>>,
    pub checks: Vec<ListedCheck>,
}

#[derive(Debug, Serialize)]
pub struct ListedCheck {
    pub id: String,
    pub tier: u8,
    pub kind: Kind,
    pub question: String,
}

#[derive(Debug, Serialize)]
pub struct Fetched {
    pub provider: &'static str,
    pub release: Version,
    pub path: PathBuf,
    pub digest: String,
}

impl Session<'_> {
    /// With `published`, it asks the registry, and a target's range narrows the answer.
    pub fn list(&self, targets: &[Target], published: bool, all_checks: bool) -> Result<Vec<Listed>> {
        let open = |row| {
            let record = self.open_record(row)?;
            Ok(if all_checks { record.unscoped() } else { record })
        };
        let describe = |Subjects { record, releases }: Subjects| {
            let identity = record.row.provider.identity();
            let narrowed = targets
                .iter()
                .any(|target| target.provider == identity.id && target.releases != Releases::Pins);
            let published = match published {
                true if narrowed => Some(releases.into_keys().collect()),
                true => Some(Vec::from_iter(self.listing(record.row)?.available)),
                false => None,
            };
            let checks = self.selected(&record).into_iter();
            Ok(Listed {
                id: identity.id,
                title: identity.title,
                records: record.source.to_string(),
                published,
                checks: checks
                    .map(|check| ListedCheck {
                        id: check.id.to_string(),
                        tier: check.kind.tier(),
                        kind: check.kind,
                        question: check.question.clone(),
                    })
                    .collect(),
                pins: record.pins.releases.into_keys().collect(),
                releases: record.releases.into_keys().collect(),
            })
        };
        self.subjects(targets, open)?.into_iter().map(describe).collect()
    }

    /// What is on record of the targets, for `report`. It asks the registry nothing.
    pub fn sheets(&self, targets: &[Target]) -> Result<Vec<Sheet>> {
        let mut rows =
            targets.iter().map(|target| self.table.find(&target.provider)).collect::<Result<Vec<_>>>()?;
        if rows.is_empty() {
            rows = self.store.providers(self.table);
        }
        let mut sheets = Vec::<Sheet>::new();
        for row in self.table.0.iter().filter(|row| rows.iter().any(|named| named.id() == row.id())) {
            let record = self.open_record(*row)?;
            let newest = record.releases.keys().next_back();
            let names = |release: &Version| {
                targets
                    .iter()
                    .any(|target| target.provider == row.id() && target.releases.cover(release, newest))
            };
            let releases: Vec<_> = record
                .releases
                .keys()
                .filter(|release| targets.is_empty() || names(release))
                .cloned()
                .collect();
            if releases.is_empty() && !targets.is_empty() {
                return Err(Failure::usage(format!(
                    "no such release of {} is on record; `pinspike record` adds one",
                    row.id()
                )));
            }
            sheets.push(Sheet { checks: self.selected(&record), releases, record });
        }
        self.options
            .selection
            .ensure_matches(&Vec::from_iter(sheets.iter().flat_map(|sheet| sheet.record.checks())))?;
        Ok(sheets)
    }

    pub fn fetch(&self, targets: &[Target]) -> Result<Vec<Fetched>> {
        let mut fetched = Vec::new();
        for Subjects { record, releases } in self.subjects(targets, |row| self.open_record(row))? {
            for release in releases.into_keys() {
                let cached = self.cached(&record, &release)?;
                fetched.push(Fetched {
                    provider: record.row.id(),
                    release,
                    path: cached.executable,
                    digest: cached.digest,
                });
            }
        }
        let evicted = fetched.iter().filter(|release| !release.path.exists()).count();
        if evicted > 0 {
            self.progress.note(&format!(
                "{evicted} of these did not fit in the cache; raise PINSPIKE_CACHE_MAX_MB to keep them all"
            ));
        }
        Ok(fetched)
    }
}
