//! Flaws in metering.

use std::fs;
use std::path::PathBuf;

use pinspike_contract::{Result, Usage};

use crate::files::files;
use crate::flawed::Flaw;

pub fn flaws() -> Vec<Flaw> {
    vec![
        Flaw {
            usage: |sound, home, since| {
                let alone = |path: PathBuf| {
                    let own_home = tempfile::tempdir().unwrap();
                    let copy = own_home.path().join(path.strip_prefix(home).unwrap());
                    fs::create_dir_all(copy.parent().unwrap()).unwrap();
                    fs::copy(path, copy).unwrap();
                    sound.usage(own_home.path(), since).map(|usage| usage.tokens)
                };
                Ok(Usage {
                    tokens: files(home).into_iter().map(alone).sum::<Result<_, _>>()?,
                    ..Usage::default()
                })
            },
            ..Flaw::of("usage.once", "sums-file-by-file", "expected")
        },
        Flaw {
            usage: |sound, home, since| {
                let mut usage = sound.usage(home, since)?;
                usage.tokens.input += usage.tokens.cached_input;
                Ok(usage)
            },
            also: &[("usage.totals", "expected")],
            ..Flaw::of("usage.once", "counts-cached-input-twice", "expected")
        },
    ]
}
