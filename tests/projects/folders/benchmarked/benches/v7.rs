use criterion7 as criterion;

include!("common.rs");

criterion::criterion_main!(benches);
