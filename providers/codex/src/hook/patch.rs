//! The paths that an `apply_patch` blob touches.
//!
//! A gate is only as good as its agreement with Codex's own parser, so this takes every spelling
//! that some release applies. Text that none applies is an error.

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

/// A line and its number.
type Line<'a> = (&'a str, usize);

/// Whether `text` holds a patch that names a file.
pub(crate) fn is_in(text: &str) -> bool {
    text.contains(BEGIN) && [ADD, DELETE, UPDATE].iter().any(|header| text.contains(header))
}

/// The paths that are written and those that are removed, as the patch spells them.
pub(crate) fn touched(patch: &str) -> Result<(Vec<&str>, Vec<&str>)> {
    let lines: Vec<Line> = patch.lines().zip(1..).collect();
    let mut rest = between_markers(&lines)?;
    let (mut edits, mut deletes) = (Vec::new(), Vec::new());
    while let [(header, number), after @ ..] = rest {
        let header = header.trim();
        rest = after;
        if let Some(path) = header.strip_prefix(ADD) {
            edits.push(unambiguous(path, *number)?);
            take_while(&mut rest, |line| line.starts_with('+'));
        } else if let Some(path) = header.strip_prefix(DELETE) {
            deletes.push(unambiguous(path, *number)?);
        } else if let Some(path) = header.strip_prefix(UPDATE) {
            match update(&mut rest, *number)? {
                Some(target) => {
                    edits.push(target);
                    deletes.push(unambiguous(path, *number)?);
                }
                None => edits.push(unambiguous(path, *number)?),
            }
        } else {
            return Err(malformed(*number, format!("expected `{ADD}`, `{DELETE}` or `{UPDATE}` and a path")));
        }
    }
    Ok((edits, deletes))
}

/// The lines that hold the files' sections: never none.
fn between_markers<'s, 'a>(lines: &'s [Line<'a>]) -> Result<&'s [Line<'a>]> {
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
fn update<'a>(rest: &mut &[Line<'a>], header: usize) -> Result<Option<&'a str>> {
    let is_header = |line: &str| [ADD, DELETE, UPDATE].iter().any(|header| line.starts_with(header));
    let (mut target, mut changes) = (None, false);
    for &(line, number) in take_while(rest, |line| !is_header(line)) {
        match line.strip_prefix(MOVE) {
            Some(path) if target.is_none() && !changes && !path.trim().is_empty() => {
                target = Some(unambiguous(path, number)?)
            }
            _ if line.is_empty() || line.starts_with([' ', '+', '-']) => changes = true,
            _ if ["", "@@", END_OF_FILE].contains(&line.trim_end()) || line.starts_with("@@ ") => {}
            _ => return Err(malformed(number, "a line of an update must start with ` `, `+`, `-` or `@@`")),
        }
    }
    if changes { Ok(target) } else { Err(malformed(header, "the update has no lines")) }
}

fn take_while<'s, 'a>(lines: &mut &'s [Line<'a>], wanted: impl Fn(&str) -> bool) -> &'s [Line<'a>] {
    let (taken, rest) = lines.split_at(lines.iter().take_while(|(line, _)| wanted(line)).count());
    *lines = rest;
    taken
}

fn without_last<'s, 'a>(lines: &'s [Line<'a>], unwanted: impl Fn(&str) -> bool) -> &'s [Line<'a>] {
    &lines[..lines.iter().rposition(|(line, _)| !unwanted(line)).map_or(0, |last| last + 1)]
}

/// Refuses a path that releases write to different files, since a payload does not name its release.
fn unambiguous(path: &str, line: usize) -> Result<&str> {
    let cause = if path.contains(['\t', '\r']) {
        "some releases drop a tab or a CR from a path"
    } else if path.split('/').next() == Some("~") {
        "only some releases expand `~`"
    } else if path.trim_end() != path {
        "some releases drop white space from the end of a move's target"
    } else {
        return Ok(path);
    };
    Err(malformed(line, format!("{cause}; write the path without it")))
}

fn malformed(line: usize, cause: impl Into<String>) -> Error {
    Error::invalid("the patch on stdin", Some(line), cause)
}
