//! Reads `pinspike.toml`, and chooses a profile from it.

use std::collections::BTreeMap;
use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use toml_edit::Document;

use crate::edit::Step::{self, Index, Key};
use crate::mistakes::toml_error;
use crate::text::line_at;
use pinspike_contract::{Error, Profile, Result};

/// The profiles of one file, in the order of their names.
#[derive(Debug, Clone)]
pub struct Profiles {
    source: PathBuf,
    profiles: Vec<Profile>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(default)]
    profiles: BTreeMap<String, Profile>,
}

impl Profiles {
    /// Reads a file of profiles. Paths in it start from its folder, or from `~`.
    pub fn load(path: &Path) -> Result<Self> {
        let text = fs::read_to_string(path).map_err(Error::io("read", path))?;
        let file: File = toml_edit::de::from_str(&text)
            .map_err(|error| toml_error(path, &text, error.message(), error.span()))?;
        let source = std::path::absolute(path).map_err(Error::io("resolve", path))?;
        let profiles = file
            .profiles
            .into_iter()
            .map(|(name, declared)| resolve(Profile { name, source: source.clone(), ..declared }));
        Ok(Self { profiles: profiles.collect::<Result<_>>()?, source })
    }

    /// Every profile.
    pub fn iter(&self) -> impl Iterator<Item = &Profile> {
        self.profiles.iter()
    }

    /// The profile called `name`.
    pub fn named(&self, name: &str) -> Result<&Profile> {
        self.iter().find(|profile| profile.name == name).ok_or_else(|| {
            self.unusable(format!("no profile is named {name:?}; it has {}", names(self.iter())))
        })
    }

    /// The profile for `agent` with the deepest root that holds `folder`, symlinks followed.
    pub fn for_folder(&self, agent: &str, folder: &Path) -> Result<&Profile> {
        let folder = folder.canonicalize().map_err(Error::io("resolve", folder))?;
        let depth = |profile: &Profile| {
            let roots = profile.roots.iter().filter_map(|root| root.canonicalize().ok());
            roots.filter(|root| folder.starts_with(root)).map(|root| root.components().count()).max()
        };
        let candidates = || self.iter().filter(|profile| profile.agent == agent);
        let deepest = candidates().filter_map(depth).max();
        let chosen: Vec<_> =
            candidates().filter(|profile| deepest.is_some() && depth(profile) == deepest).collect();
        let folder = folder.display();
        match chosen[..] {
            [profile] => Ok(profile),
            [] => Err(self.unusable(format!(
                "no {agent} profile has {folder} under its `roots`; add a root, or name a profile (it has {})",
                names(candidates())
            ))),
            _ => Err(self.unusable(format!(
                "the profiles {} have the same root over {folder}; name one of them",
                names(chosen.into_iter())
            ))),
        }
    }

    fn unusable(&self, cause: String) -> Error {
        Error::invalid(&self.source, None, cause)
    }
}

fn names<'a>(profiles: impl Iterator<Item = &'a Profile>) -> String {
    let names: Vec<_> = profiles.map(|profile| format!("{:?}", profile.name)).collect();
    if names.is_empty() { "none".to_owned() } else { names.join(", ") }
}

/// Makes a declared profile's paths whole, and checks its values.
fn resolve(mut profile: Profile) -> Result<Profile> {
    profile.config_dir = resolve_path(&profile, &[Key("config_dir")], &profile.config_dir)?;
    profile.roots = resolve_paths(&profile, "roots", &profile.roots)?;
    profile.segments = resolve_paths(&profile, "segments", &profile.segments)?;
    for (model, rate) in &profile.rates {
        let prices = [
            Some(rate.input),
            Some(rate.output),
            rate.cached_input,
            rate.cache_write_input,
            rate.cache_write_1h_input,
            rate.web_searches,
        ];
        if !prices.iter().flatten().all(|price| price.is_finite() && *price >= 0.0) {
            return Err(blame(&profile, &[Key("rates"), Key(model)], "a rate must be zero or more"));
        }
    }
    if let Some(index) = profile.hooks.iter().position(|hook| hook.command.trim().is_empty()) {
        return Err(blame(&profile, &[Key("hooks"), Index(index)], "the hook's `command` is empty"));
    }
    Ok(profile)
}

fn resolve_paths(profile: &Profile, key: &str, paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    paths
        .iter()
        .enumerate()
        .map(|(index, path)| resolve_path(profile, &[Key(key), Index(index)], path))
        .collect()
}

fn resolve_path(profile: &Profile, place: &[Step], path: &Path) -> Result<PathBuf> {
    let resolved = match path.strip_prefix("~") {
        Ok(rest) => std::env::home_dir().map(|home| home.join(rest)).ok_or("`~` needs HOME to be set"),
        Err(_) if path.as_os_str().is_empty() => Err("the path is empty"),
        Err(_) if path.to_string_lossy().starts_with('~') => {
            Err("only `~/` is expanded; write this path in full")
        }
        Err(_) => Ok(profile.source.parent().unwrap_or(Path::new("/")).join(path)),
    };
    Ok(resolved.map_err(|cause| blame(profile, place, cause))?.components().collect())
}

