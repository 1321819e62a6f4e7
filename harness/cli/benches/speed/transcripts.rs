//! `read`, `usage` and `locate` on large inputs, beside jq. Each answer is first compared with jq's.

use std::fs;
use std::path::Path;
use std::process::Command;

use pinspike_contract::Event;

use crate::corpus::Session;
use crate::subject::Subject;
use crate::timing::{interleaved, print_row, shown, stdout, time, time_command};

const MB: usize = 1_000_000;

pub fn run(subject: &Subject) {
    let (session, home) = (Session::play(subject), subject.path("home"));
    for size in [10 * MB, 100 * MB] {
        read(subject, &session.long(&home, size), &format!("{} MB", size / MB));
    }
    usage(subject, &home, "100 MB, one file");
    for count in [2_000, 20_000] {
        fs::remove_dir_all(&home).unwrap();
        let input = format!("{count} files, {} MB", session.many(&home, count) / MB as u64);
        usage(subject, &home, &input);
        locate(subject, &home, &input);
    }
}

/// Times the command, the library and, if there is one, jq.
fn compare(
    subject: &Subject,
    input: &str,
    arguments: &[&str],
    library: &mut dyn FnMut() -> f64,
    mut jq: Option<&mut Command>,
) {
    let mut by_command = || time_command(&mut subject.operation(arguments));
    let has_jq = jq.is_some();
    let [command, library, jq] =
        interleaved(3, [&mut by_command, library, &mut || jq.as_deref_mut().map_or(0.0, time_command)]);
    let (jq, speed_up) =
        if has_jq { (shown(jq), format!("{:.1}x", jq / command)) } else { Default::default() };
    print_row(&[
        &subject.row.id(),
        &format!("`{}`", arguments[0]),
        &input,
        &shown(command),
        &shown(library),
        &peak_memory(subject, arguments),
        &jq,
        &speed_up,
    ]);
}

/// By GNU time, since a child of this process would start from this process's own peak.
fn peak_memory(subject: &Subject, arguments: &[&str]) -> String {
    let (operation, report) = (subject.operation(arguments), subject.path("peak"));
    time_command(
        Command::new("time")
            .args(["--format=%M", "--output"])
            .arg(&report)
            .arg(operation.get_program())
            .args(operation.get_args()),
    );
    format!("{} MB", fs::read_to_string(report).unwrap().trim().parse::<u64>().unwrap().div_ceil(1000))
}

fn read(subject: &Subject, file: &Path, input: &str) {
    let read = || subject.row.provider.read(file, 0).unwrap();
    let mut jq = Command::new("jq");
    jq.args(["--compact-output", &subject.settings.jq_read]).arg(file);
    let messages = read()
        .events
        .iter()
        .filter(|event| matches!(event, Event::User { .. } | Event::Assistant { .. }))
        .count();
    assert_eq!(messages, stdout(&mut jq).lines().count());
    compare(subject, input, &["read", file.to_str().unwrap()], &mut || time(read), Some(&mut jq));
}

fn usage(subject: &Subject, home: &Path, input: &str) {
    let usage = || subject.row.provider.meter().unwrap().usage(home, None).unwrap();
    let mut jq = Command::new("sh");
    jq.args(["-c", r#"find "$0" -type f -exec cat {} + | jq --null-input "$1""#])
        .arg(home)
        .arg(&subject.settings.jq_usage);
    assert_eq!(usage().tokens.output.to_string(), stdout(&mut jq).trim());
    compare(subject, input, &["usage", "--home", home.to_str().unwrap()], &mut || time(usage), Some(&mut jq));
}

/// Every session is in the one workspace, so each is a candidate.
fn locate(subject: &Subject, home: &Path, input: &str) {
    let workspace = subject.path("");
    let locate = || subject.row.provider.locate(home, &workspace).unwrap().unwrap();
    compare(
        subject,
        input,
        &["locate", workspace.to_str().unwrap(), "--home", home.to_str().unwrap()],
        &mut || time(locate),
        None,
    );
}
