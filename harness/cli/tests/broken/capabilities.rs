//! Flaws in what a provider declares.

use pinspike_contract::{Capabilities, Description, Seed};

use crate::flawed::Flaw;

pub fn flaws() -> Vec<Flaw> {
    vec![
        Flaw {
            describe: |sound| {
                let capabilities = Capabilities {
                    others: [("deep_links".into(), true.into())].into(),
                    ..sound.describe().capabilities
                };
                Description { capabilities, ..sound.describe() }
            },
            ..Flaw::of("capabilities.honest", "claims-deep-links", "no guarantee proves it")
        },
        Flaw {
            seed: |sound, cli, seed| sound.seed(cli, &Seed { skills: None, ..seed.clone() }),
            also: &[("skills.seeded", "does not name the skill")],
            ..Flaw::of("capabilities.honest", "copies-no-skill", "did not copy a skill")
        },
    ]
}
