//! No payload or tool input makes a parser panic, report a path that a gate could misread, or pass an edit as touching nothing.
#![no_main]

use std::collections::BTreeMap;
use std::sync::LazyLock;

use pinspike::TABLE;
use pinspike_contract::{HookOperation, Hooks};
use pinspike_fuzz::seeds;
use pinspike_runner::Registration;
use pinspike_spikes_common::hooks::RecordedCall;
use serde_json::Value;

/// For each provider, one recorded payload of each tool.
static TOOLS: LazyLock<Vec<BTreeMap<String, Value>>> = LazyLock::new(|| {
    let by_tool = |payload: Value| (payload["tool_name"].to_string(), payload);
    TABLE.0.iter().map(|row| payloads(row).map(by_tool).collect()).collect()
});

libfuzzer_sys::fuzz_target!(init: plant(), |input: &[u8]| {
    for (row, tools) in TABLE.0.iter().zip(&*TOOLS) {
        row.provider.hooks().into_iter().for_each(|hooks| check(hooks, tools.values(), input));
    }
});

fn payloads(row: &Registration) -> impl Iterator<Item = Value> {
    let recorded = row.provider.hooks().map(|_| seeds::fixtures::<Vec<RecordedCall>>(row));
    recorded.into_iter().flatten().flatten().map(|call| call.payload)
}

fn strings(payload: &mut Value) -> impl Iterator<Item = &mut String> {
    let inputs = payload["tool_input"].as_object_mut().into_iter().flat_map(|input| input.values_mut());
    inputs.filter_map(|input| if let Value::String(text) = input { Some(text) } else { None })
}

fn plant() {
    let whole_and_parts = |mut payload: Value| {
        let parts: Vec<_> = strings(&mut payload).map(|text| text.clone()).collect();
        parts.into_iter().chain([payload.to_string()])
    };
    seeds::plant("hook", TABLE.0.iter().flat_map(payloads).flat_map(whole_and_parts));
}

/// Tries `input` as a payload, then as each tool's input, which is how it reaches a patch parser.
fn check<'a>(hooks: &dyn Hooks, payloads: impl Iterator<Item = &'a Value>, input: &[u8]) {
    let _ = (hooks.parse(input), hooks.deny(input, "no"));
    let Ok(input) = str::from_utf8(input) else { return };
    for mut payload in payloads.cloned() {
        strings(&mut payload).for_each(|text| input.clone_into(text));
        let Ok(call) = hooks.parse(payload.to_string().as_bytes()) else { continue };
        let paths: Vec<_> = call.edits.iter().chain(&call.deletes).filter_map(|path| path.to_str()).collect();
        assert!(paths.iter().all(|path| is_plain(path)), "{call:?}");
        assert!(call.operation != HookOperation::Edit || !paths.is_empty(), "{call:?}");
    }
}

fn is_plain(path: &str) -> bool {
    let rest = path.strip_prefix('/').unwrap_or(path).trim_start_matches("../");
    rest.split('/').all(|part| !["", ".", ".."].contains(&part))
}
