//! Results go to stdout, and everything else to stderr.

use std::io::{BufWriter, ErrorKind, Write};
use std::path::Path;

use anstyle::AnsiColor;
use clap::ValueEnum;
use pinspike_contract::{Error, Result};
use pinspike_kit::edit::files::{Access, Plan};
use pinspike_kit::text::printable;
use serde::Serialize;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum Format {
    #[default]
    Human,
    Json,
    Markdown,
}

impl Format {
    /// Prints `value` in this format.
    pub fn present<T: Serialize + ?Sized>(
        self,
        value: &T,
        human: impl FnOnce(&T) -> String,
        markdown: impl FnOnce(&T) -> String,
    ) -> Result<()> {
        match self {
            Self::Human => print(&human(value)),
            Self::Json => print_json(&value),
            Self::Markdown => print(&markdown(value)),
        }
    }
}

/// Prints text, keeping its colours only where they are wanted.
pub fn print(text: &str) -> Result<()> {
    let mut stdout = anstream::stdout();
    delivered(stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()))
}

/// Prints one line of JSON.
pub fn print_json(value: &impl Serialize) -> Result<()> {
    let mut stdout = BufWriter::with_capacity(64 << 10, std::io::stdout().lock());
    let written = serde_json::to_writer(&mut stdout, value).map_err(std::io::Error::from);
    delivered(written.and_then(|()| writeln!(stdout)).and_then(|()| stdout.flush()))
}

/// A reader that has seen enough, such as `head`, is no failure.
fn delivered(result: std::io::Result<()>) -> Result<()> {
    match result {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Error::io("write to", Path::new("stdout"))(error))
        }
        _ => Ok(()),
    }
}

/// Writes a whole file or, on a failure, leaves it as it was.
pub fn save(path: &Path, text: String) -> Result<()> {
    // A device or a pipe, such as /dev/stdout, cannot be replaced.
    if path.metadata().is_ok_and(|target| !target.is_file()) {
        return std::fs::write(path, text).map_err(Error::io("write", path));
    }
    let mut plan = Plan::default();
    plan.write(path, text, Access::Ordinary)?;
    plan.apply().map(drop)
}

pub fn complain(message: &str) {
    let red = AnsiColor::Red.on_default().bold();
    let _ = writeln!(anstream::stderr(), "{red}error:{red:#} {}", printable(message));
}
