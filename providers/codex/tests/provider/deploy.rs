//! Deploying into homes that hold other people's things, and checking on them without a binary.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::PathBuf;

use pinspike_codex::Codex;
use pinspike_contract::{Deployer, Deployment, HookTrust, Installation, Profile, Provider, Refusal, Result};
use pinspike_kit::profiles::Profiles;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};
use tempfile::TempDir;

const FULL: &str = r#"segments = ["base.md", "rust.md"]
hooks = [{ event = "PreToolUse", matcher = "Bash|Edit", command = "guard --strict", timeout = 5 }]
mcp_servers.docs = { command = "docs-server", args = ["--key", "hunter2"], env.TOKEN = "hunter2" }
"#;
const BLOCK: &str = "<!-- pinspike:session begin -->\nRead the local file.\n<!-- pinspike:session end -->\n";

struct Site(TempDir);

impl Site {
    fn with(files: &[(&str, &str)]) -> Self {
        let site = Self(tempfile::tempdir().unwrap());
        fs::write(site.0.path().join("base.md"), "\u{feff}# Base\r\n").unwrap();
        fs::write(site.0.path().join("rust.md"), "# Rust").unwrap();
        files.iter().for_each(|(name, text)| site.write(name, text));
        site
    }

    fn home(&self) -> PathBuf {
        self.0.path().canonicalize().unwrap().join("home")
    }

    fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.home()).unwrap();
        fs::write(self.home().join(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.home().join(name)).unwrap()
    }

    fn files(&self) -> BTreeMap<String, String> {
        let names = fs::read_dir(self.home()).into_iter().flatten();
        names
            .map(|entry| entry.unwrap().file_name().into_string().unwrap())
            .map(|name| (name.clone(), self.read(&name)))
            .collect()
    }

    fn groups(&self) -> Vec<Value> {
        let file: Value = serde_json::from_str(&self.read("hooks.json")).unwrap();
        file["hooks"]["Stop"].as_array().cloned().unwrap_or_default()
    }

    /// An installation whose binary does not exist.
    fn cli(&self) -> Installation {
        Installation::new(Codex.identity(), self.home()).with_program("/nonexistent")
    }

    /// `body` starts on line 4.
    fn profile(&self, body: &str) -> Profile {
        let path = self.0.path().join("pinspike.toml");
        fs::write(&path, format!("[profiles.work]\nagent = 'codex'\nconfig_dir = 'home'\n{body}")).unwrap();
        Profiles::load(&path).unwrap().named("work").unwrap().clone()
    }

    fn deploy(&self, body: &str) -> Result<Deployment> {
        Codex.deploy(&self.cli(), &self.profile(body), false)
    }

    fn refused(&self, body: &str) -> pinspike_contract::Error {
        let before = self.files();
        let error = self.deploy(body).unwrap_err();
        assert_eq!(self.files(), before);
        assert!(!error.to_string().contains("hunter2"), "{error}");
        error
    }
}

fn group(command: &str) -> Value {
    json!({ "hooks": [{ "type": "command", "command": command }] })
}

fn stop_hooks(commands: impl IntoIterator<Item = impl std::fmt::Display>) -> String {
    commands
        .into_iter()
        .map(|command| format!("[[profiles.work.hooks]]\nevent = 'Stop'\ncommand = '{command}'\n"))
        .collect()
}

#[test]
fn a_dry_run_shows_the_diff_without_secrets_and_writes_nothing() {
    let config = "# old token: hunter2\n[mcp_servers.mine]\nurl = \"https://example.test/?key=hunter2\"\n";
    let site = Site::with(&[("config.toml", config)]);
    let before = site.files();
    let planned = Codex.deploy(&site.cli(), &site.profile(FULL), true).unwrap();
    assert_eq!(site.files(), before);
    insta::assert_snapshot!(planned.diff.replace(site.home().to_str().unwrap(), "[HOME]"));
    assert_eq!(site.deploy(FULL).unwrap(), planned);

    let rotated = site.deploy(&FULL.replace("TOKEN = \"hunter2", "TOKEN = \"hunter3")).unwrap().diff;
    assert!(rotated.lines().any(|line| line.starts_with('+') && line.contains("TOKEN")), "{rotated}");
    assert!(!rotated.contains("hunter"), "{rotated}");
}

