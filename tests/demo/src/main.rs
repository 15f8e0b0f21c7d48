//! An ordinary program that knows nothing of govec: it logs page visits and groups them by page.

const PAGES: usize = 20_000;

#[derive(Clone, Copy)]
struct Visit {
    page: u32,
    second: u64,
}

/// The same made-up traffic every time, with a few pages far more popular than the rest.
fn traffic(count: u64) -> Vec<Visit> {
    let (mut visits, mut state) = (Vec::new(), 1u64);
    for second in 0..count {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        let draw = (state >> 40) as f64 / (1 << 24) as f64;
        visits.push(Visit { page: (draw.powi(3) * PAGES as f64) as u32, second });
    }
    visits
}

fn main() {
    let count = std::env::args().nth(1).map_or(3_000_000, |count| count.parse().expect("a count"));
    let mut by_page: Vec<Vec<u64>> = vec![Vec::new(); PAGES];
    for visit in traffic(count) {
        by_page[visit.page as usize].push(visit.second);
    }
    let longest_gap =
        by_page.iter().flat_map(|seconds| seconds.windows(2)).map(|pair| pair[1] - pair[0]).max();
    println!("{count} visits; the longest that a page waited was {} s", longest_gap.unwrap_or(0));
}
