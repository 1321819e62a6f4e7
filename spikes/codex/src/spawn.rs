//! The command line that starts a session.

use pinspike_spikes_common::spawn::CommandLine;

use crate::model;

pub static COMMAND_LINE: CommandLine = CommandLine {
    subcommand: "logout",
    model: ("gpt-5.5", "high"),
    forbidden: &["commit_attribution", "[high]", "--dangerously-bypass-hook-trust"],
    relaxing: &["danger-full-access", "--dangerously", "--ask-for-approval", "--approve-for-me", "--yolo"],
    effort_on_wire: model::effort,
};
