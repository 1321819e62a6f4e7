//! What a profile manager needs: deploying, checking, hook payloads and metering.

mod approval;
mod deploy;
mod doctor;
mod events;
mod home_hooks;
mod patch;
mod payload;
mod servers;
mod usage;

use pinspike_contract::{Deployer, Deployment, Diagnosis, Installation, Profile, Result};

pub(crate) use self::approval::require_approved_hooks;
use crate::{CONFIG, Codex};

const HOOKS: &str = "hooks.json";

impl Deployer for Codex {
    fn deploy(&self, cli: &Installation, profile: &Profile, dry_run: bool) -> Result<Deployment> {
        deploy::run(cli.home(), profile, dry_run)
    }

    fn doctor(&self, cli: &Installation, profile: Option<&Profile>) -> Result<Diagnosis> {
        doctor::run(cli, profile)
    }
}
