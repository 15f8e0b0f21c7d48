//! Everyday uses of a vector, from one source, on `Vec` and on `GoVec`. `GoVec` grows by std's rule
//! here, so only the container differs.
//!
//! It times them under criterion. With `--instructions [FILTER]` it counts instructions by valgrind.

mod common;
mod uses {
    pub mod instructions;
    pub mod subjects;
}

use govec::bench::Comparison;
use uses::instructions;
use uses::subjects::{LENGTHS, Row, SUBJECTS, check};

fn main() {
    if instructions::is_asked_for() {
        return instructions::main();
    }
    let (criterion, mut outcomes) = (&mut common::criterion(30), Vec::new());
    let mut rows = Vec::from_iter(Row::all());
    for row in &rows {
        let mut comparison = Comparison::of_jobs(common::name_of(&row.name), || ());
        for subject in &SUBJECTS {
            comparison = comparison.job(subject.name, |(), timer| {
                let prepared = (subject.prepare)(LENGTHS[row.length]);
                timer.iter(|| row.run(&prepared));
            });
        }
        outcomes.push(comparison.time(criterion));
    }
    let summary = common::summary("Everyday uses", outcomes);
    rows.retain(|row| summary.outcomes.iter().any(|outcome| outcome.name == row.name));
    check(&rows);
    criterion.final_summary();
    print!("{summary}");
}
