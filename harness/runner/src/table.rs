//! The shape of the registration table. Its rows are in the `pinspike` package.

use std::collections::BTreeSet;

use include_dir::Dir;
use pinspike_contract::{Installation, Intent, Operation, Provider, Recipe, TurnState, Version};
use pinspike_lab::{Check, Spike, Stage};

use crate::{Failure, Result};

/// One CLI: its provider, the stage that sets it up, and its checks.
#[derive(Clone, Copy)]
pub struct Registration {
    pub provider: &'static dyn Provider,
    pub stage: &'static dyn Stage,
    /// Its checks that are written in Rust.
    pub spikes: fn() -> Vec<Spike>,
    /// Those that are `.spike` files.
    pub files: &'static Dir<'static>,
}

impl Registration {
    pub fn id(&self) -> &'static str {
        self.stage.identity().id
    }

    /// Its checks that are written in Rust, which include every guarantee and obligation.
    pub fn checks(&self) -> Vec<Check> {
        (self.spikes)().into_iter().flat_map(|spike| spike.checks).collect()
    }

    /// The provider's key recipes on a release, each with what it is for.
    pub(crate) fn recipes(&self, release: &Version) -> Vec<(String, Recipe)> {
        let recipes = [
            ("reply", Intent::Reply("TEXT".into()), TurnState::Idle),
            ("reply during a turn", Intent::Reply("TEXT".into()), TurnState::Working),
            ("run a command", Intent::Command("/COMMAND".into()), TurnState::Idle),
            ("clear", Intent::Clear, TurnState::Idle),
            ("interrupt", Intent::Interrupt, TurnState::Working),
        ];
        let cli = Installation::new(self.stage.identity(), "").with_release(release.clone());
        let named = |(name, intent, state): (&str, Intent, TurnState)| {
            Some((name.to_owned(), self.provider.recipe(&cli, &intent, state).ok()?))
        };
        recipes.into_iter().filter_map(named).collect()
    }

    /// The provider's source that rests on a check.
    pub(crate) fn relied_on(&self, check: &Check, offered: &BTreeSet<Operation>) -> Vec<String> {
        // A provider's modules are named for its operations.
        let source = |operation: &Operation| {
            let module = match operation {
                Operation::Describe => "lib".to_owned(),
                Operation::Launch => Operation::Argv.to_string(),
                Operation::Logout => Operation::Status.to_string(),
                other => other.to_string(),
            };
            format!("providers/{}/src/{module}.rs", self.id())
        };
        let mut sources =
            Vec::from_iter(check.operations.iter().filter(|one| offered.contains(one)).map(source));
        sources.dedup();
        check.relied_on.clone().map_or(sources, |source| vec![source])
    }
}

/// The one list of providers.
#[derive(Clone, Copy)]
pub struct Table(pub &'static [Registration]);

impl Table {
    pub fn find(self, id: &str) -> Result<Registration> {
        self.0.iter().copied().find(|row| row.id() == id).ok_or_else(|| {
            let known: Vec<_> = self.0.iter().map(Registration::id).collect();
            Failure::usage(format!("there is no provider `{id}`; the providers are: {}", known.join(", ")))
        })
    }
}
