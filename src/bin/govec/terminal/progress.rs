//! What a long command is doing, on standard error.

use std::io::{self, Write};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// A spinner on a terminal, and otherwise a line for each step.
pub struct Progress(ProgressBar);

impl Progress {
    pub fn new() -> Self {
        let style = ProgressStyle::with_template("{spinner} {prefix} {wide_msg}")
            .expect("a valid template");
        let bar =
            ProgressBar::new_spinner().with_style(style).with_finish(ProgressFinish::AndClear);
        if !bar.is_hidden() {
            bar.enable_steady_tick(Duration::from_millis(250));
        }
        Self(bar)
    }

    pub fn step(&self, text: &str) {
        self.0.set_prefix(text.to_owned());
        self.0.set_message("");
        if self.0.is_hidden() {
            self.show(text);
        }
    }

    /// Shown only on a terminal.
    pub fn detail(&self, text: &str) {
        self.0.set_message(text.to_owned());
    }

    /// Prints text that stays.
    pub fn show(&self, text: &str) {
        self.0.suspend(|| _ = writeln!(io::stderr(), "{}", text.trim_end()));
    }
}
