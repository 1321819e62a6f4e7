//! Flaws in metering.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use pinspike_contract::{Meter, Result, Usage};
use serde_json::Value;

use crate::files::files;
use crate::flawed::Flaw;

/// Meters the records as `misread` leaves them.
fn misreading(sound: &dyn Meter, home: &Path, mut misread: impl FnMut(&mut Value)) -> Result<Usage> {
    let own_home = tempfile::tempdir().unwrap();
    for path in files(home) {
        let text = fs::read_to_string(&path).unwrap_or_default();
        let records = text.lines().filter_map(|line| serde_json::from_str(line).ok());
        let line = |mut record: Value| {
            misread(&mut record);
            format!("{record}\n")
        };
        let copy = own_home.path().join(path.strip_prefix(home).unwrap());
        fs::create_dir_all(copy.parent().unwrap()).unwrap();
        fs::write(copy, records.map(line).collect::<String>()).unwrap();
    }
    sound.usage(own_home.path(), None)
}

/// Takes away whatever a record has at `pointer`.
fn without(sound: &dyn Meter, home: &Path, pointer: &str) -> Result<Usage> {
    misreading(sound, home, |record| drop(record.pointer_mut(pointer).map(Value::take)))
}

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
        Flaw {
            usage: |sound, home, _| {
                let mut seen = HashSet::new();
                misreading(sound, home, |record| {
                    if record["message"]["id"].as_str().is_some_and(|id| !seen.insert(id.to_owned())) {
                        record.take();
                    }
                })
            },
            also: &[("usage.same-id", "one `message.id`")],
            ..Flaw::of("usage.streamed-copies", "keeps-the-first-copy-of-a-message", "streamed-usage")
        },
        Flaw {
            usage: |sound, home, _| {
                misreading(sound, home, |record| {
                    if record["isSidechain"] == true && record["type"] == "assistant" {
                        record["message"]["usage"]["output_tokens"] = 1.into();
                    }
                })
            },
            ..Flaw::of("usage.slow-stream", "keeps-a-subagents-starting-counts", "slow last response")
        },
        Flaw {
            usage: |sound, home, _| {
                Ok(Usage { lower_bound: Vec::new(), ..without(sound, home, "/attachment/came")? })
            },
            ..Flaw::of("usage.lower-bound", "misses-a-compaction-in-silence", "a compaction")
        },
        Flaw {
            usage: |sound, home, _| without(sound, home, "/message/usage/iterations"),
            ..Flaw::of("usage.advisor", "ignores-iterations", "took advice")
        },
        Flaw {
            usage: |sound, home, _| without(sound, home, "/message/usage/cache_creation"),
            ..Flaw::of("usage.cost", "prices-all-cache-writes-alike", "one-hour cache writes")
        },
        Flaw {
            usage: |sound, home, _| without(sound, home, "/message/usage/speed"),
            ..Flaw::of("usage.cost", "prices-fast-mode-as-standard", "fast mode")
        },
        Flaw {
            usage: |sound, home, since| {
                let mut usage = sound.usage(home, since)?;
                usage.tokens.cache_write_input = 0;
                Ok(usage)
            },
            ..Flaw::of("usage.cache-writes", "ignores-cache-writes", "cache_write_input")
        },
        Flaw {
            usage: |sound, home, _| sound.usage(home, None),
            ..Flaw::of("usage.since", "counts-recent-files-whole", "since")
        },
        Flaw {
            usage: |sound, home, _| without(sound, home, "/payload/source"),
            ..Flaw::of("usage.review", "counts-the-reviewers-messages-too", "messages")
        },
    ]
}
