//! `govec explain`.

use govec::display::counted;
use govec::policy::{Block, Branch, Era, Explanation, Growth, Named, Release, Start, Tested, Word};
use serde::Serialize;

use super::element::ElementArguments;
use crate::terminal::arguments::Count;
use crate::terminal::output::{Outcome, TextOrJson, to_json};

#[derive(clap::Args)]
pub struct Arguments {
    /// The Go release, such as 1.22 or go1.22.3, or another policy of Go's, such as 1.26-stack
    #[arg(long, visible_alias = "policy", value_name = "POLICY", default_value = "1.27", value_parser = policy_of_go)]
    go: Named,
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

fn policy_of_go(name: &str) -> Result<Named, String> {
    let policy = name.parse::<Named>().map_err(|error| error.to_string())?;
    policy.explain(Growth::new(0, 0, 1, 1)).map(|_| policy).ok_or_else(|| {
        format!(
            "explain takes only Go's policies, such as 1.22. `govec trace --policy {policy} --to 1000` lists this policy's growths"
        )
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
    // These three are null if the release has no such slices.
    new_capacity_on_stack: Option<usize>,
    new_capacity_if_returned: Option<usize>,
    new_capacity_on_heap: Option<usize>,
    /// The number after `-from`, if it raised the capacity.
    floor: Option<usize>,
}

impl Arguments {
    pub fn run(self) -> Outcome {
        let policy = self.go;
        // The one policy without a release is `bytes.Buffer`.
        let mut chosen = self.element.resolve(if policy.release().is_some() { 8 } else { 1 })?;
        chosen.element.has_pointers |= policy.has_pointers();
        let element = chosen.element;
        // `bytes.Buffer` has no release, and rounds as the newest does.
        let release = policy.release().unwrap_or(Release::NEWEST);
        let era = release.era();
        let [len, capacity] = [self.len.or(self.cap), self.cap.or(self.len)]
            .map(|count| count.map_or(0, |count| count.0));
        let explain = |policy: Named| chosen.slice().explain(policy, len, capacity, self.add.0);
        let answer = |start| Some(explain(policy.starting(start)?).ok()?.new_capacity);
        let Explanation { branch, target, block, new_capacity, floor, .. } = explain(policy)?;
        let growth = Growth::new(len, capacity, len + self.add.0, element.size);
        let required = growth.required;
        let (branch, reason) = describe_branch(branch, era, policy.threshold(), growth);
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
            policy_type: chosen.policy_type(policy),
            go_panic: (block.zip(policy.release()))
                .and_then(|(block, release)| panic_of(release, chosen.word, block)),
            new_capacity_on_stack: answer(Start::Stack),
            new_capacity_if_returned: answer(Start::Late),
            new_capacity_on_heap: answer(Start::Heap),
            floor,
        };
        let title = if policy == release.into() { era.to_string() } else { policy.to_string() };
        match self.format {
            TextOrJson::Text => Ok(format!(
                "{title}, {chosen}\n{}{}{}",
                chosen.derivation(policy),
                steps.to_text(&reason),
                steps.other_answers(policy, release)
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
    own_threshold: Option<usize>,
    Growth { len, capacity, required, .. }: Growth,
) -> (&'static str, String) {
    let threshold = own_threshold.unwrap_or(era.threshold());
    let tested = match era.tested() {
        Tested::Length => format!("length {len}"),
        Tested::Capacity => format!("capacity {capacity}"),
    };
    let step = match era.step_bonus() {
        0 if capacity < 4 => "a quarter, and at least 1,".into(),
        0 => "a quarter".into(),
        _ if own_threshold.is_some() => format!("(capacity + 3 x {threshold}) / 4"),
        bonus => format!("a quarter and {bonus}"),
    };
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
            format!("{tested} is not below {threshold}: add {step} until {required} fits"),
        ),
        Branch::StackBuffer => (
            "stack_buffer",
            format!(
                "the slice is empty, and {required} fits the 32-byte stack buffer: take it all"
            ),
        ),
        Branch::StackClass => (
            "stack_class",
            format!("{required} fits the 32-byte stack buffer: take what is required"),
        ),
        Branch::BytesBuffer => {
            let rule = if capacity == 0 { "start at 64 bytes" } else { "double" };
            ("bytes_buffer", format!("{rule}, or take what is required if that is more"))
        }
        _ => ("overflow", "the formula overflows Go's int: take what is required".into()),
    }
}

impl Steps {
    fn to_text(&self, reason: &str) -> String {
        let Self { element_size: size, len, capacity, required, target, .. } = *self;
        let mut text = String::new();
        let mut line = |name: &str, value: &str| text += &format!("{name:<11}{value}\n");
        let added = required - len;
        line("append", &format!("length {len} + {added} = {required}, capacity {capacity}"));
        line("branch", reason);
        let (Some(bytes), Some(header), Some(usable)) =
            (self.bytes, self.header_bytes, self.usable_bytes)
        else {
            line("capacity", &self.raised(target.to_string()));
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
        line("capacity", &self.raised(format!("{usable} / {size} = {}", usable / size)));
        if let Some(message) = &self.go_panic {
            line(
                "note",
                &format!("the block is too large for real Go, which panics instead: {message}"),
            );
        }
        text
    }

    fn raised(&self, before: String) -> String {
        match self.floor {
            Some(floor) => format!("{before}, raised to {floor}"),
            None => before,
        }
    }

    /// The capacity for each place where the slice may start, if they differ.
    fn other_answers(&self, policy: Named, release: Release) -> String {
        let returned =
            "if it starts as nil or a literal, grows in a loop, and leaves by one return;
      make, a second return and some other uses put it on the heap";
        let answers = [
            (self.new_capacity_on_heap, "on the heap"),
            (self.new_capacity_on_stack, "if it stays in its function"),
            (self.new_capacity_if_returned, returned),
        ];
        let known = answers.iter().filter_map(|(answer, case)| Some(((*answer)?, case)));
        if known.clone().all(|(answer, _)| answer == self.new_capacity) {
            return String::new();
        }
        let lines = String::from_iter(known.map(|(answer, case)| format!("{answer:>4}  {case}\n")));
        let is_real = policy.threshold().is_none() && policy.without_first_capacity() == policy;
        let rule = if is_real { format!("In Go {release}") } else { "Under this rule".into() };
        format!("\n{rule} the capacity depends on how the slice is used:\n{lines}")
    }
}
