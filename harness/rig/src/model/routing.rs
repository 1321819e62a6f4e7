//! Finds the scripted response that a request calls for, from its content and never from a count.

use super::Item;

/// A script's trigger, and which of its responses have been started.
pub(super) struct Route<'a> {
    pub trigger: &'a str,
    pub started: &'a [usize],
}

/// The script, and the number of its response: as many as the tool outputs since its prompt.
///
/// The newest prompt of the open turn that matches a script wins. Among scripts, the longest trigger
/// wins, and then the one added last.
pub(super) fn route(items: &[Item], routes: &[Route]) -> Option<(usize, usize)> {
    let (mut outputs, mut spoken_over) = (0, false);
    let mut before_call = false;
    for item in items.iter().rev() {
        match item {
            Item::Output(_) => outputs += 1,
            Item::Call(_) => before_call = true,
            Item::Assistant(_) if !before_call => return None,
            Item::User(text) => {
                // A prompt whose response was begun and which the user has since followed with
                // another was interrupted, and is not answered again.
                let open = |route: &Route| !(spoken_over && route.started.contains(&outputs));
                let matching = routes
                    .iter()
                    .enumerate()
                    .filter(|(_, route)| text.contains(route.trigger) && open(route));
                if let Some((index, _)) = matching.max_by_key(|(_, route)| route.trigger.len()) {
                    return Some((index, outputs));
                }
                spoken_over = true;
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

    /// `u:` is the user, `a:` the assistant, `c` a call and `o` its output.
    fn routed(conversation: &str, started: &[usize]) -> Option<(usize, usize)> {
        let item = |word: &str| match word.split_once(':') {
            Some(("u", text)) => Item::User(text.into()),
            Some((_, text)) => Item::Assistant(text.into()),
            None if word == "c" => Item::Call("tool".into()),
            None => Item::Output(String::new()),
        };
        let routes = [Route { trigger: "one", started }, Route { trigger: "two", started: &[] }];
        route(&conversation.split(' ').map(item).collect::<Vec<_>>(), &routes)
    }

    #[test]
    fn follows_a_turn_through_its_tool_calls() {
        assert_eq!(routed("u:context u:one", &[]), Some((0, 0)));
        assert_eq!(routed("u:one a:looking c o a:again c o", &[0, 1]), Some((0, 2)));
    }

    #[test]
    fn looks_past_injected_context_but_not_past_the_end_of_a_turn() {
        assert_eq!(routed("u:one u:reminder", &[]), Some((0, 0)));
        assert_eq!(routed("u:one c o u:reminder", &[0]), Some((0, 1)));
        assert_eq!(routed("u:one a:done u:unscripted", &[0]), None);
        assert_eq!(routed("u:one c o a:done u:unscripted", &[0]), None);
    }

    #[test]
    fn a_newer_prompt_takes_over() {
        assert_eq!(routed("u:one c o u:two", &[0]), Some((1, 0)));
        assert_eq!(routed("u:one u:unscripted", &[0]), None);
    }

    #[test]
    fn a_retry_or_the_same_prompt_again_gets_the_same_response() {
        assert_eq!(routed("u:one", &[0]), Some((0, 0)));
        assert_eq!(routed("u:one a:done u:one", &[0]), Some((0, 0)));
    }
}
