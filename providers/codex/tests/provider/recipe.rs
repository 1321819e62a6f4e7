use pinspike_codex::Codex;
use pinspike_contract::RecipeStep::Keys;
use pinspike_contract::{Intent, Provider, TurnState};
use pinspike_kit::keys::with_draft;

use crate::sandbox::Sandbox;

#[test]
fn a_command_waits_only_for_the_composer_during_a_turn_or_if_it_quits() {
    let sandbox = Sandbox::new();
    let cli = sandbox.cli("").with_release("0.177.4".parse().unwrap());
    for (command, state) in [("/status", TurnState::Working), ("/quit", TurnState::Idle)] {
        let steps = Codex.recipe(&cli, &Intent::Command(command.into()), state).unwrap().steps;
        assert_eq!(steps[..4], with_draft([]));
        assert_eq!(steps[4..], [Keys(format!("\x1b[200~{command}\x1b[201~")), Keys("\r".into())]);
    }
}
