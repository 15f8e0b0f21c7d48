//! `govec explain`.

use govec::policy::{Block, Branch, Era, Explanation};
use govec::simulate::{self, Element};
use serde::Serialize;

use crate::Outcome;
use crate::input::{Count, ElementArguments, describe};

#[derive(clap::Args)]
pub struct Arguments {
    /// The Go release, such as 1.22 or go1.22.3
    #[arg(long, value_name = "RELEASE", default_value = "1.22")]
    go: Era,
    #[command(flatten)]
    element: ElementArguments,
    /// The length before the append [default: the capacity]
    #[arg(long, allow_negative_numbers = true)]
    len: Option<Count>,
    /// The capacity before the append [default: the length, or 0]
    #[arg(long, allow_negative_numbers = true)]
    cap: Option<Count>,
    /// How many elements to append at once
    #[arg(long, value_name = "COUNT", default_value = "1", allow_negative_numbers = true)]
    add: Count,
    /// The form of the output
    #[arg(long, value_enum, ignore_case = true, default_value_t = Format::Text)]
    format: Format,
}

#[derive(clap::ValueEnum, Clone, Copy)]
enum Format {
    #[value(alias = "table")]
    Text,
    Json,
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
}

/// Real Go panics past this, on 64-bit targets.
const GO_MOST_BYTES: u64 = 1 << 48;

impl Arguments {
    pub fn run(self) -> Outcome {
        let (era, element) = (self.go, Element::from(self.element));
        let [len, capacity] = [self.len.or(self.cap), self.cap.or(self.len)]
            .map(|count| count.map_or(0, |count| count.0));
        let Explanation { branch, target, block, new_capacity, .. } =
            simulate::explain(era, element, len, capacity, self.add.0)?;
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
        };
        Ok(match self.format {
            Format::Text => format!("{era}, {}\n{}", describe(element), steps.to_text(&reason)),
            Format::Json => serde_json::to_string_pretty(&steps)? + "\n",
        })
    }
}

/// The branch's name in JSON, and why it was taken.
fn describe_branch(
    branch: Branch,
    era: Era,
    len: usize,
    capacity: usize,
    required: usize,
) -> (&'static str, String) {
    let threshold = era.threshold();
    let tested =
        if era == Era::Go1_15 { format!("length {len}") } else { format!("capacity {capacity}") };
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
        let mut lines = vec![
            (
                "append",
                format!("length {len} + {} = {required}, capacity {capacity}", required - len),
            ),
            ("branch", reason.into()),
        ];
        if let (Some(bytes), Some(header), Some(usable)) =
            (self.bytes, self.header_bytes, self.usable_bytes)
        {
            lines.push(("target", format!("{target} elements")));
            lines.push(("bytes", format!("{target} x {size} = {bytes}")));
            lines.push((
                "header",
                if header == 0 {
                    "none".into()
                } else {
                    format!("{bytes} + {header} = {}", bytes + header)
                },
            ));
            lines.extend(
                self.size_class
                    .map(|class| ("size class", format!("{class} bytes, {usable} for elements"))),
            );
            lines.extend(
                self.pages.map(|count| {
                    ("pages", format!("{count} x {} = {usable} bytes", usable / count))
                }),
            );
            lines.push(("capacity", format!("{usable} / {size} = {new_capacity}")));
            if usable as u64 > GO_MOST_BYTES {
                lines.push((
                    "note",
                    "real Go panics instead: its largest block is 2^48 bytes".into(),
                ));
            }
        } else {
            lines.push(("capacity", new_capacity.to_string()));
        }
        lines.iter().map(|(name, text)| format!("{name:<11}{text}\n")).collect()
    }
}
