//! Flaws in patterns for attribution.

use pinspike_contract::Description;

use crate::flawed::{Flaw, Sound};

pub fn flaws() -> Vec<Flaw> {
    vec![
        Flaw {
            describe: |sound| with_pattern(sound, "^co-authored-by:"),
            ..Flaw::of("scrub.markers", "scrubs-every-co-author", "`regex`")
        },
        Flaw {
            describe: |sound| {
                let mut description = sound.describe();
                description.scrub_patterns = vec![description.scrub_patterns.join("|")];
                description
            },
            ..Flaw::of("scrub.markers", "uses-alternation", "`grep -iv`")
        },
        Flaw {
            describe: |sound| {
                let mut description = sound.describe();
                description.scrub_patterns.retain(|pattern| !pattern.contains("session"));
                description
            },
            ..Flaw::of("attribution.session-link", "knows-only-the-co-author", "no pattern matches")
        },
    ]
}

fn with_pattern(sound: Sound, pattern: &str) -> Description {
    let mut description = sound.describe();
    description.scrub_patterns.push(pattern.to_owned());
    description
}
