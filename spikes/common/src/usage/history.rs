//! Metering a history while it is played.

use std::time::SystemTime;

use anyhow::Result;
use pinspike_contract::Operation;
use pinspike_lab::{Check, Lab, Part, Spike, UnderTest};
use serde_json::json;

use super::cases::{Cases, Served, has_tokens};
use super::recordings::Metered;

/// The CLI's sessions say what each response used.
pub struct History {
    /// Plays sessions that are hard to meter.
    pub play: fn(&Lab, AfterEvent) -> Result<()>,
    /// The key under which a release records cache writes, if it does.
    pub cache_write_key: &'static str,
}

impl Part for History {
    const NAME: &str = "record of usage";
}

/// Called with the name of each event in a history, once the transcripts have all of it.
pub type AfterEvent<'a> = &'a mut dyn FnMut(&'static str) -> Result<()>;

pub(super) fn spike() -> Spike {
    let check = |id, question| Check::guarantee(id, &[Operation::Usage], question);
    let checks = [
        check(
            "usage.totals",
            "Does `usage` equal what the stand-in served, through resumes, retries, forks and the like?",
        )
        .why("No simple sum is right on all of them. Requests for a title or a summary may be left out."),
        check("usage.cache-writes", "Does `usage` tell cache writes from other input, where the files do?")
            .why("They have a price of their own."),
        check("usage.since", "Does `usage --since` count just what was served from then on?")
            .why("A resumed session's file holds older responses, and a fork's may give them a new time."),
    ];
    Spike::proofs(checks, play)
}

fn play(lab: &Lab, provider: &UnderTest) -> Result<()> {
    let (history, home) = (lab.part::<History>()?, lab.home());
    let (mut totals, mut writes, mut marks) = (Cases::default(), Cases::default(), Vec::new());
    (history.play)(lab, &mut |event| {
        let (served, metered, case) = (Served::so_far(lab), provider.usage(None)?, format!("after {event}"));
        totals.compare(&case, home, served.beside(&metered)?);
        // Figures by model are what gets priced, so beside them a missing count is 0.
        if !metered.left_out.contains(&"cache_write_input") || !metered.models.is_empty() {
            let recorded = lab.records(|record| Some(record.to_string().contains(history.cache_write_key)));
            let written =
                if recorded.contains(&true) { served.truth_for(&metered).cache_write_input } else { 0 };
            let counts = [written, metered.tokens.cache_write_input];
            writes.compare(&case, home, counts.map(|count| json!({ "cache_write_input": count })));
        }
        marks.push((case, SystemTime::now(), served));
        Ok(())
    })?;
    lab.keep_fixture("usage", &Metered::so_far(lab)?)?;
    lab.observe("usage.totals", || Ok(totals.verdict()));
    lab.observe("usage.cache-writes", || Ok(writes.verdict()));
    lab.observe("usage.since", || {
        let mut periods = Cases::default();
        for (case, time, before) in &marks {
            let metered = provider.usage(Some(*time))?;
            if has_tokens(&metered) {
                let case = format!("since {}, {case}", jiff::Timestamp::try_from(*time)?);
                periods.compare(case, home, Served::so_far(lab).since(before).beside(&metered)?);
            }
        }
        Ok(periods.verdict())
    });
    Ok(())
}
