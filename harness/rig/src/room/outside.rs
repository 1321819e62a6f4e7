//! Files outside a room that would change what a CLI does in it.

use std::path::{Path, PathBuf};

/// What a CLI reads that is in neither its home nor its workspace.
#[derive(Debug, Clone, Copy, Default)]
pub struct OutsideFiles {
    /// The folders of its machine-wide settings.
    pub machine_wide: &'static [&'static str],
    /// The names that it looks for in the folders above its workspace.
    pub inherited: &'static [&'static str],
}

impl OutsideFiles {
    /// Those that exist for a CLI that works in or below `folder`.
    pub fn above(&self, folder: &Path) -> Vec<PathBuf> {
        let inherited =
            folder.ancestors().skip(1).flat_map(|above| self.inherited.iter().map(|name| above.join(name)));
        let holds_anything =
            |path: &PathBuf| path.read_dir().map_or(path.exists(), |mut all| all.next().is_some());
        self.machine_wide.iter().map(PathBuf::from).chain(inherited).filter(holds_anything).collect()
    }
}
