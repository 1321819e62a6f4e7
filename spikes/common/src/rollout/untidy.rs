//! One long session in which everything happens, judged as it goes. Each kind of fault has its own
//! check, and is judged only on its own part of the session.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use pinspike_contract::{Operation, TurnState};
use pinspike_lab::{Check, Lab, Observation, Part, Session, Spike, UnderTest, agree};

use super::script::{Conversation, Scripted};
use crate::usage::meters_as_served;

/// A PNG of one pixel, in base64.
pub const PICTURE: &str =
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";

/// The CLI can be made to write a session with subagents, compactions, hooks, errors and the like.
pub struct Untidy {
    /// Plays it, and gives the referee a case for each [`Topic`].
    pub play: fn(&Lab, &mut Referee) -> Result<()>,
}

impl Part for Untidy {
    const NAME: &str = "untidy session";
}

/// A kind of fault, and so a check.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Topic {
    Words,
    Once,
    Failed,
    State,
    Killed,
    Sound,
    Moved,
    Metered,
}

impl Topic {
    const ALL: [Self; 8] = [
        Self::Words,
        Self::Once,
        Self::Failed,
        Self::State,
        Self::Killed,
        Self::Sound,
        Self::Moved,
        Self::Metered,
    ];

    fn check(self) -> Check {
        let read = |id, question| Check::guarantee(id, &[Operation::Read], question);
        match self {
            Self::Words => read("rollout.words", "Does `read` give all that the user wrote, and nothing else in their name?")
                .why("Words typed at an approval have no record of their own, and editors and hooks write as the user."),
            Self::Once => read("rollout.once", "Does `read` give each message once, through subagents, compactions and rewinds?")
                .why("A CLI writes some records a second time."),
            Self::Failed => read("rollout.failed", "Does a turn that the service failed end in a `failed` event?")
                .why("Without one, a host shows a prompt that was never answered, and no reason."),
            Self::State => read("rollout.state", "Is the state right, whatever began or ended the turn?")
                .why("Hooks and commands start turns that have no prompt, and end turns that have no answer."),
            Self::Killed => read("rollout.killed", "Is a session that was killed during a turn `idle`?")
                .why("The transcript never ends that turn, so a host would wait for ever."),
            Self::Sound => read("rollout.sound", "Does `read` take every file that the CLI wrote, with no record skipped?")
                .why("A turn may hold no message, and a reader that calls that damage hides the session."),
            Self::Metered => Check::guarantee("usage.untidy", &[Operation::Usage], "Does `usage` equal what the stand-in served in a long, untidy session?")
                .why("Hooks, errors, reviews and rewinds leave records that a short session does not."),
            Self::Moved => Check::guarantee("rotation.moved", &[Operation::Locate], "Is a session that moved found from both its old and its new folder?")
                .why("A host loses the chat just when the model enters a worktree."),
        }
    }
}

pub fn spike() -> Spike {
    Spike::proofs(Topic::ALL.map(Topic::check), untidy).needs::<Untidy>()
}

fn untidy(lab: &Lab, provider: &UnderTest) -> Result<()> {
    let mut referee =
        Referee { lab, provider, cases: BTreeMap::new(), counted: BTreeMap::new(), script: Vec::new() };
    (lab.part::<Untidy>()?.play)(lab, &mut referee)?;
    for session in lab.sessions() {
        referee.takes("each file at the end", &session.path)?;
    }
    for (topic, mut cases) in referee.cases {
        cases.dedup();
        lab.observe(&topic.check().id, || Ok(Observation::holds().citing("tried", cases.join("; "))));
    }
    Ok(())
}

/// Holds the provider to what has been played. A wrong answer breaks that topic's check and lets the
/// session go on. Its methods fail once no check is left to answer.
pub struct Referee<'a> {
    lab: &'a Lab<'a>,
    provider: &'a UnderTest<'a>,
    cases: BTreeMap<Topic, Vec<&'static str>>,
    /// How many events the provider last gave for each file, unless it refused it.
    counted: BTreeMap<PathBuf, Option<usize>>,
    script: Vec<Scripted>,
}

impl Referee<'_> {
    /// Since the last such case, the chat in `file` has grown by exactly these events.
    pub fn adds(&mut self, topic: Topic, case: &'static str, file: &Path, added: &[Scripted]) -> Result<()> {
        self.script.extend_from_slice(added);
        let read = self.provider.read(file, 0);
        let count = read.as_ref().ok().map(|read| read.events.len());
        let before = self.counted.insert(file.to_owned(), count).unwrap_or(Some(0));
        self.judge(topic, case, |_| {
            let events = read?.events;
            let start = before.unwrap_or(events.len().saturating_sub(added.len())).min(events.len());
            agree(file.display(), added, &Scripted::of(&events[start..], added))
        })
    }

    pub fn is(&mut self, topic: Topic, case: &'static str, file: &Path, state: TurnState) -> Result<()> {
        self.judge(topic, case, |provider| agree(file.display(), &state, &provider.read(file, 0)?.state))
    }

    /// The provider reads `file`, and skips nothing.
    pub fn takes(&mut self, case: &'static str, file: &Path) -> Result<()> {
        self.judge(Topic::Sound, case, |provider| {
            agree(format!("the records skipped in {}", file.display()), &0, &provider.read(file, 0)?.skipped)
        })
    }

    pub fn locates(&mut self, case: &'static str, workspaces: &[&Path], file: &Path) -> Result<()> {
        self.judge(Topic::Moved, case, |provider| {
            let finds =
                |folder: &&Path| agree(folder.display(), &Some(file), &provider.locate(folder)?.as_deref());
            workspaces.iter().try_for_each(finds)
        })
    }

    /// Every response so far is stored, and the provider counts each once.
    pub fn meters(&mut self, case: &'static str) -> Result<()> {
        let lab = self.lab;
        self.judge(Topic::Metered, case, |provider| meters_as_served(lab, provider).map(drop))
    }

    /// Keeps `session`, which holds every event so far, as the fixture `untidy`.
    pub fn keep(&self, session: Session) -> Result<()> {
        self.lab.keep_fixture(
            "untidy",
            &Conversation { script: self.script.clone(), files: self.lab.recorded(&[session])? },
        )
    }

    fn judge(
        &mut self,
        topic: Topic,
        case: &'static str,
        look: impl FnOnce(&UnderTest) -> Result<()>,
    ) -> Result<()> {
        self.cases.entry(topic).or_default().push(case);
        let id = topic.check().id;
        if self.lab.wants(&id)
            && let Err(fault) = look(self.provider).context(case)
        {
            self.lab.observe(&id, || Err(fault));
        }
        ensure!(Topic::ALL.iter().any(|topic| self.lab.wants(&topic.check().id)), "every check is answered");
        Ok(())
    }
}
