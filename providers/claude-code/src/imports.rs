//! Finds instructions that import a file from outside the workspace, which Claude Code asks about.

use std::collections::{HashSet, VecDeque};
use std::path::{Component, Path, PathBuf};
use std::{env, fs};

use globset::Glob;
use pinspike_contract::{Installation, Refusal, Result};
use pinspike_kit::edit::Step::Key;
use pinspike_kit::edit::json::JsonFile;
use pinspike_kit::workspace::{Start, stalls};
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd, TextMergeStream};
use walkdir::WalkDir;

use crate::{LOCAL_SETTINGS, PROJECT_SETTINGS, SETTINGS, state_file};

const APPROVED: &str = "hasClaudeMdExternalIncludesApproved";
const ANSWERED: &str = "hasClaudeMdExternalIncludesWarningShown";

/// How many imports in a row Claude Code follows.
const MAX_HOPS: usize = 4;
/// It passes over a larger file.
const MAX_BYTES: u64 = 4 << 20;

/// The instruction files of one session.
pub(crate) struct Imports<'a> {
    cli: &'a Installation,
    start: &'a Start,
    /// The patterns of `claudeMdExcludes`.
    excluded: Vec<globset::GlobMatcher>,
}

impl<'a> Imports<'a> {
    pub fn new(cli: &'a Installation, start: &'a Start) -> Self {
        let files = [
            cli.home().join(SETTINGS),
            start.folder.join(PROJECT_SETTINGS),
            start.folder.join(LOCAL_SETTINGS),
        ];
        let patterns = |file: &PathBuf| -> Option<Vec<String>> {
            serde_json::from_value(JsonFile::read(file).ok()?.get(&[Key("claudeMdExcludes")]).ok()??).ok()
        };
        let globs = files.iter().filter_map(patterns).flatten().flat_map(|pattern| Glob::new(&pattern));
        Self { cli, start, excluded: globs.map(|glob| glob.compile_matcher()).collect() }
    }

    /// Refuses if a file that the session loads, from its folder or any above, imports from outside.
    pub fn refuse_any(&self) -> Result<()> {
        let Start { folder, checkout, project, .. } = self.start;
        let home = self.cli.home().canonicalize().unwrap_or_default();
        let mut files = Vec::new();
        for above in folder.ancestors() {
            files.push(above.join("CLAUDE.local.md"));
            // A worktree inside its main one has its own copy of what is checked in.
            if above.starts_with(project) && checkout.as_ref().is_some_and(|top| !above.starts_with(top)) {
                continue;
            }
            files.push(above.join("CLAUDE.md"));
            // The home's own files may import from anywhere.
            if above.join(".claude").canonicalize().is_ok_and(|real| real != home) {
                files.push(above.join(".claude/CLAUDE.md"));
                let rules =
                    WalkDir::new(above.join(".claude/rules")).follow_links(true).into_iter().flatten();
                for rule in
                    rules.map(|rule| rule.into_path()).filter(|rule| rule.extension() == Some("md".as_ref()))
                {
                    if above == folder && self.text(&rule).is_some() && self.is_outside(&rule) {
                        return self.refuse(&rule, &rule);
                    }
                    files.push(rule);
                }
            }
        }
        files.iter().try_for_each(|file| self.text(file).map_or(Ok(()), |text| self.refuse_in(file, &text)))
    }

    /// Refuses if `file`, given this `text`, imports from outside, directly or not.
    pub fn refuse_in(&self, file: &Path, text: &str) -> Result<()> {
        let (mut queue, mut seen) = (VecDeque::from([(file.to_owned(), text.to_owned(), 0)]), HashSet::new());
        while let Some((file, text, hops)) = queue.pop_front() {
            let real = file.canonicalize().unwrap_or_else(|_| file.clone());
            for target in mentions(&text).iter().filter_map(|mention| resolve(mention, real.parent()?)) {
                let Some(text) = seen.insert(target.clone()).then(|| self.text(&target)).flatten() else {
                    continue;
                };
                if self.is_outside(&target) {
                    return self.refuse(&file, &target);
                }
                queue.extend((hops + 1 < MAX_HOPS).then_some((target, text, hops + 1)));
            }
        }
        Ok(())
    }

    /// Older releases go by the path as it is written, and later ones by where it leads.
    fn is_outside(&self, file: &Path) -> bool {
        let is_inside = |path: &Path| path.starts_with(&self.start.folder);
        !is_inside(file) || file.canonicalize().is_ok_and(|real| !is_inside(&real))
    }

    /// The text of a file that Claude Code would load.
    fn text(&self, file: &Path) -> Option<String> {
        let loads = file.metadata().is_ok_and(|found| found.is_file() && found.len() <= MAX_BYTES)
            && !self.excluded.iter().any(|glob| glob.is_match(file));
        let text = String::from_utf8_lossy(&loads.then(|| fs::read(file))?.ok()?).into_owned();
        (!text.trim().is_empty() && !text.contains('\0')).then_some(text)
    }

    /// Refuses, unless the user has already answered for this project.
    fn refuse(&self, file: &Path, target: &Path) -> Result<()> {
        let (path, project) = (state_file::path(self.cli), &self.start.project);
        let state = JsonFile::read(&path)?;
        if [APPROVED, ANSWERED].iter().any(|question| state_file::says(&state, project, question)) {
            return Ok(());
        }
        let target = target.canonicalize().unwrap_or_else(|_| target.to_owned());
        let cause = format!("{} imports {} from outside the workspace", file.display(), target.display());
        let way_out = format!(
            "remove the import, or answer for the project: in {}, under projects.{project:?}, set {APPROVED} \
             to true to allow such imports, or {ANSWERED} to go without them",
            path.display()
        );
        Err(stalls(Refusal::Other, &cause, &way_out))
    }
}

/// Each `@path` in the prose of some Markdown. Code and comments hold none.
fn mentions(markdown: &str) -> Vec<String> {
    let parser =
        Parser::new_ext(markdown.trim_start_matches('\u{feff}'), Options::ENABLE_YAML_STYLE_METADATA_BLOCKS);
    let (mut found, mut in_code) = (Vec::new(), false);
    for event in TextMergeStream::new(parser) {
        match event {
            Event::Start(Tag::CodeBlock(_) | Tag::MetadataBlock(_)) => in_code = true,
            Event::End(TagEnd::CodeBlock | TagEnd::MetadataBlock(_)) => in_code = false,
            Event::Text(text) if !in_code => {
                let joined = text.replace("\\ ", "\0");
                let paths = joined
                    .split_whitespace()
                    .filter_map(|word| word.strip_prefix('@')?.split(['#', '\\']).next());
                found.extend(paths.map(|path| path.replace('\0', " ")));
            }
            _ => {}
        }
    }
    found
}

/// The path that a mention names, with `..` worked out and links left alone.
fn resolve(mention: &str, folder: &Path) -> Option<PathBuf> {
    let whole = match mention.strip_prefix("~/") {
        Some(rest) => env::home_dir()?.join(rest),
        None => folder.join(mention),
    };
    let mut path = PathBuf::new();
    for part in whole.components() {
        if part == Component::ParentDir {
            path.pop();
        } else {
            path.push(part);
        }
    }
    Some(path)
}