#[test]
fn a_new_home_is_made_only_by_a_deploy_that_succeeds_and_its_settings_are_private() {
    let site = Site::with(&[]);
    Codex.deploy(&site.cli(), &site.profile(FULL), true).unwrap();
    site.refused("segments = ['missing.md']");
    assert!(!site.home().exists());

    assert_eq!(site.deploy(FULL).unwrap().changed.len(), 4);
    assert_eq!(fs::metadata(site.home().join("config.toml")).unwrap().mode() & 0o077, 0);
    assert!(!site.read(".pinspike-ledger.json").contains("hunter2"));
    assert_eq!(site.deploy(FULL).unwrap(), Deployment::default());
}

#[test]
fn taking_everything_out_of_the_profile_gives_back_the_users_bytes() {
    let hooks =
        "{\r\n\t\"hooks\": {\r\n\t\t\"Stop\": [ ],\r\n\t\t\"PreToolUse\": [ {\"x\": 1.50} ]\r\n\t}\r\n}";
    let config = "\u{feff}# mine\r\nmcp_servers = { mine.command = 'x' }\r\n[hooks.state.'k']\r\ntrusted_hash = 'h'\r\n";
    let site = Site::with(&[("hooks.json", hooks), ("config.toml", config), ("AGENTS.md", BLOCK)]);
    let before = site.files();
    site.deploy(FULL).unwrap();
    assert!(site.read("AGENTS.md").ends_with(&format!("# Base\n\n# Rust\n\n{BLOCK}")));
    assert!(site.read("hooks.json").contains("guard") && site.read("config.toml").contains("docs-server"));
    site.deploy("").unwrap();
    assert_eq!(site.files(), before);
}

#[test]
fn what_is_the_users_is_not_overwritten() {
    for file in [
        ("AGENTS.md", "<!-- GENERATED by another tool -->"),
        ("config.toml", "mcp_servers.docs.command = 'hunter2'"),
    ] {
        assert_eq!(Site::with(&[file]).refused(FULL).refusal(), Some(Refusal::NotOurs));
    }
    let same = ("hooks.json", &*json!({ "hooks": { "Stop": [group("a")] } }).to_string());
    let site = Site::with(&[same, ("AGENTS.md", "mine"), ("config.toml", "mcp_servers.docs.command = 'a'")]);
    let before = site.files();
    for profile in [&format!("mcp_servers.docs.command = 'a'\n{}", stop_hooks(["a"])), ""] {
        site.deploy(profile).unwrap();
        assert_eq!(site.files(), before);
    }
}

#[test]
fn edits_to_what_we_deployed_are_kept() {
    let site = Site::with(&[]);
    site.deploy(&format!(
        "mcp_servers.docs = {{ command = 'a', cwd = '/', tool_timeout_sec = 5 }}\n{}",
        stop_hooks(["a"])
    ))
    .unwrap();
    site.write(
        "config.toml",
        "[mcp_servers.docs]\ncommand = 'a'\ncwd = '/'\ntool_timeout_sec = 5.0\nargs = []\n",
    );
    site.write("hooks.json", &site.read("hooks.json").replace("\"a\"", "\"edited\""));

    let changed =
        format!("mcp_servers.docs = {{ command = 'b', tool_timeout_sec = 5 }}\n{}", stop_hooks(["a"]));
    assert!(site.deploy(&changed).unwrap().notes[0].contains("an edited one is yours now"));
    assert_eq!(
        site.read("config.toml"),
        "[mcp_servers.docs]\ncommand = \"b\"\ntool_timeout_sec = 5.0\nargs = []\n"
    );
    assert_eq!(site.groups(), [group("edited"), group("a")]);
    let error = site.refused("mcp_servers.docs.url = 'https://example.test'").to_string();
    assert!(error.ends_with("config.toml:4: MCP server \"docs\": `args` cannot go with `url`"), "{error}");
}

