//! The processes that this one has started, directly or not.

use std::os::unix::process::ExitStatusExt;
use std::process::{Child, ExitStatus};
use std::{fs, io};

use rustix::process::{Pid, Signal, WaitOptions, getpid, kill_process, wait};
use serde::{Deserialize, Serialize};

/// What rooms have used.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Cost {
    /// By pinspike's own processes.
    pub harness_cpu_seconds: f64,
    /// By all that they started.
    pub children_cpu_seconds: f64,
    /// The most memory that one of pinspike's own processes held.
    pub harness_peak_mb: f64,
}

impl std::ops::AddAssign for Cost {
    fn add_assign(&mut self, other: Self) {
        self.harness_cpu_seconds += other.harness_cpu_seconds;
        self.children_cpu_seconds += other.children_cpu_seconds;
        self.harness_peak_mb = self.harness_peak_mb.max(other.harness_peak_mb);
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Process {
    pub id: i32,
    pub arguments: Vec<String>,
}

/// The live descendants of this process, daemons included. It reads `/proc`, and finds none without.
pub fn descendants() -> Vec<Process> {
    let live_with_parent = |entry: fs::DirEntry| {
        let id: i32 = entry.file_name().to_str()?.parse().ok()?;
        let stat = fs::read(entry.path().join("stat")).ok()?;
        let stat = String::from_utf8_lossy(&stat);
        // The name before these fields is in brackets, and may hold any character.
        let mut fields = stat.rsplit_once(") ")?.1.split(' ');
        let (state, parent) = (fields.next()?, fields.next()?.parse::<i32>().ok()?);
        (state != "Z").then_some((id, parent))
    };
    let all: Vec<_> =
        fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(live_with_parent).collect();
    let mut family = vec![getpid().as_raw_pid()];
    let mut next = 0;
    while let Some(&member) = family.get(next) {
        family.extend(all.iter().filter(|(_, parent)| *parent == member).map(|(id, _)| *id));
        next += 1;
    }
    let describe = |&id: &i32| {
        let line = fs::read(format!("/proc/{id}/cmdline")).unwrap_or_default();
        Process {
            id,
            arguments: String::from_utf8_lossy(&line).split_terminator('\0').map(str::to_owned).collect(),
        }
    };
    family[1..].iter().map(describe).collect()
}

/// Waits for `child`, and reaps the orphans that a room inherits meanwhile.
pub fn reap_until(child: Child) -> io::Result<ExitStatus> {
    loop {
        if let Some((ended, status)) = rustix::io::retry_on_intr(|| wait(WaitOptions::empty()))?
            && ended == Pid::from_child(&child)
        {
            return Ok(ExitStatus::from_raw(status.as_raw()));
        }
    }
}

/// An exit status as a shell reports it.
pub fn shell_status(status: ExitStatus) -> i32 {
    status.code().unwrap_or_else(|| 128 + status.signal().unwrap_or(0))
}

/// Ends and reaps every descendant.
pub fn end_all() {
    // An error is "no children". One that is alive may have forked since the last look.
    while let Ok(reaped) = wait(WaitOptions::NOHANG) {
        if reaped.is_some() {
            continue;
        }
        let alive: Vec<_> = descendants().iter().filter_map(|process| Pid::from_raw(process.id)).collect();
        if alive.into_iter().filter(|&id| kill_process(id, Signal::KILL).is_ok()).count() == 0 {
            return;
        }
        let _ = wait(WaitOptions::empty());
    }
}

/// What this process has used, and the descendants that have been reaped.
pub fn cost() -> Cost {
    // SAFETY: all zeroes is a valid `rusage`, and the call writes only to it.
    let [own, children] = [libc::RUSAGE_SELF, libc::RUSAGE_CHILDREN].map(|whom| unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(whom, &raw mut usage);
        usage
    });
    let cpu = |usage: libc::rusage| {
        [usage.ru_utime, usage.ru_stime]
            .iter()
            .map(|time| time.tv_sec as f64 + time.tv_usec as f64 / 1e6)
            .sum()
    };
    let units_per_mb = if cfg!(target_os = "macos") { 1e6 } else { 1e6 / 1024.0 };
    Cost {
        harness_cpu_seconds: cpu(own),
        children_cpu_seconds: cpu(children),
        harness_peak_mb: own.ru_maxrss as f64 / units_per_mb,
    }
}
