//! `usage.once`: metering transcripts that the real binary wrote.

use std::fs;

use anyhow::{Context, Result};
use pinspike_contract::Operation;
use pinspike_lab::samples::Metered;
use pinspike_lab::{Check, Lab, Observation, Spike};

pub fn spike() -> Spike {
    let question = "Do the totals equal the script's, also when files repeat responses?";
    let check = Check::obligation("usage.once", &[Operation::Usage], question)
        .why("Forks, restored backups and sync conflicts put one response in several files.");
    Spike::new(check, once)
}

fn once(lab: &Lab) -> Result<Observation> {
    let recordings = lab.fixtures::<Metered>("usage")?;
    for (name, Metered { served, files }) in &recordings {
        let home = lab.root().join(name);
        let paths = files.restore(&home)?;
        lab.meters_as(&home, *served).with_context(|| format!("the recording `{name}`"))?;

        for path in paths {
            let mut copy = path.file_stem().unwrap_or_default().to_owned();
            copy.push("-copy");
            fs::copy(
                &path,
                path.with_file_name(copy).with_added_extension(path.extension().unwrap_or_default()),
            )?;
        }
        lab.meters_as(&home, *served)
            .with_context(|| format!("the recording `{name}`, with each file twice"))?;
    }
    let names: Vec<_> = recordings.iter().map(|(name, _)| name.as_str()).collect();
    Ok(Observation::holds()
        .citing("recordings", format!("{}, as recorded and with each file twice", names.join(", "))))
}
