//! The stand-in for the model: it plays scripts, holds, drops or fails turns, and logs every request.

mod client;
mod control;
mod messages;
mod request;
mod respond;
mod responses;
mod routing;
mod script;
mod server;
mod socket;
mod state;
mod step;
mod turn;
mod wire;

pub use self::client::Client;
pub use self::messages::Messages;
pub use self::request::{Item, Request};
pub use self::responses::Responses;
pub use self::script::Script;
pub use self::server::Model;
pub use self::state::PLAIN_ANSWER;
pub use self::step::{Action, Fault, Step, ToolCall};
pub use self::turn::Turn;
pub use self::wire::{Part, PartEvents, Refusal, Reply, Wire};
