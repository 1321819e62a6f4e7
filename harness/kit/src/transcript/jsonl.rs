//! Streams the lines of a JSON Lines file, plain or compressed, in constant memory.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use pinspike_contract::{Error, Result};

/// The longest line that is read. One tool's output can make a line of a few megabytes.
pub const MAX_LINE: usize = 64 << 20;

const FIRST_READ: usize = 32 << 10;
const STEADY_READ: usize = 256 << 10;

/// The whole lines of a file. Lines end at LF only, since text may hold U+2028 and U+0085.
pub struct Lines {
    path: PathBuf,
    source: Box<dyn Read + Send>,
    buffer: Vec<u8>,
    start: usize,
    end: usize,
    offset: u64,
    cut_short: bool,
}

impl Lines {
    /// Opens `path` at `offset`. A name ending in `.zst` is decompressed, and the offset counts
    /// decompressed bytes, so that it stays good when a file is compressed later.
    pub fn open(path: &Path, offset: u64) -> Result<Self> {
        let source = open_at(path, offset).map_err(Error::io("read", path))?;
        let (path, buffer) = (path.to_owned(), vec![0; FIRST_READ]);
        Ok(Self { path, source, buffer, start: 0, end: 0, offset, cut_short: false })
    }

    /// Whether the file is one that is decompressed to be read.
    pub fn is_compressed(path: &Path) -> bool {
        path.extension().is_some_and(|ending| ending == "zst")
    }

    /// The next line, without its line end or a byte order mark. A last line with no LF is given
    /// only if it is whole JSON: otherwise it is still being written.
    pub fn next_line(&mut self) -> Result<Option<&[u8]>> {
        let mut searched = 0;
        let length = loop {
            if let Some(found) = memchr::memchr(b'\n', &self.buffer[self.start + searched..self.end]) {
                break searched + found + 1;
            }
            searched = self.end - self.start;
            if searched > MAX_LINE {
                let cause = format!(
                    "the line at byte {} is longer than the limit of {} MiB",
                    self.offset,
                    MAX_LINE >> 20
                );
                return Err(Error::invalid(&self.path, None, cause));
            }
            if self.refill()? == 0 {
                let rest = content(&self.buffer[self.start..self.end]);
                let parsed = serde_json::from_slice::<serde::de::IgnoredAny>(rest);
                // A whole file that no further bytes could make JSON is not being written: it is damaged.
                if parsed.is_err_and(|error| error.is_eof() || self.offset > 0) {
                    return Ok(None);
                }
                break searched;
            }
        };
        let line = &self.buffer[self.start..self.start + length];
        self.start += length;
        self.offset += length as u64;
        // A read that resumes after a line given without its LF meets that LF as an empty line.
        Ok(Some(content(line)))
    }

    /// The offset just past the last line given.
    pub fn offset(&self) -> u64 {
        self.offset
    }

    /// Once the lines have run out: an error if the file is compressed and was cut short, so that
    /// there were more.
    pub fn finish(&self) -> Result<()> {
        if self.cut_short {
            let cause = format!("it is cut short: only {} bytes of it can be decompressed", self.offset);
            return Err(Error::invalid(&self.path, None, cause));
        }
        Ok(())
    }

    fn refill(&mut self) -> Result<usize> {
        if self.end == self.buffer.len() {
            self.buffer.copy_within(self.start..self.end, 0);
            self.end -= self.start;
            self.start = 0;
            let room = (self.end * 2).clamp(STEADY_READ, MAX_LINE + 1);
            self.buffer.resize(room.max(self.buffer.len()), 0);
        }
        let read = match self.source.read(&mut self.buffer[self.end..]) {
            // The lines before the cut are still given.
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => {
                self.cut_short = true;
                0
            }
            other => other.map_err(Error::io("read", &self.path))?,
        };
        self.end += read;
        Ok(read)
    }
}

