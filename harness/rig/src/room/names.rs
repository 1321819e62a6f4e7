//! The paths that a command names.

use std::ffi::OsStr;
use std::path::PathBuf;

/// Each argument and each option's value, and the absolute paths in a script given with `-c` or `-e`,
/// which are marked `true`. Other text, such as a prompt, names nothing.
pub fn in_command(words: &[impl AsRef<OsStr>]) -> Vec<(PathBuf, bool)> {
    let mut paths = Vec::new();
    for pair in words.windows(2) {
        let (before, word) = (pair[0].as_ref().to_string_lossy(), pair[1].as_ref());
        let text = word.to_string_lossy();
        if ["-c", "-e", "-ec", "-lc", "-euc"].contains(&&*before) {
            paths.extend(in_text(&text).into_iter().map(|path| (path, true)));
        }
        paths.push((word.into(), false));
        if let Some((_, value)) = text.split_once('=').filter(|(name, _)| !name.contains(' ')) {
            paths.extend(std::env::split_paths(value).map(|path| (path, false)));
        }
    }
    paths
}

/// Whatever in a script looks like an absolute path.
pub fn in_text(text: &str) -> Vec<PathBuf> {
    let quoted = text.split(['"', '\'']);
    let bare = text.split(|character: char| character.is_whitespace() || "\"'=:;<>()|&".contains(character));
    let is_path = |word: &&str| word.starts_with('/') && !word.starts_with("//") && !word.contains('\n');
    quoted.chain(bare).filter(is_path).map(PathBuf::from).collect()
}
