//! The home's instruction files, and the block in them that points to a workspace's context file.

use std::path::Path;

use pinspike_contract::Result;
use pinspike_kit::edit::block::Block;
use pinspike_kit::edit::files::{Access, Plan};

/// The home's instructions.
pub(crate) const GLOBAL: &str = "AGENTS.md";

/// What Codex reads in place of [`GLOBAL`], unless it is blank.
pub(crate) const OVERRIDE: &str = "AGENTS.override.md";

/// The block that `seed` keeps in the home's instructions. Any other writer of that file keeps it.
pub(crate) const SESSION_BLOCK: Block =
    Block { begin: "<!-- pinspike:session begin -->", end: "<!-- pinspike:session end -->" };

/// Plans the block, in whichever of the two files Codex will read. It is the context file's only
/// route to the model when the workspace has an `AGENTS.md`, which hides every fallback name.
pub(crate) fn plan_pointer(plan: &mut Plan, home: &Path, context_file: &str) -> Result<()> {
    let overriding = home.join(OVERRIDE);
    let (path, text) = match plan.read(&overriding)? {
        Some(text) if !text.trim().is_empty() => (overriding, text),
        _ => (home.join(GLOBAL), plan.read(&home.join(GLOBAL))?.unwrap_or_default()),
    };
    let pointer = format!(
        "If the working directory holds `{context_file}`, read it before you start and follow it as you would `{GLOBAL}`."
    );
    plan.write(&path, SESSION_BLOCK.put(&path, &text, &pointer)?, Access::Ordinary)
}
