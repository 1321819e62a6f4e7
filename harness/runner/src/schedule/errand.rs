//! One room's work, and gathering what it found.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, mpsc};
use std::time::Instant;

use pinspike_lab::Fixtures;
use pinspike_lab::{Answers, Observation};
use pinspike_rig::releases::CachedRelease;
use pinspike_rig::room::Reach;

use super::{Measured, Sighting};
use crate::Session;
use crate::job::RoomJob;

/// Where an order is sent when it is done, under its position among the orders.
pub(super) type Outbox = (usize, mpsc::Sender<(usize, Measured)>);

/// An order whose rooms are running. When the last lets go of it, it is done.
pub(super) struct Underway {
    pub name: String,
    pub measured: Mutex<Measured>,
    pub in_use: Vec<CachedRelease>,
    pub outbox: Outbox,
}

impl Drop for Underway {
    fn drop(&mut self) {
        self.in_use.clear();
        let (index, done) = &self.outbox;
        let _ = done.send((*index, std::mem::take(self.measured.get_mut().unwrap())));
    }
}

pub(super) struct Errand {
    pub order: Arc<Underway>,
    pub reach: Reach,
    pub job: RoomJob,
    pub checks: Vec<pinspike_lab::CheckId>,
    pub evidence: PathBuf,
}

impl Errand {
    pub fn run(self, session: &Session) {
        let started = Instant::now();
        let mut findings = match session.rooms.run::<Answers>(&self.job, self.reach, Some(&self.evidence)) {
            Ok(answer) => {
                *session.cost.lock().unwrap() += answer.cost;
                answer.value
            }
            Err(error) => {
                let failed =
                    self.checks.iter().map(|id| (id.clone(), Observation::unmeasured(format!("{error:#}"))));
                Answers { observations: failed.collect(), fixtures: Fixtures::new() }
            }
        };
        let evidence = self.evidence.is_dir().then_some(self.evidence);
        let time = started.elapsed() / self.checks.len() as u32;
        let mut measured = self.order.measured.lock().unwrap();
        measured.fixtures.append(&mut findings.fixtures);
        for (id, observation) in findings.observations {
            measured.add(id.to_string(), Sighting { observation, evidence: evidence.clone(), time });
        }
        session.progress.advanced(&self.order.name, &self.checks);
    }
}
