//! A spike's handle on one scripted turn.

use std::sync::Arc;

use anyhow::Result;

use super::{Model, Request, Scripted};

/// A spike's handle on one scripted turn.
#[derive(Clone)]
pub struct Turn {
    pub(super) model: Model,
    pub(super) index: usize,
}

impl Turn {
    /// The requests that this script has answered so far.
    pub fn requests(&self) -> Vec<Arc<Request>> {
        self.with(|script| script.requests.clone())
    }

    /// Waits for the prompt to reach the model, and returns that request.
    pub fn started(&self) -> Result<Arc<Request>> {
        self.wait("reach the model", |script| script.requests.first().cloned())
    }

    /// Waits until the script's last response has been sent, and returns the request that it
    /// answered, which holds every tool output. The CLI may not have recorded it yet.
    pub fn answered(&self) -> Result<Arc<Request>> {
        self.wait("be answered", |script| script.requests.last().filter(|_| script.finished).cloned())
    }

    /// Lets a held response go on.
    pub fn release(&self) {
        self.with(|script| script.gate.open());
    }

    /// Says that it is no fault if this prompt never arrives.
    pub fn optional(self) -> Self {
        self.with(|script| script.optional = true);
        self
    }

    fn with<T>(&self, use_script: impl FnOnce(&mut Scripted) -> T) -> T {
        use_script(&mut self.model.state().scripts[self.index])
    }

    fn wait<T>(&self, verb: &str, look: impl Fn(&Scripted) -> Option<T>) -> Result<T> {
        let what = self.with(|script| format!("the prompt {:?} to {verb}", script.trigger));
        self.model.0.waiter.until(&what, || self.with(|script| look(script)))
    }
}
