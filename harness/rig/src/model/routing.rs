//! Finds the scripted response that a request calls for, from its content and never from a count.

use super::request::Item;

/// What routing knows of one scripted turn.
#[derive(Default)]
pub(super) struct Route {
    pub trigger: String,
    /// Where each of its responses so far was asked for.
    pub begun: Vec<Position>,
    /// The messages that went out in a response that was then cut short.
    pub said_before_cut: Vec<String>,
}

/// How far a conversation has gone past a prompt.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Position {
    /// Tool outputs. This is the number of the response that is due.
    pub outputs: usize,
    /// Texts in the user's name, apart from those known to be injected.
    pub user_texts: usize,
    /// Messages that the CLI kept from a response that was cut short.
    pub kept_messages: usize,
}

impl Route {
    /// A prompt whose response was begun, and which the user has since followed with another, was
    /// interrupted or had failed. It is not answered again.
    fn was_left(&self, now: Position) -> bool {
        self.begun.iter().any(|then| then.outputs == now.outputs && then.user_texts < now.user_texts)
    }
}

/// The key of the route that `items` call for, and the position in its turn.
///
/// The newest prompt of the open turn that matches a route wins. Among routes, the longest trigger
/// wins, and then the last.
pub(super) fn route<'a>(
    items: &[Item],
    routes: impl IntoIterator<Item = (usize, &'a Route)>,
    is_injected: impl Fn(&str) -> bool,
) -> Option<(usize, Position)> {
    let mut routes = Vec::from_iter(routes);
    let mut position = Position::default();
    let mut before_call = false;
    for item in items.iter().rev() {
        match item {
            Item::Output(_) => position.outputs += 1,
            Item::Call(_) => before_call = true,
            // A message with no call after it ends a turn, unless its response was cut short.
            Item::Assistant(text) if !before_call => {
                routes.retain(|(_, route)| route.said_before_cut.contains(text));
                position.kept_messages += usize::from(position.outputs == 0);
            }
            Item::User(text) => {
                let injected = is_injected(text);
                let matching = routes.iter().filter(|(_, route)| {
                    text.contains(&route.trigger)
                        && !(injected && route.trigger.is_empty())
                        && !route.was_left(position)
                });
                if let Some((key, _)) = matching.max_by_key(|(_, route)| route.trigger.len()) {
                    return Some((*key, position));
                }
                position.user_texts += usize::from(!injected);
                before_call = false;
            }
            Item::Assistant(_) | Item::System(_) => {}
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `u:` is the user, `a:` the assistant, `c` a call and `o` its output. `begun` gives the outputs
    /// and user texts at which the turn `one` has been answered.
    fn routed(conversation: &str, begun: &[(usize, usize)]) -> Option<(usize, usize)> {
        let item = |word: &str| match word.split_once(':') {
            Some(("u", text)) => Item::User(text.into()),
            Some((_, text)) => Item::Assistant(text.into()),
            None if word == "c" => Item::Call("tool".into()),
            None => Item::Output(String::new()),
        };
        let begun =
            begun.iter().map(|&(outputs, user_texts)| Position { outputs, user_texts, kept_messages: 0 });
        let routes = [
            Route { trigger: "one".into(), begun: begun.collect(), said_before_cut: vec!["cut".into()] },
            Route { trigger: "two".into(), ..Route::default() },
        ];
        let items: Vec<_> = conversation.split(' ').map(item).collect();
        route(&items, routes.iter().enumerate(), |text| text == "injected")
            .map(|(key, position)| (key, position.outputs))
    }

    #[test]
    fn follows_a_turn_through_its_tool_calls() {
        assert_eq!(routed("u:context u:one", &[]), Some((0, 0)));
        assert_eq!(routed("u:one a:looking c o a:again c o", &[(0, 0), (1, 0)]), Some((0, 2)));
    }

    #[test]
    fn looks_past_injected_context_but_not_past_the_end_of_a_turn() {
        assert_eq!(routed("u:one u:reminder", &[]), Some((0, 0)));
        assert_eq!(routed("u:one c o u:reminder", &[(0, 0)]), Some((0, 1)));
        assert_eq!(routed("u:one a:done u:unscripted", &[(0, 0)]), None);
        assert_eq!(routed("u:one c o a:done u:unscripted", &[(0, 0)]), None);
    }

    #[test]
    fn a_newer_prompt_takes_over() {
        assert_eq!(routed("u:one c o u:two", &[(0, 0)]), Some((1, 0)));
        assert_eq!(routed("u:one u:unscripted", &[(0, 0)]), None);
    }

    #[test]
    fn a_retry_or_the_same_prompt_again_gets_the_same_response() {
        assert_eq!(routed("u:one", &[(0, 0)]), Some((0, 0)));
        assert_eq!(routed("u:one u:reminder", &[(0, 1)]), Some((0, 0)));
        assert_eq!(routed("u:one a:done u:one", &[(0, 0)]), Some((0, 0)));
    }

    #[test]
    fn a_message_from_before_a_cut_does_not_end_its_own_turn() {
        assert_eq!(routed("u:one a:cut", &[]), Some((0, 0)));
        assert_eq!(routed("u:one a:cut u:go-on c o", &[(0, 1)]), Some((0, 1)));
        assert_eq!(routed("u:one a:cut u:injected", &[(0, 0)]), Some((0, 0)));
        assert_eq!(routed("u:one a:cut u:unscripted", &[(0, 0)]), None);
        assert_eq!(routed("u:two a:cut", &[]), None);
        assert_eq!(routed("u:one a:cut a:done u:unscripted", &[(0, 0)]), None);
    }

    #[test]
    fn an_injected_text_does_not_restart_a_turn_that_matches_any_prompt() {
        let items = [
            Item::User("go".into()),
            Item::Call("tool".into()),
            Item::Output(String::new()),
            Item::User("note".into()),
        ];
        let (_, position) = route(&items, [(0, &Route::default())], |text| text == "note").unwrap();
        assert_eq!(position.outputs, 1);
    }
}
