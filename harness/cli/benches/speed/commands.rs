//! The commands that need no live check, each beside the thing that it should be small against.

use crate::live::cost;
use crate::subject::{PINSPIKE, Subject};
use crate::timing::{interleaved, print_row, shown, time_command};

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
    let mut init = || {
        let _ = std::fs::remove_dir_all(subject.path("own"));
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
