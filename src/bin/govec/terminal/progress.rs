//! What a long command is doing, on standard error.

use std::io::{self, Write};
use std::time::Duration;

use indicatif::{HumanDuration, ProgressBar, ProgressFinish, ProgressStyle};

/// A spinner or a bar on a terminal, and otherwise a line for each step.
pub struct Progress {
    bar: ProgressBar,
    is_quiet: bool,
}

fn style(start: &str) -> ProgressStyle {
    ProgressStyle::with_template(&format!("{start} {{prefix}} {{wide_msg}}"))
        .expect("a valid template")
}

impl Progress {
    pub fn new(is_quiet: bool) -> Self {
        let bar = if is_quiet { ProgressBar::hidden() } else { ProgressBar::new_spinner() };
        let bar = bar.with_style(style("{spinner}")).with_finish(ProgressFinish::AndClear);
        if !bar.is_hidden() {
            bar.enable_steady_tick(Duration::from_millis(250));
        }
        Self { bar, is_quiet }
    }

    /// Shows a bar and the time left, until [`Self::advance`] has been called `count` times.
    pub fn expect(&self, count: usize) {
        self.bar.reset();
        self.bar.set_length(count as u64);
        self.bar.set_style(style("{bar:20} {eta} left:"));
    }

    pub fn advance(&self) {
        self.bar.inc(1);
        if Some(self.bar.position()) == self.bar.length() {
            self.bar.set_style(style("{spinner}"));
        }
    }

    pub fn step(&self, text: &str) {
        self.bar.set_prefix(text.to_owned());
        self.bar.set_message("");
        if self.bar.is_hidden() && !self.is_quiet {
            match self.bar.eta() {
                left if left.as_secs() == 0 => self.show(text),
                left => self.show(&format!("{text} ({} left)", HumanDuration(left))),
            }
        }
    }

    /// Adds text after the current step. It is shown only on a terminal.
    pub fn detail(&self, text: &str) {
        self.bar.set_message(text.to_owned());
    }

    /// Prints a line that the spinner does not overwrite, even under `--quiet`.
    pub fn show(&self, text: &str) {
        self.bar.suspend(|| _ = writeln!(io::stderr(), "{}", text.trim_end()));
    }
}
