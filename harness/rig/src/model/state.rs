//! What the stand-in remembers: the scripted turns, how far each has gone, and every request.

use std::num::NonZeroU32;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use pinspike_contract::Tokens;

use super::client::Client;
use super::request::{Item, Request};
use super::routing::{self, Position, Route};
use super::script::Script;
use super::step::{Action, Step};
use crate::Waiter;
use crate::http::Gate;

/// What a prompt with no script gets.
pub const PLAIN_ANSWER: &str = "This is the pinspike stand-in.";

/// What the server's thread and every handle share.
pub(super) struct Shared {
    pub client: &'static dyn Client,
    pub waiter: Waiter,
    state: Mutex<State>,
}

#[derive(Default)]
pub(super) struct State {
    /// Turns are never removed, so a place in this list names one for good.
    pub turns: Vec<TurnState>,
    /// How many scripts have been added beside the room's own.
    pub added_scripts: usize,
    /// For the turns that set none.
    pub pace: Duration,
    pub requests: Vec<Arc<Request>>,
    pub served: Tokens,
    pub side_served: Vec<Tokens>,
    pub gateway: Option<fn(&mut serde_json::Value)>,
    pub unmatched: Vec<String>,
    /// Why a request could not be answered.
    pub errors: Vec<String>,
}

/// The number of the room's own script. Added ones count from 1.
pub(super) const ROOM_SCRIPT: usize = 0;

#[derive(Default)]
pub(super) struct TurnState {
    /// The number of the script that it is in.
    pub script: usize,
    pub route: Route,
    responses: Vec<Vec<Step>>,
    pub pace: Option<Duration>,
    pub gate: Gate,
    pub optional: bool,
    /// Its script was replaced or removed, so it matches no more prompts.
    pub retired: bool,
    pub requests: Vec<Arc<Request>>,
    pub finished: bool,
}

/// How to answer one request.
#[derive(Default)]
pub(super) struct Plan {
    pub steps: Vec<Step>,
    pub gate: Gate,
    pub pace: Duration,
    /// The turn of which this is the last response.
    pub finishes: Option<usize>,
}

impl Plan {
    pub fn saying(text: impl Into<String>) -> Self {
        Self { steps: vec![Step::say(text)], ..Self::default() }
    }
}

impl Shared {
    pub fn new(client: &'static dyn Client, waiter: Waiter) -> Self {
        Self { client, waiter, state: Mutex::default() }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    /// A turn in the room's own script.
    pub fn new_turn(&self, trigger: &str, steps: impl IntoIterator<Item = Step>) -> TurnState {
        let (mut responses, mut response) = (Vec::new(), Vec::new());
        for step in steps {
            let ends_response = matches!(step, Step::Do(_) | Step::Output(_));
            let awaits = matches!(step, Step::Do(Action::Subagent { background: false, .. }));
            response.push(step);
            if ends_response {
                responses.push(std::mem::take(&mut response));
            }
            if awaits && self.client.awaits_subagents_apart() {
                responses.push(vec![Step::Do(Action::AwaitSubagent)]);
            }
        }
        responses.push(with_an_answer(response));
        let route = Route { trigger: trigger.to_owned(), ..Route::default() };
        TurnState { route, responses, ..TurnState::default() }
    }

    /// Makes `script` the one with this number, in place of any that had it.
    pub fn load(&self, number: usize, script: Script) {
        let mut state = self.state();
        state.turns.iter_mut().filter(|turn| turn.script == number).for_each(|turn| turn.retired = true);
        // Backwards, so that the first in the file wins a tie.
        state.turns.extend(script.turns.into_iter().rev().map(|turn| TurnState {
            script: number,
            optional: true,
            pace: turn.pace.or(script.pace).map(|pace| Duration::from_millis(pace.0)),
            ..self.new_turn(&turn.when, turn.steps)
        }));
    }
}

impl State {
    pub fn turns_of(&self, script: usize) -> impl Iterator<Item = &TurnState> {
        self.turns.iter().filter(move |turn| turn.script == script)
    }

    /// Decides the answer to a request of the conversation, and moves its turn on.
    pub fn plan(&mut self, client: &dyn Client, request: &Arc<Request>) -> Plan {
        let plain = Plan { pace: self.pace, ..Plan::saying(PLAIN_ANSWER) };
        let live = self.turns.iter().enumerate().filter(|(_, turn)| !turn.retired);
        let routes = live.map(|(index, turn)| (index, &turn.route));
        let Some((index, position)) = routing::route(&request.items, routes, |text| client.is_injected(text))
        else {
            let prompt = newest_prompt(client, request).to_owned();
            if !self.turns.is_empty() && !self.unmatched.contains(&prompt) {
                self.unmatched.push(prompt);
            }
            return plain;
        };
        let turn = &mut self.turns[index];
        let Some((steps, is_last)) = turn.attempt(position) else { return plain };
        turn.requests.push(Arc::clone(request));
        Plan {
            steps,
            gate: turn.gate.clone(),
            pace: turn.pace.unwrap_or(self.pace),
            finishes: is_last.then_some(index),
        }
    }
}

impl TurnState {
    /// The steps of one attempt at the response that is due, and whether the turn ends with it. A drop
    /// or a counted fault is used up.
    fn attempt(&mut self, position: Position) -> Option<(Vec<Step>, bool)> {
        let is_last_response = position.outputs + 1 == self.responses.len();
        let response = self.responses.get_mut(position.outputs)?;
        let mut steps = response.clone();
        let cut = steps.iter().position(|step| matches!(step, Step::Drop | Step::Fail(..)));
        let ends_turn = match cut.map(|at| (at, &steps[at])) {
            None => is_last_response || matches!(steps.last(), Some(Step::Output(_))),
            Some((_, Step::Fail(_, None))) => true,
            Some((at, Step::Fail(fault, Some(times)))) if times.get() > 1 => {
                response[at] = Step::Fail(*fault, NonZeroU32::new(times.get() - 1));
                false
            }
            Some((at, _)) => {
                response.remove(at);
                false
            }
        };
        if cut.is_none_or(|at| steps[at] != Step::Drop) {
            self.route.begun.push(position);
        }

        let sent = &steps[..cut.unwrap_or(steps.len())];
        let messages: Vec<_> = (sent.iter().enumerate())
            .filter_map(|(at, step)| if let Step::Say(text) = step { Some((at, text)) } else { None })
            .collect();
        if cut.is_some() {
            self.route.said_before_cut.extend(messages.iter().map(|(_, text)| (*text).clone()));
        }
        // What the CLI kept of an earlier attempt is not said again.
        if let Some(&(last_kept, _)) = messages.iter().take(position.kept_messages).next_back() {
            steps = with_an_answer(steps.split_off(last_kept + 1));
        }
        Some((steps, ends_turn))
    }
}

/// What the user wrote since the model last spoke, or else the text that the CLI injected last.
fn newest_prompt<'a>(client: &dyn Client, request: &'a Request) -> &'a str {
    let mut unanswered = request.items.iter().rev().take_while(|item| !matches!(item, Item::Assistant(_)));
    let written = unanswered.find_map(|item| match item {
        Item::User(text) if !client.is_injected(text) => Some(text.as_str()),
        _ => None,
    });
    written.or(request.user_texts().next_back()).unwrap_or_default()
}

/// Closes with the plain answer a response that would neither say nor do anything.
fn with_an_answer(mut steps: Vec<Step>) -> Vec<Step> {
    if !steps.iter().any(|step| matches!(step, Step::Say(_) | Step::Do(_) | Step::Output(_))) {
        steps.push(Step::say(PLAIN_ANSWER));
    }
    steps
}