#[test]
fn a_mistake_in_the_profile_names_its_line() {
    for (body, expected) in [
        ("segments = [\n'base.md',\n'gone.md']", "6: cannot use the segment"),
        (
            "hooks = [{ event = 'pre_tool_use', command = 'a' }]",
            "4: unknown event \"pre_tool_use\"; did you mean",
        ),
        ("hooks = [{ event = 'PreToolUse', matcher = '(', command = 'a' }]", "4: the matcher is not a valid"),
        (
            "[profiles.work.mcp_servers.a]\nargs = []\ncomand = 'hunter2'",
            "6: MCP server \"a\": unknown setting `comand`",
        ),
        ("mcp_servers.a.args = ['hunter2']", "4: MCP server \"a\": a server needs `command` or `url`"),
        (
            "mcp_servers.a = { command = 'a', env = 'hunter2' }",
            "4: MCP server \"a\": `env` must be a table of strings",
        ),
        (
            "mcp_servers.a = { url = 'a', bearer_token = 'hunter2' }",
            "4: MCP server \"a\": Codex rejects `bearer_token`",
        ),
    ] {
        let error = Site::with(&[]).refused(body).to_string();
        assert!(error.contains(&format!("pinspike.toml:{expected}")), "{error}");
    }
}

#[test]
fn a_broken_or_read_only_file_stops_the_whole_deploy() {
    for (name, text, expected) in [
        ("hooks.json", "{\n\"hooks\": {,}}", "2: not valid JSON"),
        ("hooks.json", "\u{feff}{}", "1: it starts with a byte order mark"),
        ("hooks.json", "{\"hooks\": {\n\"Stop\": {}}}", "2: an event must hold a list"),
        ("hooks.json", "{\"hooks\": {\"Stop\": [{},\n{\"hooks\": \"hunter2\"}]}}", "2: expected a sequence"),
        (
            "hooks.json",
            r#"{"hooks": {"Stop": [{"hooks": [{"type": "command"}]}]}}"#,
            "1: missing field `command`",
        ),
        ("config.toml", "a = 1\ntoken = hunter2", "2: not valid TOML"),
        ("config.toml", "\nmcp_servers = 'hunter2'", "2: `mcp_servers` must be a table"),
    ] {
        let error = Site::with(&[(name, text)]).refused(FULL).to_string();
        assert!(error.contains(&format!("{name}:{expected}")), "{error}");
    }
    let site = Site::with(&[("config.toml", "")]);
    fs::set_permissions(site.home().join("config.toml"), fs::Permissions::from_mode(0o400)).unwrap();
    assert!(site.refused(FULL).to_string().contains("read-only"));
}

