//! Which binary, config home and profile an operation is about.

use std::path::{Path, PathBuf};

use clap::Args;
use pinspike_contract::{Error, Installation, Profile, Refusal, Result};
use pinspike_kit::profiles::Profiles;

use super::Context;
use crate::options::seconds;

const DEFAULT_CONFIG: &str = "pinspike.toml";

#[derive(Debug, Args)]
pub struct Place {
    /// The CLI's config home. Reading defaults to the CLI's own; writing needs this or --profile
    #[arg(long, global = true, value_name = "DIR")]
    pub home: Option<PathBuf>,
    /// The profile, whose config_dir is the home
    #[arg(long, global = true, value_name = "NAME")]
    pub profile: Option<String>,
    /// The file of profiles [default: pinspike.toml]
    #[arg(long, global = true, value_name = "FILE")]
    config: Option<PathBuf>,
    /// The CLI's executable [default: the one on PATH]
    #[arg(long, global = true, value_name = "PATH")]
    bin: Option<PathBuf>,
}

pub fn misuse(message: impl Into<String>) -> Error {
    Error::refused(Refusal::Other, message)
}

pub fn absolute(path: &Path) -> Result<PathBuf> {
    std::path::absolute(path).map_err(Error::io("resolve", path))
}

impl Context<'_> {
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
        if let Ok(text) = std::env::var("PINSPIKE_DEADLINE") {
            cli = cli.with_deadline(
                seconds(&text).map_err(|cause| misuse(format!("PINSPIKE_DEADLINE: {cause}")))?,
            );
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
