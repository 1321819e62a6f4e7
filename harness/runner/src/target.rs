//! Targets: `ID`, `ID@RELEASE`, `ID@latest` and `ID@FIRST..LAST`.

use std::str::FromStr;

use semver::Version;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Target {
    pub provider: String,
    pub releases: Releases,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Releases {
    Pins,
    One(ReleaseName),
    /// Both ends are included.
    Range(ReleaseName, ReleaseName),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum ReleaseName {
    Exact(Version),
    Latest,
}

impl Releases {
    /// Whether a release on record is among these, where a bare id stands for the whole record.
    pub(crate) fn cover(&self, release: &Version, newest: Option<&Version>) -> bool {
        let resolve = |name: &ReleaseName| match name {
            ReleaseName::Exact(release) => Some(release.clone()),
            ReleaseName::Latest => newest.cloned(),
        };
        let within = |first, last| (resolve(first)..=resolve(last)).contains(&Some(release.clone()));
        match self {
            Self::Pins => true,
            Self::One(name) => within(name, name),
            Self::Range(first, last) => within(first, last),
        }
    }
}

impl FromStr for ReleaseName {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text {
            "latest" => Ok(Self::Latest),
            _ => text
                .parse()
                .map(Self::Exact)
                .map_err(|_| format!("`{text}` is not a release; write it like 1.2.3, or `latest`")),
        }
    }
}

impl FromStr for Target {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (provider, releases) = match text.split_once('@') {
            None => (text, Releases::Pins),
            Some((provider, releases)) => match releases.split_once("..") {
                None => (provider, Releases::One(releases.parse()?)),
                Some((first, last)) => (provider, Releases::Range(first.parse()?, last.parse()?)),
            },
        };
        Ok(Self { provider: provider.to_owned(), releases })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_each_form() {
        let releases = |text: &str| text.parse::<Target>().map(|target| target.releases);
        let exact = || ReleaseName::Exact(Version::new(1, 2, 3));
        assert_eq!(releases("cli"), Ok(Releases::Pins));
        assert_eq!(releases("cli@1.2.3"), Ok(Releases::One(exact())));
        assert_eq!(releases("cli@1.2.3..latest"), Ok(Releases::Range(exact(), ReleaseName::Latest)));
        assert!(releases("cli@1.2").unwrap_err().contains("`1.2` is not a release"));
    }

    #[test]
    fn a_range_covers_both_of_its_ends() {
        let covered = |text: &str| {
            let releases = text.parse::<Target>().unwrap().releases;
            [1, 2, 3].map(|major| releases.cover(&Version::new(major, 0, 0), Some(&Version::new(3, 0, 0))))
        };
        assert_eq!(covered("cli"), [true, true, true]);
        assert_eq!(covered("cli@2.0.0"), [false, true, false]);
        assert_eq!(covered("cli@2.0.0..latest"), [false, true, true]);
    }
}
