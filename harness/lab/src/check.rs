//! What a check asks.

use pinspike_contract::Operation;
use serde::{Deserialize, Serialize};

use crate::{CheckId, ItemKind, Words};

/// What a check is about.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// A value observed about the binary, never through the provider.
    Fact,
    /// Proof that the provider works with the real binary.
    Guarantee,
    /// A demand on the provider, tried against fakes and recordings.
    Obligation,
}

impl Kind {
    pub fn tier(self) -> u8 {
        if self == Self::Obligation { 1 } else { 2 }
    }
}

impl std::fmt::Display for Kind {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(formatter)
    }
}

/// One question. Its texts are Markdown, and go into the record as they are.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Check {
    pub id: CheckId,
    pub kind: Kind,
    pub question: String,
    /// Why an integrator cares.
    pub why: String,
    /// The operations that it calls or, for a fact, that rest on its value.
    pub operations: Vec<Operation>,
    /// The provider's source that rests on it, where that is narrower than an operation's.
    pub relied_on: Option<String>,
    pub belief: Option<Belief>,
    /// The parts of a stage without which it is `n/a`, by name.
    pub parts: Vec<String>,
    /// Whether it moves one home between two releases, which only `repin` does.
    pub upgrade: bool,
    /// Whether it means nothing without namespaces.
    pub sealed_only: bool,
    /// Whether the value stands for a set of items, best shown as what came and went.
    pub inventory: bool,
    /// How to read that set, if the value is its words.
    pub words: Option<Words>,
}

/// What integrators commonly say of a fact.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Belief {
    /// The value that would bear it out.
    pub value: String,
    /// The belief, as a clause.
    pub text: String,
}

impl Check {
    pub fn fact(id: &str, question: &str) -> Self {
        Self::new(id, Kind::Fact, question, &[])
    }

    /// It is `n/a` for a provider that lacks one of `operations`, so call as few as will do.
    pub fn guarantee(id: &str, operations: &[Operation], question: &str) -> Self {
        Self::new(id, Kind::Guarantee, question, operations)
    }

    /// It is `n/a` for a provider that lacks one of `operations`.
    pub fn obligation(id: &str, operations: &[Operation], question: &str) -> Self {
        Self::new(id, Kind::Obligation, question, operations)
    }

    fn new(id: &str, kind: Kind, question: &str, operations: &[Operation]) -> Self {
        let operations = operations.to_vec();
        Self {
            id: id.parse().expect("a check written in Rust has a valid id"),
            kind,
            question: question.to_owned(),
            why: String::new(),
            operations,
            relied_on: None,
            belief: None,
            parts: Vec::new(),
            upgrade: false,
            sealed_only: false,
            inventory: false,
            words: None,
        }
    }

    pub fn why(self, why: &str) -> Self {
        Self { why: why.to_owned(), ..self }
    }

    /// Names an operation whose code rests on this fact.
    pub fn informs(mut self, operation: Operation) -> Self {
        self.operations.push(operation);
        self
    }

    /// Names the source that rests on this check: a path in the repository, then perhaps `(a part)`.
    pub fn relied_on(self, source: &str) -> Self {
        Self { relied_on: Some(source.to_owned()), ..self }
    }

    /// The record states `text` beside any value other than `value`.
    pub fn believed(self, value: &str, text: &str) -> Self {
        Self { belief: Some(Belief { value: value.to_owned(), text: text.to_owned() }), ..self }
    }

    pub fn sealed_only(self) -> Self {
        Self { sealed_only: true, ..self }
    }

    pub fn on_upgrade(self) -> Self {
        Self { upgrade: true, ..self }
    }

    /// It is answered with [`crate::Observation::listing`].
    pub fn inventory(self) -> Self {
        Self { inventory: true, ..self }
    }

    /// It is answered with [`crate::Observation::words`].
    pub fn words(self, owner: &str, kind: ItemKind) -> Self {
        Self { words: Some(Words { owner: owner.to_owned(), kind }), ..self.inventory() }
    }

    /// The operations without which it cannot run. A fact needs none.
    pub fn calls(&self) -> &[Operation] {
        if self.kind == Kind::Fact { &[] } else { &self.operations }
    }
}
