//! What survives when one home moves between two releases.

use anyhow::Result;
use pinspike_lab::{Check, Lab, Observation, Spike};
use pinspike_spikes_common::upgrade;
use serde_json::json;

use crate::app_server::Server;
use crate::hooks::setup;

pub fn spikes() -> Vec<Spike> {
    let approval =
        Check::fact("upgrade.hook-trust", "Does a hook that was approved on the old pin run on the new one?")
            .why("A hook that loses its approval is skipped, and what it guards goes unguarded.");
    upgrade::spikes(&["resume", "--last"])
        .into_iter()
        .chain([Spike::fact(approval.on_upgrade(), hook_approval)])
        .collect()
}

fn hook_approval(lab: &Lab) -> Result<Observation> {
    let logs = |name: &str| setup::group(&format!("cat > {name}"));
    drop(setup::approved(lab, json!({ "Stop": [logs("on-new")] }))?);
    setup::declare(lab, json!({ "Stop": [logs("on-new")], "UserPromptSubmit": [logs("on-old")] }))?;
    setup::approve(lab, &Server::start_from(lab, lab.previous_command()?)?)?;
    setup::declare(
        lab,
        json!({ "Stop": [logs("on-new")], "UserPromptSubmit": [logs("on-old"), logs("never")] }),
    )?;
    Server::start(lab)?.session("run the hooks", [])?;

    let ran = |name: &str| lab.workspace().join(name).exists();
    Ok(Observation::whether(ran("on-old"), "kept", "lost")
        .control("approved on the new pin", ran("on-new"))
        .control("never approved", "lost", if ran("never") { "kept" } else { "lost" }))
}
