//! Metering sessions that the real binary wrote, whose true totals the stand-in knows.

use std::path::Path;

use anyhow::{Context, Result};
use pinspike_contract::{Operation, Tokens};
use pinspike_lab::{Check, Lab, Observation, Part, RecordedSessions, SessionStore, Spike, UnderTest, agree};
use serde::{Deserialize, Serialize};

/// The CLI's sessions say what each response used.
pub struct History {
    /// Plays sessions that are hard to meter.
    pub play: fn(&Lab, AfterEvent) -> Result<()>,
}

impl Part for History {
    const NAME: &str = "record of usage";
}

/// Called with the name of each event in a history, once the transcripts have all of it.
pub type AfterEvent<'a> = &'a mut dyn FnMut(&'static str) -> Result<()>;

/// Transcripts, and what the stand-in served for them. The fixture's name starts with `usage`.
#[derive(Debug, Serialize, Deserialize)]
pub struct Metered {
    pub served: Tokens,
    pub files: RecordedSessions,
}

pub(crate) fn spikes() -> Vec<Spike> {
    let question =
        "Does `usage` equal what the stand-in served, through resumes, retries, forks and the like?";
    let live = Check::guarantee("usage.totals", &[Operation::Usage], question)
        .why("No simple sum is right on all of them. Title requests are left out, since they reach no file.");
    let question = "Do the totals equal the script's, also when files repeat responses?";
    let recorded = Check::obligation("usage.once", &[Operation::Usage], question)
        .why("Forks, restored backups and sync conflicts put one response in several files.");
    [Spike::proof(live, totals), Spike::proof(recorded, once)]
        .map(|spike| spike.needs::<History>().needs::<SessionStore>())
        .into()
}

/// Demands that the provider meters `home` as `served`.
fn meters_as(lab: &Lab, provider: &UnderTest, home: &Path, served: Tokens) -> Result<()> {
    let metered = provider.on(lab.cli_in(home)).usage(None)?.tokens;
    // Only some protocols tell cache writes from other input, so the true totals do not.
    agree(home.display(), &served, &Tokens { cache_write_input: 0, ..metered })
}

fn totals(lab: &Lab, provider: &UnderTest) -> Result<Observation> {
    let mut events = Vec::new();
    (lab.part::<History>()?.play)(lab, &mut |event| {
        events.push(event);
        meters_as(lab, provider, lab.home(), lab.model().served()).with_context(|| format!("after {event}"))
    })?;
    let served = lab.model().served();
    lab.keep_fixture("usage", &Metered { served, files: lab.recorded(&lab.sessions())? })?;
    Ok(Observation::holds().citing("metered after", events.join("; ")))
}

fn once(lab: &Lab, provider: &UnderTest) -> Result<Observation> {
    let write = lab.part::<SessionStore>()?.storage.write;
    let recordings = lab.fixtures::<Metered>("usage")?;
    for (name, Metered { served, files }) in &recordings {
        let home = lab.root().join(name);
        files.in_home(&home).try_for_each(|(path, records)| write(&path, &records, None))?;
        meters_as(lab, provider, &home, *served).with_context(|| format!("the recording `{name}`"))?;

        for (path, records) in files.in_home(&home) {
            let mut copy = path.file_stem().unwrap_or_default().to_owned();
            copy.push("-copy");
            write(
                &path.with_file_name(copy).with_added_extension(path.extension().unwrap_or_default()),
                &records,
                None,
            )?;
        }
        meters_as(lab, provider, &home, *served)
            .with_context(|| format!("the recording `{name}`, with each file twice"))?;
    }
    let names: Vec<_> = recordings.iter().map(|(name, _)| name.as_str()).collect();
    Ok(Observation::holds()
        .citing("recordings", format!("{}, as recorded and with each file twice", names.join(", "))))
}
