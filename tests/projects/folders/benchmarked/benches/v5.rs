use criterion5 as criterion;

include!("common.rs");

criterion::criterion_main!(benches);
