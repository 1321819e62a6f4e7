use std::time::Duration;

use pinspike_codex::Codex;
use pinspike_contract::{Catalog, ModelSource};

use crate::sandbox::Sandbox;

const ANSWER: &str = r#"echo '{"models": [{"slug": "a", "priority": 1, "visibility": "list"}]}'"#;

#[test]
fn only_a_prompt_and_successful_answer_with_a_listed_model_is_used() {
    for (script, seconds, source) in [
        (format!("[ \"$3\" = --bundled ] && {ANSWER}"), 60.0, ModelSource::Probe),
        (format!("{ANSWER}; exit 1"), 60.0, ModelSource::Fallback),
        (ANSWER.replace("list", "hide"), 60.0, ModelSource::Fallback),
        (format!("sleep 5; {ANSWER}"), 0.02, ModelSource::Fallback),
    ] {
        let sandbox = Sandbox::new();
        let models = Codex.models(&sandbox.cli(&script), Duration::from_secs_f64(seconds)).unwrap();
        assert_eq!(models.source, source, "{script}");
    }
}
