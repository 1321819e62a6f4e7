//! The home's instruction files, and the block in them that points to a workspace's context file.

use pinspike_contract::kit::sessions::block::Block;

/// The home's instructions.
pub(crate) const GLOBAL: &str = "AGENTS.md";

/// The block that `seed` keeps in the home's instructions. Any other writer of that file keeps it.
pub(crate) const SESSION_BLOCK: Block =
    Block { begin: "<!-- pinspike:session begin -->", end: "<!-- pinspike:session end -->" };
