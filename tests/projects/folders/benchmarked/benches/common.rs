use benchmarked::{fill, filled, full};
use criterion::{BatchSize, Criterion};

fn all(criterion: &mut Criterion) {
    let _before = filled(50_000);
    criterion.bench_function("pushes", |bencher| {
        let _input = filled(20_000);
        bencher.iter(|| filled(1000));
    });
    criterion.bench_function("prepared", |bencher| {
        bencher.iter_batched_ref(|| full(4096), |numbers| numbers.push(1), BatchSize::LargeInput);
    });
    criterion.bench_function("reused", |bencher| {
        let mut buffer = Default::default();
        bencher.iter(|| {
            fill(&mut buffer, 100);
            buffer.clear();
        });
    });
}

criterion::criterion_group!(benches, all);
