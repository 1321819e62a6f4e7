//! What to look for in source, and when it counts. The commoner a name, the more must be near it.

use pinspike_lab::ItemKind;
use pinspike_records::{Effect, Finding};

use super::source_file::Place;

/// How many lines away the name of the CLI, or of the term's owner, may be.
const CLOSE: usize = 8;
const NEAR: usize = 40;

pub(super) struct Clue {
    pub term: String,
    form: Form,
    /// Names that show that the term is this one's, and not a namesake.
    owners: Vec<String>,
}

/// How source holds a term.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    /// As a whole string.
    Quoted,
    /// As a key or a property.
    Field,
    /// As the CLI's first argument, if it is a common word.
    Subcommand,
    /// Anywhere in code or in a string.
    Bare,
}

impl Clue {
    pub fn to(finding: &Finding) -> Option<Self> {
        use ItemKind::*;
        let names = finding
            .owners
            .iter()
            .flat_map(|owner| owner.split(' '))
            .chain(finding.reached_by.iter().map(String::as_str));
        let owners = Vec::from_iter(names.filter(|name| words(name) > 1).map(str::to_owned));
        let clue = |term: &str, form, owners| Some(Self { term: term.to_owned(), form, owners });
        let Some(kind) = finding.kind else {
            // A question has the CLI's own words in backticks.
            let quoted = finding.name.split('`').skip(1).step_by(2).filter(|term| !term.contains(' '));
            let term = quoted
                .filter(|term| words(term) > 1 || term.starts_with('/'))
                .max_by_key(|term| term.len())?;
            return clue(term, if term.contains('/') { Form::Quoted } else { Form::Bare }, Vec::new());
        };
        match (finding.effect, kind) {
            // Source cannot name what is new, but it can name what now has it.
            (Effect::Required, Field) => {
                clue(finding.reached_by.iter().find(|name| name.contains('/'))?, Form::Quoted, Vec::new())
            }
            (Effect::Sent, SentValue) => {
                clue(owners.first().filter(|name| words(name) > 2)?, Form::Bare, Vec::new())
            }
            (Effect::Sent, _) => None,
            (_, Subcommand) => clue(&finding.name, Form::Subcommand, Vec::new()),
            (_, Flag | File | NeededFile | Header | Model | Text) => {
                clue(&finding.name, Form::Bare, Vec::new())
            }
            (_, Method | Tool) => clue(&finding.name, Form::Quoted, Vec::new()),
            (_, Value | SentValue | Message) => clue(&finding.name, Form::Quoted, owners),
            (_, Field | RequiredField | SentField | OptionalSentField | Setting | Default) => {
                clue(&finding.name, Form::Field, owners)
            }
        }
    }

    pub fn is_met_at(&self, place: &Place) -> bool {
        let words = words(&self.term);
        let has_form = match self.form {
            Form::Quoted => place.is_quoted(),
            Form::Field => {
                let next = place.after().trim_start_matches(['?', ' ']);
                place.is_quoted()
                    || place.before().ends_with('.')
                    || (next.starts_with([':', '=']) && !next.starts_with(":="))
            }
            Form::Subcommand if words == 1 || !place.is_quoted() => return place.follows_the_command(),
            Form::Subcommand | Form::Bare => true,
        };
        let has_owner = |lines| self.owners.iter().any(|owner| place.is_near(owner, lines));
        has_form
            && match (self.form, words) {
                (Form::Quoted, 2..) if self.term.contains('/') => true,
                (Form::Field, 0 | 1) => false,
                (Form::Bare, 0 | 1) => place.is_about_the_cli(CLOSE),
                (_, 0 | 1) if !self.term.starts_with('/') => has_owner(CLOSE) && place.is_about_the_cli(NEAR),
                (Form::Field, 2) => has_owner(NEAR) && place.is_about_the_cli(NEAR),
                _ => place.is_about_the_cli(NEAR),
            }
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
