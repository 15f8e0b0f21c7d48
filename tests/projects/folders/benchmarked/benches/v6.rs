use criterion6 as criterion;

include!("common.rs");

criterion::criterion_main!(benches);