/// An error that names the line of the profile's file on which the value at `place` is declared.
pub fn blame(profile: &Profile, place: &[Step], cause: impl Into<String>) -> Error {
    let line = fs::read_to_string(&profile.source).ok().and_then(|text| {
        let place = [&[Key("profiles"), Key(&profile.name)], place].concat();
        Some(line_at(&text, span_at(&text, &place)?.start))
    });
    Error::invalid(&profile.source, line, cause)
}

fn span_at(text: &str, place: &[Step]) -> Option<Range<usize>> {
    let document = Document::parse(text).ok()?;
    let (mut item, mut span) = (document.as_item(), None);
    for step in place {
        (item, span) = match *step {
            Key(key) => item.as_table_like()?.get_key_value(key).map(|(key, item)| (item, key.span()))?,
            Index(index) => item.get(index).map(|item| (item, item.span()))?,
        };
    }
    span
}

#[cfg(test)]
mod tests {
    use pinspike_contract::{Billing, Rate};

    use super::*;

    const HEAD: &str = "[profiles.work]\nagent = \"demo\"\nconfig_dir = \"home\"\n";

    fn load(folder: &Path, text: &str) -> Result<Profiles> {
        let path = folder.join("pinspike.toml");
        fs::write(&path, text).unwrap();
        Profiles::load(&path)
    }

    #[test]
    fn paths_start_from_the_file_or_the_home_however_it_was_saved() {
        let folder = tempfile::tempdir().unwrap();
        let text = format!("\u{feff}{HEAD}segments = ['./a.md', '~/b.md', '/c.md']\n").replace('\n', "\r\n");
        let profiles = load(folder.path(), &text).unwrap();
        let work = profiles.named("work").unwrap();
        assert_eq!(work.config_dir, folder.path().join("home"));
        let home = std::env::home_dir().unwrap();
        assert_eq!(work.segments, [folder.path().join("a.md"), home.join("b.md"), "/c.md".into()]);
        assert!(profiles.named("play").unwrap_err().to_string().ends_with("it has \"work\""));
    }

    #[test]
    fn a_mistake_names_its_line_and_quotes_no_value() {
        let folder = tempfile::tempdir().unwrap();
        for (rest, expected) in [
            ("segment = ['hunter2']", ":4: unknown field `segment`"),
            ("mcp_servers.docs = 'hunter2'", ":4: expected a map, but found this string"),
            ("mcp_servers.docs.env.KEY = hunter2", ":4: "),
            ("\nhooks = [\n{ event = 'Stop', comand = 'hunter2' }]", ":6: unknown field `comand`"),
            ("[[profiles.work.hooks]]\nevent = 'Stop'\ncommand = ' '", ":4: the hook's `command` is empty"),
            ("roots = [\n'a',\n'~hunter2/b']", ":6: only `~/` is expanded"),
            ("roots = ['']", ":4: the path is empty"),
            ("rates.m.input = -1\nrates.m.output = 1", ":4: a rate must be zero or more"),
            ("billing_model = 'free'", ":4: unknown variant `free`, expected `flat_rate` or `per_token`"),
        ] {
            let error = load(folder.path(), &format!("{HEAD}{rest}\n")).unwrap_err().to_string();
            assert!(error.contains(&format!("pinspike.toml{expected}")), "{error}");
            assert!(!error.contains("hunter2"), "{error}");
        }
    }

    #[test]
    fn the_deepest_root_of_the_right_agent_wins_and_a_tie_is_refused() {
        let folder = tempfile::tempdir().unwrap();
        let at = |path: &str| folder.path().join(path);
        for path in ["code/client/app", "code/clientele", "code/tied", "elsewhere"] {
            fs::create_dir_all(at(path)).unwrap();
        }
        std::os::unix::fs::symlink(at("code/client"), at("link")).unwrap();
        let text = "[profiles]\n\
            all = { agent = 'demo', config_dir = 'a', roots = ['code', 'code/tied'] }\n\
            client = { agent = 'demo', config_dir = 'b', roots = ['link', 'code/tied'] }\n\
            other = { agent = 'other', config_dir = 'c', roots = ['code/client/app', 'elsewhere'] }\n";
        let profiles = load(folder.path(), text).unwrap();
        let choose = |path: &str| profiles.for_folder("demo", &at(path)).map(|profile| profile.name.as_str());
        assert_eq!(choose("code/client/app").unwrap(), "client");
        assert_eq!(choose("code/clientele").unwrap(), "all");
        assert!(
            choose("code/tied").unwrap_err().to_string().contains("\"all\", \"client\" have the same root")
        );
        assert!(choose("elsewhere").unwrap_err().to_string().contains("no demo profile has"));
    }

    #[test]
    fn billing_is_as_declared() {
        let folder = tempfile::tempdir().unwrap();
        let text = format!("{HEAD}billing_model = 'per_token'\nrates.m = {{ input = 0, output = 2.5 }}");
        let work = load(folder.path(), &text).unwrap().profiles.remove(0);
        assert_eq!(work.billing_model, Billing::PerToken);
        assert_eq!(work.rates["m"], Rate { output: 2.5, ..Rate::default() });
    }
}
