//! Each operation's answer, as text for people.

use std::path::PathBuf;

use pinspike_contract::{
    AuthState, AuthStatus, Deployment, Description, Diagnosis, Event, HookTrust, LoginPrompt, Models, Recipe,
    RecipeStep, Tokens, Transcript, Usage,
};
use serde::Serialize;
use serde_json::json;

/// What `doctor` says of credentials: no CLI stores anything from which their freshness follows.
pub const CREDENTIALS: &str = "n/a";

pub fn lines(items: impl IntoIterator<Item = impl std::fmt::Display>) -> String {
    items.into_iter().map(|item| format!("{item}\n")).collect()
}

/// The name under which a value appears in JSON.
fn word(value: impl Serialize) -> String {
    json!(value).as_str().unwrap_or_default().to_owned()
}

pub fn description(description: &Description) -> String {
    let capabilities = json!(description.capabilities);
    let offered = capabilities.as_object().into_iter().flatten().filter(|(_, value)| **value == true);
    let facts = [
        ("operations", Vec::from_iter(description.operations.iter().map(word)).join(" ")),
        ("capabilities", Vec::from_iter(offered.map(|(name, _)| name.as_str())).join(" ")),
        ("context file", description.context_file.clone().unwrap_or("none".into())),
        ("login flow", description.login_flow.map_or("none".into(), word)),
    ];
    let patterns = description.scrub_patterns.iter().map(|pattern| ("scrub pattern", pattern.clone()));
    lines(
        facts.into_iter().chain(patterns).map(|(label, value)| format!("{:15}{value}", format!("{label}:"))),
    )
}

pub fn shell_line(words: &[String]) -> String {
    lines(shlex::Quoter::new().allow_nul(true).join(words.iter().map(String::as_str)))
}

pub fn changes(paths: &[PathBuf], verb: &str) -> String {
    if paths.is_empty() {
        "nothing to change\n".into()
    } else {
        lines(paths.iter().map(|path| format!("{verb} {}", path.display())))
    }
}

pub fn chat(transcript: &Transcript) -> String {
    let entry = |label: &str, text: &str| {
        format!("{label:>11}  {}\n", text.trim_end().replace('\n', "\n             "))
    };
    let show = |event: &Event| match event {
        Event::User { text } => entry("user", text),
        Event::Assistant { text } => entry("assistant", text),
        Event::Thinking { text } => entry("thinking", text),
        Event::Interrupted { text } => entry("interrupted", text),
        Event::Failed { text } => entry("failed", text),
        Event::Tool { text, name, output, .. } => {
            entry("tool", &format!("{name} {text}"))
                + &output.as_ref().map(|output| entry("output", output)).unwrap_or_default()
        }
    };
    let end = format!(
        "{} (offset {}, {} records skipped)",
        word(transcript.state),
        transcript.offset,
        transcript.skipped
    );
    transcript.events.iter().map(show).chain([entry("state", &end)]).collect()
}

pub fn recipe(recipe: &Recipe) -> String {
    lines(recipe.steps.iter().map(|step| match step {
        RecipeStep::Keys(keys) => format!("send {}", json!(keys)),
        RecipeStep::PauseMs(pause) => format!("pause {pause} ms"),
        RecipeStep::UntilShown(text) => format!("wait until the screen shows {}", json!(text)),
        RecipeStep::UntilGone(text) => format!("wait until the screen does not show {}", json!(text)),
    }))
}

pub fn status(status: &AuthStatus) -> String {
    match (status.state, &status.method) {
        (AuthState::In, Some(method)) => format!("logged in ({method})\n"),
        (AuthState::In, None) => "logged in\n".into(),
        (AuthState::Out, _) => "logged out\n".into(),
        (AuthState::Error, _) => "error: the CLI could not tell; its credentials may be damaged\n".into(),
    }
}

pub fn login_prompt(LoginPrompt { url, user_code }: &LoginPrompt) -> String {
    user_code.as_ref().map_or(format!("open {url}\n"), |code| format!("open {url} and enter {code}\n"))
}

pub fn models(found: &Models) -> String {
    let width = found.models.iter().map(|model| model.slug.len()).max().unwrap_or(0);
    let models = found.models.iter().map(|model| {
        let mark = |effort: &String| {
            if model.default_effort.as_ref() == Some(effort) { format!("[{effort}]") } else { effort.clone() }
        };
        format!("{:width$}  {}", model.slug, Vec::from_iter(model.efforts.iter().map(mark)).join(" "))
    });
    lines(models.chain([format!("source: {}", word(found.source))]))
}

pub fn deployment(Deployment { changed, diff, notes }: &Deployment, dry_run: bool) -> String {
    let (diff, verb) = if dry_run { (diff.as_str(), "would change") } else { ("", "changed") };
    [diff.replace("\r\n", "\n"), changes(changed, verb), lines(notes)].concat()
}

pub fn diagnosis(profile: Option<&str>, home: &str, Diagnosis { hooks, problems }: &Diagnosis) -> String {
    let line = |label: &str, text: &str| format!("  {label:12} {text}");
    let mut report = vec![profile.map_or(home.to_owned(), |name| format!("{name} ({home})"))];
    report.extend(hooks.iter().map(|hook| line(&word(hook.trust), &hook.key)));
    report.extend(problems.iter().map(|problem| line("problem", problem)));
    report.push(line("credentials", CREDENTIALS));
    if hooks.iter().any(|hook| matches!(hook.trust, HookTrust::Untrusted | HookTrust::Modified)) {
        report.push(line("next", "start the CLI in this home, and approve the hooks when it asks"));
    }
    lines(report)
}

pub fn usage(usage: &Usage) -> String {
    let row = |name: &str, tokens: Tokens, cost: Option<f64>| {
        let count = |number| indicatif::HumanCount(number).to_string();
        let cost = cost.map_or("-".to_owned(), |cost| format!("${cost:.*}", if cost < 1.0 { 4 } else { 2 }));
        [
            name.to_owned(),
            count(tokens.responses),
            count(tokens.input),
            count(tokens.cached_input),
            count(tokens.output),
            cost,
        ]
    };
    let mut rows = vec![["model", "responses", "input", "of it cached", "output", "cost"].map(str::to_owned)];
    rows.extend(usage.models.iter().map(|model| row(&model.model, model.tokens, model.cost)));
    rows.push(row("total", usage.tokens, usage.cost));

    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let align = |(column, cell): (usize, &String)| {
        if column == 0 { format!("{cell:0$}", width(0)) } else { format!("{cell:>0$}", width(column)) }
    };
    let mut text = lines(rows.iter().map(|row| Vec::from_iter(row.iter().enumerate().map(align)).join("  ")));
    text += &format!("\n{} messages, {} tool calls\n", usage.messages, usage.tool_calls);
    if !usage.unknown_models.is_empty() {
        text +=
            &format!("The cost leaves out models that have no rate: {}\n", usage.unknown_models.join(", "));
    }
    text += &lines(usage.lower_bound.iter().map(|why| format!("This is a lower bound: {why}")));
    text
}
