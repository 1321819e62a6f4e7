//! Fetching releases, and what the cache survives.

use std::process::Command;

use pinspike_rig::releases::Platform;
use rustix::process::{Pid, Signal, kill_process, kill_process_group};

use crate::registry::Registry;
use crate::rooms::in_foreground;
use crate::scratch::{Outcome, PINSPIKE, Scratch, eventually};

#[test]
fn without_npm_a_live_check_is_unmeasured_and_nothing_is_recorded() {
    let scratch = Scratch::new();
    let mut record = scratch.command("record codex --only trust.prompt --only recipes.hazards");
    Outcome::of(record.env("PATH", "/nowhere").env("PINSPIKE_CACHE", "cache"))
        .exits(3)
        .says("npm, which is not on PATH");
    assert!(!scratch.path("records").exists());
}

#[test]
fn a_failed_or_tampered_download_is_discarded() {
    let faults = [
        (
            r#"echo '{"error":{"code":"ECONNRESET","summary":"socket hang up"}}'; exit 1"#,
            "socket hang up; check the network",
        ),
        (
            r#"echo '{"error":{"code":"ETARGET","summary":"No matching version with a date before 1/1/2026."}}'; exit 1"#,
            "newer than npm's `min-release-age`",
        ),
        (
            r#"echo '{"error":{"code":"E404","summary":"Not Found - GET https://mirror.invalid/a.tgz"}}'; exit 1"#,
            "Not Found - GET https://mirror.invalid/a.tgz",
        ),
        (r#"echo extra >> "$HERE/registry/$spec.tgz""#, "and was discarded"),
    ];
    for (fault, message) in faults {
        let registry = Registry::with("ee");
        registry.before("pack", fault);
        let before = registry.scratch.files("records");
        for command in ["record", "record codex@9.1.0", "fetch", "repin codex 9.1.0"] {
            registry.run(command).exits(3).says(message);
        }
        assert_eq!(registry.scratch.files("records"), before);
        assert_eq!([registry.cached("releases"), registry.cached("staging")].concat(), [""; 0]);
    }
}

#[test]
fn a_cached_pin_needs_no_npm_and_a_damaged_one_is_fetched_again() {
    let registry = Registry::with("e");
    registry.run("record").exits(0);
    registry.before("view", "exit 1");
    let binary = registry.run("fetch").exits(0).stdout;
    registry.run("check").exits(0);
    assert_eq!(registry.downloads(), 1);

    std::fs::remove_file(binary.trim()).unwrap();
    registry.run("check").exits(0);
    assert_eq!(registry.downloads(), 2);
}

#[test]
fn a_truncated_binary_is_fetched_again_or_else_blamed_on_the_cache() {
    let registry = Registry::with("e");
    registry.run("record").exits(0);
    let binary = registry.run("fetch").exits(0).stdout;
    std::fs::write(binary.trim(), "#!/bin/sh\n").unwrap();
    registry.before("pack", "exit 1");
    registry.run("check").exits(3).says("the copy in the cache at").says("is damaged");
    registry.before("pack", "");
    registry.run("check").exits(0);
}

#[test]
fn a_digest_is_pinned_in_whatever_form_npm_gives_it_or_with_none() {
    let answers = [r#"[$(cat "$HERE/registry/$spec.digest")]"#, r#"\"sha1-old=\""#, ""];
    for answer in answers {
        let registry = Registry::with("ee");
        let own = format!("9.1.0-{}", Platform::CURRENT);
        registry
            .before("view", &format!(r#"[ "$spec $3" = "{own} dist.integrity" ] && exec echo "{answer}""#));
        registry.run("init codex@9.1.0 --records fresh").exits(0);
        let digest = registry.scratch.read(&format!("registry/{own}.digest"));
        assert!(registry.scratch.read("fresh/codex/pins.toml").contains(&digest), "{answer}");
        registry.run("fetch codex@9.1.0").exits(0);
    }
}

#[test]
fn the_real_npm_downloads_in_a_project_for_other_tools_and_heeds_its_npmrc() {
    let scratch = Scratch::new();
    let engines = r#"{"packageManager": {"name": "pnpm"}, "runtime": {"name": "node", "version": ">=999"}}"#;
    scratch.write("package.json", format!(r#"{{"devEngines": {engines}}}"#));
    // Nothing listens at this port, so npm names it once it has got as far as asking.
    let closed = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    scratch
        .write(".npmrc", format!("@openai:registry=http://{closed}/\nfetch-retries=0\nnoproxy=127.0.0.1\n"));
    Outcome::of(scratch.command("fetch codex@0.154.0").env("PINSPIKE_CACHE", "cache"))
        .exits(3)
        .says(&closed.to_string());
}

#[test]
fn latest_is_never_deprecated_and_a_mistyped_prerelease_does_not_exist() {
    let registry = Registry::with("eee");
    registry.scratch.write("registry/9.2.0.deprecated", r#"["It loses data."]"#);
    registry.run("fetch codex@latest").exits(0).says("codex-9.1.0");
    registry
        .run("record codex@9.9.9-typo --records fresh --only recipes.hazards")
        .exits(2)
        .says("is not published");
    assert!(!registry.scratch.path("fresh").exists());
}

#[test]
fn a_download_leaves_alone_what_others_keep_in_the_cache_folder() {
    let registry = Registry::with("e");
    registry.scratch.write("cache/staging/site/index.html", "mine");
    registry.run("fetch").exits(0);
    assert_eq!(registry.scratch.read("cache/staging/site/index.html"), "mine");
}

#[test]
fn a_release_that_is_pinned_after_its_download_is_evicted_last() {
    let registry = Registry::with("eeee");
    registry.run("fetch codex@9.1.0").exits(0);
    let digest = |release| registry.scratch.read(&format!("registry/{release}-{}.digest", Platform::CURRENT));
    registry.scratch.edit("records/codex/pins.toml", "9.0.0", "9.1.0");
    registry.scratch.edit("records/codex/pins.toml", &digest("9.0.0"), &digest("9.1.0"));
    Outcome::of(registry.command("fetch codex@9.2.0..9.3.0").env("PINSPIKE_CACHE_MAX_MB", "1")).exits(0);
    assert_eq!(registry.cached("releases"), ["codex-9.1.0", "codex-9.3.0"]);
}

#[test]
fn a_range_keeps_the_cache_under_its_cap_and_keeps_the_pin() {
    let registry = Registry::with("eeeeee");
    Outcome::of(registry.command("record codex@9.0.0..latest").env("PINSPIKE_CACHE_MAX_MB", "1")).exits(0);
    assert_eq!(registry.scratch.files("records/codex/releases").len(), 6);
    let cached = registry.cached("releases");
    assert_eq!((cached.len(), cached[0].as_str()), (2, "codex-9.0.0"));
}

#[test]
fn a_download_that_is_killed_or_interrupted_leaves_no_entry_and_the_range_resumes() {
    for interrupt in [|id| kill_process(id, Signal::KILL), |id| kill_process_group(id, Signal::INT)] {
        let registry = Registry::with("eeo");
        let scratch = &registry.scratch;
        registry.before("pack", r#"case $spec in 9.2.*) echo half > "$5/half.tgz"; exec tail -f "$HERE/registry/versions" ;; esac"#);
        let mut run = in_foreground(&mut registry.command("record codex@9.0.0..latest"));
        eventually("two releases and half a download", || {
            scratch.path("records/codex/releases/9.1.0.json").exists()
                && scratch.path("records/codex/releases/9.0.0.json").exists()
                && !scratch.files("cache/staging").is_empty()
        });
        interrupt(Pid::from_child(&run)).unwrap();
        run.wait().unwrap();
        eventually("npm to end", || scratch.processes().is_empty());
        assert_eq!(registry.cached("releases"), ["codex-9.0.0", "codex-9.1.0"]);

        registry.before("pack", "");
        let resumed = registry.run("record codex@9.0.0..latest --format json").exits(0);
        assert_eq!(resumed.results(), ["login.status-stream changed stdout"]);
        assert_eq!((registry.downloads(), registry.cached("staging").len()), (3, 0));
        registry.run("check").exits(0);
    }
}

#[test]
fn two_runs_share_one_cache_and_one_records_folder() {
    let registry = Registry::with("eeeooo");
    std::thread::scope(|scope| {
        for range in ["9.0.0..9.4.0", "9.1.0..9.5.0"] {
            let registry = &registry;
            scope.spawn(move || registry.run(&format!("record codex@{range}")).exits(0));
        }
    });
    assert_eq!((registry.downloads(), registry.scratch.files("records/codex/releases").len()), (6, 6));
    registry.run("check codex@9.0.0..latest").exits(0);
}

/// Runs `script` with `folder` on a real disk of its own, of 200 KB, which holds what the folder did.
fn on_a_small_disk(registry: &Registry, folder: &str, script: &str) -> Outcome {
    let mount = format!(
        "mkdir -p {folder} && mv {folder} moved && mkdir {folder} && mount -t tmpfs -o size=200k tmpfs {folder}"
    );
    let mut command = Command::new("unshare");
    command.args([
        "--map-root-user",
        "--mount",
        "sh",
        "-c",
        &format!("{mount} && cp -a moved/. {folder} && {script}"),
        PINSPIKE,
    ]);
    let environment = registry.command("");
    Outcome::of(
        command
            .current_dir(registry.scratch.root())
            .envs(environment.get_envs().filter_map(|(name, value)| Some((name, value?)))),
    )
}

#[test]
fn a_full_disk_leaves_no_half_of_a_cache_entry() {
    let outcome = on_a_small_disk(
        &Registry::with("e"),
        "cache",
        r#""$0" fetch; echo "exit $?"; find cache -type f -size +0 | wc -l"#,
    );
    assert_eq!(outcome.says("make room there, or set PINSPIKE_CACHE").stdout, "exit 3\n0\n");
}

#[test]
fn a_full_disk_leaves_the_records_as_they_were() {
    let registry = Registry::with("eo");
    registry.run("record").exits(0);
    let script = r#"cat /dev/zero > records/filler; "$0" record codex@9.1.0; echo "exit $?"; rm records/filler; diff -r moved records"#;
    assert_eq!(
        on_a_small_disk(&registry, "records", script).exits(0).says("No space left").stdout,
        "exit 2\n"
    );
}

#[test]
fn a_full_disk_under_the_artifacts_changes_no_result() {
    let registry = Registry::with("e");
    registry.run("record").exits(0);
    on_a_small_disk(&registry, "target", r#"{ cat /dev/zero > target/filler; "$0" check; }"#)
        .exits(0)
        .says("1 ok");
}
