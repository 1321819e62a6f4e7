//! Where a provider's records are read from.

use std::fmt;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use include_dir::Dir;
use pinspike_contract::Error;
use pinspike_kit::edit::files;

/// One provider's folder of records.
#[derive(Debug, Clone)]
pub enum Source {
    Folder(PathBuf),
    /// The copy in this executable.
    BuiltIn(&'static Dir<'static>),
}

impl Source {
    /// A file's path, as a message should name it.
    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        match self {
            Self::Folder(folder) => folder.join(name),
            Self::BuiltIn(folder) => folder.path().join(name),
        }
    }

    pub fn read(&self, name: impl AsRef<Path>) -> Result<Option<String>, Error> {
        let path = self.path(name);
        match self {
            Self::Folder(_) => files::read(&path),
            Self::BuiltIn(folder) => {
                Ok(folder.get_file(path).and_then(|file| file.contents_utf8()).map(str::to_owned))
            }
        }
    }

    /// The names in a subfolder, hidden ones aside.
    pub fn list(&self, name: impl AsRef<Path>) -> Result<Vec<String>, Error> {
        let path = self.path(name);
        let paths: Vec<PathBuf> = match self {
            Self::Folder(_) => match fs::read_dir(&path) {
                Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
                entries => {
                    entries.map_err(Error::io("list", &path))?.flatten().map(|entry| entry.path()).collect()
                }
            },
            Self::BuiltIn(folder) => folder
                .get_dir(path)
                .iter()
                .flat_map(|found| found.entries())
                .map(|entry| entry.path().to_owned())
                .collect(),
        };
        let names = paths.iter().filter_map(|path| path.file_name()?.to_str());
        Ok(names.filter(|name| !name.starts_with('.')).map(str::to_owned).collect())
    }

    /// Each `.json` file in a subfolder: its name without the ending, its path and its text.
    pub fn json_files(&self, folder: &Path) -> Result<Vec<(String, PathBuf, String)>, Error> {
        let mut found = Vec::new();
        for name in self.list(folder)? {
            if let Some(stem) = name.strip_suffix(".json")
                && let Some(text) = self.read(folder.join(&name))?
            {
                found.push((stem.to_owned(), self.path(folder.join(&name)), text));
            }
        }
        Ok(found)
    }
}

impl fmt::Display for Source {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Folder(folder) => folder.display().fmt(formatter),
            Self::BuiltIn(_) => formatter.write_str("built in"),
        }
    }
}
