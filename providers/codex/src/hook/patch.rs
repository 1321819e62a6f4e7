//! The paths that an `apply_patch` blob touches.
//!
//! A gate is only as good as its agreement with Codex's own parser, so this takes every spelling
//! that some release applies. Text that none applies is an error.

use std::collections::HashSet;
use std::path::PathBuf;

use pinspike_contract::{Error, Result};

const BEGIN: &str = "*** Begin Patch";
const END: &str = "*** End Patch";
const ENVIRONMENT: &str = "*** Environment ID:";
const ADD: &str = "*** Add File: ";
const DELETE: &str = "*** Delete File: ";
const UPDATE: &str = "*** Update File: ";
const MOVE: &str = "*** Move to: ";
const END_OF_FILE: &str = "*** End of File";
const HEREDOCS: [&str; 3] = ["<<EOF", "<<'EOF'", "<<\"EOF\""];

/// Paths as the patch spells them, each once, in its order.
#[derive(Debug, PartialEq)]
pub(crate) struct Touched {
    pub edits: Vec<PathBuf>,
    pub deletes: Vec<PathBuf>,
}

/// A line and its number.
type Line<'a> = (&'a str, usize);

pub(crate) fn touched(patch: &str) -> Result<Touched> {
    let lines: Vec<Line> = patch.lines().zip(1..).collect();
    let mut rest = between_markers(&lines)?;
    let (mut edits, mut deletes) = (Vec::new(), Vec::new());
    while let [(header, number), after @ ..] = rest {
        let header = header.trim();
        rest = after;
        if let Some(path) = header.strip_prefix(ADD) {
            edits.push(path);
            take_while(&mut rest, |line| line.starts_with('+'));
        } else if let Some(path) = header.strip_prefix(DELETE) {
            deletes.push(path);
        } else if let Some(path) = header.strip_prefix(UPDATE) {
            match update(&mut rest, *number)? {
                // Older releases keep spaces at the end of a target, and newer ones drop them.
                Some(target) => {
                    edits.extend([target.trim_end(), target]);
                    deletes.push(path);
                }
                None => edits.push(path),
            }
        } else {
            return Err(malformed(*number, format!("expected `{ADD}`, `{DELETE}` or `{UPDATE}` and a path")));
        }
    }
    Ok(Touched { edits: distinct(edits), deletes: distinct(deletes) })
}

/// The lines that hold the files' sections: never none.
fn between_markers<'a>(lines: &'a [Line<'a>]) -> Result<&'a [Line<'a>]> {
    let mut lines = lines;
    take_while(&mut lines, |line| line.trim().is_empty());
    lines = without_last(lines, |line| line.trim().is_empty());
    if let [(first, _), inner @ .., (last, _)] = lines
        && HEREDOCS.contains(&first.trim_start())
        && last.trim_end().ends_with("EOF")
    {
        lines = inner;
    }
    match lines {
        [] => Err(malformed(1, "the patch is empty")),
        [(first, number), ..] if first.trim() != BEGIN => {
            Err(malformed(*number, format!("expected `{BEGIN}`")))
        }
        [.., (last, number)] if last.trim() != END => {
            Err(malformed(*number, format!("the last line must be `{END}`")))
        }
        [(_, number), body @ ..] => {
            let mut body = &body[..body.len() - 1];
            if let Some(end) = body.iter().position(|(line, _)| line.trim_end() == END)
                && without_last(&body[end..], |line| ["", END].contains(&line.trim())).is_empty()
            {
                body = &body[..end];
            }
            take_while(&mut body, |line| line.trim_start().starts_with(ENVIRONMENT));
            if body.is_empty() { Err(malformed(*number, "the patch names no file")) } else { Ok(body) }
        }
    }
}

/// Takes an update's lines off `rest`, and returns where it moves the file. In an update, an
/// indented header is a line of context.
fn update<'a>(rest: &mut &'a [Line<'a>], header: usize) -> Result<Option<&'a str>> {
    let is_header = |line: &str| [ADD, DELETE, UPDATE].iter().any(|header| line.starts_with(header));
    let (mut target, mut changes) = (None, false);
    for &(line, number) in take_while(rest, |line| !is_header(line)) {
        match line.strip_prefix(MOVE) {
            Some(path) if target.is_none() && !changes && !path.trim().is_empty() => target = Some(path),
            _ if line.is_empty() || line.starts_with([' ', '+', '-']) => changes = true,
            _ if ["", "@@", END_OF_FILE].contains(&line.trim_end()) || line.starts_with("@@ ") => {}
            _ => return Err(malformed(number, "a line of an update must start with ` `, `+`, `-` or `@@`")),
        }
    }
    if changes { Ok(target) } else { Err(malformed(header, "the update has no lines")) }
}

fn take_while<'a>(lines: &mut &'a [Line<'a>], wanted: impl Fn(&str) -> bool) -> &'a [Line<'a>] {
    let (taken, rest) = lines.split_at(lines.iter().take_while(|(line, _)| wanted(line)).count());
    *lines = rest;
    taken
}

fn without_last<'a>(lines: &'a [Line<'a>], unwanted: impl Fn(&str) -> bool) -> &'a [Line<'a>] {
    &lines[..lines.iter().rposition(|(line, _)| !unwanted(line)).map_or(0, |last| last + 1)]
}

fn distinct(paths: Vec<&str>) -> Vec<PathBuf> {
    let mut seen = HashSet::new();
    paths.into_iter().filter(|path| seen.insert(*path)).map(PathBuf::from).collect()
}

fn malformed(line: usize, cause: impl Into<String>) -> Error {
    Error::invalid("the patch on stdin", Some(line), cause)
}
