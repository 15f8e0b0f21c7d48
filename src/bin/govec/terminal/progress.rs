//! What a long command is doing, on standard error.

use std::io::{self, Write};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// A spinner on a terminal, and otherwise a line for each step.
pub struct Progress {
    bar: ProgressBar,
    is_quiet: bool,
}

impl Progress {
    pub fn new(is_quiet: bool) -> Self {
        let style = ProgressStyle::with_template("{spinner} {prefix} {wide_msg}")
            .expect("a valid template");
        let bar = if is_quiet { ProgressBar::hidden() } else { ProgressBar::new_spinner() };
        let bar = bar.with_style(style).with_finish(ProgressFinish::AndClear);
        if !bar.is_hidden() {
            bar.enable_steady_tick(Duration::from_millis(250));
        }
        Self { bar, is_quiet }
    }

    pub fn step(&self, text: &str) {
        self.bar.set_prefix(text.to_owned());
        self.bar.set_message("");
        if self.bar.is_hidden() && !self.is_quiet {
            self.show(text);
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
