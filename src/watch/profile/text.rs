//! Formats the report as text: the totals, the lines that cost most, the findings, and the notes on
//! what was not seen.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::cmp::Reverse;

use super::account::{Figure, LineCost};
use super::finding::Finding;
use super::report::Report;
use super::sites::Site;
use crate::display::{counted, percent, size};

/// The text advises a first capacity only if that saves at least this many bytes of copying. A
/// smaller saving is no reason to edit a line.
const MIN_ADVISED_BYTES: i64 = 64 << 10;
/// The lines that shift bytes inside vectors are listed only if the program shifts at least this
/// many bytes in all.
const MIN_SHIFTED_BYTES: u64 = 16 << 20;
/// One allocator call has cost real programs up to 2,400 instructions, with the work around it. If a
/// program runs a hundred times as many for each call, all its calls together are under 1% of its work.
const INSTRUCTIONS_PER_RARE_CALL: u64 = 240_000;
/// The CPU time for each call from which calls count as rare, if instructions were not counted. It
/// allows for a watched build that is several times slower than the real one.
const SECONDS_PER_RARE_CALL: f64 = 250e-6;
/// A shorter run is never said to have rare calls, since starting the watched process takes
/// milliseconds by itself.
const MIN_JUDGED_SECONDS: f64 = 0.1;
/// A quoted source line is cut off after this many characters.
const MAX_SOURCE_CHARS: usize = 100;

fn clipped(source: &str) -> String {
    let mut letters = source.chars();
    let start = String::from_iter(letters.by_ref().take(MAX_SOURCE_CHARS));
    start + letters.next().map_or("", |_| "...")
}

/// Joins the strings whose flag is true, with `separator` between them.
fn joined<const N: usize>(parts: [(bool, String); N], separator: &str) -> String {
    Vec::from_iter(parts.into_iter().filter_map(|(applies, part)| applies.then_some(part)))
        .join(separator)
}

impl Report {
    /// Formats the report as text: the totals, the first `top` rows of each list, and the notes on
    /// what was not seen.
    pub fn to_text(&self, top: usize) -> String {
        let mut sections = Vec::from([self.summary()]);
        sections.extend(Figure::ALL.map(|figure| self.costliest(figure, top)));
        sections.extend([self.findings_text(top), self.go_copying_list(top), self.notes.clone()]);
        let texts = sections.into_iter().filter(|lines| !lines.is_empty()).map(|lines| {
            // A terminal would obey control characters in the user's source.
            String::from_iter(lines.iter().map(|line| line.replace(char::is_control, " ") + "\n"))
        });
        self.with_short_paths(Vec::from_iter(texts).join("\n"))
    }

    fn total(&self, figure: Figure) -> u64 {
        self.lines.iter().map(|line| figure.of(line)).sum()
    }

    /// Returns the report's first paragraph: the total calls, the peak, and how much work the
    /// program did.
    fn summary(&self) -> Vec<String> {
        let policy = match &*self.policy {
            "" => "the program's own policy".into(),
            name => format!("the policy {name}"),
        };
        let (calls, peak) =
            (counted(self.total(Figure::Calls), "allocator call"), size(self.total(Figure::Peak)));
        let allocated = size(self.total(Figure::Allocated));
        let build = &self.build;
        let mut lines = Vec::from(match self.heap_calls {
            Some(_) => [
                format!(
                    "Under {policy}, the program makes {calls}, and its heap peaks at {peak}, in {build}."
                ),
                format!("Those calls ask for {allocated} in all."),
            ],
            None => [
                format!("Under {policy}, the watched vectors make {calls}, and peak at {peak}."),
                format!(
                    "Those calls ask for {allocated} in all. Only the watched vectors are in this report, and not the rest of the heap."
                ),
            ],
        });
        let work = [
            self.cpu_seconds
                .map(|seconds| format!("It took {seconds:.3} s of CPU time while it was watched.")),
            self.instructions
                .map(|count| format!("The untouched build runs {count} instructions.")),
        ];
        lines.extend(work.into_iter().flatten().reduce(|first, second| first + " " + &second));
        lines.extend(self.work_per_rare_call().map(|interval| {
            format!(
                "That is one call in {interval}: too few for their number to matter to its speed."
            )
        }));
        lines
    }

