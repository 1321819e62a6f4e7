//! Progress on stderr: a bar on a terminal, plain lines anywhere else.

use std::io::{IsTerminal, Write};
use std::sync::OnceLock;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use pinspike_kit::text::printable;
use pinspike_lab::CheckId;
use pinspike_runner::Progress;

#[derive(Default)]
pub struct Reporter {
    bar: OnceLock<ProgressBar>,
}

impl Reporter {
    /// Takes the bar away, to make room for the results.
    pub fn finish(&self) {
        self.bar.get().inspect(|bar| bar.finish_and_clear());
    }
}

impl Progress for Reporter {
    fn note(&self, text: &str) {
        let say = || drop(writeln!(std::io::stderr(), "{}", printable(text)));
        self.bar.get().map_or_else(say, |bar| bar.suspend(say));
    }

    fn planned(&self, checks: usize) {
        if std::io::stderr().is_terminal() && std::env::var_os("CI").is_none() {
            self.bar.get_or_init(new_bar).inc_length(checks as u64);
        }
    }

    fn advanced(&self, subject: &str, checks: &[CheckId]) {
        if let Some(bar) = self.bar.get() {
            bar.set_message(format!("{subject}  {}", checks[0]));
            bar.inc(checks.len() as u64);
        }
    }
}

fn new_bar() -> ProgressBar {
    let style = ProgressStyle::with_template("{spinner} {pos}/{len} {bar:24.cyan/dim} {elapsed} {wide_msg}");
    let bar = ProgressBar::new(0)
        .with_style(style.expect("the template is valid"))
        .with_finish(ProgressFinish::AndClear);
    bar.enable_steady_tick(Duration::from_millis(120));
    bar
}
