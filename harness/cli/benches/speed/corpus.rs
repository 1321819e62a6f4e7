//! Large inputs, made by repeating a session that the real binary wrote, with fresh ids.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use jiff::Timestamp;
use regex::Regex;

use crate::subject::Subject;
use crate::timing::stdout;

/// How much older each copy is than the one before it.
pub const INTERVAL: Duration = Duration::from_secs(600);

/// A record's time, the first group of a UUID, or the end of the stand-in's prefix for an id.
const ID: &str = r#""timestamp":"(?<time>[^"]+)|(?<uuid>[0-9a-f]{8})-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{12}|\b(?:resp|msg|call|toolu|req|rs)_[0-9]"#;

pub struct Session {
    /// The transcript's path in its home.
    name: String,
    text: String,
}

impl Session {
    /// Plays a turn with reasoning, three tool calls and some prose.
    pub fn play(subject: &Subject) -> Self {
        let prose = "The module parses its input, and reports \\\"what\\\" it found.\\n".repeat(12);
        let steps = ["seq 40", "seq 400", "seq 1500"]
            .map(|command| format!("{{ say = \"{prose}\" }}, {{ shell = \"{command}\" }}"));
        let script = format!(
            "[[turn]]\nsteps = [{{ think = \"{prose}\" }}, {}, {{ say = \"{prose}\" }}]",
            steps.join(", ")
        );
        fs::write(subject.path("script.toml"), script).unwrap();

        let identity = subject.row.provider.identity();
        let play =
            format!("{} && cp -r \"$HOME/{}\" played", subject.settings.session, identity.default_home);
        stdout(&mut subject.pinspike(&[
            "exec",
            &subject.target(subject.newest_pin()),
            "--script",
            "script.toml",
            "--",
            "sh",
            "-c",
            &play,
        ]));
        let path = (subject.row.stage.parts().get::<pinspike_lab::SessionStore>().unwrap().list)(
            &subject.path("played"),
        )
        .remove(0);
        let name = path.strip_prefix(subject.path("played")).unwrap().to_str().unwrap().to_owned();
        Self { name, text: fs::read_to_string(path).unwrap() }
    }

    /// Makes `home` hold so many sessions, and returns their size.
    pub fn many(&self, home: &Path, count: usize) -> u64 {
        let (name, text) = (Template::new(&self.name, ""), Template::new(&self.text, ""));
        fs::create_dir_all(home.join(&self.name).parent().unwrap()).unwrap();
        let write = |copy| {
            let text = text.fill(copy);
            let mut file = File::create(home.join(name.fill(copy))).unwrap();
            file.write_all(text.as_bytes()).unwrap();
            file.set_modified(SystemTime::now() - INTERVAL * copy as u32).unwrap();
            text.len() as u64
        };
        (0..count).map(write).sum()
    }

    /// Makes `home` hold one session of about this size, and returns its path.
    pub fn long(&self, home: &Path, bytes: usize) -> PathBuf {
        let (first_line, turn) = self.text.split_at(self.text.find('\n').unwrap() + 1);
        let path = home.join(&self.name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        let mut file = BufWriter::new(File::create(&path).unwrap());
        file.write_all(first_line.as_bytes()).unwrap();
        let template = Template::new(turn, &self.name);
        (0..bytes.div_ceil(turn.len()))
            .for_each(|copy| file.write_all(template.fill(copy).as_bytes()).unwrap());
        path
    }
}

/// A text, cut where a copy's number or time goes.
struct Template<'a> {
    pieces: Vec<(&'a str, Option<Timestamp>)>,
    end: &'a str,
}

impl<'a> Template<'a> {
    /// Ids that are also in `kept` stay as they are.
    fn new(text: &'a str, kept: &str) -> Self {
        let (mut pieces, mut from) = (Vec::new(), 0);
        for found in Regex::new(ID).unwrap().captures_iter(text).filter(|found| !kept.contains(&found[0])) {
            let (end, time) = (found.get(0).unwrap().end(), found.name("time"));
            let replaced = time.or(found.name("uuid")).map_or(end..end, |group| group.range());
            pieces.push((&text[from..replaced.start], time.map(|time| time.as_str().parse().unwrap())));
            from = replaced.end;
        }
        Self { pieces, end: &text[from..] }
    }

    fn fill(&self, copy: usize) -> String {
        let filled = self.pieces.iter().map(|(text, time)| match time {
            Some(time) => format!("{text}{:.3}", time.checked_sub(INTERVAL * copy as u32).unwrap()),
            None => format!("{text}{copy:08x}"),
        });
        filled.collect::<String>() + self.end
    }
}
