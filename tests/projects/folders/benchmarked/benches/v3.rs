use criterion3 as criterion;

include!("common.rs");

criterion::criterion_main!(benches);
