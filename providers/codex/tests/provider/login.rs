use std::time::Duration;

use pinspike_codex::Codex;
use pinspike_contract::{Auth, AuthState, Installation, Login, LoginOptions, Refusal};

use crate::sandbox::{Sandbox, write};

/// A binary whose login shows a URL and a code, then runs `ending`.
fn cli(sandbox: &Sandbox, ending: &str) -> Installation {
    sandbox.cli(&format!(
        r#"if [ "$2" = status ]; then
            if [ -e "$CODEX_HOME/auth.json" ]; then echo 'Logged in using ChatGPT'; exit; fi
            echo 'Not logged in'; exit 1
        fi
        printf 'Welcome\n1. Open this\n  \033[94mhttps://issuer.example/device\033[0m\n\n2. Enter this\n  \033[94mAB-12\033[0m\n'
        {ending}"#
    ))
}

#[test]
fn shows_the_url_and_code_refuses_a_pasted_one_and_completes() {
    let sandbox = Sandbox::new();
    let mut login =
        Codex.start(&cli(&sandbox, r#"touch "$CODEX_HOME/auth.json""#), &LoginOptions::default()).unwrap();
    assert_eq!(
        (&*login.prompt().url, login.prompt().user_code.as_deref()),
        ("https://issuer.example/device", Some("AB-12"))
    );
    assert_eq!(login.submit_code("AB-12").unwrap_err().refusal(), Some(Refusal::PastedCode));
    assert_eq!(login.finish().unwrap().state, AuthState::In);
}

#[test]
fn each_other_ending_has_its_own_error() {
    for (ending, seconds, refusal) in [
        ("echo 'device auth failed with status 401' >&2; exit 1", 60.0, Some(Refusal::LoginDenied)),
        ("echo 'device auth timed out after 15 minutes' >&2; exit 1", 60.0, Some(Refusal::LoginExpired)),
        ("sleep 5", 0.05, Some(Refusal::LoginExpired)),
        ("echo 'device auth failed with status 503' >&2; exit 1", 60.0, None),
        ("exit 0", 60.0, None),
    ] {
        let sandbox = Sandbox::new();
        let options = LoginOptions { deadline: Duration::from_secs_f64(seconds), ..LoginOptions::default() };
        let error =
            Codex.start(&cli(&sandbox, ending), &options).and_then(|login| login.finish()).unwrap_err();
        assert_eq!(error.refusal(), refusal, "{ending}: {error}");
        assert!(!error.to_string().contains("AB-12"), "{error}");
    }
}

#[test]
fn an_existing_login_is_put_at_risk_only_by_force() {
    let sandbox = Sandbox::new();
    let (cli, login) = (cli(&sandbox, r#"rm "$CODEX_HOME/auth.json""#), sandbox.home.join("auth.json"));
    write(&login, "{}");
    let refused = Codex.start(&cli, &LoginOptions::default()).err().unwrap();
    assert_eq!(refused.refusal(), Some(Refusal::AlreadyLoggedIn));
    assert!(login.exists());

    Codex
        .start(&cli, &LoginOptions { force: true, ..LoginOptions::default() })
        .unwrap()
        .finish()
        .unwrap_err();
    assert!(!login.exists());
}

#[test]
fn a_failed_status_means_logged_out_only_where_the_home_is_missing() {
    let sandbox = Sandbox::new();
    let state = |said: &str| Codex.status(&sandbox.cli(&format!("echo '{said}' >&2; exit 1"))).unwrap().state;
    assert_eq!(state("that path does not exist"), AuthState::Out);
    assert_eq!(state("something else"), AuthState::Error);
    write(sandbox.config(), "");
    assert_eq!(state("that path does not exist"), AuthState::Error);
}
