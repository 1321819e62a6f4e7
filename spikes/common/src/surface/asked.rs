//! Inventories that each CLI gives in a way of its own.

use anyhow::{Result, ensure};
use pinspike_lab::{Check, Inventory, ItemKind, Lab, Observation, Part, Spike};

/// How to learn the settings that a release loads, and their values.
pub struct Settings(pub fn(&Lab) -> Result<Inventory>);

impl Part for Settings {
    const NAME: &str = "list of settings";
}

/// How to learn the models that a release offers.
pub struct Catalog(pub fn(&Lab) -> Result<Inventory>);

impl Part for Catalog {
    const NAME: &str = "list of models";
}

pub fn spikes() -> [Spike; 2] {
    let config = Check::fact("surface.config", "Which settings and values does its config take?")
        .why("Config that an earlier release loaded may now stop the launch, or be skipped in silence.");
    let models =
        Check::fact("surface.models", "Which models does it offer, with which efforts and defaults?")
            .why("A host's picker names these, and a session that names none gets the defaults.");
    [
        Spike::fact(config.inventory(), |lab| listing((lab.part::<Settings>()?.0)(lab)?, ItemKind::Setting))
            .needs::<Settings>(),
        Spike::fact(models.inventory(), |lab| listing((lab.part::<Catalog>()?.0)(lab)?, ItemKind::Model))
            .needs::<Catalog>(),
    ]
}

fn listing(inventory: Inventory, kind: ItemKind) -> Result<Observation> {
    ensure!(inventory.0.iter().any(|item| item.kind == kind), "the list cannot be read: it has no {kind}");
    Ok(Observation::listing(inventory))
}