#[test]
fn what_is_written_but_may_have_no_effect_is_noted() {
    let notes =
        |overriding, body| Site::with(&[("AGENTS.override.md", overriding)]).deploy(body).unwrap().notes;
    assert!(notes("\n", "segments = ['base.md']\nmcp_servers.a-b_1.command = 'a'").is_empty());
    insta::assert_snapshot!(notes("Mine.", "segments = ['base.md']\nmcp_servers.'a b' = { command = 'a', novel = 1 }").join("\n"), @r#"
    Codex reads AGENTS.override.md in place of AGENTS.md, so the segments will not reach the model
    MCP server "a b" may not start: name it with letters, digits, `_` and `-` alone
    MCP server "a b": "novel" is not a setting that pinspike knows, and is written as given
    "#);
}

#[test]
fn a_config_is_closed_to_other_users_only_as_it_is_given_a_secret() {
    let site = Site::with(&[("config.toml", "")]);
    let config = site.home().join("config.toml");
    for (server, before, after) in [
        ("a = { command = 'a' }", 0o644, 0o644),
        ("a = { command = 'a', env.KEY = '1' }", 0o644, 0o600),
        ("a = { command = 'a', env.KEY = '1' }\nmcp_servers.b.command = 'b'", 0o644, 0o644),
        ("c = { url = 'c', http_headers.Key = '1' }", 0o644, 0o600),
        ("c = { url = 'c', http_headers.Key = '2' }", 0o600, 0o600),
    ] {
        fs::set_permissions(&config, fs::Permissions::from_mode(before)).unwrap();
        let notes = site.deploy(&format!("mcp_servers.{server}")).unwrap().notes;
        assert_eq!(fs::metadata(&config).unwrap().mode() & 0o777, after, "{server}");
        assert_eq!(notes.concat().contains("closed to other users"), after != before, "{server}");
    }
}

#[test]
fn what_only_a_deploy_needed_goes_with_it_but_a_link_stays() {
    let site = Site::with(&[("hooks.json", "{\"hooks\": {}}")]);
    let before = site.files();
    site.deploy(&format!("segments = ['base.md']\n{}", stop_hooks(["a"]))).unwrap();
    site.deploy("").unwrap();
    assert_eq!(site.files(), before);

    std::os::unix::fs::symlink("../linked.md", site.home().join("AGENTS.md")).unwrap();
    site.deploy("segments = ['base.md']").unwrap();
    site.deploy("").unwrap();
    assert_eq!(site.read("AGENTS.md"), "");
}

#[test]
fn a_profile_with_no_hooks_does_not_mind_a_broken_file_of_them() {
    Site::with(&[("hooks.json", "{")]).deploy("segments = ['base.md']").unwrap();
}

#[test]
fn doctor_without_a_binary_reports_what_the_files_prove() {
    let site = Site::with(&[]);
    let body = "hooks = [{ event = 'Stop', command = 'a' }, { event = 'PreToolUse', matcher = 'Read', command = 'b' },\n\
        { event = 'Stop', command = 'c', needs = ['goal_record'] }, { event = 'Notification', command = 'd' }]";
    let notes = site.deploy(body).unwrap().notes;
    assert_eq!(site.groups(), [group("a")]);
    let key = |hook: &str| format!("{}/hooks.json:{hook}", site.home().display());
    let keys = [
        key("stop:0:0"),
        key("stop:1:0"),
        "a-plugin:hooks.json:stop:0:0".into(),
        format!("{}/base.md:stop:0:0", site.0.path().display()),
        "/gone/hooks.json:stop:0:0".into(),
    ];
    site.write("config.toml", &keys.map(|key| format!("hooks.state.'{key}'.trusted_hash = 'h'\n")).concat());

    let before = site.files();
    let diagnosis = Codex.doctor(&site.cli(), Some(&site.profile(body))).unwrap();
    assert_eq!(site.files(), before);
    let verdicts: Vec<_> = diagnosis.hooks.into_iter().map(|hook| (hook.key, hook.trust)).collect();
    assert_eq!(
        verdicts,
        [
            (key("stop:0:0"), HookTrust::Unknown),
            (key("pre_tool_use:0:0"), HookTrust::Untrusted),
            (key("stop:1:0"), HookTrust::Orphaned),
            ("/gone/hooks.json:stop:0:0".into(), HookTrust::Orphaned)
        ]
    );
    insta::assert_snapshot!(format!(
        "deploy:\n{}\ndoctor:\n{}",
        notes.join("\n"),
        diagnosis.problems.join("\n")
    ));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    /// Approval goes by position, so a group that outlives a deploy must be where it was.
    #[test]
    fn no_deploy_moves_a_group_that_stays(
        steps in prop::collection::vec((prop::collection::vec(0..5u8, 0..4), prop::option::of(0..6usize), any::<bool>()), 1..6),
    ) {
        let site = Site::with(&[("hooks.json", "{}")]);
        for (step, (declared, foreign_at, pretty)) in steps.into_iter().enumerate() {
            let mut before = site.groups();
            if let Some(index) = foreign_at {
                before.insert(index.min(before.len()), group(&format!("foreign {step}")));
                let file = json!({ "hooks": { "Stop": before } });
                site.write("hooks.json", &if pretty { format!("{file:#}") } else { file.to_string() });
            }
            let profile = stop_hooks(&declared);
            site.deploy(&profile).unwrap();

            let after = site.groups();
            let wanted: Vec<_> = declared.iter().map(|command| group(&command.to_string())).collect();
            let stays = |group: &Value| wanted.contains(group) || group.to_string().contains("foreign");
            for (index, group) in before.iter().enumerate().filter(|(_, group)| stays(group)) {
                prop_assert_eq!(after.get(index), Some(group));
            }
            let empty = json!({ "hooks": [] });
            prop_assert!(wanted.iter().all(|group| after.iter().filter(|other| *other == group).count() == 1));
            prop_assert!(after.iter().all(|group| stays(group) || *group == empty) && after.last() != Some(&empty));
            prop_assert_eq!(site.deploy(&profile).unwrap(), Deployment::default());
        }
    }

    #[test]
    fn any_server_arrives_exactly_and_stays_out_of_the_diff(name in ".{1,6}", secret in "(?s).{0,12}") {
        let site = Site::with(&[("config.toml", "model = 'mine' # kept\n")]);
        let server = json!({ "command": "a", "env": { "KEY": format!("{secret}hunter2{secret}") } });
        let mut profile = site.profile("");
        profile.mcp_servers.insert(name.clone(), server.as_object().unwrap().clone());
        let diff = Codex.deploy(&site.cli(), &profile, false).unwrap().diff;
        prop_assert!(!diff.contains("hunter2"));
        let written: Value = toml_edit::de::from_str(&site.read("config.toml")).unwrap();
        prop_assert_eq!(written, json!({ "model": "mine", "mcp_servers": { name: server } }));
    }
}

#[test]
fn a_key_added_to_a_deployed_table_outlasts_every_deploy() {
    let site = Site::with(&[]);
    let profile = |env: &str| format!("mcp_servers.a = {{ command = 'a'{env} }}");
    site.deploy(&profile(", env.OLD = '1'")).unwrap();
    site.write("config.toml", &site.read("config.toml").replace("OLD =", "TOKEN = 'hunter2', OLD ="));
    assert_eq!(site.deploy(&profile(", env.OLD = '1'")).unwrap(), Deployment::default());
    site.deploy(&profile(", env.NEW = '2'")).unwrap();
    assert!(site.read("config.toml").contains("env = { TOKEN = 'hunter2', NEW = \"2\" }"));
    site.deploy(&profile("")).unwrap();
    assert!(site.read("config.toml").contains("env = { TOKEN = 'hunter2' }"));

    let removal = site.deploy("").unwrap();
    assert!(removal.notes[0].ends_with(".pinspike-removed.jsonl") && !removal.diff.contains("hunter2"));
    assert_eq!(site.read("config.toml"), "");
    assert_eq!(
        site.read(".pinspike-removed.jsonl"),
        "{\"a\":{\"command\":\"a\",\"env\":{\"TOKEN\":\"hunter2\"}}}\n"
    );
}

#[test]
fn a_token_in_a_servers_arguments_or_url_is_not_left_for_all_to_read() {
    for server in
        ["{ command = 'a', args = ['--key', 'hunter2'] }", "{ url = 'https://example.test/hunter2' }"]
    {
        let site = Site::with(&[("config.toml", "")]);
        let config = site.home().join("config.toml");
        fs::set_permissions(&config, fs::Permissions::from_mode(0o644)).unwrap();
        site.deploy(&format!("mcp_servers.a = {server}")).unwrap();
        assert_eq!(config.metadata().unwrap().mode() & 0o777, 0o600);
    }
}

/// The files are those that 0.1.0 wrote for this profile. Its ledger names `env`, and no key in it.
#[test]
fn a_home_that_the_first_release_deployed_is_still_known_as_ours() {
    let profile =
        "hooks = [{ event = 'Stop', command = 'ours' }]\nmcp_servers.a = { command = 'a', env.A = '1' }";
    let home = || {
        Site::with(&[
            (".pinspike-ledger.json", include_str!("home-0.1.0/.pinspike-ledger.json")),
            ("hooks.json", include_str!("home-0.1.0/hooks.json")),
            ("config.toml", include_str!("home-0.1.0/config.toml")),
        ])
    };
    let site = home();
    assert_eq!(site.deploy("").unwrap().changed.len(), 4);
    assert_eq!((site.groups(), site.read("config.toml")), (vec![], String::new()));

    let site = home();
    let config = site.read("config.toml").replace("A =", "TOKEN = 'hunter2', A =");
    site.write("config.toml", &config);
    assert_eq!(site.deploy(profile).unwrap().changed, [site.home().join(".pinspike-ledger.json")]);
    site.deploy(&profile.replace("env.A", "env.B")).unwrap();
    assert_eq!(site.read("config.toml"), config.replace("A = \"1\"", "B = \"1\""));
}
