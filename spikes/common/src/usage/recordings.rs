//! Metering recorded sessions, with no binary.

use anyhow::Result;
use pinspike_contract::{Operation, Tokens};
use pinspike_lab::{Check, Lab, Observation, RecordedSessions, SessionStore, Spike, UnderTest};
use serde::{Deserialize, Serialize};

use super::cases::{Cases, figures};

/// Transcripts, and what the stand-in served for them.
#[derive(Debug, Serialize, Deserialize)]
pub struct Metered {
    pub served: Tokens,
    pub files: RecordedSessions,
}

impl Metered {
    pub fn so_far(lab: &Lab) -> Result<Self> {
        Ok(Self { served: lab.model().served(), files: lab.recorded(&lab.sessions())? })
    }
}

pub(super) fn spike() -> Spike {
    let question = "Do the totals equal the script's, also when files repeat responses?";
    let check = Check::obligation("usage.once", &[Operation::Usage], question)
        .why("Forks, restored backups and sync conflicts put one response in several files.");
    Spike::proof(check, |lab, provider| replay(lab, provider, "usage"))
}

/// Meters each fixture whose name starts with `prefix`: as recorded, and with each file twice.
pub fn replay(lab: &Lab, provider: &UnderTest, prefix: &str) -> Result<Observation> {
    let (write, mut cases) = (lab.part::<SessionStore>()?.storage.write, Cases::default());
    for (name, Metered { served, files }) in lab.fixtures::<Metered>(prefix)? {
        for (suffixes, how) in [(&[""][..], ""), (&["", "-copy"], ", with each file twice")] {
            let home = lab.root().join(format!("{name}{}", suffixes.concat()));
            for (path, records) in files.in_home(&home) {
                for suffix in suffixes {
                    let mut stem = path.file_stem().unwrap_or_default().to_owned();
                    stem.push(suffix);
                    let extension = path.extension().unwrap_or_default();
                    write(&path.with_file_name(stem).with_added_extension(extension), &records, None)?;
                }
            }
            let metered = provider.on(lab.cli_in(&home)).usage(None)?;
            cases.compare(format!("the recording `{name}`{how}"), &home, figures(served, &metered)?);
        }
    }
    Ok(cases.verdict())
}
