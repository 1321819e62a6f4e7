//! Every obligation and guarantee can fail: for each there is a provider with one flaw, which fails
//! it for its stated reason. Guarantees are tried on the newest pin.
//!
//! With `FLAW` set, this executable is pinspike over those providers. A test hands it to the real
//! pinspike as an outside adapter, so each flaw is tried on every row of the table.

mod capabilities;
mod catalog;
mod deploy;
mod files;
mod flawed;
mod hooks;
mod keys;
mod login;
mod scrub;
mod seed;
mod spawn;
mod transcript;
mod usage;

use std::process::{Command, ExitCode};

use libtest_mimic::{Arguments, Failed, Trial};
use pinspike::TABLE;
use pinspike_lab::Kind;
use pinspike_runner::{Registration, Table};
use serde_json::Value;

use self::flawed::{Flaw, Flawed};

fn flaws() -> Vec<Flaw> {
    let topics = [
        capabilities::flaws,
        catalog::flaws,
        deploy::flaws,
        hooks::flaws,
        keys::flaws,
        login::flaws,
        scrub::flaws,
        seed::flaws,
        spawn::flaws,
        transcript::flaws,
        usage::flaws,
    ];
    let for_each_check = |flaw: Flaw| {
        [flaw].into_iter().chain(flaw.also.iter().map(move |&(breaks, saying)| Flaw {
            breaks,
            saying,
            ..flaw
        }))
    };
    topics.into_iter().flat_map(|flaws| flaws()).flat_map(for_each_check).collect()
}

fn main() -> ExitCode {
    if let Ok(name) = std::env::var("FLAW") {
        let flaw = flaws().into_iter().find(|flaw| flaw.name == name).expect("a known flaw");
        let row = |row: &Registration| Registration {
            provider: Box::leak(Box::new(Flawed { sound: row.provider, flaw })),
            ..*row
        };
        return pinspike::run(Table(Vec::leak(TABLE.0.iter().map(row).collect())));
    }
    let mut trials = vec![Trial::test("each_check_has_a_flawed_provider", each_check_has_a_flaw)];
    for row in TABLE.0 {
        let offered = row.provider.describe().operations;
        let applies = |flaw: &Flaw| {
            row.checks().iter().any(|check| {
                &*check.id == flaw.breaks && check.calls().iter().all(|needed| offered.contains(needed))
            })
        };
        let trial = |flaw: Flaw| {
            Trial::test(format!("{}::{}::{}", row.id(), flaw.breaks, flaw.name), move || {
                is_caught(*row, flaw)
            })
        };
        trials.extend(flaws().into_iter().filter(applies).map(trial));
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn each_check_has_a_flaw() -> Result<(), Failed> {
    // A check on an upgrade runs only within a whole `repin`.
    let proofs = TABLE
        .0
        .iter()
        .flat_map(|row| row.checks())
        .filter(|check| check.kind != Kind::Fact && !check.upgrade);
    let untried: Vec<_> =
        proofs.map(|check| check.id).filter(|id| flaws().iter().all(|flaw| *flaw.breaks != **id)).collect();
    if untried.is_empty() { Ok(()) } else { Err(format!("no flawed provider for {untried:?}").into()) }
}

/// Every pin for an obligation, and the newest for a guarantee.
fn target(row: Registration, flaw: Flaw) -> Result<String, Failed> {
    if row.checks().iter().any(|check| *check.id == *flaw.breaks && check.kind == Kind::Obligation) {
        return Ok(row.id().to_owned());
    }
    let pins: toml_edit::DocumentMut =
        std::fs::read_to_string(format!("records/{}/pins.toml", row.id()))?.parse()?;
    let releases =
        pins["pins"].as_table().into_iter().flatten().flat_map(|(pin, _)| pin.parse::<semver::Version>());
    Ok(format!("{}@{}", row.id(), releases.max().ok_or("no pin")?))
}

fn is_caught(row: Registration, flaw: Flaw) -> Result<(), Failed> {
    let (program, artifacts) = (std::env::current_exe()?, tempfile::tempdir()?);
    let adapter = shlex::try_join([
        "env",
        &format!("FLAW={}", flaw.name),
        &program.to_string_lossy(),
        "provider",
        row.id(),
    ])?;
    let mut check = Command::new(env!("CARGO_BIN_EXE_pinspike"));
    check.args([
        "check",
        &target(row, flaw)?,
        "--only",
        flaw.breaks,
        "--format",
        "json",
        "--adapter",
        &adapter,
    ]);
    let output = check.arg("--artifacts").arg(artifacts.path()).output()?;

    let run: Value = serde_json::from_slice(&output.stdout)
        .map_err(|_| String::from_utf8_lossy(&output.stderr).into_owned())?;
    let results = run["results"].as_array().ok_or("no results")?;
    let caught =
        |result: &Value| result["status"] == "broken" && result["notes"].to_string().contains(flaw.saying);
    match results.iter().find(|result| !caught(result)) {
        None if !results.is_empty() && output.status.code() == Some(1) => Ok(()),
        missed => {
            Err(format!("expected `broken`, saying {:?}, but got {:#}", flaw.saying, missed.unwrap_or(&run))
                .into())
        }
    }
}
