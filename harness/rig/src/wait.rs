//! Waiting for a condition, under a deadline.

use std::sync::{Arc, Condvar, Mutex, Weak};
use std::time::{Duration, Instant};

use anyhow::{Result, bail};

/// Frames and requests wake a waiter at once. Files and exits announce nothing, so it also looks by
/// itself: soon after an event, which they tend to follow, and less often as the quiet lasts.
const FIRST_LOOK: Duration = Duration::from_millis(8);
const SLOWEST_LOOK: Duration = Duration::from_millis(64);

/// Something whose failure makes any wait pointless, such as the CLI having exited.
pub(crate) trait Alarm: Send + Sync {
    fn raised(&self) -> Option<String>;
}

/// Waits for conditions on anything in a room.
#[derive(Clone)]
pub struct Waiter(Arc<Shared>);

struct Shared {
    deadline: Duration,
    events: Mutex<u64>,
    changed: Condvar,
    alarms: Mutex<Vec<Weak<dyn Alarm>>>,
}

impl Waiter {
    pub fn new(deadline: Duration) -> Self {
        Self(Arc::new(Shared {
            deadline,
            events: Mutex::new(0),
            changed: Condvar::new(),
            alarms: Mutex::default(),
        }))
    }

    /// How long one wait may take.
    pub fn deadline(&self) -> Duration {
        self.0.deadline
    }

    /// Says that something has happened.
    pub fn wake(&self) {
        *self.0.events.lock().unwrap() += 1;
        self.0.changed.notify_all();
    }

    pub(crate) fn heed(&self, alarm: Weak<dyn Alarm>) {
        self.0.alarms.lock().unwrap().push(alarm);
    }

    /// Returns the first answer that `look` gives. `what` completes "waiting for …".
    pub fn until<T>(&self, what: &str, mut look: impl FnMut() -> Option<T>) -> Result<T> {
        let started = Instant::now();
        let mut pause = FIRST_LOOK;
        loop {
            let seen = *self.0.events.lock().unwrap();
            // Asked first, so that `look` sees all that happened before the alarm.
            let alarm = self.0.alarms.lock().unwrap().iter().find_map(|alarm| alarm.upgrade()?.raised());
            if let Some(found) = look() {
                return Ok(found);
            }
            if let Some(alarm) = alarm {
                bail!("while waiting for {what}, {alarm}");
            }
            if started.elapsed() > self.0.deadline {
                bail!("timed out after {:?} waiting for {what}", self.0.deadline);
            }
            let events = self.0.events.lock().unwrap();
            let (_events, wait) =
                self.0.changed.wait_timeout_while(events, pause, |events| *events == seen).unwrap();
            pause = if wait.timed_out() { (pause * 2).min(SLOWEST_LOOK) } else { FIRST_LOOK };
        }
    }
}
