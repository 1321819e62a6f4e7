//! What to look for in source, and when it counts. The commoner a name, the more must be near it.

use pinspike_lab::ItemKind;
use pinspike_records::{Effect, Finding};

use super::source_file::Place;

/// How many lines away the name of the CLI, or of the term's owner, may be: for a common word, and for others.
const CLOSE: usize = 5;
const NEAR: usize = 30;

pub(super) struct Clue {
    pub term: String,
    form: Form,
    /// If there are any, all the names of one must be near, to show that the term is no namesake.
    owners: Vec<Vec<String>>,
}

/// How source holds a term.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    /// As a whole string.
    Quoted,
    /// As a key or a property.
    Field,
    /// As a whole string, or on the CLI's command line.
    Flag,
    /// As the CLI's first argument.
    Subcommand,
    /// Anywhere in code or in a string.
    Bare,
}

impl Clue {
    pub fn to(finding: &Finding) -> Option<Self> {
        use ItemKind::*;
        let clue = |term: &str, form| Some(Self { term: term.to_owned(), form, owners: Vec::new() });
        let Some(kind) = finding.kind else {
            // A question has the CLI's own words in backticks.
            let spans = finding.name.split('`').skip(1).step_by(2);
            // Of a longer command, only a flag says what the question is about.
            let quoted = spans.flat_map(|span| {
                span.split([' ', '=']).filter(|term| term.starts_with('-') || !span.contains(' '))
            });
            // A name with a dash is an interface or a mode, which is used far more widely than the behaviour.
            let is_telling = |term: &&str| {
                term.starts_with('/') || (words(term) > 1 && (term.starts_with('-') || !term.contains('-')))
            };
            let term = quoted.filter(is_telling).max_by_key(|term| term.len())?;
            let is_variable = !term.contains(char::is_lowercase);
            return clue(
                term,
                if term.starts_with('-') {
                    Form::Flag
                } else if is_variable {
                    Form::Bare
                } else {
                    Form::Quoted
                },
            );
        };
        let names = |owner: &String| {
            Vec::from_iter(
                owner.split(' ').filter(|name| words(name) > 1 && !name.contains('.')).map(str::to_owned),
            )
        };
        let owners = Vec::from_iter(finding.owners.iter().map(names).filter(|names| !names.is_empty()));
        let owned = |form| {
            let methods =
                finding.reached_by.iter().filter(|name| name.contains('/')).map(|name| vec![name.clone()]);
            let owners = Vec::from_iter(owners.iter().cloned().chain(methods));
            let can_tell = !owners.is_empty() || words(&finding.name) > 2;
            can_tell.then(|| Self { term: finding.name.clone(), form, owners })
        };
        match (finding.effect, kind) {
            // Source cannot name what is new, but it can name what now has it.
            (Effect::Required, Field) if finding.reached_by.len() == 2 => {
                clue(finding.reached_by.iter().find(|name| name.contains('/'))?, Form::Quoted)
            }
            (Effect::Required, Field) | (Effect::Sent, SentValue) => {
                clue(owners.first()?.first().filter(|name| words(name) > 2)?, Form::Bare)
            }
            (Effect::Sent, _) => None,
            (_, Subcommand) => {
                clue(&finding.name, if words(&finding.name) > 1 { Form::Flag } else { Form::Subcommand })
            }
            (_, Flag) => clue(&finding.name, Form::Flag),
            (_, File | NeededFile) => {
                clue(finding.name.rsplit('/').next().filter(|name| words(name) > 2)?, Form::Bare)
            }
            (_, Text) => clue(&finding.name, Form::Bare)
                .filter(|_| words(&finding.name) > 2 || !finding.name.is_ascii()),
            (_, Method | Tool | Header | Model) => clue(&finding.name, Form::Quoted),
            (_, Message) if finding.name.contains('/') => clue(&finding.name, Form::Quoted),
            (_, Value | SentValue | Message) => owned(Form::Quoted),
            (_, Field | RequiredField | SentField | OptionalSentField | Setting | Default) => {
                // Properties such as `mode` and `url` are everywhere, whatever is near.
                owned(Form::Field).filter(|_| words(&finding.name) > 1)
            }
        }
    }

    pub fn is_met_at(&self, place: &Place) -> bool {
        let words = words(&self.term);
        let has_form = match self.form {
            Form::Quoted if words > 1 && self.term.contains('/') => return place.is_quoted(),
            Form::Subcommand => return place.follows_the_command(),
            Form::Quoted => place.is_quoted(),
            Form::Flag => {
                place.is_quoted() || place.is_on_the_command_line() || place.after().starts_with('=')
            }
            Form::Field => {
                let next = place.after().trim_start_matches(['?', ' ']);
                let is_key = next.starts_with([':', '=']) && !next.starts_with(":=");
                place.is_quoted() || place.before().ends_with('.') || is_key
            }
            Form::Bare => !place.is_import(),
        };
        let reach = if words > 1 { NEAR } else { CLOSE };
        has_form
            && (self.owners.is_empty()
                || self.owners.iter().any(|names| names.iter().all(|name| place.is_near(name, reach))))
            && place.is_about_the_cli(reach)
    }
}

/// How many words a name has, in snake, kebab or camel case.
fn words(name: &str) -> usize {
    let starts = |(before, letter): &(char, char)| {
        letter.is_alphabetic()
            && (!before.is_alphabetic() || (before.is_lowercase() && letter.is_uppercase()))
    };
    " ".chars().chain(name.chars()).zip(name.chars()).filter(starts).count()
}
