//! What a profile manager needs: deploying, checking, and hook payloads.

mod deploy;
mod doctor;
mod hooks;
mod payload;
mod servers;

use pinspike_contract::{Deployer, Deployment, Diagnosis, Installation, Profile, Result};

use crate::ClaudeCode;

const SETTINGS: &str = "settings.json";

impl Deployer for ClaudeCode {
    fn deploy(&self, cli: &Installation, profile: &Profile, dry_run: bool) -> Result<Deployment> {
        deploy::deploy(cli, profile, dry_run)
    }

    fn doctor(&self, cli: &Installation, profile: Option<&Profile>) -> Result<Diagnosis> {
        doctor::examine(cli, profile)
    }
}
