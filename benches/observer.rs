//! What the counters and the profiler cost. Run it plain, with `--features stats`, and with
//! `--features profile --config profile.bench.package.govec.debug=1`.

mod common;

use std::hint::black_box;
use std::thread;
use std::time::Instant;

use common::grid::Pushes;
use common::print_table;
use govec::bench::{Comparison, Family, Go, Vector, Workload};
use govec_testkit::process;

/// Sixteen `u64`s take five growths.
const GROWTHS_PER_VECTOR: usize = 5;

/// Nothing but growth: each thread builds short vectors, and drops each at once or keeps them all.
struct ShortVectors {
    threads: usize,
    keeps: bool,
}

impl Workload for ShortVectors {
    fn run<F: Family>(&self) {
        let build = || {
            let mut kept = Vec::new();
            for _ in 0..20_000 {
                let mut vector = F::Vec::<u64>::default();
                (0..black_box(16)).for_each(|value| vector.push(value));
                kept.extend(self.keeps.then_some(black_box(vector)));
            }
        };
        // After a reset, each run raises the peak from zero again. Raising it is the costly case, in
        // which threads have to synchronise.
        #[cfg(feature = "stats")]
        govec::stats::reset();
        thread::scope(|scope| (0..self.threads).for_each(|_| drop(scope.spawn(build))));
    }
}

/// Builds a vector below `depth` recursive calls. `path` picks one of 2^`depth` different call stacks.
#[inline(never)]
fn descend(depth: u32, path: usize) {
    match (depth, path % 2) {
        (0, _) => Pushes::<u64>::new(16).run::<Go>(),
        (_, 0) => descend(depth - 1, black_box(path / 2)),
        _ => descend(black_box(depth - 1), path / 2),
    }
    black_box(());
}

/// Prints the microseconds for each growth, and the peak resident MiB.
fn profile(growths: usize, depth: u32) {
    let start = Instant::now();
    (0..growths / GROWTHS_PER_VECTOR).for_each(|path| descend(depth, path));
    print!("{:.2} ", start.elapsed().as_secs_f64() * 1e6 / growths as f64);
    #[cfg(target_os = "linux")]
    print!("{}", govec_testkit::shapes::Footprint::beside(()).peak_mib);
}

fn main() {
    if let Some((growths, depth)) =
        process::role().as_deref().and_then(|role| role.strip_prefix("profile ")?.split_once(' '))
    {
        return profile(growths.parse().unwrap(), depth.parse().unwrap());
    }
    let (mut criterion, mut outcomes) = (common::criterion(400), Vec::new());
    for (keeps, fate) in [(false, "dropped"), (true, "kept")] {
        for threads in [1, 2] {
            let name = common::name_of(&format!("{fate}, on {threads}"));
            let comparison = Comparison::new(name, ShortVectors { threads, keeps });
            outcomes.push(comparison.with_cost_of_counters().time(&mut criterion));
        }
    }
    criterion.final_summary();
    let summary = common::summary("Short vectors, by the number of threads", outcomes);
    print!("{summary}");

    if cfg!(feature = "profile") && !summary.outcomes.is_empty() {
        let most = if summary.has_speeds() { 10_000_000 } else { 100 };
        let report = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("profile.txt");
        let lines =
            [(most / 10, 0), (most, 0), (most / 10, 40), (most, 40)].map(|(growths, depth)| {
                let printed = process::stdout_of(
                    process::child(&format!("profile {growths} {depth}"))
                        .env("GOVEC_PROFILE", &report),
                );
                let name = format!("{growths} growths, under {depth} recursive calls");
                [name].into_iter().chain(printed.split(' ').map(String::from)).collect()
            });
        print_table("With GOVEC_PROFILE set", &["µs a growth", "peak resident MiB"], lines.into());
    }
}
