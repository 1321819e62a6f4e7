//! What must be true of the registration table, and of the code around it.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use assert_cmd::Command;
use pinspike::TABLE;
use pinspike_lab::Kind;
use serde_json::Value;

fn pinspike() -> Command {
    Command::new(env!("CARGO_BIN_EXE_pinspike"))
}

#[test]
fn a_provider_depends_on_the_contract_alone() {
    for row in TABLE.0 {
        let manifest = fs::read_to_string(format!("providers/{}/Cargo.toml", row.id())).unwrap();
        let ours: Vec<_> = manifest.lines().filter(|line| line.starts_with("pinspike")).collect();
        assert_eq!(ours, ["pinspike-contract.workspace = true", "pinspike-kit.workspace = true"]);
    }
}

#[test]
fn every_provider_runs_every_common_spike() {
    for row in TABLE.0 {
        let own: BTreeSet<_> = row.checks().into_iter().map(|check| check.id).collect();
        assert_eq!(own.len(), row.checks().len(), "{} has an id twice", row.id());
        let common = pinspike_spikes_common::with_common([]).into_iter().flat_map(|spike| spike.checks);
        assert_eq!(Vec::from_iter(common.map(|check| check.id).filter(|id| !own.contains(id))), []);
    }
}

#[test]
fn every_check_says_why_and_points_at_source_that_exists() {
    for row in TABLE.0 {
        for check in row.checks() {
            assert!(!check.why.is_empty(), "{} does not say why", check.id);
            for source in row.relied_on(&check) {
                assert!(Path::new(source.split(" (").next().unwrap()).exists(), "{}: {source}", check.id);
            }
        }
    }
}

#[test]
fn each_provider_as_an_outside_adapter_gets_the_verdicts_on_record() {
    for row in TABLE.0 {
        let record = pinspike_runner::records::Store::new(None, &pinspike::RECORDS).open(*row).unwrap();
        let newest = record.pins.releases.keys().next_back().unwrap();
        let adapter = shlex::try_join([env!("CARGO_BIN_EXE_pinspike"), "provider", row.id()]).unwrap();
        let checks: Vec<_> = row.checks().into_iter().filter(|check| check.kind != Kind::Fact).collect();
        let mut check = pinspike();
        check.args(["check", &format!("{}@{newest}", row.id()), "--adapter", &adapter, "--format", "json"]);
        check
            .args(["--artifacts", "target/pinspike/as-adapter"])
            .args(checks.iter().flat_map(|check| ["--only", &*check.id]));

        let run: Value = serde_json::from_slice(&check.output().unwrap().stdout).unwrap();
        let results = run["results"].as_array().unwrap();
        assert_eq!(results.len(), checks.len());
        assert_eq!(
            Vec::from_iter(results.iter().filter(|result| result["value"] != result["recorded"])),
            Vec::<&Value>::new()
        );
    }
}

#[test]
fn every_command_has_an_example_and_completes() {
    let stdout = |arguments: &[&str]| {
        String::from_utf8(pinspike().args(arguments).assert().success().get_output().stdout.clone()).unwrap()
    };
    let completions = stdout(&["completions", "bash"]);
    for prefix in [&[][..], &["provider", "ID"]] {
        let help = stdout(&[prefix, &["--help"]].concat());
        let listed = help
            .lines()
            .skip_while(|line| *line != "Commands:")
            .skip(1)
            .map_while(|line| line.split_whitespace().next());
        let commands: Vec<_> = listed.filter(|command| *command != "help").collect();
        assert!(commands.len() > 10, "{help}");
        for command in commands {
            assert!(
                stdout(&[prefix, &[command, "--help"]].concat()).contains("\nExample"),
                "{command} has no example"
            );
            assert!(completions.contains(command));
        }
    }
}
