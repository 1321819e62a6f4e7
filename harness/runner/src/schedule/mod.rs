//! Runs spikes in parallel rooms, and fetches the next release meanwhile.

mod errand;
mod order;
mod plan;

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, mpsc};
use std::thread;

use self::errand::Errand;
pub(crate) use self::order::{Measured, Order, Sighting};
pub(crate) use self::plan::evidence_name;
use crate::{Result, Session};

impl Session<'_> {
    /// Carries out `orders`, and hands each to `take` as soon as it is done.
    pub(crate) fn measure(
        &self,
        orders: &[Order],
        mut take: impl FnMut(&Order, Measured) -> Result<()>,
    ) -> Result<()> {
        let total: usize = orders.iter().map(|order| order.checks.len()).sum();
        if total == 0 {
            return Ok(());
        }
        self.rooms.isolation()?;
        self.progress.planned(total * self.options.repeat);
        // Holding one order ready means that the next downloads while this one is measured.
        let (ready, batches) = mpsc::sync_channel::<Vec<Errand>>(1);
        let errands = Mutex::new(batches.into_iter().flatten());
        let (done, finished) = mpsc::channel();
        let abandoned = AtomicBool::new(false);
        let is_abandoned = || abandoned.load(Ordering::Relaxed);

        let outcome = thread::scope(|scope| {
            let planner = scope.spawn(move || -> Result<()> {
                let mut offers = BTreeMap::new();
                for (index, order) in
                    orders.iter().enumerate().filter(|(_, order)| !order.checks.is_empty() && !is_abandoned())
                {
                    let row = order.record.row;
                    if !offers.contains_key(row.id()) {
                        offers.insert(row.id(), self.rooms.offers(row, self.options.adapter.as_ref())?);
                    }
                    let _ = ready.send(self.plan(order, &offers[row.id()], (index, done.clone()))?);
                }
                Ok(())
            });
            for _ in 0..self.options.jobs {
                scope.spawn(|| {
                    let next = || errands.lock().unwrap().next();
                    std::iter::from_fn(next).filter(|_| !is_abandoned()).for_each(|errand| errand.run(self));
                });
            }
            let taken = finished.iter().try_for_each(|(index, measured)| take(&orders[index], measured));
            abandoned.store(true, Ordering::Relaxed);
            taken.and(planner.join().expect("planning does not panic"))
        });
        self.cache.trim();
        outcome
    }
}
