//! What one run is asked to do.

/// What a run measures.
#[derive(Clone, Copy, PartialEq)]
pub enum Measure {
    /// Measure time and memory, and record no events.
    Time,
    /// Record the program's events, without their call stacks.
    Counters,
    /// Record the events with their call stacks.
    Recording,
    /// Count instructions under valgrind.
    Instructions,
}

/// What a run does of its program.
#[derive(Clone)]
pub enum Part {
    /// All of it. A benchmark target runs each of its benchmarks once.
    Whole,
    /// It lists its criterion benchmarks, and runs none.
    Listing,
    /// One criterion benchmark. `iterations` is the size of a timed sample, which the first run
    /// chooses.
    Benchmark { id: String, iterations: Option<u64> },
}

impl Part {
    pub fn id(&self) -> Option<&str> {
        if let Self::Benchmark { id, .. } = self { Some(id) } else { None }
    }
}
