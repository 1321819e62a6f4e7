//! The registration table. A new provider is its own folders plus one row here.

use pinspike_runner::{Registration, Table};

/// Every provider that pinspike knows.
pub const TABLE: Table = Table(&[
    Registration {
        provider: &pinspike_codex::Codex,
        stage: &pinspike_spikes_codex::CodexStage,
        spikes: pinspike_spikes_codex::spikes,
        files: &pinspike_spikes_codex::FILES,
    },
    Registration {
        provider: &pinspike_claude_code::ClaudeCode,
        stage: &pinspike_spikes_claude_code::ClaudeCodeStage,
        spikes: pinspike_spikes_claude_code::spikes,
        files: &pinspike_spikes_claude_code::FILES,
    },
]);
