//! Watching the CLI's sessions grow.

use anyhow::Result;
use serde_json::Value;

use crate::{Lab, Session, SessionStore, TurnEnd};

impl Lab<'_> {
    /// The sessions in the config home, in the order that they were first seen.
    pub fn sessions(&self) -> Vec<Session> {
        let Ok(store) = self.part::<SessionStore>() else { return Vec::new() };
        let (mut followed, mut paths) = (self.followed.borrow_mut(), (store.list)(self.home()));
        followed.retain(|(session, _)| paths.contains(&session.path));
        paths.retain(|path| followed.iter().all(|(session, _)| session.path != *path));
        paths.sort();
        followed.extend(paths.into_iter().map(|path| (Session { path, ..Session::default() }, 0)));
        followed.iter_mut().for_each(|(session, offset)| (store.storage.read)(session, offset));
        followed.iter().map(|(session, _)| session.clone()).collect()
    }

    /// What `pick` makes of each record of each session.
    pub fn records<T>(&self, mut pick: impl FnMut(&Value) -> Option<T>) -> Vec<T> {
        self.sessions().iter().flat_map(|session| session.records.iter()).filter_map(&mut pick).collect()
    }

    /// Waits for a record of which `pick` makes something.
    pub fn wait_record<T>(&self, what: &str, mut pick: impl FnMut(&Value) -> Option<T>) -> Result<T> {
        self.wait(what, || self.records(&mut pick).into_iter().next())
    }

    /// How each recorded turn ended.
    pub fn turn_ends(&self) -> Vec<TurnEnd> {
        self.part::<SessionStore>().map(|store| self.records(store.turn_end)).unwrap_or_default()
    }

    /// Waits for the end of the next turn, given how many had ended before it.
    pub fn wait_turn_end(&self, ended_before: usize) -> Result<TurnEnd> {
        self.wait("the transcript to end the turn", || self.turn_ends().into_iter().nth(ended_before))
    }

    /// The session that mentions `marker`, once one does.
    pub fn session_with(&self, marker: &str) -> Result<Session> {
        let mentions =
            |session: &Session| session.records.iter().any(|record| record.to_string().contains(marker));
        self.wait(&format!("a transcript with {marker:?}"), || self.sessions().into_iter().find(mentions))
    }
}
