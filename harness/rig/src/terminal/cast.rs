//! Asciicast (version 2) recordings of a terminal.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::path::Path;
use std::time::Instant;

use serde_json::json;

use super::screen::{COLUMNS, ROWS, Screen};

/// A recording stops here, so that a flood cannot fill the disk.
const MAX_RECORDED: usize = 4 << 20;

pub struct Recorder {
    file: BufWriter<File>,
    started: Instant,
    recorded: usize,
    /// The start of a character whose rest has not arrived.
    partial: Vec<u8>,
}

impl Recorder {
    pub fn create(path: &Path) -> io::Result<Self> {
        let mut file = BufWriter::new(File::create(path)?);
        writeln!(file, "{}", json!({"version": 2, "width": COLUMNS, "height": ROWS}))?;
        Ok(Self { file, started: Instant::now(), recorded: 0, partial: Vec::new() })
    }

    pub fn output(&mut self, bytes: &[u8]) {
        let mut whole = std::mem::take(&mut self.partial);
        whole.extend_from_slice(bytes);
        let unfinished = whole.utf8_chunks().last().map_or(0, |chunk| chunk.invalid().len());
        self.partial = whole.split_off(whole.len() - unfinished);
        self.event("o", &String::from_utf8_lossy(&whole));
    }

    pub fn input(&mut self, keys: &str) {
        self.event("i", keys);
    }

    pub fn flush(&mut self) {
        let _ = self.file.flush();
    }

    /// Evidence that cannot be written does not change what was measured.
    fn event(&mut self, kind: &str, text: &str) {
        self.recorded += text.len();
        if self.recorded <= MAX_RECORDED {
            let seconds = self.started.elapsed().as_micros() as f64 / 1e6;
            let _ = serde_json::to_writer(&mut self.file, &(seconds, kind, text));
            let _ = self.file.write_all(b"\n");
        }
    }
}

/// One picture of a replay.
#[derive(Debug, Clone, PartialEq)]
pub struct Frame {
    pub seconds: f64,
    pub screen: String,
    /// What was typed since the frame before.
    pub keys: String,
}

/// The distinct whole frames of a recording. A line that was cut short ends it.
pub fn replay(path: &Path) -> io::Result<Vec<Frame>> {
    let (mut screen, mut frames, mut keys) = (Screen::default(), Vec::<Frame>::new(), String::new());
    for line in BufReader::new(File::open(path)?).split(b'\n').skip(1) {
        let Ok((seconds, kind, text)) = serde_json::from_slice::<(f64, String, String)>(&line?) else {
            break;
        };
        if kind == "i" {
            keys.push_str(&text);
            continue;
        }
        screen.feed(text.as_bytes());
        let shown = screen.text();
        if frames.last().map_or("", |frame| &frame.screen) != &*shown {
            frames.push(Frame { seconds, screen: shown.to_string(), keys: std::mem::take(&mut keys) });
        }
    }
    Ok(frames)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_character_split_between_reads_is_replayed_whole() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let mut recorder = Recorder::create(file.path()).unwrap();
        let (head, tail) = "a日".as_bytes().split_at(2);
        recorder.output(head);
        recorder.input("\r");
        recorder.output(tail);
        recorder.flush();

        let frames = replay(file.path()).unwrap();
        let seen: Vec<_> = frames.iter().map(|frame| (frame.screen.as_str(), frame.keys.as_str())).collect();
        assert_eq!(seen, [("a", ""), ("a日", "\r")]);
    }
}
