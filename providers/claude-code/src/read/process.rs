//! Whether the process that a session names is still running.

use std::fs;
use std::path::Path;

use serde::Deserialize;

/// The PID namespace from which every process on a machine is seen.
const OUTERMOST: &str = "pid:[4026531836]";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Process {
    pid: Option<u32>,
    /// In clock ticks since boot. It tells the process from a later one with its pid.
    proc_start: Option<String>,
    /// `linux:<machine id>:<PID namespace>`, which 2.1.198 lacks.
    pid_domain: Option<String>,
}

impl Process {
    /// `None` if that cannot be seen from here.
    pub(crate) fn is_running(&self) -> Option<bool> {
        let (pid, start) = (self.pid?.to_string(), self.proc_start.as_deref()?);
        start.parse::<u64>().ok()?;
        let namespace = fs::read_link("/proc/self/ns/pid").ok()?.into_os_string().into_string().ok()?;
        // In a container, it has another pid than here.
        let is_it = |folder: &Path| runs_since(folder, start) && innermost_pid(folder).as_ref() == Some(&pid);
        if runs_since(&Path::new("/proc").join(&pid), start)
            || fs::read_dir("/proc").ok()?.flatten().any(|entry| is_it(&entry.path()))
        {
            return Some(true);
        }
        let Some(domain) = &self.pid_domain else { return Some(false) };
        let machine = fs::read_to_string("/etc/machine-id").unwrap_or_default();
        let theirs = domain.strip_prefix(&format!("linux:{}:", machine.trim()))?;
        (theirs == namespace || namespace == OUTERMOST).then_some(false)
    }
}

fn runs_since(folder: &Path, start: &str) -> bool {
    let stat = fs::read_to_string(folder.join("stat")).unwrap_or_default();
    // The name, in brackets, may hold spaces. The state comes next, and the start is 19 fields on.
    let mut fields = stat.rsplit_once(") ").map_or("", |(_, rest)| rest).split(' ');
    fields.next() != Some("Z") && fields.nth(18) == Some(start)
}

fn innermost_pid(folder: &Path) -> Option<String> {
    let status = fs::read_to_string(folder.join("status")).ok()?;
    Some(status.lines().find(|line| line.starts_with("NSpid:"))?.rsplit('\t').next()?.to_owned())
}
