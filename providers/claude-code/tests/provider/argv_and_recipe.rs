//! Command lines and key recipes.

use pinspike_claude_code::ClaudeCode;
use pinspike_contract::{Bypass, Intent, Provider, RecipeStep, Refusal, Result, Spawn, TurnState};
use pinspike_kit::keys::{PASTE_END, PASTE_START};
use proptest::prelude::*;

use crate::sandbox::{Sandbox, seeded};

fn argv(spawn: Spawn) -> Result<Vec<String>> {
    ClaudeCode.argv(&Sandbox::new().cli(), &spawn)
}

fn last_argument(prompt: &str) -> Result<String> {
    argv(Spawn { prompt: Some(prompt.into()), ..Spawn::default() }).map(|mut argv| argv.pop().unwrap())
}

fn steps(intent: Intent, state: TurnState) -> Result<Vec<RecipeStep>> {
    ClaudeCode.recipe(&Sandbox::new().cli(), &intent, state).map(|recipe| recipe.steps)
}

fn pasted(text: &str) -> Result<String> {
    let inside = |step: RecipeStep| match step {
        RecipeStep::Keys(keys) => Some(keys.strip_prefix(PASTE_START)?.strip_suffix(PASTE_END)?.to_owned()),
        _ => None,
    };
    Ok(steps(Intent::Reply(text.into()), TurnState::Idle)?.into_iter().find_map(inside).unwrap())
}

#[test]
fn each_posture_has_its_flags() {
    let levels = Bypass::ALL.map(|level| Spawn { bypass: Some(level), ..Spawn::default() });
    let unattended = Spawn {
        unattended: true,
        model: Some("opus[1m]".into()),
        effort: Some("max".into()),
        ..Spawn::default()
    };
    let spawns = [Spawn::default()].into_iter().chain(levels).chain([unattended]);
    insta::assert_snapshot!(Vec::from_iter(spawns.map(|spawn| argv(spawn).unwrap().join(" "))).join("\n"));
}

#[test]
fn what_cannot_be_passed_exactly_is_refused() {
    let none = Spawn::default;
    for (spawn, reason) in [
        (Spawn { unattended: true, bypass: Some(Bypass::Activate), ..none() }, Refusal::Unsupported),
        (Spawn { effort: Some("hihg".into()), ..none() }, Refusal::Unsupported),
        (Spawn { model: Some("--bg".into()), ..none() }, Refusal::UnsafeText),
        (Spawn { prompt: Some("a\0b".into()), ..none() }, Refusal::UnsafeText),
        (Spawn { prompt: Some("x".repeat(128 << 10)), ..none() }, Refusal::UnsafeText),
    ] {
        assert_eq!(argv(spawn).unwrap_err().refusal(), Some(reason));
    }
}

#[test]
fn a_prompt_is_padded_only_where_it_would_be_misread() {
    for intact in
        ["hello", "hi", "update the docs", "--help", "- one\n- two", "-p is wrong", "!ls", "/usr/bin is full"]
    {
        assert_eq!(last_argument(intact).unwrap(), intact);
    }
    for (prompt, padded) in [
        ("update", "update "),
        ("Udpate", "Udpate "),
        ("code", "code "),
        ("--bg", " --bg"),
        ("--settings=a b", " --settings=a b"),
    ] {
        assert_eq!(last_argument(prompt).unwrap(), padded);
    }
}

#[test]
fn a_reply_is_padded_only_where_the_composer_would_act_on_it() {
    for (text, padded) in [
        ("# a@b: c\\d", "# a@b: c\\d"),
        ("!ls", " !ls"),
        ("/usr/bin", " /usr/bin "),
        ("see @src", "see @src "),
        ("in C:\\", "in C:\\ "),
    ] {
        assert_eq!(pasted(text).unwrap(), padded);
    }
}

#[test]
fn text_that_can_never_be_a_message_is_refused_on_both_routes() {
    for text in ["", " \n", "/clear", "\n /cost now", "\u{feff}/cost", " exit ", ":wq"] {
        assert_eq!(pasted(text).unwrap_err().refusal(), Some(Refusal::UnsafeText), "{text:?}");
        assert_eq!(last_argument(text).unwrap_err().refusal(), Some(Refusal::UnsafeText), "{text:?}");
    }
}

#[test]
fn the_interrupt_and_the_clear_each_need_their_state() {
    let show = |intent, state| {
        steps(intent, state).map(|steps| serde_json::json!(steps)).map_err(|error| error.refusal())
    };
    insta::assert_snapshot!(
        format!(
            "{}\n{}",
            show(Intent::Interrupt, TurnState::Working).unwrap(),
            show(Intent::Clear, TurnState::Idle).unwrap()
        )
        .replace('\x7f', "\\u007f")
    );
    assert_eq!(show(Intent::Interrupt, TurnState::Idle), Err(Some(Refusal::WrongState)));
    assert_eq!(show(Intent::Clear, TurnState::Working), Err(Some(Refusal::WrongState)));
    assert_eq!(show(Intent::Command("cost".into()), TurnState::Idle), Err(Some(Refusal::UnsafeText)));
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn padding_is_only_ever_a_space_at_either_end(text in "[-!/@#:\\\\= a-cé]{1,8}") {
        for sent in [last_argument(&text), pasted(&text)].into_iter().flatten() {
            prop_assert!(sent.contains(&text) && sent.trim() == text.trim() && sent.len() <= text.len() + 2);
        }
    }
}

#[test]
fn a_command_is_one_line_that_starts_with_a_name() {
    let sandbox = Sandbox::new();
    let cli = sandbox.cli();
    for text in ["status", "/", "/ status", "/status\n!ls"] {
        let error = ClaudeCode.recipe(&cli, &Intent::Command(text.into()), TurnState::Idle).unwrap_err();
        assert_eq!(error.refusal(), Some(Refusal::UnsafeText), "{text}");
    }
}