    /// Returns the program's average work for each allocator call, such as "0.40 ms", if the calls
    /// are too rare to matter to its speed. Otherwise returns `None`.
    fn work_per_rare_call(&self) -> Option<String> {
        let calls = self.heap_calls?.max(1);
        if let Some(instructions) = self.instructions.map(|count| count / calls) {
            return (instructions >= INSTRUCTIONS_PER_RARE_CALL)
                .then(|| format!("{instructions} instructions"));
        }
        let seconds = self.cpu_seconds? / calls as f64;
        (self.cpu_seconds? >= MIN_JUDGED_SECONDS && seconds >= SECONDS_PER_RARE_CALL)
            .then(|| format!("{:.2} ms", 1e3 * seconds))
    }

    /// Lists up to `top` source lines with the highest value of `figure`, and one row that adds up
    /// all the other lines.
    fn costliest(&self, figure: Figure, top: usize) -> Vec<String> {
        let (heading, least_total) = match figure {
            Figure::Calls => ("Most allocator calls:", 1),
            Figure::Peak => ("Most of the peak:", 1),
            Figure::Allocated => ("Most allocated bytes:", 1),
            Figure::Shifted => {
                ("Most bytes shifted by insert, remove and drain:", MIN_SHIFTED_BYTES)
            }
        };
        let (of, total) = (|line: &LineCost| figure.of(line), self.total(figure));
        if total < least_total || top == 0 {
            return Vec::new();
        }
        let mut costly = Vec::from_iter(self.lines.iter().filter(|line| of(line) != 0));
        costly.sort_by_key(|line| Reverse(of(line)));
        // A line with under 1% of the total only distracts, unless the reader has asked for a long
        // list.
        let notable =
            costly.iter().filter(|line| top > Self::TOP || of(line) >= total / 100).count();
        let (shown, others) = costly.split_at(top.min(notable));
        let row = |amount: u64, text: String| {
            let shown = if figure == Figure::Calls { amount.to_string() } else { size(amount) };
            format!("{:>7} {shown:>10}  {text}", percent(amount, total))
        };
        let mut lines = Vec::from([heading.to_string()]);
        for line in shown {
            let (place, context) = self.describe(line, figure, top);
            lines.push(row(of(line), place));
            lines.extend((!context.is_empty()).then(|| format!("{:20}{context}", "")));
        }
        if !others.is_empty() {
            let amount = others.iter().map(|line| of(line)).sum();
            lines.push(row(amount, counted(others.len() as u64, "other line")));
        }
        lines
    }

    /// Returns the two texts of a row. The first has the line's location and source. The second
    /// says where its share of `figure` comes from and which finding is about it, and may be empty.
    fn describe(&self, line: &LineCost, figure: Figure, top: usize) -> (String, String) {
        let context = &line.contexts[figure as usize];
        let package = context
            .package
            .as_ref()
            .map(|name| format!("mostly inside {name}, whose lines `--dependency {name}` shows"));
        if line.file.is_empty() {
            let place = "no line of yours: the work of std or a harness, a library's thread, or too deep a stack";
            return (place.into(), package.unwrap_or_default());
        }
        let is_here = |finding: &&Finding| {
            finding.file == line.file && finding.line == line.line
                || finding.grew_at.contains(&format!("{}:{}", line.file, line.line))
        };
        let finding = self.findings.iter().take(top).position(|finding| is_here(&finding));
        let (first, others) = context.callers.split_at(context.callers.len().min(1));
        // Methods are named only if they appear in the line's text. What a macro calls, such as
        // `from_elem` for `vec!`, would tell the reader nothing.
        let is_written = |method: &String| !method.is_empty() && line.source.contains(method);
        let has_methods = !context.methods.is_empty() && context.methods.iter().all(is_written);
        let emptied = counted(line.emptied, "block");
        let emptying = format!("{} `{}`", line.emptied_at, clipped(&line.emptying_source));
        let was_emptied = figure == Figure::Calls && !line.emptied_at.is_empty();
        let caller = format!("{} `{}`", first.concat(), clipped(&context.caller_source));
        let details = [
            (finding.is_some(), format!("see finding {}", finding.unwrap_or(0) + 1)),
            (was_emptied, format!("{emptied} given up by shrinking, as at {emptying}")),
            (package.is_some(), package.unwrap_or_default()),
            (has_methods, format!("in `{}`", context.methods.join("` and `"))),
            (!first.is_empty(), format!("called from {caller}")),
            (!others.is_empty(), format!("also from {}", others.join(", "))),
        ];
        (format!("{}:{}  {}", line.file, line.line, clipped(&line.source)), joined(details, "; "))
    }

