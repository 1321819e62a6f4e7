//! Flaws in the list of models.

use pinspike_contract::{ModelSource, Models};

use crate::flawed::Flaw;

pub fn flaws() -> Vec<Flaw> {
    vec![
        Flaw {
            models: |sound, cli, limit| {
                Ok(Models { source: ModelSource::Probe, ..sound.models(cli, limit)? })
            },
            ..Flaw::of("catalog.probe", "does-not-mark-the-fallback", "a missing binary")
        },
        Flaw {
            models: |sound, cli, limit| sound.models(&cli.clone().with_program("false"), limit),
            also: &[("model.catalog", "fallback")],
            ..Flaw::of("catalog.probe", "never-probes", "the recorded catalog")
        },
    ]
}
