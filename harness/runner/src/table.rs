//! The shape of the registration table. Its rows are in the `pinspike` package.

use pinspike_contract::Provider;
use pinspike_rig::{Check, Spike, Stage};

use crate::{Failure, Result, obligations};

/// One provider, and the stage that sets up its CLI.
#[derive(Clone, Copy)]
pub struct Registration {
    pub provider: &'static dyn Provider,
    pub stage: &'static dyn Stage,
}

impl Registration {
    pub fn id(&self) -> &'static str {
        self.provider.identity().id
    }

    /// Its Tier 2 spikes, then every obligation.
    pub fn spikes(&self) -> Vec<Spike> {
        self.stage.spikes().into_iter().chain(obligations::all()).collect()
    }

    /// Those, and the spikes on moving between releases.
    pub(crate) fn every_spike(&self) -> Vec<Spike> {
        self.spikes().into_iter().chain(self.stage.upgrade_spikes()).collect()
    }

    /// Its checks: facts, guarantees and obligations, each kind by id.
    pub fn checks(&self) -> Vec<Check> {
        let mut checks: Vec<_> = self.spikes().into_iter().flat_map(|spike| spike.checks).collect();
        checks.sort_by_key(|check| (check.kind, check.id));
        checks
    }

    /// The provider's source that rests on a check.
    pub fn relied_on(&self, check: &Check) -> Vec<&'static str> {
        let mut sources: Vec<_> =
            check.operations.iter().map(|&operation| self.stage.source_of(operation)).collect();
        sources.dedup();
        check.relied_on.map_or(sources, |source| vec![source])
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
