//! Patterns for attribution lines. No release was seen to add one, but a model may write its own.

/// POSIX BRE has neither alternation nor word boundaries, so each marker comes twice: followed by
/// something that ends the word, and at the end of the line.
pub(crate) const PATTERNS: [&str; 6] = [
    "^[[:space:]]*co-authored-by[^<@]*[^[:alnum:]<@]codex[^[:alnum:]@]",
    "^[[:space:]]*co-authored-by[^<@]*[^[:alnum:]<@]codex$",
    r"^[[:space:]]*co-authored-by:.*[@.]openai\.com[^[:alnum:].-]",
    r"^[[:space:]]*co-authored-by:.*[@.]openai\.com$",
    "^[^[:alnum:]]*generated with.*[^[:alnum:]]codex[^[:alnum:]]",
    "^[^[:alnum:]]*generated with.*[^[:alnum:]]codex$",
];

#[cfg(test)]
mod tests {
    use pinspike_contract::Provider;
    use pinspike_contract::Scrubber;

    #[test]
    fn attribution_matches_and_lookalikes_do_not() {
        let scrubber = Scrubber::union([&crate::Codex.describe()]).unwrap();
        for line in [
            "Co-authored-by: Codex <noreply@openai.com>",
            "  co-authored-by:codex",
            "Co-Authored-By: chatgpt-codex-connector[bot] <1@users.noreply.example.com>",
            "Co-authored-by: Assistant <bot@mail.openai.com>",
            "🤖 Generated with [Codex](https://example.com)",
            "Generated with OpenAI Codex",
        ] {
            assert!(scrubber.matches(line), "{line}");
        }
        for line in [
            "Teach the parser about Codex rollouts",
            "Co-authored-by: A Person <a@codex.example>",
            "Co-authored-by: Codexter <a@notopenai.com>",
            "Co-authored-by: A Person <a@openai.com.example>",
            "Generated with protoc",
            "Fix the table that was generated with Codex",
        ] {
            assert!(!scrubber.matches(line), "{line}");
        }
    }
}
