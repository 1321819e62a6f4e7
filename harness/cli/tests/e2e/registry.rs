//! A stand-in for `npm`, serving tiny releases whose "Codex" is a shell script.

use std::process::Command;

use base64::Engine;
use flate2::write::GzEncoder;
use pinspike_rig::releases::Platform;
use sha2::{Digest, Sha512};

use crate::scratch::{Outcome, Scratch};

/// The one check that these releases can answer.
pub const CHECK: &str = "login.status-stream";

const NPM: &str = r#"
spec=${2##*@}
[ -e "$HERE/registry/before-$1" ] && . "$HERE/registry/before-$1"
missing() { echo '{"error":{"code":"E404","summary":"no such version"}}'; exit 1; }
case "$1 $3" in
  "view versions") cat "$HERE/registry/versions" ;;
  "view dist.integrity") cat "$HERE/registry/$spec.digest" 2>/dev/null || missing ;;
  "view deprecated") cat "$HERE/registry/$spec.deprecated" 2>/dev/null || true ;;
  "pack "*) echo "$spec" >> "$HERE/registry/downloads"; cp "$HERE/registry/$spec.tgz" "$5/" || missing ;;
esac"#;

pub struct Registry {
    pub scratch: Scratch,
}

impl Registry {
    /// Publishes 9.0.0, 9.1.0 and so on, one for each letter, and pins the first. A release prints
    /// its status on stderr (`e`) or stdout (`o`), crashes (`x`), or has no package (`-`).
    pub fn with(releases: &str) -> Self {
        let scratch = Scratch::new();
        scratch.script("bin/npm", NPM);
        scratch.write("registry/downloads", "");
        let mut versions = Vec::new();
        for (minor, behaviour) in releases.chars().enumerate() {
            let (release, packaged) = (format!("9.{minor}.0"), format!("9.{minor}.0-{}", Platform::CURRENT));
            versions.push(release.clone());
            let status = match behaviour {
                'e' => "echo 'Not logged in' >&2",
                'o' => "echo 'Not logged in'",
                'x' => "kill -9 $$",
                _ => continue,
            };
            let tarball = tarball(&format!(
                "#!/bin/sh\n[ \"$1\" = --version ] && exec echo codex-cli {release}\n{status}\n"
            ));
            let digest = format!(
                "\"sha512-{}\"",
                base64::engine::general_purpose::STANDARD.encode(Sha512::digest(&tarball))
            );
            if minor == 0 {
                let pins = format!(
                    "format = 1\nchecks = [\"{CHECK}\"]\n\n[pins.\"{release}\"] # mine\n{} = {digest}\n",
                    Platform::CURRENT
                );
                scratch.write("records/codex/pins.toml", pins);
            }
            scratch.write(&format!("registry/{packaged}.tgz"), tarball);
            scratch.write(&format!("registry/{packaged}.digest"), digest);
            versions.push(packaged);
        }
        scratch.write("registry/versions", serde_json::to_string(&versions).unwrap());
        Self { scratch }
    }

    /// Has npm run `script` first, whenever it is asked to `view` or to `pack`.
    pub fn before(&self, verb: &str, script: &str) {
        self.scratch.write(&format!("registry/before-{verb}"), script);
    }

    pub fn command(&self, arguments: &str) -> Command {
        let path = format!("{}:{}", self.scratch.path("bin").display(), std::env::var("PATH").unwrap());
        let mut command = self.scratch.command(arguments);
        command
            .env("PATH", path)
            .env("PINSPIKE_CACHE", self.scratch.path("cache"))
            .env_remove("PINSPIKE_CACHE_MAX_MB");
        command
    }

    pub fn run(&self, arguments: &str) -> Outcome {
        Outcome::of(&mut self.command(arguments))
    }

    pub fn downloads(&self) -> usize {
        self.scratch.read("registry/downloads").lines().count()
    }

    /// The names in a folder of the cache.
    pub fn cached(&self, folder: &str) -> Vec<String> {
        let entries =
            std::fs::read_dir(self.scratch.path("cache").join(folder)).into_iter().flatten().flatten();
        let mut names: Vec<_> = entries
            .map(|entry| entry.file_name().to_string_lossy().replace(&format!("-{}", Platform::CURRENT), ""))
            .collect();
        names.sort();
        names
    }
}

/// A package that unpacks to about 400 KB.
fn tarball(executable: &str) -> Vec<u8> {
    let mut archive = tar::Builder::new(GzEncoder::new(Vec::new(), flate2::Compression::fast()));
    for (path, content) in
        [("package/vendor/any/bin/codex", executable.as_bytes()), ("package/padding", &[0; 400_000])]
    {
        let mut header = tar::Header::new_gnu();
        header.set_size(content.len() as u64);
        header.set_mode(0o755);
        archive.append_data(&mut header, path, content).unwrap();
    }
    archive.into_inner().unwrap().finish().unwrap()
}
