//! `capabilities.honest`: what a provider declares, against what it does and what is proved.

use std::fs;

use anyhow::Result;
use pinspike_contract::{Description, Operation};
use pinspike_lab::{Check, Kind, Lab, Observation, Spike, UnderTest, agree, demand};

use crate::files::snapshot;
use crate::seed::full_seed;

/// The guarantee that proves each capability. One that is not here cannot be declared.
const PROOFS: [(&str, &str); 2] = [("skill_discovery", "skills.seeded"), ("follow", "rollout.follow")];

/// `others` are all of the CLI's other spikes.
pub fn spike(others: &[Spike]) -> Spike {
    let question = "Does all that is declared work, with a guarantee that proves it on the real binary?";
    let check = Check::obligation("capabilities.honest", &[Operation::Describe], question)
        .why("A host builds its interface from the declaration, so what is absent must say so.");
    let checks = others.iter().flat_map(|spike| &spike.checks);
    let proofs: Vec<_> = checks.filter(|check| check.kind != Kind::Fact).cloned().collect();
    Spike::proof(check, move |lab, provider| honest(lab, provider, &proofs))
}

fn honest(lab: &Lab, provider: &UnderTest, proofs: &[Check]) -> Result<Observation> {
    let description = provider.describe();
    accessors_agree(provider, &description)?;
    let capabilities = each_has_a_guarantee(proofs, &description)?;
    if description.operations.contains(&Operation::Seed) {
        skills_are_offered(lab, provider, &description)?;
    }
    Ok(Observation::holds().citing("declared", format!("{capabilities:?}")))
}

fn accessors_agree(provider: &UnderTest, description: &Description) -> Result<()> {
    for (operations, offered) in provider.accessors() {
        let declared = operations.iter().any(|operation| description.operations.contains(operation));
        agree(format!("whether `{}` is declared", operations[0]), &offered, &declared)?;
    }
    agree(
        "whether a login flow is declared",
        &description.operations.contains(&Operation::Login),
        &description.login_flow.is_some(),
    )
}

/// Returns the names of the capabilities that are declared.
fn each_has_a_guarantee(proofs: &[Check], description: &Description) -> Result<Vec<String>> {
    let guarantees = Vec::from_iter(proofs.iter().filter(|check| check.kind == Kind::Guarantee));
    for &operation in description.operations.iter().filter(|operation| **operation != Operation::Describe) {
        // A launch is that argv, run.
        let called = if operation == Operation::Launch { Operation::Argv } else { operation };
        let proved = guarantees.iter().any(|check| check.operations.contains(&called));
        demand(proved, format!("`{operation}` is declared, and no guarantee calls it"))?;
        let can_run =
            |check: &&Check| check.operations.iter().all(|other| description.operations.contains(other));
        let tried = proofs.iter().filter(can_run).any(|check| check.operations.contains(&operation));
        demand(
            tried,
            format!("`{operation}` is declared, and every check on it needs an operation that is not"),
        )?;
    }
    let capabilities = serde_json::to_value(&description.capabilities)?;
    let declared = capabilities.as_object().into_iter().flatten().filter(|(_, offered)| **offered == true);
    let demand_proof = |(name, _): (&String, _)| {
        let proved = guarantees.iter().any(|check| PROOFS.contains(&(name, &check.id)));
        demand(proved, format!("`{name}` is declared, and no guarantee proves it")).map(|()| name.clone())
    };
    declared.map(demand_proof).collect()
}

/// Skills are copied in and, unless the CLI finds them itself, named in the context file.
fn skills_are_offered(lab: &Lab, provider: &UnderTest, description: &Description) -> Result<()> {
    let Some(context_file) = &description.context_file else { return Ok(()) };
    provider.seed(&full_seed(lab, provider, lab.workspace())?)?;
    let copied = snapshot(lab.workspace())?.keys().any(|path| path.ends_with("tidy-up/SKILL.md"));
    demand(copied, "`seed` did not copy a skill into the workspace")?;
    let context = fs::read_to_string(lab.workspace().join(context_file)).unwrap_or_default();
    let offered = description.capabilities.skill_discovery || context.contains("tidy-up");
    demand(offered, format!("skill discovery is absent, and `{context_file}` lists no skill"))
}
