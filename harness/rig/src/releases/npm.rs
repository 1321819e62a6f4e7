//! The three things asked of `npm`. Using the user's own means that mirrors, proxies and tokens work.

use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::path::Path;
use std::process::{Command, Stdio};

use pinspike_kit::text::clip;
use semver::Version;
use serde_json::Value;

use super::{FetchError, Package};

/// A package's stable releases.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Listing {
    /// Those with a package for the platform.
    pub available: BTreeSet<Version>,
    /// Those published for other platforms only.
    pub unpackaged: BTreeSet<Version>,
}

pub fn listing(package: &Package) -> Result<Listing, FetchError> {
    Ok(sort_versions(
        &ask(npm().args(["view", &package.name, "versions"]), &package.name)?,
        &package.version_suffix,
    ))
}

fn sort_versions(versions: &Value, suffix: &str) -> Listing {
    // A package with one version gets a string, not a list.
    let versions = versions.as_array().map_or(std::slice::from_ref(versions), Vec::as_slice);
    let stable = |suffix: &str| -> BTreeSet<Version> {
        let parsed =
            versions.iter().filter_map(|version| version.as_str()?.strip_suffix(suffix)?.parse().ok());
        parsed.filter(|version: &Version| version.pre.is_empty()).collect()
    };
    let available = stable(suffix);
    Listing { unpackaged: &stable("") - &available, available }
}

/// The digest that the registry states for a release.
pub fn digest(package: &Package, release: &Version) -> Result<String, FetchError> {
    let spec = package.spec(release);
    match ask(npm().args(["view", &spec, "dist.integrity"]), &spec)? {
        Value::String(digest) => Ok(digest),
        // Before version 8.13, npm prints nothing and succeeds for a version that does not exist.
        _ => Err(FetchError::NotPublished(spec)),
    }
}

/// Downloads a release's tarball into `folder`, running no script.
pub(super) fn pack(spec: &str, folder: &Path) -> Result<(), FetchError> {
    let mut command = npm();
    command.args(["pack", spec, "--ignore-scripts", "--pack-destination"]).arg(folder);
    // npm would keep a second copy in its own cache, which has no cap.
    command.env("npm_config_cache", folder.join("npm-cache"));
    ask(&mut command, spec).map(drop)
}

fn npm() -> Command {
    let mut command = Command::new("npm");
    command.stdin(Stdio::null()).env("npm_config_update_notifier", "false");
    #[cfg(target_os = "linux")]
    // SAFETY: the closure makes one system call, and allocates nothing.
    unsafe {
        use rustix::process::{Signal, set_parent_process_death_signal};
        std::os::unix::process::CommandExt::pre_exec(&mut command, || {
            Ok(set_parent_process_death_signal(Some(Signal::KILL))?)
        });
    }
    command
}

fn ask(command: &mut Command, spec: &str) -> Result<Value, FetchError> {
    let failure = |cause: &str| FetchError::Npm { spec: spec.to_owned(), cause: clip(cause.trim(), 400) };
    let output = command.arg("--json").output().map_err(|error| match error.kind() {
        ErrorKind::NotFound => FetchError::NoNpm,
        _ => failure(&error.to_string()),
    })?;
    let answer: Value = serde_json::from_slice(&output.stdout).unwrap_or_default();
    if output.status.success() {
        return Ok(answer);
    }
    match (answer["error"]["code"].as_str(), answer["error"]["summary"].as_str()) {
        (Some("E404" | "ETARGET"), _) => Err(FetchError::NotPublished(spec.to_owned())),
        (_, Some(summary)) => Err(failure(summary)),
        _ => Err(failure(&format!("{} {}", output.status, String::from_utf8_lossy(&output.stderr)))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_stable_releases_and_tells_which_lack_a_package() {
        let versions = serde_json::json!([
            "1.0.0",
            "1.0.0-os",
            "1.1.0",
            "1.1.0-other",
            "1.2.0-alpha.1",
            "1.2.0-alpha.1-os"
        ]);
        let listing = sort_versions(&versions, "-os");
        assert_eq!(listing.available, [Version::new(1, 0, 0)].into());
        assert_eq!(listing.unpackaged, [Version::new(1, 1, 0)].into());
        assert_eq!(sort_versions(&"2.0.0".into(), "").available, [Version::new(2, 0, 0)].into());
    }
}
