//! Login status and logout.

use pinspike_claude_code::ClaudeCode;
use pinspike_contract::{Auth, AuthState};

use crate::sandbox::Sandbox;

#[test]
fn a_sound_state_file_lets_the_binary_be_asked() {
    let script = r#"[ "$2" = logout ] && rm "$CLAUDE_CONFIG_DIR/.claude.json"
        [ -e "$CLAUDE_CONFIG_DIR/.claude.json" ] && echo '{"loggedIn":true}' && exit
        echo '{"loggedIn":false}'; exit 1"#;
    let sandbox = Sandbox::with(&[(".claude.json", "{}"), ("fake.sh", script)]);
    let cli = sandbox.cli();
    let cli =
        cli.with_program("sh").with_launcher_argument(sandbox.path("home").join("fake.sh").to_str().unwrap());
    assert_eq!(ClaudeCode.status(&cli).unwrap().state, AuthState::In);
    assert_eq!(ClaudeCode.logout(&cli).unwrap().state, AuthState::Out);
}
