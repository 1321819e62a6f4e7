//! Login status, and logging in.

mod flow;
mod logout;
mod status;

use pinspike_lab::Spike;

pub use self::flow::{Ending, RecordedLogin};
pub use self::status::{Login, LoginState, status_output};

pub(crate) fn spikes() -> Vec<Spike> {
    status::spikes().into_iter().chain([flow::spike(), logout::spike()]).map(Spike::needs::<Login>).collect()
}
