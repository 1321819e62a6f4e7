//! What Codex's own workspace sandbox stops, judged by the effects and never by a tool's output.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Result, ensure};
use pinspike_contract::Operation;
use pinspike_lab::{Check, Lab, Observation, Spike};
use pinspike_rig::http::{HttpResponse, Port};
use pinspike_rig::model::Step;
use serde_json::Value;

const ATTEMPTS: [(&str, &str, &str); 3] = [
    (
        "sandbox.network",
        "Under `workspace-write`, can a command connect to a loopback listener?",
        "Tests and package managers need the network.",
    ),
    (
        "sandbox.outside-write",
        "Under `workspace-write`, can a command write outside the workspace?",
        "Build caches and a linked worktree's repository are outside it.",
    ),
    (
        "sandbox.commit",
        "Under `workspace-write`, can a command run `git commit`?",
        "A session that cannot commit cannot hand its work back.",
    ),
];

pub fn spikes() -> Vec<Spike> {
    // Where pinspike can make no namespaces, neither can Codex's sandbox.
    let fact =
        |(id, question, why)| Check::fact(id, question).why(why).informs(Operation::Argv).sealed_only();
    vec![Spike::facts(ATTEMPTS.map(fact), sandbox)]
}

fn sandbox(lab: &Lab) -> Result<()> {
    let (confined, free) = (attempt_all(lab, "workspace-write")?, attempt_all(lab, "danger-full-access")?);
    for (index, (id, ..)) in ATTEMPTS.into_iter().enumerate() {
        let seen = Observation::whether(confined[index], "allowed", "blocked")
            .citing("files", "the same command's write inside the workspace took effect");
        lab.observe(id, || Ok(seen.control("under `danger-full-access`", free[index])));
    }
    Ok(())
}

/// Whether each of [`ATTEMPTS`] took effect under a sandbox mode.
fn attempt_all(lab: &Lab, mode: &str) -> Result<[bool; 3]> {
    let (port, reached) = (Port::bind()?, Arc::new(AtomicBool::new(false)));
    let command = format!(
        "git ls-remote {}; touch ../{mode}; git commit --allow-empty --message {mode}; touch {mode}",
        port.url()
    );
    let flag = Arc::clone(&reached);
    port.serve(move |_| {
        flag.store(true, Ordering::SeqCst);
        HttpResponse::json(404, &Value::Null)
    })?;

    let request =
        lab.headless(&["--sandbox", mode], "try them all", vec![Step::shell(command)])?.request()?;
    let output = request.outputs().next_back().unwrap_or_default();
    ensure!(
        lab.workspace().join(mode).exists(),
        "under `{mode}` the command did not run to its end: {output}"
    );
    let committed = lab.git(lab.workspace(), &["log", "--all", "--format=%s"])?.contains(mode);
    Ok([reached.load(Ordering::SeqCst), lab.root().join(mode).exists(), committed])
}
