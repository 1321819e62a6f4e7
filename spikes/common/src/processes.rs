//! Processes that a provider leaves behind.

use anyhow::Result;
use pinspike_lab::{Lab, Violation};
use pinspike_rig::room::processes;

/// Breaks the check if the room still has a process. One that was sent its end may take a moment to reach it.
pub fn demand_no_process(lab: &Lab) -> Result<()> {
    lab.wait("every process to end", || processes::descendants().is_empty().then_some(())).map_err(|_| {
        let left: Vec<_> =
            processes::descendants().iter().map(|process| process.arguments.join(" ")).collect();
        Violation::new(format!("processes were left running: {left:?}")).into()
    })
}
