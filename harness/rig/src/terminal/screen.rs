//! The emulated screen: it answers a program's queries and shows only whole frames.

use std::fmt::Write;
use std::num::NonZeroU16;
use std::sync::Arc;

pub const COLUMNS: u16 = 120;
pub const ROWS: u16 = 40;
pub const TMUX_VERSION: &str = "3.4";

const SYNCHRONIZED_OUTPUT: u16 = 2026;

pub struct Screen(vt100::Parser<Frames>);

#[derive(Default)]
struct Frames {
    drawing: bool,
    /// The last whole frame, unless the screen has moved on to a newer one.
    text: Option<Arc<str>>,
    replies: String,
    title: String,
    /// The titles that it has replaced since they were last taken.
    old_titles: Vec<String>,
    is_tmux: bool,
    /// Every whole frame since they were last taken, while someone is watching.
    kept: Option<Vec<Arc<str>>>,
}

impl Default for Screen {
    fn default() -> Self {
        let size = |length| NonZeroU16::new(length).expect("the screen has a size");
        Self(vt100::Parser::new_with_callbacks(size(ROWS), size(COLUMNS), 0, Frames::default()))
    }
}

impl Screen {
    /// A screen that names itself as tmux when it is asked.
    pub fn of_tmux() -> Self {
        let mut screen = Self::default();
        screen.0.callbacks_mut().is_tmux = true;
        screen
    }

    /// Takes the program's output, and returns what a terminal would send back.
    pub fn feed(&mut self, output: &[u8]) -> String {
        self.0.process(output);
        let frames = self.0.callbacks_mut();
        if !frames.drawing {
            frames.text = None;
        }
        std::mem::take(&mut frames.replies)
    }

    /// The text of the last whole frame.
    pub fn text(&mut self) -> Arc<str> {
        let (screen, frames) = self.0.screen_and_callbacks_mut();
        Arc::clone(frames.text.get_or_insert_with(|| screen.contents().into()))
    }

    /// The frames since the last call, ending with the present one. They are kept until the next
    /// call if `watch`.
    pub fn take_frames(&mut self, watch: bool) -> Vec<Arc<str>> {
        let kept = std::mem::replace(&mut self.0.callbacks_mut().kept, watch.then(Vec::new));
        kept.into_iter().flatten().chain([self.text()]).collect()
    }

    pub fn title(&self) -> &str {
        &self.0.callbacks().title
    }

    pub fn take_titles(&mut self) -> Vec<String> {
        let frames = self.0.callbacks_mut();
        frames.old_titles.drain(..).chain([frames.title.clone()]).collect()
    }

    pub fn takes_pastes(&self) -> bool {
        self.0.screen().bracketed_paste()
    }
}

impl vt100::Callbacks for Frames {
    fn set_window_title(&mut self, _: &mut vt100::Screen, title: &[u8]) {
        self.old_titles.push(std::mem::replace(&mut self.title, String::from_utf8_lossy(title).into_owned()));
    }

    fn unhandled_csi(
        &mut self,
        screen: &mut vt100::Screen,
        prefix: Option<u8>,
        _: Option<u8>,
        parameters: &[&[u16]],
        action: char,
    ) {
        let first = parameters.first().and_then(|group| group.first()).copied().unwrap_or(0);
        match (prefix, first, action) {
            (Some(b'?'), SYNCHRONIZED_OUTPUT, 'h') if !self.drawing => {
                self.text = Some(screen.contents().into());
                self.drawing = true;
            }
            (Some(b'?'), SYNCHRONIZED_OUTPUT, 'l') => {
                self.drawing = false;
                self.kept.iter_mut().for_each(|kept| kept.push(screen.contents().into()));
            }
            (Some(b'?'), SYNCHRONIZED_OUTPUT, 'p') => self.replies.push_str("\x1b[?2026;2$y"),
            (Some(b'>'), 0, 'q') if self.is_tmux => {
                _ = write!(self.replies, "\x1bP>|tmux {TMUX_VERSION}\x1b\\")
            }
            (Some(b'>'), 0, 'c') if self.is_tmux => self.replies.push_str("\x1b[>84;0;0c"),
            (None, 0, 'c') => self.replies.push_str("\x1b[?62;22c"),
            (None, 6, 'n') => {
                let (row, column) = screen.cursor_position();
                let _ = write!(self.replies, "\x1b[{};{}R", row + 1, column + 1);
            }
            _ => {}
        }
    }

    fn unhandled_osc(&mut self, _: &mut vt100::Screen, parameters: &[&[u8]]) {
        match parameters {
            [b"10", b"?"] => self.replies.push_str("\x1b]10;rgb:ffff/ffff/ffff\x1b\\"),
            [b"11", b"?"] => self.replies.push_str("\x1b]11;rgb:0000/0000/0000\x1b\\"),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn half_a_frame_is_never_shown() {
        let mut screen = Screen::default();
        screen.feed(b"\x1b[?2026hold\x1b[?2026l\x1b[?2026h\x1b[2J\x1b[Hne");
        assert_eq!(&*screen.text(), "old");
        screen.feed(b"w\x1b[?2026l");
        assert_eq!(&*screen.text(), "new");
    }

    #[test]
    fn a_watcher_misses_no_frame_of_several_that_come_at_once() {
        let mut screen = Screen::default();
        screen.take_frames(true);
        screen.feed(b"\x1b[?2026hhint\x1b[?2026l\x1b[?2026h\x1b[2J\x1b[Hgone\x1b[?2026l");
        assert_eq!(screen.take_frames(false).join(" "), "hint gone gone");
    }

    #[test]
    fn no_title_is_missed() {
        let mut screen = Screen::default();
        screen.feed(b"\x1b]0;a\x07\x1b]2;b\x07");
        assert_eq!([screen.take_titles().join(","), screen.take_titles().join(",")], [",a,b", "b"]);
    }

    #[test]
    fn only_tmux_names_itself() {
        let replies = [Screen::default(), Screen::of_tmux()].map(|mut screen| screen.feed(b"\x1b[>0q"));
        assert_eq!(replies, ["", "\x1bP>|tmux 3.4\x1b\\"]);
    }

    #[test]
    fn queries_are_answered_in_order() {
        let replies = Screen::default().feed(b"ab\x1b[6n\x1b]11;?\x1b\\\x1b[c");
        assert_eq!(replies, "\x1b[1;3R\x1b]11;rgb:0000/0000/0000\x1b\\\x1b[?62;22c");
    }
}
