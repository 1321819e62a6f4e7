//! Which instructions and skills reach the model. Each file holds a marker of its own.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use pinspike_contract::Operation;
use pinspike_lab::{Check, Lab, Observation, Spike};
use pinspike_rig::model::Request;

const FALLBACK: [&str; 2] = ["-c", r#"project_doc_fallback_filenames=["AGENTS.local.md"]"#];

pub fn spikes() -> Vec<Spike> {
    let fact = |id, question| Check::fact(id, question).informs(Operation::Seed);
    let pointer = "providers/codex/src/instructions.rs";
    let alone = [
        fact("context.fallback", "Is a fallback name read when there is no AGENTS.md?")
            .why("It lets a host give instructions without touching a tracked file."),
        fact("skills.home", "Is a skill in the home's `skills/` found?")
            .why("A profile's skills can live there, outside any repository."),
        fact("skills.workspace", "Are skills in the workspace's `.codex/skills` and `.agents/skills` found?")
            .why("If not, a host must list them in its instructions.")
            .believed("missed", "Codex finds no skills in a workspace"),
    ];
    let beside = [
        fact("context.fallback-beside-agents", "Is a fallback name read beside an AGENTS.md?")
            .why("If not, the host's instructions vanish in any repository that has its own.")
            .relied_on(pointer),
        fact("context.fallback-nested", "Is a fallback name read in a working folder below an AGENTS.md?")
            .why("Sessions in a monorepo start below its root."),
        fact("context.global", "Is the home's AGENTS.md read beside a tracked one?")
            .why("It is the route that a repository cannot hide.")
            .relied_on(pointer),
        fact("context.global-override", "Is the home's AGENTS.md read beside a home `AGENTS.override.md`?")
            .why("If not, whatever a host or a profile writes there is lost without a word.")
            .relied_on(pointer)
            .believed("read", "the home's AGENTS.md is always read"),
    ];
    vec![Spike::facts(alone, with_no_agents_file), Spike::facts(beside, beside_an_agents_file)]
}

fn request_in(lab: &Lab, folder: &Path, options: &[&str]) -> Result<Arc<Request>> {
    lab.headless_as(lab.command().current_dir(folder), options, "take one turn", Vec::new())?.request()
}

fn reading(request: &Request, marker: &str, case: &str, control: bool) -> Observation {
    Observation::whether(request.mentions(marker), "read", "hidden").control(case, control)
}

fn plant_skill(lab: &Lab, folder: &Path, name: &str) -> Result<()> {
    // Later releases list a skill by its name alone, so that is the marker.
    lab.write(
        folder.join(name).join("SKILL.md"),
        format!("---\nname: {name}\ndescription: A marker.\n---\nNothing.\n"),
    )
}

fn with_no_agents_file(lab: &Lab) -> Result<()> {
    let work = lab.workspace();
    lab.write(work.join("AGENTS.local.md"), "marker-fallback")?;
    lab.write(lab.home().join("AGENTS.md"), "marker-global")?;
    plant_skill(lab, &lab.home().join("skills"), "marker-home")?;
    for folder in ["codex", "agents", "other"] {
        plant_skill(lab, &work.join(format!(".{folder}/skills")), &format!("marker-{folder}"))?;
    }
    let request = request_in(lab, work, &FALLBACK)?;

    lab.observe("context.fallback", || {
        Ok(reading(&request, "marker-fallback", "the home's AGENTS.md", request.mentions("marker-global")))
    });
    let skills = |markers: &[&str]| {
        let found: Vec<_> = markers.iter().filter(|marker| request.mentions(marker)).collect();
        let value = match found[..] {
            [] => "missed".to_owned(),
            [one] if markers.len() > 1 => one.replace("marker-", "only-"),
            _ => "found".to_owned(),
        };
        let seen = Observation::seen(value).citing("request", format!("names {found:?}"));
        Ok(seen.control(
            "one in `.other/skills`",
            "missed",
            if request.mentions("marker-other") { "found" } else { "missed" },
        ))
    };
    lab.observe("skills.home", || skills(&["marker-home"]));
    lab.observe("skills.workspace", || skills(&["marker-codex", "marker-agents"]));
    Ok(())
}

fn beside_an_agents_file(lab: &Lab) -> Result<()> {
    let (work, nested) = (lab.workspace(), lab.workspace().join("nested"));
    lab.write(work.join("AGENTS.md"), "marker-tracked")?;
    lab.git(work, &["add", "AGENTS.md"])?;
    lab.write(work.join("AGENTS.local.md"), "marker-beside")?;
    lab.write(nested.join("AGENTS.local.md"), "marker-nested")?;
    lab.write(lab.home().join("AGENTS.md"), "marker-global")?;
    let request = request_in(lab, &nested, &FALLBACK)?;

    for (id, marker) in [
        ("context.fallback-beside-agents", "marker-beside"),
        ("context.fallback-nested", "marker-nested"),
        ("context.global", "marker-global"),
    ] {
        let tracked_is_read = request.mentions("marker-tracked");
        lab.observe(id, || Ok(reading(&request, marker, "the tracked AGENTS.md", tracked_is_read)));
    }
    lab.observe("context.global-override", || {
        lab.write(lab.home().join("AGENTS.override.md"), "marker-override")?;
        let overridden = request_in(lab, work, &[])?;
        Ok(reading(&overridden, "marker-global", "with no override", request.mentions("marker-global")))
    });
    Ok(())
}
