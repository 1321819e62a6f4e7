//! Live checks: a few against a script that does the same, and a whole pin against its CPU time.

use std::process::Command;

use serde_json::Value;

use crate::subject::Subject;
use crate::timing::{interleaved, median, print_row, shown, stdout, time};

/// What one passing run of `check` cost.
pub struct Cost {
    pub wall: f64,
    pub harness: f64,
    pub children: f64,
    pub memory: f64,
    pub run: Value,
}

pub fn cost(check: &mut Command) -> Cost {
    let mut printed = String::new();
    let wall = time(|| printed = stdout(check));
    let run: Value = serde_json::from_str(&printed).unwrap();
    let figure = |name: &str| run["cost"][name].as_f64().unwrap();
    Cost {
        wall,
        harness: figure("harness_cpu_seconds"),
        children: figure("children_cpu_seconds"),
        memory: figure("harness_peak_mb"),
        run,
    }
}

fn harness_share(costs: &[Cost]) -> String {
    format!("{:.1}%", 100.0 * median(costs.iter().map(|cost| cost.harness / cost.children)))
}

pub fn against_baseline(subject: &Subject) {
    let Some(baseline) = &subject.settings.baseline else { return };
    let options: Vec<_> =
        baseline.checks.iter().flat_map(|check| ["--only", check]).chain(["--tier", "2"]).collect();
    let script = subject.settings_folder.join(&baseline.script);
    for target in subject.pins.iter().map(|pin| subject.target(pin)) {
        let binary = stdout(&mut subject.pinspike(&["fetch", &target]));
        let mut costs = Vec::new();
        let mut ours = || costs.push_mut(cost(&mut subject.check(&target, &options))).wall;
        // In a room too, so that it has no network and the same in-memory disk.
        let mut theirs = || {
            let mut lent = subject.pinspike(&[
                "exec",
                &target,
                "--require-sealed",
                "--",
                "env",
                "TMPDIR=/var/tmp",
                "python3",
            ]);
            serde_json::from_str::<Value>(&stdout(lent.arg(&script).arg(binary.trim()))).unwrap()["total"]
                .as_f64()
                .unwrap()
        };
        let [ours, theirs] = interleaved(5, [&mut ours, &mut theirs]);
        print_row(&[
            &target,
            &shown(ours),
            &shown(theirs),
            &format!("{:.1}x", theirs / ours),
            &harness_share(&costs),
        ]);
    }
}

pub fn whole_pins(subject: &Subject) {
    let cores = std::thread::available_parallelism().unwrap().get() as f64;
    for target in subject.pins.iter().map(|pin| subject.target(pin)) {
        let costs: Vec<_> = (0..3).map(|_| cost(&mut subject.check(&target, &["--tier", "2"]))).collect();
        let typical = |figure: &dyn Fn(&Cost) -> f64| median(costs.iter().map(figure));
        let ratio = format!("{:.2}", typical(&|cost| cost.wall * cores / cost.children));
        let memory = format!("{:.0} MB", costs.iter().map(|cost| cost.memory).fold(0.0, f64::max));
        print_row(&[
            &target,
            &shown(typical(&|cost| cost.wall)),
            &shown(typical(&|cost| cost.children / cores)),
            &ratio,
            &harness_share(&costs),
            &memory,
        ]);
    }
}
