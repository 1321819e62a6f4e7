//! Taking times, and printing them.

use std::process::{Command, Stdio};
use std::time::Instant;

/// Runs each contender in turn, `rounds` times over, and returns the median of what each reports.
pub fn interleaved<const N: usize>(rounds: usize, mut contenders: [&mut dyn FnMut() -> f64; N]) -> [f64; N] {
    let rounds: Vec<[f64; N]> =
        (0..rounds).map(|_| contenders.each_mut().map(|contender| contender())).collect();
    std::array::from_fn(|index| median(rounds.iter().map(|round| round[index])))
}

pub fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values = Vec::from_iter(values);
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// The seconds that `work` takes.
pub fn time<T>(work: impl FnOnce() -> T) -> f64 {
    let started = Instant::now();
    std::hint::black_box(work());
    started.elapsed().as_secs_f64()
}

/// The seconds that a command takes, with its output thrown away. Exit status 1 is a result too.
pub fn time_command(command: &mut Command) -> f64 {
    command.stdout(Stdio::null()).stderr(Stdio::null());
    time(|| assert!(matches!(command.status().unwrap().code(), Some(0 | 1)), "{command:?} failed"))
}

/// What a command that must succeed prints.
pub fn stdout(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    assert!(output.status.success(), "{command:?}: {}{}", text(&output.stdout), text(&output.stderr));
    text(&output.stdout)
}

pub fn shown(seconds: f64) -> String {
    match seconds {
        ..0.0001 => format!("{:.0} µs", (seconds * 1e6).max(1.0)),
        ..0.01 => format!("{:.1} ms", seconds * 1e3),
        ..1.0 => format!("{:.0} ms", seconds * 1e3),
        _ => format!("{seconds:.2} s"),
    }
}

pub fn print_row(cells: &[&dyn std::fmt::Display]) {
    println!("| {} |", Vec::from_iter(cells.iter().map(|cell| cell.to_string())).join(" | "));
}
