//! A sealed room's filesystem, as plain data: an empty read-only root, and layers over it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

/// Rooms live outside the temp folder, where CLIs behave differently, and outside the user's home,
/// whose instruction files a CLI would find by looking upward.
pub const ROOMS_PARENT: &str = "/var/tmp";

/// What a room has at a path and below it, unless a deeper layer says otherwise.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Layer {
    /// The real file or folder.
    ReadOnly,
    /// The real file or folder, and writes reach it.
    Writable,
    /// An empty folder in memory, which goes with the room.
    Scratch,
    /// Nothing, even if a layer above shows the real folder.
    Hidden,
    /// A symlink to this target.
    Link(PathBuf),
    /// In place of the real file, a script that runs the room's own program of this name.
    Forward(String),
}

/// Layers by real path. A folder comes before what it holds.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Layers(pub(super) BTreeMap<PathBuf, Layer>);

impl Layers {
    /// The deepest layer that holds `path`, and where it starts.
    pub(super) fn over<'a>(&self, path: &'a Path) -> Option<(&'a Path, &Layer)> {
        path.ancestors().find_map(|folder| Some((folder, self.0.get(folder)?)))
    }

    /// Whether the room has the real file at `path`.
    pub(super) fn shows(&self, path: &Path) -> bool {
        matches!(self.over(path), Some((_, Layer::ReadOnly | Layer::Writable)))
    }

    /// The same filesystem without the layers that change nothing, since each costs a mount.
    pub(super) fn simplified(&self) -> Self {
        let mut kept = Self::default();
        for (path, layer) in self.0.iter().filter(|(path, _)| path.to_str().is_some()) {
            let above = kept.over(path);
            let is_needed = match layer {
                Layer::ReadOnly | Layer::Link(_) => !kept.shows(path),
                Layer::Hidden | Layer::Forward(_) => kept.shows(path),
                Layer::Writable => !matches!(above, Some((_, Layer::Writable))),
                Layer::Scratch => true,
            };
            if !is_needed {
                continue;
            }
            // The folders that lead to it are made read-only, or a write beside it would be lost.
            if let Some((scratch, Layer::Scratch)) = above
                && let Some(top) = path.ancestors().skip(1).find(|folder| folder.parent() == Some(scratch))
            {
                kept.0.insert(top.to_owned(), Layer::Hidden);
            }
            kept.0.insert(path.clone(), layer.clone());
        }
        kept
    }

    /// The folder for the room's own files. It moves if the real folder of rooms is shown.
    pub(super) fn room_root(&self) -> PathBuf {
        let usual = Path::new(ROOMS_PARENT).join("pinspike-room");
        if self.shows(&usual) { "/pinspike-room".into() } else { usual }
    }
}
