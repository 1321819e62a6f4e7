//! `transcript.read` and `transcript.locate`, on transcripts that the real binary wrote.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use pinspike_contract::{Event, Operation, Transcript, TurnState};
use pinspike_lab::{
    Check, Lab, Observation, Outcome, SessionStore, Spike, TerminalUi, UnderTest, agree, demand,
};

use crate::rollout::{Conversation, Scripted, Untidy};
use crate::rotation::Rotation;

pub fn spikes() -> Vec<Spike> {
    // What they replay is recorded in a terminal.
    [read(), untidy().needs::<Untidy>(), locate()]
        .into_iter()
        .map(|spike| spike.needs::<TerminalUi>().needs::<SessionStore>())
        .collect()
}

fn read() -> Spike {
    let question =
        "Does each recorded transcript, and each prefix of it, read as the conversation that was scripted?";
    let check = Check::obligation("transcript.read", &[Operation::Read], question)
        .why("A host reads while the CLI writes. A reader that misses a dialect shows an empty chat, and one that reads two streams shows each message twice.");
    Spike::proof(check, |lab, provider| read_recordings(lab, provider, "conversation"))
}

fn untidy() -> Spike {
    let question = "Does the recording of a long, untidy session read right, whole and from any prefix?";
    let check = Check::obligation("transcript.untidy", &[Operation::Read], question)
        .why("It needs no binary, and shows whether a follower survives compactions, hooks and errors.");
    Spike::proof(check, |lab, provider| match lab.has_fixture("untidy") {
        true => read_recordings(lab, provider, "untidy"),
        false => Ok(Observation::of(Outcome::Absent)
            .citing("reason", "`record --only rollout.once` has not yet recorded it")),
    })
}

fn locate() -> Spike {
    let check = Check::obligation(
        "transcript.locate",
        &[Operation::Locate],
        "Is the newest transcript of that workspace found, and none before there is one?",
    )
    .why("A host that follows the wrong file shows another session's chat, or one that has stopped.");
    Spike::proof(check, locate_recordings)
}

fn read_recordings(lab: &Lab, provider: &UnderTest, prefix: &str) -> Result<Observation> {
    let conversations = lab.fixtures::<Conversation>(prefix)?;
    for (name, Conversation { script, files }) in &conversations {
        for (path, records) in files.in_home(lab.home()) {
            read_recording(lab, provider, &path, &records, script)
                .with_context(|| format!("the recording `{name}`"))?;
        }
    }
    Ok(Observation::holds()
        .citing("recordings", Vec::from_iter(conversations.iter().map(|(name, _)| name.as_str())).join(", ")))
}

fn read_recording(
    lab: &Lab,
    provider: &UnderTest,
    path: &Path,
    records: &[&str],
    script: &[Scripted],
) -> Result<()> {
    let store = lab.part::<SessionStore>()?;
    let write = |records, unfinished| (store.storage.write)(path, records, unfinished);
    write(records, None)?;
    let whole = provider.read(path, 0)?;
    agree(path.display(), script, &Scripted::of(&whole.events, script))?;
    agree(format!("the state of {}", path.display()), &TurnState::Idle, &whole.state)?;
    agree(format!("the cwd of {}", path.display()), &Some(lab.workspace()), &whole.cwd.as_deref())?;

    let ends_turn =
        |record: &str| serde_json::from_str(record).is_ok_and(|record| (store.turn_end)(&record).is_some());
    let turn_ends: Vec<_> = (0..records.len()).filter(|&line| ends_turn(records[line])).collect();
    let mut cuts: Vec<_> =
        (0..records.len()).step_by(records.len().div_ceil(6)).chain(turn_ends.iter().copied()).collect();
    cuts.sort_unstable();
    cuts.dedup();
    let prompts = script.iter().filter(|event| matches!(event, Scripted::User(_))).count();
    // Such as a compaction.
    let unprompted = turn_ends.len().saturating_sub(prompts);
    let mut seen_working = false;
    for cut in cuts {
        write(&records[..cut], Some(records[cut]))?;
        let case = || format!("cut in the middle of line {}", cut + 1);
        let part = provider.read(path, 0).with_context(case)?;
        let turns_ended = turn_ends.iter().filter(|&&line| line < cut).count().saturating_sub(unprompted);
        starts(&whole, &part, turns_ended, path).with_context(case)?;
        seen_working |= part.state == TurnState::Working;

        if provider.describe().capabilities.follow {
            write(records, None)?;
            let rest = provider.read(path, part.offset).with_context(case)?;
            agree(
                format!("{}, resumed at {}", path.display(), part.offset),
                &whole.events,
                &joined(part.events, rest.events),
            )
            .with_context(case)?;
        }
    }
    demand(seen_working, "no prefix, even one cut within a turn, reads as `working`")
}

/// A prefix gives the start of the whole chat, with at least the prompts of the turns that ended.
fn starts(whole: &Transcript, part: &Transcript, turns_ended: usize, path: &Path) -> Result<()> {
    let mut expected: Vec<_> = whole.events.iter().take(part.events.len()).cloned().collect();
    for (expected, found) in expected.iter_mut().zip(&part.events) {
        if let (Event::Tool { output, .. }, Event::Tool { output: None, .. }) = (expected, found) {
            *output = None;
        }
    }
    agree(path.display(), &expected, &part.events)?;
    let prompts = part.events.iter().filter(|event| matches!(event, Event::User { .. })).count();
    demand(prompts >= turns_ended, format!("{turns_ended} turns have ended, but {prompts} prompts were read"))
}

/// What a follower shows: a call that comes again replaces itself.
fn joined(mut shown: Vec<Event>, more: Vec<Event>) -> Vec<Event> {
    let call =
        |event: &Event| if let Event::Tool { call_id, .. } = event { Some(call_id.clone()) } else { None };
    for event in more {
        match shown.iter().position(|earlier| call(earlier).is_some() && call(earlier) == call(&event)) {
            Some(index) => shown[index] = event,
            None => shown.push(event),
        }
    }
    shown
}

fn locate_recordings(lab: &Lab, provider: &UnderTest) -> Result<Observation> {
    let Rotation { before, after, files } = lab.fixture("rotation")?;
    let (before, after) = (lab.home().join(before), lab.home().join(after));
    let finds = |case: &str, workspace: &Path, right: Option<&PathBuf>| {
        agree(case, &right, &provider.locate(workspace).context(case.to_owned())?.as_ref())
    };
    fs::create_dir_all(lab.home())?;
    finds("a home with no session", lab.workspace(), None)?;

    let write = lab.part::<SessionStore>()?.storage.write;
    let restore = |session: &Path| {
        files
            .in_home(lab.home())
            .filter(|(path, _)| path == session)
            .try_for_each(|(path, records)| write(&path, &records, None))
    };
    restore(&before)?;
    finds("one session", lab.workspace(), Some(&before))?;
    if before.is_file() {
        File::open(&before)?.set_modified(SystemTime::now() - Duration::from_secs(60))?;
    }
    restore(&after)?;
    finds("two sessions, from before and after a clear", lab.workspace(), Some(&after))?;
    finds("another workspace", &lab.repository("work-2")?, None)?;
    if provider.describe().operations.contains(&Operation::Read) {
        let session = |path| provider.read(path, 0).map(|transcript| transcript.session);
        demand(
            session(&before)? != session(&after)?,
            "the session has the same id before and after a clear",
        )?;
    }
    Ok(Observation::holds().citing("tried", "no session, one, two, and another workspace"))
}
