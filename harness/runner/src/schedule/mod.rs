//! Runs spikes in parallel rooms, and fetches the next release meanwhile.

mod order;
mod plan;
mod room_run;

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, mpsc};
use std::thread;

pub(crate) use self::order::{Measured, Order};
use self::plan::plan;
use self::room_run::RoomRun;
use crate::{Result, Runner};

/// Carries out `orders`, and hands each to `take` as soon as it is done, with its position.
pub(crate) fn measure(
    runner: &Runner,
    orders: &[Order],
    mut take: impl FnMut(usize, Measured) -> Result<()>,
) -> Result<()> {
    let total: usize = orders.iter().map(|order| order.checks.len()).sum();
    if total == 0 {
        return Ok(());
    }
    runner.rooms.isolation()?;
    runner.progress.planned(total * runner.options.repeat);
    // Holding one order ready means that the next downloads while this one is measured.
    let (ready, batches) = mpsc::sync_channel::<Vec<(usize, RoomRun)>>(1);
    let queue = Mutex::new(batches.into_iter().flatten());
    // An order's first message says how many of its rooms are to come, and each of those sends one more.
    let (sender, messages) = mpsc::channel::<(usize, Measured, Option<usize>)>();
    let abandoned = AtomicBool::new(false);
    let is_wanted = || !abandoned.load(Ordering::Relaxed);

    let outcome = thread::scope(|scope| {
        for sender in vec![sender.clone(); runner.options.jobs] {
            let next = || queue.lock().unwrap().next();
            scope.spawn(move || {
                for (index, room) in std::iter::from_fn(next).filter(|_| is_wanted()) {
                    let _ = sender.send((index, room.run(runner), None));
                }
            });
        }
        let planner = scope.spawn(move || -> Result<()> {
            let mut offers = BTreeMap::new();
            for (index, order) in
                orders.iter().enumerate().filter(|(_, order)| !order.checks.is_empty() && is_wanted())
            {
                let row = order.suite.row;
                if !offers.contains_key(row.id()) {
                    offers.insert(row.id(), runner.rooms.offers(row, runner.options.adapter.as_ref())?);
                }
                let (settled, rooms) = plan(runner, order, &offers[row.id()])?;
                let _ = sender.send((index, settled, Some(rooms.len())));
                let _ = ready.send(rooms.into_iter().map(|room| (index, room)).collect());
            }
            Ok(())
        });
        let mut open = BTreeMap::<usize, (Measured, usize)>::new();
        let taken = messages.iter().try_for_each(|(index, found, rooms)| {
            let (measured, awaited) = match open.remove(&index) {
                Some((mut measured, awaited)) => {
                    measured.absorb(found);
                    (measured, awaited - 1)
                }
                None => (found, rooms.expect("the plan comes first")),
            };
            if awaited == 0 {
                return take(index, measured);
            }
            open.insert(index, (measured, awaited));
            Ok(())
        });
        abandoned.store(true, Ordering::Relaxed);
        taken.and(planner.join().expect("planning does not panic"))
    });
    runner.downloads.cache.trim();
    outcome
}

/// The same, for a caller that needs all the results before it can use any.
pub(crate) fn measure_all(runner: &Runner, orders: &[Order]) -> Result<Vec<Measured>> {
    let mut all = Vec::from_iter(orders.iter().map(|_| Measured::default()));
    measure(runner, orders, |index, measured| {
        all[index] = measured;
        Ok(())
    })?;
    Ok(all)
}
