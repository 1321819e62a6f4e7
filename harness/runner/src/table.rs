//! The shape of the registration table. Its rows are in the `pinspike` package.

use pinspike_contract::{Operation, Provider};
use pinspike_lab::{Check, Spike, Stage};

use crate::{Failure, Result};

/// One CLI: its provider, the stage that sets it up, and its checks.
#[derive(Clone, Copy)]
pub struct Registration {
    pub provider: &'static dyn Provider,
    pub stage: &'static dyn Stage,
    pub spikes: fn() -> Vec<Spike>,
}

impl Registration {
    pub fn id(&self) -> &'static str {
        self.stage.identity().id
    }

    /// Its checks, but for those on upgrading: facts, guarantees and obligations, each kind by id.
    pub fn checks(&self) -> Vec<Check> {
        let mut checks: Vec<_> = (self.spikes)()
            .into_iter()
            .flat_map(|spike| spike.checks)
            .filter(|check| !check.upgrade)
            .collect();
        checks.sort_by_key(|check| (check.kind, check.id.clone()));
        checks
    }

    /// The provider's source that rests on a check.
    pub fn relied_on(&self, check: &Check) -> Vec<String> {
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
        let offered = self.provider.describe().operations;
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
