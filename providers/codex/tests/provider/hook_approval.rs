use pinspike_codex::Codex;
use pinspike_contract::{Deployer, HookTrust, Installation, Provider, Refusal, Spawn};

use crate::sandbox::{Sandbox, write};

/// Calls the first hook `trusted` if its scratch home holds the hash `good` under that home's own
/// path, and otherwise `modified`. It loads no other hook.
const SERVER: &str = r#"[ "$1" = app-server ] || exit 1
    read initialize; read initialized; read list
    key="$CODEX_HOME/hooks.json:stop:0:0"
    grep -qF "\"$key\" = { trusted_hash = \"good\" }" "$CODEX_HOME/config.toml" && trust=trusted || trust=modified
    echo '{"id": 1, "result": {}}'
    printf '{"id": 2, "result": {"data": [{"hooks": [{"key": "%s", "trustStatus": "%s"}], "warnings": ["%s"]}]}}\n' \
        "$key" $trust "skipping one in $CODEX_HOME/hooks.json \\\"hunter2\\\"""#;

/// A home with `count` hooks, the first of which has `state`.
fn home(count: usize, state: &str, binary: &str) -> (Sandbox, Installation) {
    let sandbox = Sandbox::new();
    let hooks = vec![r#"{"type": "command", "command": "true"}"#; count].join(",");
    let file = sandbox.home.join("hooks.json");
    write(&file, format!(r#"{{"hooks": {{"Stop": [{{"hooks": [{hooks}]}}]}}}}"#));
    write(sandbox.config(), format!("hooks.state.'{}:stop:0:0'.{state}", file.display()));
    let cli = sandbox.cli(binary).with_release("0.154.0".parse().unwrap());
    (sandbox, cli)
}

#[test]
fn the_binarys_verdict_outranks_a_stored_hash_and_decides_an_unattended_spawn() {
    for (state, binary, trust, refusal) in [
        ("trusted_hash = 'good'", SERVER, HookTrust::Trusted, None),
        ("trusted_hash = 'stale'", SERVER, HookTrust::Modified, Some(Refusal::UnapprovedHooks)),
        ("trusted_hash = 'stale'", "exit 1", HookTrust::Unknown, None),
        ("enabled = true", "exit 1", HookTrust::Untrusted, Some(Refusal::UnapprovedHooks)),
    ] {
        let (_sandbox, cli) = home(1, state, binary);
        let diagnosis = Codex.doctor(&cli, None).unwrap();
        assert_eq!((diagnosis.hooks[0].trust, diagnosis.problems), (trust, vec![]));
        let spawned = Codex.argv(&cli, &Spawn { unattended: true, ..Spawn::default() });
        assert_eq!(spawned.err().and_then(|error| error.refusal()), refusal, "{state}");
    }
}

#[test]
fn a_hook_that_the_binary_does_not_load_is_named_with_its_warning_and_no_quotation() {
    let (_sandbox, cli) = home(2, "trusted_hash = 'good'", SERVER);
    assert_eq!(
        Codex.doctor(&cli, None).unwrap().problems,
        [
            "Codex warns: skipping one in hooks.json",
            "hooks.json:stop:0:1 cannot fire: Codex does not load it"
        ]
    );
}
