//! Tests with an iterator that claims exactly two items, yields more, and then panics or exits the
//! process. The iterator owns nothing and the vector is on the global allocator, which is the case
//! in which `extend` is most likely to take a fast path.

use std::panic::{AssertUnwindSafe, catch_unwind};

use govec::policy::{Go1_22, Growth};
use govec::{GoVec, GrowthPolicy};

/// Yields 0, 1, 2 and so on, and calls `end` in place of its 200th item.
struct Overrun {
    yielded: u64,
    end: fn() -> !,
}

impl Iterator for Overrun {
    type Item = u64;

    fn next(&mut self) -> Option<u64> {
        self.yielded += 1;
        if self.yielded == 200 { (self.end)() } else { Some(self.yielded - 1) }
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (2, Some(2))
    }
}

#[test]
fn the_first_panic_of_a_policy_or_an_iterator_unwinds() {
    struct PanicsAbove64;
    impl GrowthPolicy for PanicsAbove64 {
        fn next_capacity(growth: Growth) -> usize {
            assert!(growth.required <= 64);
            Go1_22::next_capacity(growth)
        }
    }
    fn survivors<P: GrowthPolicy>() -> GoVec<u64, P> {
        let (mut vec, items) = (GoVec::new(), Overrun { yielded: 0, end: || panic!("expected") });
        assert!(catch_unwind(AssertUnwindSafe(|| vec.extend(items))).is_err());
        vec
    }
    assert_eq!(survivors::<PanicsAbove64>(), Vec::from_iter(0..64));
    assert_eq!(survivors::<Go1_22>(), Vec::from_iter(0..199));
}

/// With glibc, `process::exit` drops the calling thread's thread-locals. So a destructor can see a
/// vector in the middle of `extend`.
#[test]
#[cfg(all(target_os = "linux", target_env = "gnu", not(miri)))]
fn a_thread_local_vector_is_whole_when_the_iterator_exits() {
    use std::cell::RefCell;

    use govec_testkit::process;

    struct Checked(RefCell<govec::Vec<u64>>);
    impl Drop for Checked {
        fn drop(&mut self) {
            let vec = self.0.get_mut();
            println!("whole: {}", vec.len() >= 3 && vec.iter().copied().eq(0..vec.len() as u64));
        }
    }
    thread_local!(static LOCAL: Checked = const { Checked(RefCell::new(govec::Vec::new())) });

    if process::role().is_some() {
        let items = Overrun { yielded: 0, end: || std::process::exit(0) };
        return LOCAL.with(|local| local.0.borrow_mut().extend(items));
    }
    let name = "hazards::overrun::a_thread_local_vector_is_whole_when_the_iterator_exits";
    let printed = process::stdout_of(&mut process::this_test(name, "extend"));
    assert!(printed.contains("whole: true"), "{printed}");
}
