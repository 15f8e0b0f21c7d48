use criterion4 as criterion;

include!("common.rs");

criterion::criterion_main!(benches);
