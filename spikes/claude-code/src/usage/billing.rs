//! Responses that are billed or named in an unusual way. The truth is Claude Code's own bill.

use anyhow::{Context, Result, ensure};
use pinspike_contract::{Billing, Operation, Profile, Rate, Tokens};
use pinspike_kit::transcript::price;
use pinspike_lab::{Check, Lab, Observation, Spike, UnderTest};
use pinspike_rig::model::Step;
use pinspike_spikes_common::usage::{Cases, figures, meters_as_served};
use serde_json::{Value, json};

use crate::screen::{ALLOW_TOOLS, ASK};

/// A model that has a fast mode, and its list prices.
const MODEL: &str = "claude-opus-4-8";
const RATE: Rate = Rate {
    input: 5.0,
    cached_input: Some(0.5),
    cache_write_input: Some(6.25),
    cache_write_1h_input: None,
    output: 25.0,
    web_searches: None,
};

pub fn spikes() -> Vec<Spike> {
    let check = |id, question| Check::guarantee(id, &[Operation::Usage], question);
    let cost =
        check("usage.cost", "Is the cost Claude Code's own, with one-hour cache writes and in fast mode?")
            .why("Each has prices of its own. A model whose price is not known may be listed as unknown.");
    let advisor = check("usage.advisor", "Does `usage` count an advisor's tokens, as Claude Code does?")
        .why("They are only in `usage.iterations`, under another model.");
    let gateway = check("usage.same-id", "Does `usage` count each response when a gateway gives all one id?")
        .why("A meter that goes by `message.id` alone counts one.");
    vec![Spike::proof(cost, own_rates), Spike::proof(advisor, advised), Spike::proof(gateway, same_id)]
}

/// Plays a new session, and returns Claude Code's own account of it.
fn session(lab: &Lab, settings: Value, prompt: &str, steps: Vec<Step>) -> Result<Value> {
    lab.model().on(prompt, steps);
    let options = ["--print", ASK, ALLOW_TOOLS, "--output-format=json", "--model", MODEL, "--settings"];
    let printed = lab.run_ok(lab.command().args(options).args([&settings.to_string(), prompt]))?;
    Ok(serde_json::from_str(&printed)?)
}

fn has_counts(lab: &Lab, wanted: impl Fn(&Value) -> bool) -> bool {
    lab.records(|record| Some(wanted(&record["message"]["usage"]))).contains(&true)
}

fn own_rates(lab: &Lab, provider: &UnderTest) -> Result<Observation> {
    let profile = Profile {
        billing_model: Billing::PerToken,
        rates: [(MODEL.into(), RATE)].into(),
        ..Profile::default()
    };
    let (mut cases, mut billed) = (Cases::default(), 0.0);
    let mut play = |case: &str, settings, may_be_unknown: bool| -> Result<()> {
        let account = session(lab, settings, case, Vec::new())?;
        billed += account["total_cost_usd"].as_f64().context("Claude Code gave no cost")?;
        let mut metered = provider.usage(None)?;
        if metered.cost.is_none() && !metered.models.is_empty() {
            metered = price(metered, &profile);
        }
        let unknown = !metered.unknown_models.is_empty();
        if (metered.cost.is_some() || unknown) && !(unknown && may_be_unknown) {
            let costs =
                [Some(billed), metered.cost].map(|cost| cost.map(|dollars| (dollars * 1e9).round() / 1e9));
            cases.compare(case, lab.home(), costs.map(|cost| json!({ "cost": cost })));
        }
        Ok(())
    };
    play("one-hour cache writes", json!({ "env": { "ENABLE_PROMPT_CACHING_1H": "1" } }), false)?;
    let for_an_hour =
        |counts: &Value| counts["cache_creation"]["ephemeral_1h_input_tokens"].as_u64() > Some(0);
    ensure!(has_counts(lab, for_an_hour), "nothing was cached for an hour");
    play(
        "fast mode",
        json!({ "fastMode": true, "env": { "CLAUDE_CODE_SKIP_FAST_MODE_ORG_CHECK": "1" } }),
        true,
    )?;
    ensure!(has_counts(lab, |counts| counts["speed"] == "fast"), "fast mode was not used");
    Ok(cases.verdict())
}

fn advised(lab: &Lab, provider: &UnderTest) -> Result<Observation> {
    lab.model().gateway(|event| {
        if event["type"] == "message_delta" {
            let mut own = event["usage"].clone();
            own["type"] = "message".into();
            let advisor = json!({
                "type": "advisor_message", "model": "claude-opus-4-7", "input_tokens": 7001, "output_tokens": 433,
                "cache_read_input_tokens": 59, "cache_creation_input_tokens": 0,
            });
            event["usage"]["iterations"] = json!([own, advisor]);
        }
    });
    let account = session(lab, json!({}), "take advice", Vec::new())?;
    let models = account["modelUsage"].as_object().filter(|models| models.len() > 1);
    let models = models.context("Claude Code did not bill the advisor")?;
    let sum = |key: &str| models.values().filter_map(|used| used[key].as_u64()).sum::<u64>();
    let cached_input = sum("cacheReadInputTokens");
    let input = sum("inputTokens") + sum("cacheCreationInputTokens") + cached_input;
    let (mut metered, mut cases) = (provider.usage(None)?, Cases::default());
    // Whether advice is a response of its own is a matter of taste.
    metered.left_out.push("responses");
    let billed = Tokens { input, cached_input, output: sum("outputTokens"), ..Tokens::default() };
    cases.compare("a response that took advice", lab.home(), figures(billed, &metered)?);
    Ok(cases.verdict())
}

fn same_id(lab: &Lab, provider: &UnderTest) -> Result<Observation> {
    lab.model().gateway(|event| {
        if event["type"] == "message_start" {
            event["message"]["id"] = "always".into();
        }
    });
    lab.headless(&[], "begin here", vec![Step::think("A plan."), Step::say("Begun.")])?
        .stored()?
        .request()?;
    lab.headless(&["--continue", "--fork-session"], "branch off", Vec::new())?.stored()?.request()?;
    meters_as_served(lab, provider).context("a session and its fork, with one `message.id`")?;
    Ok(Observation::holds())
}
