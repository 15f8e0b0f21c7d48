use std::future::Future;
use std::pin::pin;
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use criterion8 as criterion;

include!("common.rs");

struct Executor;

impl criterion::async_executor::AsyncExecutor for Executor {
    fn block_on<T>(&self, future: impl Future<Output = T>) -> T {
        let Poll::Ready(output) = pin!(future).poll(&mut Context::from_waker(Waker::noop())) else {
            panic!("nothing here waits")
        };
        output
    }
}

fn unusual(criterion: &mut Criterion) {
    criterion.bench_function("odd/async", |bencher| {
        let routine = |_| async { filled(8) };
        bencher.to_async(Executor).iter_batched(|| filled(100), routine, BatchSize::SmallInput);
    });
    criterion.bench_function("odd/custom", |bencher| {
        bencher.iter_custom(|count| {
            (0..count).for_each(|_| drop(filled(8)));
            Duration::from_secs(3 * count)
        });
    });
    criterion.bench_function("odd/fails", |bencher| {
        bencher.iter(|| assert!(std::env::var_os("FAIL").is_none(), "as asked"));
    });
    criterion.bench_function("odd/async", |bencher| bencher.iter(|| filled(16)));
}

criterion::criterion_group!(more, unusual);
criterion::criterion_main!(benches, more);
