//! A spike's handle on one scripted turn.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;

use super::request::Request;
use super::state::{Shared, TurnState};

/// A spike's handle on one scripted turn.
#[derive(Clone)]
pub struct Turn {
    pub(super) shared: Arc<Shared>,
    pub(super) index: usize,
}

impl Turn {
    /// The requests for this turn so far. A failed attempt is one, so their number shows a retry.
    pub fn requests(&self) -> Vec<Arc<Request>> {
        self.with(|turn| turn.requests.clone())
    }

    /// Waits for the prompt to reach the model, and returns that request.
    pub fn started(&self) -> Result<Arc<Request>> {
        self.wait("reach the model", |turn| turn.requests.first().cloned())
    }

    /// Waits until a response of this turn is being held.
    pub fn held(&self) -> Result<()> {
        self.wait("be held", |turn| turn.gate.is_holding().then_some(()))
    }

    /// Waits until the last response or a lasting fault has been sent, and returns the request that
    /// it answered, which holds every tool output. The CLI may not have recorded it yet.
    pub fn answered(&self) -> Result<Arc<Request>> {
        self.wait("be answered", |turn| turn.requests.last().filter(|_| turn.finished).cloned())
    }

    /// Whether [`Turn::answered`] would return at once.
    pub fn is_answered(&self) -> bool {
        self.with(|turn| turn.finished)
    }

    /// Lets a held response go on.
    pub fn release(&self) {
        self.with(|turn| turn.gate.open());
    }

    /// Says that it is no fault if this prompt never arrives.
    pub fn optional(self) -> Self {
        self.with(|turn| turn.optional = true);
        self
    }

    /// Pauses this long before each delta.
    pub fn pace(self, pace: Duration) -> Self {
        self.with(|turn| turn.pace = Some(pace));
        self
    }

    fn with<T>(&self, use_turn: impl FnOnce(&mut TurnState) -> T) -> T {
        use_turn(&mut self.shared.state().turns[self.index])
    }

    fn wait<T>(&self, verb: &str, look: impl Fn(&TurnState) -> Option<T>) -> Result<T> {
        let what = self.with(|turn| format!("the prompt {:?} to {verb}", turn.route.trigger));
        self.shared.waiter.until(&what, || self.with(|turn| look(turn)))
    }
}
