//! Plans a deploy in memory, shows it, and writes it all or not at all.

mod checks;
mod diff;
mod draft;
mod groups;
mod instructions;
mod ledger;
mod matchers;
mod scratch;
mod servers;

pub use checks::{Mistake, Shape, check_profile, hook_groups, in_server, setting_mistake};
pub use draft::{Draft, deploy};
pub use groups::{Approval, unmet_need};
pub use matchers::matcher_mistake;
pub use scratch::{Scratch, if_answered, mask_secrets};
pub use servers::Settings;
