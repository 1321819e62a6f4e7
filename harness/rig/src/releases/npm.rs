//! What is asked of `npm`. It is the user's own, run in their folder, so that their mirror, proxy and
//! token apply, and their project's `.npmrc`.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, ErrorKind};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use base64::Engine;
use pinspike_kit::text::clip;
use semver::Version;
use serde_json::Value;
use sha2::{Digest, Sha512};

use super::error::FetchError;
use super::package::Package;
use super::platform::Platform;

/// A package's stable releases.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Listing {
    /// Those with a package for the platform.
    pub available: BTreeSet<Version>,
    /// Those published for other platforms only.
    pub unpackaged: BTreeSet<Version>,
}

pub fn listing(package: &Package) -> Result<Listing, FetchError> {
    match view(&package.name, "versions")?.as_slice() {
        [] => Err(failure(&package.name, "the registry lists no versions")),
        versions => Ok(sort_versions(versions, &package.version_suffix)),
    }
}

fn sort_versions(versions: &[String], suffix: &str) -> Listing {
    let stable = |suffix: &str| -> BTreeSet<Version> {
        let parsed = versions.iter().filter_map(|version| version.strip_suffix(suffix)?.parse().ok());
        parsed.filter(|version: &Version| version.pre.is_empty()).collect()
    };
    let available = stable(suffix);
    Listing { unpackaged: &stable("") - &available, available }
}

/// The newest of the listed releases that is not deprecated.
pub fn latest(package: &Package, listing: &Listing) -> Result<Option<Version>, FetchError> {
    // A vendor may deprecate only the package that people install, which has no platform in its name.
    let installed = package.name.trim_end_matches(&format!("-{}", Platform::CURRENT));
    let is_deprecated = |spec: &str| match view(spec, "deprecated") {
        Err(FetchError::NotPublished(_)) => Ok(false),
        reasons => reasons.map(|reasons| reasons.iter().any(|reason| !reason.is_empty())),
    };
    for release in listing.available.iter().rev() {
        if !is_deprecated(&format!("{installed}@{release}"))? && !is_deprecated(&package.spec(release))? {
            return Ok(Some(release.clone()));
        }
    }
    Ok(None)
}

/// Fails unless the registry has this very release. A [`Listing`] cannot tell for a pre-release.
pub fn ensure_published(package: &Package, release: &Version) -> Result<(), FetchError> {
    // npm ignores what follows a `+`, and would answer for another release.
    if !release.build.is_empty() {
        return Err(FetchError::NotPublished(package.spec(release)));
    }
    stated_digest(&package.spec(release)).map(drop)
}

/// A release's digest. If the registry states none, as some mirrors do not, it is that of a download.
pub fn digest(package: &Package, release: &Version) -> Result<String, FetchError> {
    let spec = package.spec(release);
    if let Some(digest) = stated_digest(&spec)? {
        return Ok(digest);
    }
    let folder = tempfile::tempdir().map_err(|error| failure(&spec, &error.to_string()))?;
    download(&spec, folder.path()).map(|(_, digest)| digest)
}

pub(super) fn stated_digest(spec: &str) -> Result<Option<String>, FetchError> {
    let stated = view(spec, "dist.integrity")?.join(" ");
    Ok(stated.split_whitespace().find(|digest| digest.starts_with("sha512-")).map(str::to_owned))
}

/// Downloads a release's tarball into `folder`, running no script, and returns it with its digest.
/// npm itself checks it against whatever checksum the registry has.
pub(super) fn download(spec: &str, folder: &Path) -> Result<(PathBuf, String), FetchError> {
    let mut command = npm();
    command.args(["pack", spec, "--ignore-scripts", "--pack-destination"]).arg(folder).arg("--no-dry-run");
    // npm would keep a second copy in its own cache, which has no cap.
    command.env("npm_config_cache", folder.join("npm-cache"));
    ask(&mut command, spec)?;
    let mut written = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let tarball = written.find(|path| path.extension().is_some_and(|ending| ending == "tgz"));
    let tarball = tarball.ok_or_else(|| failure(spec, "it wrote no tarball"))?;
    let digest = digest_of(&tarball).map_err(|error| failure(spec, &error.to_string()))?;
    Ok((tarball, digest))
}

fn digest_of(path: &Path) -> io::Result<String> {
    let (mut file, mut hasher) = (BufReader::with_capacity(1 << 20, File::open(path)?), Sha512::new());
    while let block @ [_, ..] = file.fill_buf()? {
        hasher.update(block);
        let length = block.len();
        file.consume(length);
    }
    Ok(format!("sha512-{}", base64::engine::general_purpose::STANDARD.encode(hasher.finalize())))
}

/// The values of one field. npm 12 always gives a list; earlier ones give a single value bare.
fn view(spec: &str, field: &str) -> Result<Vec<String>, FetchError> {
    let answer = ask(npm().args(["view", spec, field]), spec)?;
    let values = answer.as_array().map_or(std::slice::from_ref(&answer), Vec::as_slice);
    Ok(values.iter().filter_map(Value::as_str).map(str::to_owned).collect())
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
    // Without `--force`, npm does nothing in a project whose `devEngines` names another tool or Node.
    let output = command.args(["--json", "--force"]).output().map_err(|error| match error.kind() {
        ErrorKind::NotFound => FetchError::NoNpm,
        _ => failure(spec, &error.to_string()),
    })?;
    let answer: Value = serde_json::from_slice(&output.stdout).unwrap_or_default();
    if output.status.success() {
        return Ok(answer);
    }
    let summary = answer["error"]["summary"].as_str().unwrap_or_default();
    Err(match answer["error"]["code"].as_str() {
        Some("ETARGET") if summary.contains("with a date before") => FetchError::TooNew(spec.to_owned()),
        // A 404 that names an address is a registry that lacks the whole package, or its tarball.
        Some("E404" | "ETARGET") if !summary.contains("://") => FetchError::NotPublished(spec.to_owned()),
        _ if !summary.is_empty() => failure(spec, summary),
        _ => {
            let stderr = String::from_utf8_lossy(&output.stderr);
            let errors = Vec::from_iter(stderr.lines().filter(|line| !line.starts_with("npm warn")));
            failure(spec, &format!("{} {}", output.status, errors.join("\n")))
        }
    })
}

fn failure(spec: &str, cause: &str) -> FetchError {
    FetchError::Npm { spec: spec.to_owned(), cause: clip(cause.trim(), 400) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_stable_releases_and_tells_which_lack_a_package() {
        let versions = ["1.0.0", "1.0.0-os", "1.1.0", "1.1.0-other", "1.2.0-alpha.1", "1.2.0-alpha.1-os"];
        let versions = versions.map(String::from);
        let listing = sort_versions(&versions, "-os");
        assert_eq!(listing.available, [Version::new(1, 0, 0)].into());
        assert_eq!(listing.unpackaged, [Version::new(1, 1, 0)].into());
        assert_eq!(sort_versions(&["2.0.0".into()], "").available, [Version::new(2, 0, 0)].into());
    }
}
