//! The `usage` of one response, as the Messages API gives it.

use pinspike_contract::Tokens;
use pinspike_kit::transcript::Response;
use serde::Deserialize;
use serde_json::value::RawValue;

/// The three kinds of input are apart: none includes another.
#[derive(Deserialize)]
pub(super) struct Counts {
    input_tokens: u64,
    cache_creation_input_tokens: Option<u64>,
    cache_read_input_tokens: Option<u64>,
    pub output_tokens: u64,
    cache_creation: Option<CacheWrites>,
    server_tool_use: Option<ServerTools>,
    speed: Option<Mode>,
    service_tier: Option<Mode>,
    inference_geo: Option<Mode>,
    iterations: Option<Vec<Counts>>,
    /// An iteration's kind, and its model if that is another.
    #[serde(rename = "type")]
    kind: Option<String>,
    model: Option<String>,
}

#[derive(Deserialize)]
struct CacheWrites {
    ephemeral_1h_input_tokens: Option<u64>,
}

#[derive(Deserialize)]
struct ServerTools {
    web_search_requests: Option<u64>,
}

/// The ways to serve a request that have prices of their own.
#[derive(Deserialize, Clone, Copy)]
#[serde(rename_all = "lowercase")]
enum Mode {
    Fast,
    Priority,
    Batch,
    Us,
    #[serde(other)]
    Usual,
}

impl Mode {
    fn suffix(self) -> &'static str {
        match self {
            Self::Fast => ":fast",
            Self::Priority => ":priority",
            Self::Batch => ":batch",
            Self::Us => ":us",
            Self::Usual => "",
        }
    }
}

impl Counts {
    pub fn parse(usage: &RawValue) -> Option<Self> {
        serde_json::from_str(usage.get()).ok()
    }

    /// What is known when a response starts to stream.
    pub fn inputs(&self) -> [u64; 3] {
        [Some(self.input_tokens), self.cache_creation_input_tokens, self.cache_read_input_tokens]
            .map(Option::unwrap_or_default)
    }

    /// The response itself, and then what the service did besides that its counts leave out: it
    /// asked an advisor, or compacted the context.
    pub fn responses(&self, model: &str) -> impl Iterator<Item = Response> {
        let modes =
            [self.speed, self.service_tier, self.inference_geo].map(|mode| mode.map_or("", Mode::suffix));
        let own = [model, modes[0], modes[1], modes[2]].concat();
        let itself = self.response(&own, 1);
        let besides =
            self.iterations.iter().flatten().filter_map(move |part| match part.kind.as_deref()? {
                "advisor_message" => Some(part.response(part.model.as_deref().unwrap_or(UNNAMED_MODEL), 0)),
                "compaction" => Some(part.response(&own, 0)),
                _ => None,
            });
        [itself].into_iter().chain(besides)
    }

    fn response(&self, model: &str, responses: u64) -> Response {
        let inputs @ [_, cache_write_input, cached_input] = self.inputs();
        let input = inputs.into_iter().fold(0, u64::saturating_add);
        let for_an_hour = self.cache_creation.as_ref().and_then(|writes| writes.ephemeral_1h_input_tokens);
        Response {
            model: model.into(),
            tokens: Tokens { responses, input, cached_input, cache_write_input, output: self.output_tokens },
            cache_write_1h_input: for_an_hour.unwrap_or(0).min(cache_write_input),
            web_searches: self
                .server_tool_use
                .as_ref()
                .and_then(|tools| tools.web_search_requests)
                .unwrap_or(0),
            ..Response::default()
        }
    }
}

pub(super) const UNNAMED_MODEL: &str = "unknown";
