//! One scripted session on each interface, and the inventories of all that it left.

use anyhow::{Context, Result, ensure};
use pinspike_lab::{Check, Inventory, Lab, Observation, Spike, TerminalUi};
use pinspike_rig::model::{Fault, Step, Turn};
use serde_json::json;

use super::cli::{MCP_SERVER, Seen};
use super::request;
use crate::hooks::loggers::{logged, logger};
use crate::interface::{Connection, Event, Interface};

const TRANSCRIPT: &str = "surface.transcript";
const HOOKS: &str = "surface.hooks";
const REQUEST: &str = "surface.request";

const LAST_WORDS: &str = "All done.";

fn messages_id(interface: &Interface) -> String {
    format!("surface.messages.{}", interface.id)
}

pub fn spike(interfaces: &'static [Interface], cli: &'static Seen) -> Spike {
    let messages = interfaces.iter().filter(|interface| interface.sends_json).map(|interface| {
        let question = format!("Which message types, keys and values does {} send?", interface.title);
        Check::fact(&messages_id(interface), &question)
            .why("A host's parser fails on a key that has gone, and a strict one on a type that is new.")
    });
    let others = [
        Check::fact(TRANSCRIPT, "Which record types, keys and values are in the transcripts?")
            .why("Their format is not promised, and hosts read it."),
        Check::fact(HOOKS, "Which events, keys and values are in the payloads of hooks?")
            .why("A hook that reads a key which has gone sees null, and usually lets the call through."),
        Check::fact(REQUEST, "Which headers, keys and item types are in a request to the model?")
            .why("A proxy or gateway must pass on or translate each of them."),
    ];
    let checks = Vec::from_iter(messages.chain(others).map(Check::inventory));
    Spike::facts(checks, move |lab| measure(lab, interfaces, cli))
}

fn measure(lab: &Lab, interfaces: &[Interface], cli: &Seen) -> Result<()> {
    lab.own_setup()?;
    (cli.furnish)(lab, &logger("all"))?;
    let observe = |id: &str, inventory: Inventory| {
        lab.observe(id, || {
            ensure!(!inventory.0.is_empty(), "the sessions left nothing to list");
            Ok(Observation::listing(inventory))
        })
    };
    // The terminal is last, so that a dialog there costs the other interfaces nothing.
    for interface in interfaces.iter().rev() {
        let id = messages_id(interface);
        if [&id, TRANSCRIPT, HOOKS, REQUEST].iter().any(|id| lab.wants(id)) {
            let connection = play(lab, interface, cli).with_context(|| format!("in {}", interface.title))?;
            observe(&id, cli.reading.inventory(interface.id, &connection.messages()));
        }
    }
    let sessions = lab.sessions();
    let records = sessions.iter().flat_map(|session| session.records.iter());
    observe(TRANSCRIPT, cli.reading.inventory("transcript", records));
    observe(REQUEST, request::inventory(&lab.model().requests(), &cli.reading));
    observe(HOOKS, cli.reading.inventory("hook", &logged(lab, "all")?));
    Ok(())
}

/// Plays as much as the interface allows, and closes it.
fn play<'lab>(lab: &'lab Lab<'lab>, interface: &Interface, cli: &Seen) -> Result<Box<dyn Connection + 'lab>> {
    let unconfined = if interface.sends_json { &[] } else { lab.part::<TerminalUi>()?.unconfined };
    let for_session = cli.for_session;
    let mut connection = interface.attend(lab, move |command| for_session(command.args(unconfined)))?;

    // The failure is first, so that hooks which nothing waits for have time to run.
    let prompt = format!("fail on {}", interface.id);
    let failed = lab.model().on(&prompt, [Step::fail(Fault::ServerError)]);
    connection.turn(lab, &prompt)?;

    let is_attended = interface.open_attended.is_some();
    let shell = |command: &str| if is_attended { (cli.asking_shell)(command) } else { Step::shell(command) };
    let file = lab.workspace().join(format!("{}.txt", interface.id));
    let mut steps = vec![
        Step::think("Look first."),
        Step::say("Starting."),
        shell("touch made && echo made"),
        shell("ls missing"),
        Step::write(file.to_string_lossy(), "Written."),
        Step::mcp(MCP_SERVER, "echo", json!({ "text": "Echoed." })),
    ];
    if is_attended {
        steps.push((cli.question)(&*failed.started()?));
    }
    begin(lab, &mut *connection, &format!("work on {}", interface.id), steps)?;
    finish(lab, &*connection)?;
    ensure!(file.exists(), "the edit was not made");

    // A terminal may put a subagent in the background, and then has no turn's end to wait for.
    if interface.sends_json {
        delegate(lab, &mut *connection, interface.id)?;
    }
    connection.close()?;
    Ok(connection)
}

/// The subagent is held until its parent waits for it, so that they always end in the same order.
fn delegate(lab: &Lab, connection: &mut dyn Connection, name: &str) -> Result<()> {
    let errand = format!("an errand for {name}");
    let child = lab.model().on(&errand, [Step::Hold, Step::say("Fetched.")]);
    let parent = begin(lab, connection, &format!("delegate on {name}"), vec![Step::subagent(errand)])?;
    let calls = 1 + usize::from(lab.stage().client().awaits_subagents_apart());
    lab.wait("the parent to wait for its subagent", || {
        connection.grant();
        (parent.requests().len() >= calls && !child.requests().is_empty()).then_some(())
    })?;
    child.release();
    finish(lab, connection)
}

/// The model is held until the prompt is in, so that the CLI asks nothing before then.
fn begin(lab: &Lab, connection: &mut dyn Connection, prompt: &str, steps: Vec<Step>) -> Result<Turn> {
    let turn = lab.model().on(prompt, [vec![Step::Hold], steps, vec![Step::say(LAST_WORDS)]].concat());
    connection.submit(prompt)?;
    turn.release();
    Ok(turn)
}

fn finish(lab: &Lab, connection: &dyn Connection) -> Result<()> {
    lab.wait("the turn to end with its last answer", || {
        connection.grant();
        let events = connection.events();
        let is_over = events.iter().any(|event| matches!(event, Event::End(_)));
        (is_over && events.contains(&Event::Answer(LAST_WORDS.into()))).then_some(())
    })
}
