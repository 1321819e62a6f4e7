//! What must be true of the registration table, and of the code around it.

use std::fs;
use std::path::Path;

use assert_cmd::Command;
use pinspike::TABLE;
use pinspike_lab::Kind;
use pinspike_records::{Record, Store};
use pinspike_runner::{Options, Registration, Runner};
use semver::Version;
use serde_json::Value;

fn pinspike() -> Command {
    Command::new(env!("CARGO_BIN_EXE_pinspike"))
}

fn record(row: &Registration) -> Record {
    let runner = Runner::new(TABLE, Store::new(None, &pinspike::RECORDS), Options::default(), &()).unwrap();
    runner.open(*row).unwrap().record
}

/// The crates of ours that a folder's manifest names.
fn dependencies(folder: &str) -> Vec<String> {
    let manifest: toml_edit::DocumentMut =
        fs::read_to_string(format!("{folder}/Cargo.toml")).unwrap().parse().unwrap();
    let names = manifest["dependencies"].as_table().unwrap().iter().map(|(name, _)| name);
    names.filter_map(|name| name.strip_prefix("pinspike-")).map(str::to_owned).collect()
}

#[test]
fn each_part_uses_only_those_above_it() {
    let layers = ["contract", "kit", "rig", "lab", "records", "render", "runner"];
    let mut allowed = Vec::from_iter(
        layers.iter().enumerate().map(|(index, layer)| (format!("harness/{layer}"), &layers[..index])),
    );
    allowed.push(("spikes/common".into(), &layers[..4]));
    for row in TABLE.0 {
        allowed.push((format!("providers/{}", row.id()), &layers[..2]));
        allowed.push((format!("spikes/{}", row.id()), &["contract", "kit", "rig", "lab", "spikes-common"]));
    }
    for (folder, allowed) in allowed {
        let others = Vec::from_iter(
            dependencies(&folder).into_iter().filter(|name| !allowed.contains(&name.as_str())),
        );
        assert_eq!(others, [""; 0], "{folder}");
    }
}

#[test]
fn a_stage_and_its_provider_agree_on_the_cli() {
    for row in TABLE.0 {
        let release = Version::new(1, 2, 3);
        let [stage, provider] = [row.stage.identity(), row.provider.identity()].map(|cli| {
            (
                cli.id,
                cli.command,
                cli.home_variable,
                cli.default_home,
                (cli.release)(&row.stage.version_line(&release)),
            )
        });
        assert_eq!((&stage, &stage.4), (&provider, &Some(release)));
    }
}

#[test]
fn every_check_has_an_id_of_its_own_says_why_and_points_at_source_that_exists() {
    for row in TABLE.0 {
        let (record, in_rust) = (record(row), row.checks());
        let described = record.runnable().filter(|check| check.steps.is_none());
        assert_eq!(
            described.count(),
            in_rust.iter().filter(|check| !check.upgrade).count(),
            "{} has an id twice",
            row.id()
        );
        for check in record.runnable() {
            assert!(!check.why.is_empty(), "{} does not say why", check.id);
            for source in &check.relied_on {
                assert!(Path::new(source.split(" (").next().unwrap()).exists(), "{}: {source}", check.id);
            }
        }
    }
}

#[test]
fn each_provider_as_an_outside_adapter_gets_the_verdicts_on_record() {
    for row in TABLE.0 {
        let record = record(row);
        let newest = record.pins.releases.keys().next_back().unwrap();
        let adapter = shlex::try_join([env!("CARGO_BIN_EXE_pinspike"), "provider", row.id()]).unwrap();
        let checks: Vec<_> =
            row.checks().into_iter().filter(|check| check.kind != Kind::Fact && !check.upgrade).collect();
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
