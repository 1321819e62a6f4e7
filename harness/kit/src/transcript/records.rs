//! Parses a JSON Lines file on every core, and yields its records in order.

use std::ops::{ControlFlow, Range};
use std::path::Path;

use rayon::prelude::*;

use crate::transcript::jsonl::Lines;
use pinspike_contract::Result;

/// Most files end before this, and for them it is cheaper to give each core files of its own.
const READ_ALONE: u64 = 4 << 20;
const BATCH: usize = 1 << 20;

/// Gives `each` what `parse` makes of the lines of `path`, until it breaks. A compressed file that
/// was cut short is an error, once `each` has had every line before the cut.
pub fn for_each_record<T: Send, B: Send>(
    path: &Path,
    parse: impl Fn(&[u8]) -> Option<T> + Sync,
    mut each: impl FnMut(T) -> ControlFlow<B> + Send,
) -> Result<Option<B>> {
    let mut lines = Lines::open(path, 0)?;
    while lines.offset() < READ_ALONE {
        let Some(line) = lines.next_line()? else { return lines.finish().map(|()| None) };
        if let Some(ControlFlow::Break(end)) = parse(line).map(&mut each) {
            return Ok(Some(end));
        }
    }

    // While one batch is parsed, the one before it is handed on and the one after it is read.
    let (mut current, mut next, mut parsed) = (Batch::default(), Batch::default(), Vec::new());
    current.refill(&mut lines)?;
    while !(current.lines.is_empty() && parsed.is_empty()) {
        let ((flow, read), newly_parsed) = rayon::join(
            || (parsed.into_iter().flatten().try_for_each(&mut each), next.refill(&mut lines)),
            || current.lines.par_iter().map(|line| parse(&current.text[line.clone()])).collect(),
        );
        if let ControlFlow::Break(end) = flow {
            return Ok(Some(end));
        }
        read?;
        (current, next, parsed) = (next, current, newly_parsed);
    }
    lines.finish().map(|()| None)
}

#[derive(Default)]
struct Batch {
    text: Vec<u8>,
    lines: Vec<Range<usize>>,
}

impl Batch {
    fn refill(&mut self, source: &mut Lines) -> Result<()> {
        self.text.clear();
        self.lines.clear();
        while self.text.len() + size_of_val(&self.lines[..]) < BATCH
            && let Some(line) = source.next_line()?
        {
            self.lines.push(self.text.len()..self.text.len() + line.len());
            self.text.extend_from_slice(line);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_of_many_batches_comes_out_whole_and_in_order_until_the_break() {
        let count = (READ_ALONE as usize + 3 * BATCH) / 1000;
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, (0..count).map(|number| format!("{number:>999}\n")).collect::<String>())
            .unwrap();
        let even = |line: &[u8]| serde_json::from_slice::<usize>(line).ok().filter(|number| number % 2 == 0);
        for stop in [2, 6000, count] {
            let mut seen = Vec::new();
            let end = for_each_record(file.path(), even, |number| {
                if number == stop {
                    return ControlFlow::Break(number);
                }
                seen.push(number);
                ControlFlow::Continue(())
            });
            assert_eq!(end.unwrap(), (stop < count).then_some(stop));
            assert_eq!(seen, (0..stop).step_by(2).collect::<Vec<_>>());
        }
    }
}
