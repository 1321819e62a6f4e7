//! `seed.concurrent-save` and `seed.special-files`: a config that is not the writer's alone.

use std::fs::{self, File};
use std::os::fd::AsRawFd;
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;
use std::{io, thread};

use anyhow::{Context, Result};
use pinspike_contract::{Operation, Seed};
use pinspike_lab::{Check, Lab, Observation, Spike, UnderTest, demand, not_applicable};

use super::trust_file::{Condition, TrustFile};
use crate::files::only_grew;

/// A blank line, which every format allows and no writer makes.
const SAVE: &str = "\n\t \t \t\n";

/// More than the times that a writer reads the file in one attempt.
const SAVES: usize = 4;

pub fn spikes() -> [Spike; 2] {
    let obligation = |id, question| Check::obligation(id, &[Operation::Seed], question);
    let concurrent =
        obligation("seed.concurrent-save", "Is a save that the CLI makes while `seed` runs kept?")
            .why("Running sessions rewrite the config, and not always under a lock.");
    let special = obligation("seed.special-files", "Does a hard link stay one file, and is a FIFO refused?")
        .why("A rename over the config cuts it off from the user's other name for it.");
    [Spike::proof(concurrent, concurrent_save), Spike::proof(special, special_files)]
}

/// Writes a config that does not trust the workspace yet, and returns its path and text.
fn untrusting(lab: &Lab) -> Result<(PathBuf, String)> {
    let trust = lab.part::<TrustFile>()?;
    let mut spellings = (trust.spellings)(lab.workspace()).into_iter();
    let found =
        spellings.find(|found| found.condition == Condition::Untrusted && !found.text.trim().is_empty());
    let (path, text) = (lab.home().join(trust.name), found.context("no config lacks trust")?.text);
    lab.write(&path, &text)?;
    Ok((path, text))
}

fn demand_trust(lab: &Lab, path: &Path, otherwise: &str) -> Result<String> {
    let saved = fs::read_to_string(path).unwrap_or_default();
    demand((lab.part::<TrustFile>()?.trusts)(&saved, lab.workspace()), format!("{otherwise}: {saved:?}"))?;
    Ok(saved)
}

fn concurrent_save(lab: &Lab, provider: &UnderTest) -> Result<Observation> {
    let (path, text) = untrusting(lab)?;
    let lease = Lease::take(&path).map_err(|_| not_applicable("a filesystem with leases"))?;
    let (running, ended) = mpsc::channel();
    let saver = thread::spawn({
        let path = path.clone();
        move || save_on_each_open(&path, text, lease, &ended)
    });
    let seeded = provider.seed(&Seed::new(lab.workspace()));
    drop(running);
    let last = saver.join().expect("it does not panic")?;
    seeded?;
    let saved = demand_trust(lab, &path, "the result does not trust the workspace")?;
    demand(only_grew(&last, &saved), format!("the CLI saved {last:?}, and that save is lost: {saved:?}"))?;
    Ok(Observation::holds().citing("saves", "one just after each of the first reads"))
}

/// Replaces the file while another program is opening it, so that what that reads is already old.
/// Returns the last text saved.
fn save_on_each_open(
    path: &Path,
    mut text: String,
    mut lease: Lease,
    ended: &Receiver<()>,
) -> io::Result<String> {
    for _ in 0..SAVES {
        while !lease.is_wanted() {
            if ended.recv_timeout(Duration::from_millis(1)) == Err(RecvTimeoutError::Disconnected) {
                return Ok(text);
            }
        }
        text += SAVE;
        let next = path.with_added_extension("saving");
        fs::write(&next, &text)?;
        let next_lease = Lease::take(&next)?;
        fs::rename(next, path)?;
        lease = next_lease;
    }
    Ok(text)
}

/// Makes anyone who opens a file wait until this is dropped. See `fcntl(2)`.
struct Lease(File);

impl Lease {
    // Linux's numbers. Another system refuses them.
    const SET: i32 = 1024;
    const GET: i32 = 1025;

    fn take(path: &Path) -> io::Result<Self> {
        let lease = Self(File::options().read(true).write(true).open(path)?);
        // With no owner, no process is sent a signal when the file is wanted.
        lease.control(Self::SET, libc::F_WRLCK as _)?;
        lease.control(libc::F_SETOWN, 0)?;
        Ok(lease)
    }

    fn is_wanted(&self) -> bool {
        self.control(Self::GET, 0).ok() != Some(libc::F_WRLCK as _)
    }

    fn control(&self, command: i32, argument: i32) -> io::Result<i32> {
        // SAFETY: the file is open, and these commands take an integer.
        match unsafe { libc::fcntl(self.0.as_raw_fd(), command, argument) } {
            -1 => Err(io::Error::last_os_error()),
            answer => Ok(answer),
        }
    }
}

fn special_files(lab: &Lab, provider: &UnderTest) -> Result<Observation> {
    let ((path, _), other) = (untrusting(lab)?, lab.root().join("other-name"));
    fs::hard_link(&path, &other)?;
    provider.seed(&Seed::new(lab.workspace()))?;
    demand(path.metadata()?.ino() == other.metadata()?.ino(), "the hard link is now two files")?;
    demand_trust(lab, &other, "the config's other name does not trust the workspace")?;

    fs::remove_file(&path)?;
    lab.run_ok(Command::new("mkfifo").arg(&path))?;
    match provider.seed(&Seed::new(lab.workspace())) {
        Err(error) if error.is_rejection() => {}
        answer => demand(false, format!("a FIFO was not refused: {answer:?}"))?,
    }
    demand(path.metadata()?.file_type().is_fifo(), "the FIFO was replaced")?;
    Ok(Observation::holds().citing("kept", "a hard link and a FIFO"))
}
