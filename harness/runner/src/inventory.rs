//! `list` and `fetch`: what there is, and getting it.

use std::path::PathBuf;

use pinspike_rig::Kind;
use semver::Version;
use serde::Serialize;

use crate::run::Subjects;
use crate::{Releases, Result, Session, Target};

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
    pub id: &'static str,
    pub tier: u8,
    pub kind: Kind,
    pub question: &'static str,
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
    pub fn list(&self, targets: &[Target], published: bool) -> Result<Vec<Listed>> {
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
                        id: check.id,
                        tier: check.kind.tier(),
                        kind: check.kind,
                        question: check.question,
                    })
                    .collect(),
                pins: record.pins.releases.into_keys().collect(),
                releases: record.releases.into_keys().collect(),
            })
        };
        self.subjects(targets, |row| self.store.open(row))?.into_iter().map(describe).collect()
    }

    pub fn fetch(&self, targets: &[Target]) -> Result<Vec<Fetched>> {
        let mut fetched = Vec::new();
        for Subjects { record, releases } in self.subjects(targets, |row| self.store.open(row))? {
            for release in releases.into_keys() {
                let lease = self.lease(&record, &release)?;
                fetched.push(Fetched {
                    provider: record.row.id(),
                    release,
                    path: lease.executable,
                    digest: lease.digest,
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
