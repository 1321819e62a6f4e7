//! Whether what `seed` puts in a workspace reaches the model.

use std::fs;
use std::sync::Arc;

use anyhow::{Context, Result};
use pinspike_contract::{Operation, Seed, Spawn};
use pinspike_lab::{Check, Lab, Observation, Part, Spike, TerminalUi, UnderTest, demand, not_applicable};
use pinspike_rig::model::Request;

use crate::spawn::spawn_in;

/// The CLI gives the model files of instructions.
pub struct Instructions {
    /// The one that a repository tracks.
    pub tracked: &'static str,
    /// Those that a config home may hold, weakest first.
    pub in_home: &'static [&'static str],
}

impl Part for Instructions {
    const NAME: &str = "files of instructions";
}

const CONTEXT: &str = "marker-from-the-host";
const SKILL: &str = "marker-skill";

pub fn spikes() -> Vec<Spike> {
    let guarantee = |id, question| Check::guarantee(id, &[Operation::Seed, Operation::Argv], question);
    let checks = [
        guarantee("context.reaches-model", "Does the host's context reach the model, whatever instructions the repository and the home have?")
            .why("One file of instructions can hide another, and nothing says so."),
        guarantee("skills.seeded", "Is the model told of a skill that `seed` copied?")
            .why("A skill that the model has not logged of is never used."),
    ];
    vec![Spike::proofs(checks, seeded).needs::<TerminalUi>().needs::<Instructions>()]
}

fn seeded(lab: &Lab, provider: &UnderTest) -> Result<()> {
    let context_file = provider.describe().context_file.ok_or_else(|| not_applicable("a context file"))?;
    let manifest = format!("---\nname: {SKILL}\ndescription: A marker.\n---\nNothing to do.\n");
    lab.write(lab.root().join(format!("skills/{SKILL}/SKILL.md")), manifest)?;
    let bare = seed_and_spawn(lab, provider)?;
    lab.observe("skills.seeded", || {
        demand(bare.mentions(SKILL), "the request does not name the skill")?;
        Ok(Observation::holds().citing("request", SKILL))
    });
    lab.observe("context.reaches-model", || {
        demand(bare.mentions(CONTEXT), "with no other instructions, the request lacks the context")?;
        let files = lab.part::<Instructions>()?;
        let tracked = lab.workspace().join(files.tracked);
        lab.write(&tracked, "")?;
        lab.git(lab.workspace(), &["add", files.tracked])?;

        // Each is the user's own, and is written over whatever an earlier seeding left there.
        let others = [tracked].into_iter().chain(files.in_home.iter().map(|name| lab.home().join(name)));
        let mut seen = Observation::holds().citing("alone", "in the request");
        for (number, path) in others.enumerate() {
            let theirs = format!("marker-from-the-user-{number}");
            lab.write(&path, &theirs)?;
            let route = route(lab, provider, &context_file, &theirs)
                .with_context(|| format!("beside {}", path.display()))?;
            seen = seen.citing("beside", format!("{}: {route}", path.display()));
        }
        Ok(seen)
    });
    Ok(())
}

/// How the context gets to the model beside the user's instructions, which must get there too.
fn route(lab: &Lab, provider: &UnderTest, context_file: &str, theirs: &str) -> Result<&'static str> {
    let request = seed_and_spawn(lab, provider)?;
    demand(request.mentions(theirs), "the user's own instructions no longer reach the model")?;
    if request.mentions(CONTEXT) {
        return Ok("in the request");
    }
    let readable =
        fs::read_to_string(lab.workspace().join(context_file)).is_ok_and(|text| text.contains(CONTEXT));
    demand(
        readable && request.mentions(context_file),
        "the request has neither the context nor a pointer to it",
    )?;
    Ok("the request points to the file")
}

fn seed_and_spawn(lab: &Lab, provider: &UnderTest) -> Result<Arc<Request>> {
    let seed = Seed {
        context: Some(CONTEXT.into()),
        skills: Some(lab.root().join("skills")),
        ..Seed::new(lab.workspace())
    };
    provider.seed(&seed)?;
    let turn = lab.model().reply("what do you know", "Enough.");
    spawn_in(
        lab,
        provider,
        lab.workspace(),
        &Spawn { prompt: Some("what do you know".into()), ..Spawn::default() },
        &turn,
    )?;
    turn.started()
}