/// The record, known by its `first_key`, that a resumed session wrote on the end of a line which a
/// crash tore.
pub fn after_tear<'a>(line: &'a [u8], first_key: &str) -> Option<&'a [u8]> {
    let start = memchr::memmem::rfind(line, format!("{{\"{first_key}\":").as_bytes())?;
    (start > 0).then(|| &line[start..])
}

fn content(line: &[u8]) -> &[u8] {
    line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii_end()
}

fn open_at(path: &Path, offset: u64) -> io::Result<Box<dyn Read + Send>> {
    let mut file = File::open(path)?;
    let (source, available): (Box<dyn Read + Send>, u64) = if Lines::is_compressed(path) {
        let mut decoder = zstd::Decoder::new(file)?;
        let skipped = io::copy(&mut decoder.by_ref().take(offset), &mut io::sink())?;
        (Box::new(decoder), skipped)
    } else if offset > 0 {
        let length = file.metadata()?.len();
        file.seek(SeekFrom::Start(offset))?;
        (Box::new(file), length)
    } else {
        (Box::new(file), 0)
    };
    if available < offset {
        return Err(io::Error::other("it ends before the offset; read it again from 0"));
    }
    Ok(source)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(name: &str, bytes: &[u8], offset: u64) -> Result<(Vec<String>, u64)> {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join(name);
        std::fs::write(&path, bytes).unwrap();
        let mut lines = Lines::open(&path, offset)?;
        let mut all = Vec::new();
        while let Some(line) = lines.next_line()? {
            all.push(String::from_utf8(line.to_vec()).unwrap());
        }
        lines.finish()?;
        Ok((all, lines.offset()))
    }

    #[test]
    fn holds_back_a_torn_last_line_and_gives_a_whole_one() {
        assert_eq!(read("a", b"{}\n{\"a\":", 0).unwrap(), (vec!["{}".into()], 3));
        assert_eq!(read("a", b"{}\n{\"a\":1}", 3).unwrap(), (vec!["{\"a\":1}".into()], 10));
    }

    #[test]
    fn drops_a_bom_and_carriage_returns_and_splits_on_lf_only() {
        let (lines, _) = read("a", "\u{feff}{}\r\n\"a\u{2028}b\"\r\n".as_bytes(), 0).unwrap();
        assert_eq!(lines, ["{}", "\"a\u{2028}b\""]);
    }

    #[test]
    fn an_offset_means_the_same_after_compression() {
        let text = format!("{{}}\n\"{}\"\n[]\n", "x".repeat(3 << 20));
        let packed = zstd::encode_all(text.as_bytes(), 1).unwrap();
        assert_eq!(read("a.zst", &packed, 3).unwrap(), read("a", text.as_bytes(), 3).unwrap());
    }

    #[test]
    fn refuses_an_endless_line_and_an_offset_past_the_end() {
        let mut endless = Lines::open(Path::new("/dev/zero"), 0).unwrap();
        assert!(endless.next_line().unwrap_err().to_string().contains("limit of 64 MiB"));
        assert!(read("a", b"{}\n", 9).unwrap_err().to_string().contains("ends before the offset"));
    }

    #[test]
    fn an_unfinished_line_that_is_not_json_is_given_only_as_the_whole_file() {
        assert_eq!(read("a", b"text", 0).unwrap(), (vec!["text".into()], 4));
        assert_eq!(read("a", b"{}\ntext", 0).unwrap(), (vec!["{}".into()], 3));
    }

    #[test]
    fn a_compressed_file_that_is_cut_short_or_damaged_is_an_error() {
        let packed = zstd::encode_all(&b"{}\n"[..], 1).unwrap();
        let cut = read("a.zst", &[&packed, &packed[..6]].concat(), 0).unwrap_err();
        assert!(cut.to_string().contains("only 3 bytes"), "{cut}");
        assert!(read("a.zst", b"not compressed", 0).is_err());
    }
}
