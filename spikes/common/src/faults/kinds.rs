//! Each kind of fault: whether it is retried, how the turn ends, and what the transcript says.
//!
//! Two launches play them all. With the CLI's own settings, each fault comes once, which shows
//! whether it is retried. With retries off, those that were come for good, which shows how they end.
//! All are played whichever are wanted, since how an overflow ends depends on the turns before it.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use pinspike_lab::{Check, Lab, Observation, Spike};
use pinspike_rig::model::{Fault, Step};

use super::words::{id, in_order, retry_notice};
use crate::interface::{Connection, Event, Interface, Interfaces};

struct Kind {
    id: &'static str,
    /// It completes "when …".
    happening: &'static str,
    /// `None` is a stream that drops.
    fault: Option<Fault>,
}

const SERVER_ERROR: Kind = kind("server-error", "the service answers 500", Some(Fault::ServerError));

/// An overflow is last, since a CLI may compact the conversation at the next turn.
const KINDS: [Kind; 7] = [
    kind("rate-limit", "the service's rate limit is hit", Some(Fault::RateLimit)),
    kind("usage-limit", "the account's usage limit is reached", Some(Fault::UsageLimit)),
    kind("overloaded", "the service is overloaded", Some(Fault::Overloaded)),
    SERVER_ERROR,
    kind("unauthorized", "the service refuses the login", Some(Fault::Unauthorized)),
    kind("drop", "the stream drops before its first word", None),
    kind("context-overflow", "the conversation overflows the context window", Some(Fault::ContextOverflow)),
];

/// More attempts than a CLI makes with its retries off.
const LASTING_DROPS: usize = 10;

const fn kind(id: &'static str, happening: &'static str, fault: Option<Fault>) -> Kind {
    Kind { id, happening, fault }
}

impl Kind {
    fn once(&self) -> Vec<Step> {
        vec![self.fault.map_or(Step::Drop, |fault| Step::fail_times(fault, 1)), Step::say("Recovered.")]
    }

    fn lasting(&self) -> Vec<Step> {
        self.fault.map_or(vec![Step::Drop; LASTING_DROPS], |fault| vec![Step::fail(fault)])
    }

    fn ids(&self, interface: &Interface) -> [String; 2] {
        [id(interface, self.id), id(interface, &format!("{}.transcript", self.id))]
    }
}

pub fn spike(interface: &'static Interface) -> Spike {
    let title = interface.title;
    let mut checks = Vec::new();
    for kind in &KINDS {
        let ([ending, transcript], happening) = (kind.ids(interface), kind.happening);
        let question = format!("When {happening}, does {title} retry, and how does the failed turn end?");
        checks.push(Check::fact(&ending, &question).why(
            "A host tells a failure from an answer by these words, and decides by them whether to try again.",
        ));
        let question = format!("When {happening} and {title} gives up, what does the transcript say?");
        checks.push(
            Check::fact(&transcript, &question)
                .why("A reader of the transcript can take a failed turn for one that was answered."),
        );
    }
    let question = format!("What is the exit status of {title} when its last turn has failed?");
    checks.push(
        Check::fact(&id(interface, "exit"), &question).why("A host may judge the whole run by it alone."),
    );
    if interface.sends_json {
        let question = format!("Which retries does {title} announce, and how?");
        checks.push(
            Check::fact(&id(interface, "retry-notice"), &question)
                .why("A silent retry looks like a hang, and an announced one can look like the turn's end."),
        );
    }
    Spike::facts(checks, move |lab| measure(lab, interface))
}

/// One turn that met a fault.
struct Played {
    prompt: String,
    events: Vec<Event>,
    /// Whether each attempt after the first asked for a stream.
    retries: Vec<bool>,
}

fn measure(lab: &Lab, interface: &Interface) -> Result<()> {
    lab.own_setup()?;
    let part = lab.part::<Interfaces>()?;
    let (exit, notice) = (id(interface, "exit"), id(interface, "retry-notice"));

    let mut first_tries = Vec::new();
    let mut connection = interface.connect(lab, |_| ())?;
    converse(lab, &mut *connection, "with retries")?;
    for kind in &KINDS {
        first_tries.push((kind, play(lab, &mut *connection, &format!("one {}", kind.id), kind.once())?));
    }
    connection.close()?;
    lab.observe(&notice, || Ok(notices(&first_tries)));

    let mut last_tries = BTreeMap::new();
    let mut connection = interface.connect(lab, part.turn_off_retries)?;
    converse(lab, &mut *connection, "without retries")?;
    for (kind, _) in first_tries.iter().filter(|(_, first)| !first.retries.is_empty()) {
        let prompt = format!("a lasting {}", kind.id);
        last_tries.insert(kind.id, play(lab, &mut *connection, &prompt, kind.lasting())?);
    }
    play(lab, &mut *connection, "a last failure", SERVER_ERROR.lasting())?;
    let status = connection.close()?;
    lab.observe(&exit, || Ok(Observation::seen(format!("exit {status}"))));

    for (kind, first) in &first_tries {
        let ([ending, transcript], failed) = (kind.ids(interface), last_tries.get(kind.id).unwrap_or(first));
        let retried = match first.retries.first() {
            None => "not retried",
            Some(true) => "retried",
            Some(false) => "retried without streaming",
        };
        lab.observe(&ending, || Ok(Observation::seen(format!("{retried}, {}", in_order(&failed.events)))));
        lab.observe(&transcript, || recorded(lab, part, &failed.prompt));
    }
    Ok(())
}

/// Plays a turn that is answered, which shows that the connection works.
fn converse(lab: &Lab, connection: &mut dyn Connection, name: &str) -> Result<()> {
    let Played { prompt, events, .. } =
        play(lab, connection, &format!("begin {name}"), vec![Step::say("Begun.")])?;
    ensure!(
        events.contains(&Event::Answer("Begun.".into())),
        "a turn with no fault gave {}",
        in_order(&events)
    );
    // A session's first prompt can be stored late, and would then cut the next turn's records in two.
    let part = lab.part::<Interfaces>()?;
    lab.wait("the first prompt to be stored", || part.recorded_after(lab, &prompt)).map(drop)
}

fn play(lab: &Lab, connection: &mut dyn Connection, prompt: &str, steps: Vec<Step>) -> Result<Played> {
    let turn = lab.model().on(prompt, steps);
    let events = connection.turn(lab, prompt)?;
    let requests = turn.requests();
    let (_, retries) =
        requests.split_first().with_context(|| format!("{prompt:?} never reached the model"))?;
    let retries = retries.iter().map(|request| request.streamed).collect();
    Ok(Played { prompt: prompt.to_owned(), events, retries })
}

/// The faults that were retried, grouped by the words that announced it.
fn notices(first_tries: &[(&Kind, Played)]) -> Observation {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for (kind, played) in first_tries.iter().filter(|(_, played)| !played.retries.is_empty()) {
        groups.entry(retry_notice(&played.events).unwrap_or("nothing")).or_default().push(kind.id);
    }
    let groups = groups.iter().map(|(notice, kinds)| format!("{notice} for {}", kinds.join(", ")));
    Observation::seen(Vec::from_iter(groups).join("; "))
}

fn recorded(lab: &Lab, part: &Interfaces, prompt: &str) -> Result<Observation> {
    let events = part.recorded_after(lab, prompt).context("the prompt is not in the transcript")?;
    Ok(Observation::seen(if events.is_empty() { "only the prompt".into() } else { in_order(&events) }))
}
