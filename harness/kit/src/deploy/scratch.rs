//! A config home that is thrown away, in which to ask the binary what it makes of some settings.
//! In the user's own, it would create and migrate files, and use the login.

use std::net::{Ipv4Addr, SocketAddrV4};
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use pinspike_contract::{Error, Installation, Result};
use rustix::net::{AddressFamily, SocketType, bind, getsockname, socket};
use serde_json::Value;
use tempfile::TempDir;

/// Variables that hold a login or name a service.
const WITHHELD: [&str; 7] = ["_KEY", "_TOKEN", "_SECRET", "_URL", "OTEL_", "_PROXY", "_proxy"];

/// The endings of the keys whose strings may be secret, or be run.
const MASKED: [&str; 8] = ["env", "headers", "args", "params", "token", "secret", "command", "helper"];

/// An empty config home that only its owner can read.
pub struct Scratch {
    path: PathBuf,
    _folder: TempDir,
    /// A port of our own that refuses every connection, if there is a loopback.
    proxy: Option<(OwnedFd, SocketAddrV4)>,
}

impl Scratch {
    /// Makes one in the folder for temporary files.
    pub fn new() -> Result<Self> {
        let private = std::os::unix::fs::PermissionsExt::from_mode(0o700);
        let folder = tempfile::Builder::new().permissions(private).tempdir();
        let folder = folder.map_err(Error::io("write in", &env::temp_dir()))?;
        let path = folder.path().canonicalize().map_err(Error::io("open", folder.path()))?;
        Ok(Self { path, _folder: folder, proxy: closed_port() })
    }

    /// Its real path.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Writes a file in it, making its folders.
    pub fn write(&self, name: &str, text: &str) -> Result<()> {
        let file = self.path.join(name);
        let folders = file.parent().map_or(Ok(()), fs::create_dir_all);
        folders.and_then(|()| fs::write(&file, text)).map_err(Error::io("write", &file))
    }

    /// The CLI, to run here, with no credentials, no network and no variable whose name has one of `own` in it.
    pub fn command(&self, cli: &Installation, own: &[&str]) -> Command {
        let mut command = cli.command();
        for (name, _) in env::vars_os() {
            if WITHHELD.iter().chain(own).any(|part| name.to_string_lossy().contains(part)) {
                command.env_remove(name);
            }
        }
        for name in ["HTTPS_PROXY", "HTTP_PROXY", "https_proxy", "http_proxy"] {
            command.envs(self.proxy.iter().map(|(_, address)| (name, format!("http://{address}"))));
        }
        command.env(cli.identity().home_variable, &self.path).current_dir(&self.path);
        command
    }
}

fn closed_port() -> Option<(OwnedFd, SocketAddrV4)> {
    let port = socket(AddressFamily::INET, SocketType::STREAM, None).ok()?;
    bind(&port, &SocketAddrV4::new(Ipv4Addr::LOCALHOST, 0)).ok()?;
    let address = getsockname(&port).ok()?.try_into().ok()?;
    Some((port, address))
}

/// The binary's answer, or `None` if there is no binary or it gave none. One that is too slow is
/// still an error.
pub fn if_answered<T>(answer: Result<T>) -> Result<Option<T>> {
    match answer {
        Err(error) if error.timed_out() => Err(error),
        other => Ok(other.ok()),
    }
}

/// Replaces each string in `settings` that may be a secret or a command. Types and shapes stay.
pub fn mask_secrets(settings: &mut Value) {
    let mask = |value: &mut Value| {
        if value.as_str().is_some_and(|text| !text.is_empty()) {
            *value = "true".into();
        }
    };
    settings.as_array_mut().into_iter().flatten().for_each(mask_secrets);
    for (key, value) in settings.as_object_mut().into_iter().flatten() {
        // A server's name may have any ending.
        let is_server = value.get("command").or(value.get("url")).is_some();
        if is_server || !MASKED.iter().any(|ending| key.to_lowercase().ends_with(ending)) {
            mask_secrets(value);
            continue;
        }
        mask(value);
        value.as_array_mut().into_iter().flatten().for_each(mask);
        value.as_object_mut().into_iter().flatten().for_each(|(_, inner)| mask(inner));
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn secrets_go_and_what_a_schema_judges_stays() {
        let server = |text| json!({ "my-helper": { "type": "stdio", "command": text, "args": [text, 1, ""], "env": { "A": text } } });
        let mut settings = server("hunter2");
        mask_secrets(&mut settings);
        assert_eq!(settings, server("true"));
    }
}
