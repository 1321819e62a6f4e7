//! The running stand-in, as a spike scripts and questions it.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, bail};
use pinspike_contract::{Tokens, Version};

use super::client::Client;
use super::request::Request;
use super::script::Script;
use super::state::{ROOM_SCRIPT, Shared};
use super::step::Step;
use super::turn::Turn;
use super::{control, respond, socket};
use crate::Waiter;
use crate::http::Port;

/// The stand-in for the model.
#[derive(Clone)]
pub struct Model {
    url: String,
    shared: Arc<Shared>,
}

impl Model {
    pub fn serve(port: Port, client: &'static dyn Client, waiter: &Waiter) -> Result<Self> {
        let shared = Arc::new(Shared::new(client, waiter.clone()));
        let model = Self { url: port.url().to_owned(), shared: Arc::clone(&shared) };
        let (wire, for_sockets) = (client.wire(), Arc::clone(&shared));
        port.serve_with_sockets(
            move |request| match request.method == "POST" && wire.serves(&request.path) {
                true => respond::answer(&shared, request),
                false => client.other_answer(&request).unwrap_or_else(|| control::answer(&shared, &request)),
            },
            move |request| {
                let is_served = wire.takes_sockets() && wire.serves(&request.path);
                is_served.then(|| socket::accept(Arc::clone(&for_sockets), request.clone()))
            },
        )?;
        Ok(model)
    }

    /// `http://127.0.0.1:PORT`, with no path.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// Scripts the turn whose prompt contains `trigger`. A script that ends in a tool call is closed
    /// by the plain answer. One that is never used fails the spike, unless it is [`Turn::optional`].
    pub fn on(&self, trigger: &str, steps: impl IntoIterator<Item = Step>) -> Turn {
        let turn = self.shared.new_turn(trigger, steps);
        let mut state = self.shared.state();
        state.turns.push(turn);
        Turn { shared: Arc::clone(&self.shared), index: state.turns.len() - 1 }
    }

    /// Scripts a turn that says `answer`.
    pub fn reply(&self, trigger: &str, answer: &str) -> Turn {
        self.on(trigger, [Step::say(answer)])
    }

    /// Scripts a turn that says nothing until it is released.
    pub fn hold(&self, trigger: &str) -> Turn {
        self.on(trigger, [Step::Hold])
    }

    /// Replaces the room's turns with those of a user's file.
    pub fn load(&self, script: Script) {
        self.shared.load(ROOM_SCRIPT, script);
    }

    /// Pauses this long before each delta, in the turns that set no pace of their own.
    pub fn set_pace(&self, pace: Duration) {
        self.shared.state().pace = pace;
    }

    /// Whether a response is being held now, for a client that is still there.
    pub fn is_holding(&self) -> bool {
        self.shared.state().turns.iter().any(|turn| turn.gate.is_holding())
    }

    /// Releases every turn that has begun. One whose prompt is still to come will be held.
    pub fn release_all(&self) {
        let state = self.shared.state();
        state.turns.iter().filter(|turn| !turn.requests.is_empty()).for_each(|turn| turn.gate.open());
    }

    /// The requests of the conversation so far, failed attempts included.
    pub fn requests(&self) -> Vec<Arc<Request>> {
        self.shared.state().requests.iter().filter(|request| !request.side).cloned().collect()
    }

    /// Every request so far, side requests included.
    pub fn all_requests(&self) -> Vec<Arc<Request>> {
        self.shared.state().requests.clone()
    }

    /// The releases of the CLI that have sent requests, by their own word.
    pub fn releases(&self) -> BTreeSet<Version> {
        self.all_requests().iter().filter_map(|request| self.shared.client.release(request)).collect()
    }

    /// The prompts that matched no turn and so got the plain answer, each once. A room that was never
    /// scripted has none.
    pub fn unmatched(&self) -> Vec<String> {
        self.shared.state().unmatched.clone()
    }

    /// The true totals: every response that was sent whole, apart from side requests. Not every CLI
    /// records cache writes, so those are left to [`Model::cache_writes`].
    pub fn served(&self) -> Tokens {
        Tokens { cache_write_input: 0, ..self.shared.state().served }
    }

    /// The part of the input served that was reported as written to the cache.
    pub fn cache_writes(&self) -> u64 {
        self.shared.state().served.cache_write_input
    }

    /// What each answer to a side request used.
    pub fn side_served(&self) -> Vec<Tokens> {
        self.shared.state().side_served.clone()
    }

    /// Answers from now on as through a gateway, which may change each event of a stream, and passes
    /// on none of the service's headers.
    pub fn gateway(&self, change: fn(&mut serde_json::Value)) {
        self.shared.state().gateway = Some(change);
    }

    /// Fails if a script could not be played, or was never called for.
    pub fn verify(&self) -> Result<()> {
        let state = self.shared.state();
        if let Some(error) = state.errors.first() {
            bail!("the stand-in could not play its script: {error}");
        }
        match state.turns.iter().find(|turn| !turn.optional && turn.requests.is_empty()) {
            Some(unused) => bail!("the scripted prompt {:?} never reached the model", unused.route.trigger),
            None => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;
    use std::net::TcpStream;

    use super::super::responses::Responses;
    use super::super::wire::Wire;
    use super::*;

    struct Plain;

    impl Client for Plain {
        fn wire(&self) -> &'static dyn Wire {
            &Responses
        }
    }

    fn send(model: &Model, prompt: &str) -> TcpStream {
        let mut stream = TcpStream::connect(model.url().trim_start_matches("http://")).unwrap();
        let body = serde_json::json!({"input": prompt, "stream": true}).to_string();
        write!(stream, "POST /v1/responses HTTP/1.1\r\ncontent-length: {}\r\n\r\n{body}", body.len())
            .unwrap();
        stream
    }

    #[test]
    fn releasing_all_lets_go_what_is_held_and_leaves_later_turns_their_holds() {
        let model =
            Model::serve(Port::bind().unwrap(), &Plain, &Waiter::new(Duration::from_secs(60))).unwrap();
        let turns = [("first", model.hold("first")), ("second", model.hold("second"))];
        for (prompt, turn) in turns {
            assert!(!model.is_holding());
            let _client = send(&model, prompt);
            turn.held().unwrap();
            assert!(model.is_holding() && !turn.is_answered());
            model.release_all();
            turn.answered().unwrap();
        }
        assert_eq!(model.served().responses, 2);
    }
}
