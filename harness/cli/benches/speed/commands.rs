//! The commands that need no live check, each beside the thing that it should be small against.

use std::fs;
use std::path::Path;

use crate::live::cost;
use crate::subject::{PINSPIKE, Subject};
use crate::timing::{interleaved, print_row, shown, time_command};

/// The check in Rust whose steps `_twin.spike` repeats.
const TWIN: &str = "keys.ctrl-c-draft";

pub fn run(subject: &Subject) {
    let (id, target) = (subject.row.id(), subject.target(subject.newest_pin()));
    let compare = |name: &str,
                   rounds,
                   ours: &mut dyn FnMut() -> f64,
                   against: &str,
                   theirs: &mut dyn FnMut() -> f64| {
        let [ours, theirs] = interleaved(rounds, [ours, theirs]);
        print_row(&[
            &id,
            &format!("`{name}`"),
            &shown(ours),
            &format!("{against}, {}", shown(theirs)),
            &format!("{:.2}", ours / theirs),
        ]);
    };
    let command = |arguments: &[&str]| time_command(&mut subject.pinspike(arguments));

    let mut one_check = || cost(&mut subject.check(&target, &["--only", "keys.esc-working"])).wall;
    let (oldest, newest) = (subject.pins[0].to_string(), subject.newest_pin().to_string());
    let mut from_records = vec![
        vec!["list", id],
        vec!["fetch", id],
        vec!["diff", id, &oldest, &newest],
        vec!["report", id, "--artifacts", "none"],
    ];
    // With the pins alone on record, a bisect would download.
    let history = pinspike::RECORDS.get_file(format!("{id}/published.json"));
    from_records.extend(history.map(|_| vec!["bisect", id, "trust.wording", &oldest, &newest]));
    for arguments in from_records {
        compare(arguments[0], 5, &mut || command(&arguments), "one live check", &mut one_check);
    }
    write_source(&subject.path("source"), subject.row.stage.identity().command);
    let diff = ["diff", id, &oldest, &newest];
    let mut scan = || command(&[&diff[..], &["--scan", "source"]].concat());
    compare("diff --scan, 5,000 files", 5, &mut scan, "`diff` alone", &mut || command(&diff));

    let example = subject.row.files.get_file("_example.spike").unwrap().contents();
    let with_files = subject.path("with-files");
    fs::create_dir_all(with_files.join("spikes").join(id)).unwrap();
    (0..200).for_each(|number| {
        fs::write(with_files.join(format!("spikes/{id}/own-{number}.spike")), example).unwrap()
    });
    let mut list = || time_command(subject.pinspike(&["list", id]).current_dir(&with_files));
    compare("list, 200 .spike files", 9, &mut list, "with none", &mut || command(&["list", id]));

    let as_text = subject.settings_folder.join("_twin.spike");
    if as_text.exists() {
        let mut text = || command(&["try", as_text.to_str().unwrap(), &target]);
        let mut rust = || command(&["check", &target, "--only", TWIN]);
        compare("try FILE", 9, &mut text, "the same check in Rust", &mut rust);
    }

    let mut init = || {
        let _ = fs::remove_dir_all(subject.path("own"));
        command(&["init", id, "--records", "own"])
    };
    compare("init", 5, &mut init, "one live check", &mut one_check);

    // That check is one launch, up to the trust prompt.
    let mut one_launch = || {
        cost(&mut subject.check(&target, &["--only", "trust.wording"])).run["results"][0]["seconds"]
            .as_f64()
            .unwrap()
    };
    compare(
        "exec -- true",
        9,
        &mut || command(&["exec", &target, "--", "true"]),
        "one launch",
        &mut one_launch,
    );

    let adapter = shlex::try_join([PINSPIKE, "provider", id]).unwrap();
    let tier_1 = |options: &[&str]| cost(&mut subject.check(id, &[&["--tier", "1"], options].concat())).wall;
    compare(
        "check --tier 1 --adapter",
        3,
        &mut || tier_1(&["--adapter", &adapter]),
        "Tier 1 linked, all pins",
        &mut || tier_1(&[]),
    );
}

/// This project's own Rust files, repeated, and with the CLI's name in every path.
fn write_source(folder: &Path, command: &str) {
    let entries = walkdir::WalkDir::new(concat!(env!("CARGO_MANIFEST_DIR"), "/spikes")).into_iter().flatten();
    let sources =
        Vec::from_iter(entries.filter(|entry| entry.path().extension().is_some_and(|ending| ending == "rs")));
    for (number, source) in sources.iter().cycle().take(5000).enumerate() {
        let subfolder = folder.join(format!("{command}-{}", number / 50));
        fs::create_dir_all(&subfolder).unwrap();
        fs::copy(source.path(), subfolder.join(format!("{number}.rs"))).unwrap();
    }
}
