//! What survives when one home moves between two releases.

use anyhow::Result;
use pinspike_lab::{Check, Lab, Observation, Spike};
use pinspike_spikes_common::upgrade::{self, Headless};
use serde_json::json;

use crate::profiles::hooks;
use crate::profiles::server::Server;

const EXEC: Headless = Headless { begin: &["exec"], resume: &["exec", "resume", "--last"] };

pub fn spikes() -> Vec<Spike> {
    let approval =
        Check::fact("upgrade.hook-trust", "Does a hook that was approved on the old pin run on the new one?")
            .why("A hook that loses its approval is skipped, and what it guards goes unguarded.");
    vec![
        Spike::new(upgrade::resume_check(), |lab| upgrade::resume(lab, EXEC)),
        Spike::new(upgrade::rollback_check(), |lab| upgrade::rollback(lab, EXEC)),
        Spike::new(approval, hook_approval),
    ]
}

fn hook_approval(lab: &Lab) -> Result<Observation> {
    let events = |names: &[&str]| json!({"UserPromptSubmit": Vec::from_iter(names.iter().map(|name| hooks::group(&format!("cat > {name}"))))});
    hooks::declare(lab, events(&["approved"]))?;
    hooks::approve(lab, &mut Server::start_from(lab, lab.previous_command()?)?)?;
    hooks::declare(lab, events(&["approved", "unapproved"]))?;
    Server::start(lab)?.session("run the hooks", [])?;

    let ran = |name: &str| lab.workspace().join(name).exists();
    Ok(Observation::either(ran("approved"), "kept", "lost")
        .control(!ran("unapproved"), "a hook that nobody approved is skipped"))
}
