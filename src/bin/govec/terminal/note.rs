//! The sentences under a report's figures: what they leave out, and what to distrust.

use std::fmt;

use govec::display::{counted, size};

/// What the swap cannot measure. Every report on a swapped program says this.
const SWAP_SCOPE: &str =
    "The swap sees only the Vecs that the project names, not String, VecDeque, std or dependencies";

/// A note never changes a figure. JSON has it as its text.
#[derive(Clone, Debug, PartialEq)]
pub enum Note {
    // What the swap does not see.
    SwapScope,
    SwapAsFallback { cause: String },
    SitesNotSwapped(usize),
    FileLeftOut { file: String, reason: String },
    OwnGovecsNotCounted,
    SwapCountsDeadVectors,

    // What the whole-program builder does not see.
    WholeProgramScope,
    PatchMisfit { sees_growths: bool, toolchain: String, obstacle: String },
    LowerOptLevel,
    OwnGovecsAreBlocks,

    // How a run went.
    Stopped,
    Failed { status: String },
    StackOverflow,
    SerialTests,
    NoTestRan,
    InputDiffers { kept_bytes: u64 },
    Interrupted,
    FromRecording(String),

    // What a profile covers.
    FindingsOnlyForOwnLines,
    ChildrenNotCounted,
    ShippedRuleDiffers,
    PolicyFileChanged { file: String },
    NoInstructionsAfterIncompleteRun,

