//! Which instructions and skills reach the model. Each file holds a marker of its own.

use std::path::Path;

use anyhow::Result;
use pinspike_contract::Operation;
use pinspike_lab::{Check, Lab, Observation, Spike};
use pinspike_rig::model::Request;

use super::exec;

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
    vec![Spike::shared(alone, with_no_agents_file), Spike::shared(beside, beside_an_agents_file)]
}

fn reading(request: &Request, marker: &str) -> Observation {
    let read = request.mentions(marker);
    Observation::either(read, "read", "hidden")
        .citing("request", format!("{} {marker}", if read { "has" } else { "lacks" }))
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
    lab.write(work.join("AGENTS.other.md"), "marker-unnamed")?;
    plant_skill(lab, &lab.home().join("skills"), "marker-home")?;
    for folder in ["codex", "agents", "other"] {
        plant_skill(lab, &work.join(format!(".{folder}/skills")), &format!("marker-{folder}"))?;
    }
    let request = exec::request(lab, &FALLBACK)?;

    lab.observe("context.fallback", || {
        let unnamed_is_read = request.mentions("marker-unnamed");
        Ok(reading(&request, "marker-fallback")
            .control(!unnamed_is_read, "a file that the setting does not name is not read"))
    });
    let skills = |markers: &[&str]| {
        let found: Vec<_> = markers.iter().filter(|marker| request.mentions(marker)).collect();
        let value = match found[..] {
            [] => "missed".to_owned(),
            [one] if markers.len() > 1 => one.replace("marker-", "only-"),
            _ => "found".to_owned(),
        };
        let seen = Observation::new(value).citing("request", format!("names {found:?}"));
        Ok(seen.control(!request.mentions("marker-other"), "one in `.other/skills` is not found"))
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
    let request = exec::turn(lab, &nested, &FALLBACK, [])?;

    for (id, marker) in [
        ("context.fallback-beside-agents", "marker-beside"),
        ("context.fallback-nested", "marker-nested"),
        ("context.global", "marker-global"),
    ] {
        let tracked_is_read = request.mentions("marker-tracked");
        lab.observe(id, || {
            Ok(reading(&request, marker).control(tracked_is_read, "the tracked AGENTS.md is read"))
        });
    }
    lab.observe("context.global-override", || {
        lab.write(lab.home().join("AGENTS.override.md"), "marker-override")?;
        let overridden = exec::request(lab, &[])?;
        Ok(reading(&overridden, "marker-global")
            .control(request.mentions("marker-global"), "without the override it is read"))
    });
    Ok(())
}
