//! The harness fits a CLI that is unlike the real ones: no trust prompt, no terminal, sessions in a
//! database, and no provider.
//!
//! Under the name `pinspike`, this executable is pinspike with that CLI as its only row.

mod stage;

use std::fs;
use std::path::Path;
use std::process::{Command, ExitCode};

use assert_cmd::assert::OutputAssertExt;
use base64::prelude::{BASE64_STANDARD, Engine};
use include_dir::{Dir, include_dir};
use libtest_mimic::{Arguments, Trial};
use pinspike_lab::NoProvider;
use pinspike_runner::{Registration, Table};
use serde_json::{Value, json};
use sha2::{Digest, Sha512};

use self::stage::Toy;

static FACTS: Dir = include_dir!("$CARGO_MANIFEST_DIR/harness/cli/tests/toy/facts");
const TABLE: Table =
    Table(&[Registration { provider: &NoProvider(&Toy), stage: &Toy, spikes: stage::spikes, files: &FACTS }]);

/// Publishes two releases, and puts an `npm` that serves them in `bin`.
const PUBLISH: &str = r#"
mkdir package bin project && cp "$1" package/ && cp "$2" bin/pinspike
for release in 1.0.0 2.0.0; do printf $release > package/release && tar czf $release.tgz package; done
cat > bin/npm <<'END'
#!/bin/sh
tarball=${0%/bin/npm}/${2##*@}.tgz
case "$1 $3" in
  "view versions") echo '["1.0.0","2.0.0"]' ;;
  "view dist.integrity") cat "$tarball.digest" ;;
  "pack "*) cp "$tarball" "$5/" ;;
esac
END
chmod +x bin/npm"#;

fn main() -> ExitCode {
    if std::env::current_exe().unwrap().ends_with("pinspike") {
        return pinspike::run(TABLE);
    }
    let test = || {
        its_facts_are_recorded_compared_and_gated(tempfile::tempdir()?.path());
        Ok(())
    };
    let trial = Trial::test("its_facts_are_recorded_compared_and_gated", test);
    libtest_mimic::run(&Arguments::from_args(), vec![trial]).exit_code()
}

fn its_facts_are_recorded_compared_and_gated(root: &Path) {
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/harness/cli/tests/toy/toy.py");
    let mut publish = Command::new("sh");
    publish.args(["-ec", PUBLISH, "sh", source]).arg(std::env::current_exe().unwrap());
    publish.current_dir(root).assert().success();
    for tarball in ["1.0.0.tgz", "2.0.0.tgz"] {
        let digest = BASE64_STANDARD.encode(Sha512::digest(fs::read(root.join(tarball)).unwrap()));
        fs::write(root.join(format!("{tarball}.digest")), format!("\"sha512-{digest}\"")).unwrap();
    }
    let pinspike = |arguments: &str| {
        let mut command = Command::new(root.join("bin/pinspike"));
        command.env("PATH", format!("{}/bin:{}", root.display(), std::env::var("PATH").unwrap()));
        command.env("PINSPIKE_CACHE", root.join("cache")).current_dir(root.join("project"));
        command.args(arguments.split(' ')).assert()
    };

    pinspike("init toy@1.0.0 --only context.* --only rollout.*").success();
    pinspike("record toy@1.0.0..2.0.0").success();
    let values = |release: &str| {
        let path = root.join(format!("project/records/toy/releases/{release}.json"));
        let file: Value = serde_json::from_slice(&fs::read(path).unwrap()).unwrap();
        let checks = file["checks"].as_object().unwrap().iter();
        Value::from_iter(
            checks.map(|(id, entry)| (id, entry["value"].clone())).filter(|(_, value)| value != "n/a"),
        )
    };
    assert_eq!(values("1.0.0"), json!({ "context.notes": "ignored", "rollout.continue": "new-session" }));
    assert_eq!(values("2.0.0"), json!({ "context.notes": "sent", "rollout.continue": "same-session" }));
    let page = fs::read_to_string(root.join("project/records/toy/compat.md")).unwrap();
    assert!(page.contains("Is NOTES.md sent to the model?"), "{page}");

    pinspike("check").success();
    pinspike("diff toy 1.0.0 2.0.0").code(1);
    pinspike("repin toy 2.0.0").success();
    pinspike("check toy@2.0.0").success();
}