    fn findings_text(&self, top: usize) -> Vec<String> {
        let heading = match self.findings.len() {
            0 => {
                "No findings: this run shows no cure that saves much. A larger input may show one."
                    .into()
            }
            all if all <= top => "Findings:".into(),
            all => format!("Findings, the best {top} of {all}:"),
        };
        let each = self.findings.iter().take(top).zip(1..).flat_map(|(finding, rank)| {
            let Finding { kind, file, line, source, evidence, cure, .. } = finding;
            [
                format!("{rank}. {kind} at {file}:{line}  {}", clipped(source)),
                format!("   evidence {evidence}"),
                format!("   cure     {cure}"),
                format!("   saves    {}", self.savings(finding)),
            ]
        });
        [heading].into_iter().chain(each).collect()
    }

    /// Says in words what a finding's cure saves, and how many calls it may add.
    fn savings(&self, finding: &Finding) -> String {
        let bound = if finding.saved_calls_is_bound { "at most " } else { "" };
        let (calls, peak) = (finding.saved_calls, finding.saved_peak_bytes);
        let (shifted, added) = (finding.saved_shifted_bytes, finding.added_calls);
        let of_calls = percent(calls, self.total(Figure::Calls));
        let of_peak = percent(peak, self.total(Figure::Peak));
        let parts = [
            (calls != 0, format!("{bound}{} ({of_calls})", counted(calls, "call"))),
            (peak != 0, format!("at most {} of the peak ({of_peak})", size(peak))),
            (shifted != 0, format!("{} of shifted bytes", size(shifted))),
            (added != 0, format!("for at most {}", counted(added, "more call"))),
        ];
        joined(parts, ", ")
    }

    /// Lists the sites at which Go would copy the most bytes. Go copies at every growth, so the
    /// list is shown only under one of Go's policies.
    fn go_copying_list(&self, top: usize) -> Vec<String> {
        if !self.is_under_go || top == 0 {
            return Vec::new();
        }
        let heading = format!(
            "Go would copy {} in {}{}",
            size(self.go_copied_bytes),
            counted(self.growths, "growth"),
            if self.go_copied_bytes == 0 { "." } else { ":" }
        );
        let copying = self.sites.iter().filter(|site| site.go_copied_bytes != 0).take(top);
        let each = copying.flat_map(|site| {
            let place = match &*site.file {
                "" => "no line of yours".into(),
                file => format!("{file}:{}  {}", site.line, clipped(&site.source)),
            };
            let share = percent(site.go_copied_bytes, self.go_copied_bytes);
            [
                format!("{share:>7} {:>10}  {place}", size(site.go_copied_bytes)),
                format!("{:20}{}", "", site.details()),
            ]
        });
        [heading].into_iter().chain(each).collect()
    }
}

impl Site {
    /// Returns the second line of the site's row: its vectors, their lengths, and any advised
    /// capacity.
    fn details(&self) -> String {
        let Self { element_type, .. } = self;
        let mut text = format!(
            "{}{} of {element_type}, in {}",
            if self.vectors_emptied == 0 { "" } else { "at most " },
            counted(self.vectors, "vector"),
            counted(self.growths, "growth")
        );
        if let Some((median, most)) = self.median_len.zip(self.max_len) {
            text += &format!("; median length {median}, greatest {most}");
        }
        if self.vectors_of_unknown_len != 0 {
            text += &format!("; {} of unknown length", self.vectors_of_unknown_len);
        }
        if let (Some(capacity), Some(saved @ MIN_ADVISED_BYTES..), Some(added)) =
            (self.advised_capacity, self.saved_bytes, self.added_bytes)
        {
            text += &format!(
                "; for this input, a first capacity of {capacity} saves {} of copying, and {} {} of capacity",
                size(saved as u64),
                if added < 0 { "frees" } else { "adds" },
                size(added.unsigned_abs())
            );
        }
        text
    }
}
