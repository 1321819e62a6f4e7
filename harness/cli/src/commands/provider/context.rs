//! The provider, binary, config home and profile that an operation is about.

use std::path::{Path, PathBuf};
use std::time::Duration;

use pinspike_contract::protocol::{DEADLINE_VARIABLE, Place, seconds};
use pinspike_contract::{Error, Installation, Profile, Provider, Refusal, Result};
use pinspike_kit::profiles::Profiles;
use pinspike_kit::text::printable;
use pinspike_runner::Exit;
use serde::Serialize;

use crate::output::{self, Format};

const DEFAULT_CONFIG: &str = "pinspike.toml";

pub struct Context {
    pub provider: &'static dyn Provider,
    pub place: Place,
    pub format: Format,
}

pub fn misuse(message: impl Into<String>) -> Error {
    Error::refused(Refusal::Other, message)
}

pub fn absolute(path: &Path) -> Result<PathBuf> {
    std::path::absolute(path).map_err(Error::io("resolve", path))
}

impl Context {
    /// Prints `value` as JSON, or what `text` makes of it for people.
    pub fn answer<T: Serialize>(&self, value: &T, text: impl FnOnce(&T) -> String) -> Result<Exit> {
        match self.format {
            Format::Json => output::print_json(value),
            Format::Human | Format::Markdown => output::print(&printable(&text(value))),
        }?;
        Ok(Exit::Fine)
    }

    pub fn profiles(&self) -> Result<Profiles> {
        Profiles::load(self.place.config.as_deref().unwrap_or(Path::new(DEFAULT_CONFIG)))
    }

    /// This provider's profiles, if there is a file of them.
    pub fn own_profiles(&self) -> Result<Vec<Profile>> {
        if self.place.config.is_none() && !Path::new(DEFAULT_CONFIG).exists() {
            return Ok(Vec::new());
        }
        Ok(self
            .profiles()?
            .iter()
            .filter(|profile| profile.agent == self.provider.identity().id)
            .cloned()
            .collect())
    }

    /// The profile named by `--profile`.
    pub fn profile(&self) -> Result<Option<Profile>> {
        let Some(name) = &self.place.profile else { return Ok(None) };
        let (profile, id) = (self.profiles()?.named(name)?.clone(), self.provider.identity().id);
        if profile.agent != id {
            return Err(misuse(format!("the profile `{name}` is for `{}`, not `{id}`", profile.agent)));
        }
        Ok(Some(profile))
    }

    /// The profile named by `--profile`, or else the one whose `config_dir` is `home`.
    pub fn profile_of(&self, home: &Path) -> Result<Option<Profile>> {
        let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
        match self.profile()? {
            None => {
                Ok(self.own_profiles()?.into_iter().find(|profile| real(&profile.config_dir) == real(home)))
            }
            named => Ok(named),
        }
    }

    /// The home named by `--home` or `--profile`.
    pub fn named_home(&self) -> Result<Option<PathBuf>> {
        match &self.place.home {
            Some(home) => absolute(home).map(Some),
            None => Ok(self.profile()?.map(|profile| profile.config_dir)),
        }
    }

    pub fn home_to_read(&self) -> Result<PathBuf> {
        self.named_home()?.map_or_else(|| self.provider.identity().own_home(), Ok)
    }

    pub fn home_to_write(&self) -> Result<PathBuf> {
        self.named_home()?.ok_or_else(|| {
            misuse("this writes to a config home, so name one with --home DIR or --profile NAME")
        })
    }

    pub fn cli(&self, home: PathBuf) -> Result<Installation> {
        let mut cli = Installation::new(self.provider.identity(), home);
        if let Ok(text) = std::env::var(DEADLINE_VARIABLE) {
            let limit = seconds(&text).map_err(|cause| misuse(format!("{DEADLINE_VARIABLE}: {cause}")))?;
            cli = cli.with_deadline(Duration::from_secs_f64(limit));
        }
        match &self.place.bin {
            // A bare name that is no file here is for PATH to find.
            Some(bin) if bin.components().count() == 1 && !bin.is_file() => {
                Ok(cli.with_program(bin.to_string_lossy()))
            }
            Some(bin) => Ok(cli.with_program(absolute(bin)?.to_string_lossy())),
            None => Ok(cli),
        }
    }
}