    // What a policy changes, and which rows of a comparison do not compare.
    ChangesStatus { policy: String, status: String, usual: String, said: Option<String> },
    ChangesOutput { policy: String },
    OriginalVaries,
    UnfaithfulBuild,
    BuildChangesTime { control: String },
    TimeLimitEndedRuns,
    TooFewRuns { needed: usize },
    ShorterTable { runs: usize },
    CountersVary { policy: String, counter: &'static str, first: u64, second: u64 },
    CountedOtherWork { policy: String, status: String, is_timed: bool },
    NeverUsedIsRange,
    OtherEndUnderValgrind { name: String },
    NoCountFromValgrind { name: String },
    GainingLinesUnknown { cause: String },

    // What the figures of a benchmark target are of.
    IncludesHarness { criterion_versions: &'static str },
    IdleCriterionArguments,
    BenchmarkTimesItself,
    BenchmarkStopped,
    BenchmarkDidNotRun,
    BenchmarkFails { status: String },
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = match self {
            Self::SwapScope => &format!("{SWAP_SCOPE}: --whole-program sees those."),
            Self::SwapAsFallback { cause } => {
                &format!("This report uses the swap, because {cause}. {SWAP_SCOPE}.")
            }
            Self::SitesNotSwapped(sites) => &format!(
                "The swap left {} on std's Vec. For the list, run `govec compare --swap --format json`.",
                counted(*sites, "site")
            ),
            Self::FileLeftOut { file, reason } => {
                &format!("The swap was built without {file}: {reason}.")
            }
            Self::OwnGovecsNotCounted => {
                "The program depends on govec. Any GoVecs of its own keep the policy that their type names, and are not counted. GOVEC_PROFILE reports on them."
            }
            Self::SwapCountsDeadVectors => {
                "Every swapped vector is counted, even one that the optimiser would remove from your own build."
            }

            Self::WholeProgramScope => {
                "Memory that C code or mmap gives is not seen. The vectors are every Vec, String, VecDeque and BinaryHeap, and not a HashMap, a Box or any other container."
            }
            Self::PatchMisfit { sees_growths, toolchain, obstacle } => {
                let lost = match sees_growths {
                    true => {
                        "The lengths and ends of vectors are not seen, nor the elements that they shift, so advice that needs these is missing, and `vec![a, b]` is not counted as a vector"
                    }
                    false => {
                        "Vectors cannot be told apart from other blocks, so the report has the figures for each line, and no advice"
                    }
                };
                &format!("{lost}. govec's patch does not fit all of {toolchain}: {obstacle}.")
            }
            Self::LowerOptLevel => {
                "This Rust keeps source lines only at opt-level 1, where some blocks stay that your own build may not have. With Rust 1.95 or later, your own level is used."
            }
            Self::OwnGovecsAreBlocks => {
                "The program depends on govec. Its own GoVecs keep the policy that their type names, and count only as heap blocks, like any other crate's container. GOVEC_PROFILE reports on them as vectors."
            }

            Self::Stopped => {
                "The program was stopped, so the figures cover only the time until then."
            }
            Self::Failed { status } => &format!(
                "The program ended with {status}, so this run counts as failed. The figures cover only the time until then."
            ),
            Self::StackOverflow => {
                "The program overflowed a stack. To find source lines, `govec profile` keeps a frame for every call, even for a recursion that a release build turns into a loop. It gives the main thread 1 GiB for that, and RUST_MIN_STACK gives other threads more."
            }
            Self::SerialTests => {
                "The counts are made with RUST_TEST_THREADS=1, so that a test harness runs one test at a time."
            }
            Self::NoTestRan => "No test ran, so this report cannot be a baseline.",
            Self::InputDiffers { kept_bytes } => &format!(
                "Only the first {} of standard input were the same for every run. After that, each read on where the last had stopped.",
                size(*kept_bytes)
            ),
            Self::Interrupted => "The command was interrupted, and this is what it had measured.",
            Self::FromRecording(text) => text,

            Self::FindingsOnlyForOwnLines => {
                "Only vectors that your own lines make can get a finding, and not those that a library keeps for itself."
            }
            Self::ChildrenNotCounted => "Other programs that it starts are not counted.",
            Self::ShippedRuleDiffers => {
                "The program that you ship grows by std's rule, which is --policy rust."
            }
            Self::PolicyFileChanged { file } => &format!(
                "{file} has changed since the baseline, so a difference may be the policy's and not the program's."
            ),
            Self::NoInstructionsAfterIncompleteRun => {
                "The watched run is incomplete, so no instructions are counted."
            }

            Self::ChangesStatus { policy, status, usual, said } => {
                let said = said.as_ref().map_or(String::new(), |line| format!(" It said: {line}"));
                &format!(
                    "{policy} changes the program's exit status ({status}; the original has {usual}).{said}"
                )
            }
            Self::ChangesOutput { policy } => &format!("{policy} changes the program's output."),
            Self::OriginalVaries => {
                "The original's own runs do not all give one result, so a policy's effect on the result cannot be seen."
            }
            Self::UnfaithfulBuild => {
                "This build differs from the original even under std's own rule, so the rows say nothing about the policies."
            }
            Self::BuildChangesTime { control } => &format!(
                "{control} is the original's own rule, so its difference in time comes from govec's build. To see what a policy does, compare its row with {control}."
            ),
            Self::TimeLimitEndedRuns => {
                "The time limit ended runs, so their times and outputs do not compare."
            }
            Self::TooFewRuns { needed } => {
                &format!("Telling a time from noise takes --runs {needed} or more.")
            }
            Self::ShorterTable { runs } => {
                &format!("This table has {}.", counted(*runs, "timed run"))
            }
            Self::CountersVary { policy, counter, first, second } => &format!(
                "The counters differ between two runs under {policy}: {counter} went from {first} to {second}."
            ),
            Self::CountedOtherWork { policy, status, is_timed } => {
                let other =
                    if *is_timed { "and no timed run did" } else { "unlike that under rust" };
                &format!(
                    "Only the run that counted under {policy} ended with {status}, {other}, so its counters are left out."
                )
            }
            Self::NeverUsedIsRange => {
                "The capacity that was never used is a range where some vectors' lengths were not seen, as of those that are alive at exit."
            }
            Self::OtherEndUnderValgrind { name } => &format!(
                "{name} did not run to its usual end under valgrind, so its instructions are not counted."
            ),
            Self::NoCountFromValgrind { name } => {
                &format!("valgrind gave no count of instructions for {name}.")
            }
            Self::GainingLinesUnknown { cause } => {
                &format!("The lines that gain are not known: {cause}.")
            }

            Self::IncludesHarness { criterion_versions } => &format!(
                "This target ran no benchmark of criterion {criterion_versions}. So the figures are those of its whole run under `cargo test`, with the start-up and set-up, and they name no winner."
            ),
            Self::IdleCriterionArguments => {
                "Of criterion's arguments, only those that choose benchmarks apply. govec takes its own samples, as many as --runs says, and reads and saves no baseline."
            }
            Self::BenchmarkTimesItself => {
                "This benchmark times itself, with iter_custom. Its counts and instructions include all that its closure does, even what it leaves out of its time."
            }
            Self::BenchmarkStopped => "The time limit ended the benchmark before it had a time.",
            Self::BenchmarkDidNotRun => {
                "This benchmark was listed, but did not run. Its ID must be the same in every run."
            }
            Self::BenchmarkFails { status } => {
                &format!("The original fails in this benchmark, with {status}.")
            }
        };
        f.write_str(text)
    }
}

/// Those of the notes that apply.
pub fn applicable<const N: usize>(notes: [(bool, Note); N]) -> impl Iterator<Item = Note> {
    notes.into_iter().filter_map(|(applies, note)| applies.then_some(note))
}
