//! Prices for metered tokens.

use pinspike_contract::{Billing, ModelUsage, Profile, Rate, Usage};

/// `usage` with the costs that `profile` puts on it. A flat rate puts none, which is not zero.
pub fn price(mut usage: Usage, profile: &Profile) -> Usage {
    if profile.billing_model == Billing::FlatRate {
        return usage;
    }
    let mut total = 0.0;
    for used in &mut usage.models {
        used.cost = profile.rates.get(&used.model).and_then(|rate| dollars(used, rate));
        match used.cost {
            Some(cost) => total += cost,
            None => usage.unknown_models.push(used.model.clone()),
        }
    }
    // With no rate at all the cost is unknown, which is not the same as nothing.
    let priced = usage.models.is_empty() || usage.models.iter().any(|used| used.cost.is_some());
    Usage { cost: priced.then_some(total), ..usage }
}

/// `None` if something was used that `rate` has no price for.
fn dollars(used: &ModelUsage, rate: &Rate) -> Option<f64> {
    let (tokens, for_an_hour) = (used.tokens, used.cache_write_1h_input);
    let uncached = tokens.input.saturating_sub(tokens.cached_input).saturating_sub(tokens.cache_write_input);
    let millionths = uncached as f64 * rate.input
        + tokens.cached_input as f64 * rate.cached_input.unwrap_or(rate.input)
        + tokens.cache_write_input.saturating_sub(for_an_hour) as f64
            * rate.cache_write_input.unwrap_or(rate.input)
        + for_an_hour as f64 * rate.cache_write_1h_input.unwrap_or(2.0 * rate.input)
        + tokens.output as f64 * rate.output;
    let searches = if used.web_searches == 0 { 0.0 } else { used.web_searches as f64 * rate.web_searches? };
    Some(millionths / 1e6 + searches / 1e3)
}

#[cfg(test)]
mod tests {
    use super::*;
    use pinspike_contract::Tokens;

    fn priced(billing_model: Billing) -> Usage {
        let tokens = Tokens {
            responses: 1,
            input: 3_000_000,
            cached_input: 1_000_000,
            cache_write_input: 400_000,
            output: 500_000,
        };
        let models = ["cached", "plain", "unrated"]
            .map(|model| ModelUsage { model: model.into(), tokens, ..ModelUsage::default() })
            .into();
        let plain = Rate { input: 2.0, output: 10.0, ..Rate::default() };
        let rates = [
            ("plain".into(), plain),
            ("cached".into(), Rate { cached_input: Some(0.5), cache_write_input: Some(4.5), ..plain }),
        ];
        let profile = Profile { billing_model, rates: rates.into(), ..Profile::default() };
        price(Usage { models, ..Usage::default() }, &profile)
    }

    #[test]
    fn cached_input_is_charged_once_and_unrated_models_are_named() {
        let usage = priced(Billing::PerToken);
        let costs: Vec<_> = usage.models.iter().map(|model| model.cost).collect();
        assert_eq!(costs, [Some(10.5), Some(11.0), None]);
        assert_eq!((usage.cost, usage.unknown_models), (Some(21.5), vec!["unrated".into()]));
    }

    #[test]
    fn an_hours_cache_follows_from_the_input_rate_and_a_search_from_nothing() {
        let tokens = Tokens { input: 3_000_000, cache_write_input: 3_000_000, ..Tokens::default() };
        let used = ModelUsage { tokens, cache_write_1h_input: 1_000_000, ..ModelUsage::default() };
        let rate = Rate { input: 4.0, cache_write_input: Some(5.0), ..Rate::default() };
        assert_eq!(dollars(&used, &rate), Some(18.0));
        assert_eq!(dollars(&used, &Rate { cache_write_1h_input: Some(7.0), ..rate }), Some(17.0));
        let searched = ModelUsage { web_searches: 500, ..used };
        assert_eq!(dollars(&searched, &rate), None);
        assert_eq!(dollars(&searched, &Rate { web_searches: Some(10.0), ..rate }), Some(23.0));
    }

    #[test]
    fn a_flat_rate_has_no_cost_and_no_unknown_models() {
        let usage = priced(Billing::FlatRate);
        assert_eq!((usage.cost, usage.models[0].cost, usage.unknown_models), (None, None, vec![]));
    }
}
