//! One spike's run: a room and, for a `.spike` file, one more for each control.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use pinspike_contract::Description;
use pinspike_lab::spike_file::SpikeFile;
use pinspike_lab::{Answers, CheckId, Observation, Outcome, Setup};
use pinspike_records::{Entry, EvidenceIndex, Measurement};
use pinspike_rig::releases::CachedRelease;
use pinspike_rig::room::Reach;

use super::order::{Measured, Order};
use crate::Runner;
use crate::adapter::AdapterCommand;
use crate::job::{RoomJob, Task};

#[derive(Clone)]
pub(super) struct RoomRun<'a> {
    pub order: &'a Order<'a>,
    pub checks: Vec<CheckId>,
    pub file: Option<&'a SpikeFile>,
    pub adapter: Option<(AdapterCommand, Description)>,
    pub setup: Setup,
    pub reach: Reach,
    pub evidence: PathBuf,
    /// Kept from eviction until the last room that runs them is done.
    pub releases: Arc<Vec<CachedRelease>>,
}

impl RoomRun<'_> {
    pub fn run(self, runner: &Runner) -> Measured {
        let started = Instant::now();
        let Answers { mut observations, fixtures } = self.in_room(runner, None, &self.evidence);
        if let Some((file, seen)) = self.file.zip(observations.values_mut().next()) {
            for index in 0..file.control_count() {
                if matches!(seen.outcome, Outcome::Value(_)) {
                    let folder = self.evidence.join(format!("control-{}", index + 1));
                    let control =
                        self.in_room(runner, Some(index), &folder).observations.into_values().next();
                    *seen = file.controlled(seen.clone(), index, control.expect("a room answers each check"));
                }
            }
        }
        // The report may replay only what a checked download did with the linked provider.
        if runner.options.binary.is_none() && self.adapter.is_none() && !self.releases.is_empty() {
            let values = observations.iter().filter_map(|(id, seen)| Some((&**id, Entry::of(seen)?.value)));
            EvidenceIndex::note(&self.evidence, &values.collect());
        }
        runner.progress.advanced(&self.order.name(), &self.checks);
        let (evidence, time) =
            (self.evidence.is_dir().then_some(self.evidence), started.elapsed() / self.checks.len() as u32);
        let measurement =
            |(id, observation)| (id, Measurement { observation, evidence: evidence.clone(), time });
        Measured {
            checks: observations.into_iter().map(measurement).collect(),
            fixtures,
            ..Measured::default()
        }
    }

    fn in_room(&self, runner: &Runner, control: Option<usize>, evidence: &Path) -> Answers {
        let setup = Box::new(Setup { evidence: std::path::absolute(evidence).ok(), ..self.setup.clone() });
        let task = match self.file {
            Some(file) => Task::File {
                path: file.path.clone(),
                text: file.text.clone(),
                control,
                project: std::env::current_dir().unwrap_or_default(),
                setup,
            },
            None => Task::Spike { checks: self.checks.clone(), setup, adapter: self.adapter.clone() },
        };
        let job = RoomJob {
            provider: self.order.suite.row.id().to_owned(),
            deadline: runner.options.deadline,
            task,
        };
        let show = |step: &str| runner.progress.note(step);
        if self.order.show_steps {
            show(&format!(
                "{}{}",
                self.order.name(),
                control.map(|index| format!(", control {}", index + 1)).unwrap_or_default()
            ));
        }
        match runner.rooms.run::<Answers>(&job, self.reach.clone(), Some(evidence), &|step| {
            if self.order.show_steps {
                show(step)
            }
        }) {
            Ok(answer) => {
                *runner.cost.lock().unwrap() += answer.cost;
                answer.value
            }
            Err(error) => {
                let failed = self.checks.iter().map(|id| (id.clone(), Observation::unmeasured(&error)));
                Answers { observations: failed.collect(), ..Answers::default() }
            }
        }
    }
}
