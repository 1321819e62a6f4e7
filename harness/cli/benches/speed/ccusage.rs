//! `usage` beside ccusage, with and without `--since`. Their totals are compared first.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use jiff::Timestamp;
use pinspike_contract::Usage;
use pinspike_rig::releases::Platform;
use serde_json::Value;

use crate::corpus::{INTERVAL, Session};
use crate::subject::Subject;
use crate::timing::{interleaved, print_row, shown, stdout, time_command};

const RELEASE: &str = "20.0.24";

pub fn run(subject: &Subject) {
    let Some(name) = &subject.settings.ccusage else { return };
    let (peer, session, home) = (install(), Session::play(subject), subject.path("home"));
    for count in [500, 5_000] {
        let input = format!("{count} files, {} MB", session.many(&home, count) / 1_000_000);
        let recent =
            Timestamp::now().checked_sub(INTERVAL * count as u32 / 4).unwrap().to_string()[..10].to_owned();
        for since in [None, Some(recent)] {
            let mut ours = subject.operation(&["usage", "--home", home.to_str().unwrap()]);
            let mut theirs = Command::new(&peer);
            theirs.args([name, "daily", "--json", "--offline", "--timezone", "UTC"]).env_clear();
            theirs.env("HOME", subject.path("")).env(subject.row.provider.identity().home_variable, &home);
            if let Some(day) = &since {
                ours.args(["--since", &format!("{day}T00:00:00Z")]);
                theirs.args(["--since", &day.replace('-', "")]);
            }
            assert_same_totals(&mut ours, &mut theirs);

            let (mut our_cpu, mut their_cpu) = (0.0, 0.0);
            let [ours, theirs] = interleaved(
                7,
                [&mut || timed(&mut ours, &mut our_cpu), &mut || timed(&mut theirs, &mut their_cpu)],
            );
            let [speed_up, by_cpu] = [theirs / ours, their_cpu / our_cpu].map(|ratio| format!("{ratio:.1}x"));
            let period = if since.is_some() { "`--since`" } else { "all" };
            print_row(&[
                &subject.row.id(),
                &input,
                &period,
                &shown(ours),
                &shown(theirs),
                &speed_up,
                &by_cpu,
            ]);
        }
        fs::remove_dir_all(&home).unwrap();
    }
}

/// Its native binary, so that Node's start-up is not held against it.
fn install() -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("ccusage");
    let options = ["install", "--no-save", "--ignore-scripts", &format!("ccusage@{RELEASE}"), "--prefix"];
    stdout(Command::new("npm").args(options).arg(&folder));
    let binary = folder.join(format!("node_modules/@ccusage/ccusage-{}/bin/ccusage", Platform::CURRENT));
    stdout(Command::new("chmod").arg("+x").arg(&binary));
    binary
}

fn assert_same_totals(ours: &mut Command, theirs: &mut Command) {
    let tokens = serde_json::from_str::<Usage>(&stdout(ours)).unwrap().tokens;
    let report: Value = serde_json::from_str(&stdout(theirs)).unwrap();
    let totals = ["totalTokens", "cacheReadTokens", "outputTokens"].map(|key| report["totals"][key].as_u64());
    assert!(tokens.output > 0);
    assert_eq!([tokens.input + tokens.output, tokens.cached_input, tokens.output].map(Some), totals);
}

/// The seconds that a command takes. Its CPU time is added to `cpu`.
fn timed(command: &mut Command, cpu: &mut f64) -> f64 {
    let before = children_cpu();
    let seconds = time_command(command);
    *cpu += children_cpu() - before;
    seconds
}

fn children_cpu() -> f64 {
    // SAFETY: all zeroes is a valid `rusage`, and the call writes only to it.
    let used = unsafe {
        let mut used: libc::rusage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_CHILDREN, &raw mut used);
        used
    };
    [used.ru_utime, used.ru_stime].iter().map(|time| time.tv_sec as f64 + time.tv_usec as f64 / 1e6).sum()
}
