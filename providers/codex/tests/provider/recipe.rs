use pinspike_codex::Codex;
use pinspike_contract::RecipeStep::Keys;
use pinspike_contract::{Intent, Provider, TurnState};

use crate::sandbox::Sandbox;

#[test]
fn a_command_waits_for_nothing_during_a_turn_or_if_it_quits() {
    let sandbox = Sandbox::new();
    let cli = sandbox.cli("").with_release("0.177.4".parse().unwrap());
    for (command, state) in [("/status", TurnState::Working), ("/quit", TurnState::Idle)] {
        let steps = Codex.recipe(&cli, &Intent::Command(command.into()), state).unwrap().steps;
        assert_eq!(steps, [Keys(format!("\x1b[200~{command}\x1b[201~")), Keys("\r".into())]);
    }
}
