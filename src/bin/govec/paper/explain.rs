//! `govec explain`.

use govec::display::counted;
use govec::policy::{Block, Branch, Era, Explanation, Named, Release, Tested, Word};
use serde::Serialize;

use super::element::ElementArguments;
use crate::terminal::arguments::Count;
use crate::terminal::output::{Outcome, TextOrJson, to_json};

#[derive(clap::Args)]
pub struct Arguments {
    /// The Go release, such as 1.22 or go1.22.3
    #[arg(long, visible_alias = "policy", value_name = "RELEASE", default_value = "1.22", value_parser = release_of)]
    go: Release,
    #[command(flatten)]
    element: ElementArguments,
    /// The length before the append [default: the capacity]
    #[arg(long, allow_hyphen_values = true)]
    len: Option<Count>,
    /// The capacity before the append [default: the length, or 0]
    #[arg(long, allow_hyphen_values = true)]
    cap: Option<Count>,
    /// How many elements to append at once
    #[arg(long, value_name = "COUNT", default_value = "1", allow_hyphen_values = true)]
    add: Count,
    /// The form of the output
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    format: TextOrJson,
}

/// Reads a release. Other policies have steps that the explanation lacks, so they are refused.
fn release_of(name: &str) -> Result<Release, String> {
    name.parse::<Release>().map_err(|error| match name.parse::<Named>() {
        Ok(policy) => format!(
            "explain takes only a Go release, such as 1.22. `govec trace --policy {policy} --to 1000` lists this policy's growths"
        ),
        Err(_) => error.to_string(),
    })
}

/// The JSON form. The fields from `bytes` to `usable_bytes` are null where they do not apply.
#[derive(Serialize)]
struct Steps {
    era: String,
    element_size: usize,
    has_pointers: bool,
    len: usize,
    capacity: usize,
    required: usize,
    branch: &'static str,
    target: usize,
    bytes: Option<usize>,
    header_bytes: Option<usize>,
    size_class: Option<usize>,
    pages: Option<usize>,
    usable_bytes: Option<usize>,
    new_capacity: usize,
    word_bytes: usize,
    /// The Rust policy type that grows as this slice does.
    policy_type: String,
    /// The message that real Go panics with, if the block is too large for Go.
    go_panic: Option<String>,
}

impl Arguments {
    pub fn run(self) -> Outcome {
        let (era, chosen) = (self.go.era(), self.element.resolve()?);
        let element = chosen.element;
        let [len, capacity] = [self.len.or(self.cap), self.cap.or(self.len)]
            .map(|count| count.map_or(0, |count| count.0));
        let Explanation { branch, target, block, new_capacity, .. } =
            chosen.slice().explain(era, len, capacity, self.add.0)?;
        let required = len + self.add.0;
        let (branch, reason) = describe_branch(branch, era, len, capacity, required);
        let (header_bytes, size_class, pages) = match block {
            Some(Block::SizeClass { class, header, .. }) => (Some(header), Some(class), None),
            Some(Block::Pages { count, .. }) => (Some(0), None, Some(count)),
            _ => (None, None, None),
        };
        let steps = Steps {
            era: era.to_string(),
            element_size: element.size,
            has_pointers: element.has_pointers,
            len,
            capacity,
            required,
            branch,
            target,
            bytes: block.map(|_| target * element.size),
            header_bytes,
            size_class,
            pages,
            usable_bytes: block.map(Block::usable_bytes),
            new_capacity,
            word_bytes: chosen.word.bytes(),
            policy_type: chosen.policy_type(self.go.into()),
            go_panic: block.and_then(|block| panic_of(self.go, chosen.word, block)),
        };
        match self.format {
            TextOrJson::Text => Ok(format!(
                "{era}, {chosen}\n{}{}",
                chosen.derivation(self.go.into()),
                steps.to_text(&reason)
            )),
            TextOrJson::Json => to_json(&steps),
        }
    }
}

fn panic_of(release: Release, word: Word, block: Block) -> Option<String> {
    let is_too_large = block.usable_bytes() as u64 > release.largest_block(word);
    is_too_large.then(|| format!("runtime error: {}", release.overflow_message()))
}

/// The name in JSON of the branch that Go's formula took, and the reason in words.
fn describe_branch(
    branch: Branch,
    era: Era,
    len: usize,
    capacity: usize,
    required: usize,
) -> (&'static str, String) {
    let threshold = era.threshold();
    let tested = match era.tested() {
        Tested::Length => format!("length {len}"),
        Tested::Capacity => format!("capacity {capacity}"),
    };
    let bonus =
        if era.step_bonus() == 0 { String::new() } else { format!(" and {}", era.step_bonus()) };
    match branch {
        Branch::Fits => ("fits", format!("{required} fits the capacity: nothing grows")),
        Branch::ZeroSized => ("zero_sized", "zero-sized elements: take what is required".into()),
        Branch::BeyondDouble => (
            "beyond_double",
            format!("{required} is more than twice the capacity: take what is required"),
        ),
        Branch::Double => ("double", format!("{tested} is below {threshold}: double")),
        Branch::Steps => (
            "steps",
            format!(
                "{tested} is not below {threshold}: add a quarter{bonus} until {required} fits"
            ),
        ),
        _ => ("overflow", "the formula overflows Go's int: take what is required".into()),
    }
}

impl Steps {
    fn to_text(&self, reason: &str) -> String {
        let Self { element_size: size, len, capacity, required, target, new_capacity, .. } = *self;
        let mut text = String::new();
        let mut line = |name: &str, value: &str| text += &format!("{name:<11}{value}\n");
        let added = required - len;
        line("append", &format!("length {len} + {added} = {required}, capacity {capacity}"));
        line("branch", reason);
        let (Some(bytes), Some(header), Some(usable)) =
            (self.bytes, self.header_bytes, self.usable_bytes)
        else {
            line("capacity", &new_capacity.to_string());
            return text;
        };
        line("target", &counted(target, "element"));
        line("bytes", &format!("{target} x {size} = {bytes}"));
        let with_header = format!("{bytes} + {header} = {}", bytes + header);
        line("header", if header == 0 { "none" } else { &with_header });
        if let Some(class) = self.size_class {
            line("size class", &format!("{class} bytes, {usable} for elements"));
        }
        if let Some(count) = self.pages {
            line("pages", &format!("{count} x {} = {usable} bytes", usable / count));
        }
        line("capacity", &format!("{usable} / {size} = {new_capacity}"));
        if let Some(message) = &self.go_panic {
            line(
                "note",
                &format!("the block is too large for real Go, which panics instead: {message}"),
            );
        }
        text
    }
}
