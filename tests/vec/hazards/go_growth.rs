//! Cases that other implementations of Go's growth have got wrong. The expected capacities are real
//! Go's.

use govec::policy::{Go1_15, Go1_17, Go1_18, Go1_21, Go1_22, Go1_25, OnStack, WithPointers};
use govec::{GoVec, GrowthPolicy};

fn appended<T: Copy + Default, P: GrowthPolicy>(
    len: usize,
    capacity: usize,
    added: usize,
) -> usize {
    let mut vec = GoVec::<T, P>::with_capacity(capacity);
    vec.resize(len, T::default());
    vec.extend_from_slice(&vec![T::default(); added]);
    vec.capacity()
}

#[test]
fn a_bulk_append_rounds_up_to_a_size_class() {
    assert_eq!(appended::<u64, Go1_22>(2, 2, 3), 6);
    let mut pushed = govec::vec![0u64; 2];
    (0..3).for_each(|value| pushed.push(value));
    assert_eq!(pushed.capacity(), 8);
}

#[test]
fn only_go_1_15_tests_the_length() {
    assert_eq!(appended::<u64, Go1_15>(1023, 1024, 2), 2048);
    assert_eq!(appended::<u64, Go1_17>(1023, 1024, 2), 1280);
    assert_eq!(appended::<u64, Go1_18>(1023, 1024, 2), 1536);
}

#[test]
fn splice_grows_alike_wherever_its_range_lies() {
    for at in [0, 500, 1023] {
        let mut vec = GoVec::<u64, Go1_15>::with_capacity(1024);
        vec.resize(1023, 0);
        // A filter's size hint has a lower bound of 0, so the first item fills the spare slot. The
        // vector then grows from a length of 1024, at which Go 1.15 no longer doubles.
        vec.splice(at..at, (1..4).filter(|_| true));
        assert_eq!((vec.len(), vec.capacity(), &vec[at..at + 3]), (1026, 1280, &[1, 2, 3][..]));
    }
}

#[test]
fn pointers_get_a_header_from_go_1_22() {
    assert_eq!(appended::<[u64; 3], WithPointers<Go1_21>>(16, 16, 1), 32);
    assert_eq!(appended::<[u64; 3], WithPointers<Go1_22>>(16, 16, 1), 37);
}

#[test]
fn the_stack_buffer_applies_only_when_asked_for() {
    assert_eq!(appended::<i64, OnStack<Go1_25>>(0, 0, 1), 4);
    assert_eq!(appended::<i64, Go1_25>(0, 0, 1), 1);
}

#[test]
fn capacities_follow_the_word_size() {
    let is_32_bit = cfg!(target_pointer_width = "32");
    assert_eq!(appended::<isize, Go1_22>(0, 0, 1), if is_32_bit { 2 } else { 1 });
    assert_eq!(appended::<u64, WithPointers<Go1_22>>(16, 16, 1), if is_32_bit { 35 } else { 32 });
}
