//! `GoVec` and std's `Vec` side by side, compared after every step.
//!
//! It is public only for this crate's own tests and fuzz targets, which add faults, a ledger of
//! blocks and a reference for Go's rules. All its state is per thread.

#![allow(missing_docs)]

#[allow(unsafe_code)]
mod apply;
mod arguments;
pub mod elements;
pub mod faults;
mod forecast;
mod forwarded;
mod rig;

use alloc::vec::Vec;
use core::alloc::Layout;

use self::apply::{to_ours, to_std};
pub use self::arguments::Feed;
use self::elements::{Element, keys, live};
use self::faults::{Fault, Panic, Site, assert_no_violation, catch_with};
use self::forecast::Forecast;
pub use self::forwarded::Forwarded;
pub use self::rig::{Ours, Rig};
pub use super::decode::steps as decode_steps;
use super::steps::{Ending, Op};
use crate::GoVec;

/// Longer vectors are truncated to this length, to keep each step quick.
const MAX_ELEMENTS: usize = 5000;

/// Runs the steps and panics at the first difference. Returns whether the last step's fault happened.
pub fn run<T: Element, S: Rig>(
    rig: &S,
    steps: &mut dyn Iterator<Item = (Op, Option<Fault>)>,
) -> bool {
    let ours = GoVec::new_in(rig.allocator());
    let mut pair = SideBySide::<T, S> { rig, ours, theirs: Vec::new() };
    let fired = steps.fold(false, |_, (op, fault)| pair.step(op, fault));
    let (before, held) = (live(), counted::<T>(pair.ours.len() + pair.theirs.len()));
    drop(pair);
    assert_no_violation();
    assert_eq!(before - live(), held, "the vectors did not drop exactly their elements");
    fired
}

/// How much this many elements add to [`live`], which counts only types that implement `Drop`.
fn counted<T>(elements: usize) -> usize {
    if core::mem::needs_drop::<T>() { elements } else { 0 }
}

/// Everything that one step did to one vector.
struct Effects {
    results: Vec<usize>,
    panic: Option<Panic>,
    fault_fired: bool,
    contents: Vec<u8>,
    /// Elements that this step left alive but not in the vector. Negative means dropped too often.
    leaked: isize,
}

fn effects_of<T: Element, V: AsRef<[T]>>(
    vec: &mut V,
    fault: Option<Fault>,
    apply: impl FnOnce(&mut V, &mut Vec<usize>),
) -> Effects {
    let outside = |vec: &[T]| live() as isize - counted::<T>(vec.len()) as isize;
    let outside_before = outside(vec.as_ref());
    let mut results = Vec::new();
    let (result, fault_fired) = catch_with(fault, || apply(vec, &mut results));
    let contents = keys(vec.as_ref());
    assert_no_violation();
    let leaked = outside(vec.as_ref()) - outside_before;
    Effects { results, panic: result.err(), fault_fired, contents, leaked }
}

/// Names only the first difference, since the lists may have thousands of items.
fn assert_same<T: PartialEq + core::fmt::Debug>(what: &str, ours: &[T], theirs: &[T]) {
    if ours != theirs {
        let index = ours.iter().zip(theirs).take_while(|(ours, theirs)| ours == theirs).count();
        let (ours, theirs) = (ours.get(index), theirs.get(index));
        panic!("{what} {index} is {ours:?}, and with std's Vec it is {theirs:?}");
    }
}

struct SideBySide<'a, T, S: Rig> {
    rig: &'a S,
    ours: Ours<T, S>,
    theirs: Vec<T>,
}

impl<T: Element, S: Rig> SideBySide<'_, T, S> {
    fn step(&mut self, op: Op, fault: Option<Fault>) -> bool {
        self.ours.truncate(MAX_ELEMENTS);
        self.theirs.truncate(MAX_ELEMENTS);
        let (rig, start) = (self.rig, self.ours.as_ptr());
        let before = Forecast {
            policy: &|growth| rig.expected(growth),
            element_size: size_of::<T>(),
            len: self.ours.len(),
            capacity: self.ours.capacity(),
        };
        faults::set_refusals_are_returned(op.can_return_an_error());
        faults::WAS_REFUSED.set(false);

        let ours = effects_of(&mut self.ours, fault, |vec, seen| to_ours(vec, op, rig, seen));
        let is_unmoved = (self.ours.as_ptr(), self.ours.capacity()) == (start, before.capacity);
        let failed = ours.panic.is_some() || (op.can_return_an_error() && ours.results == [0]);
        self.check_block();

        let is_policy_fault = matches!(fault, Some((Site::Policy, _)));
        if faults::WAS_REFUSED.get() || (ours.fault_fired && is_policy_fault) {
            // `Vec` cannot be made to fail in this way, so there is nothing to compare with. The
            // expected behaviour is checked directly.
            assert!(failed, "a failure to grow caused neither a panic nor an error");
            // Rust leaks a function's return value if the drop of a local panics. That happens when
            // `Splice::last` has its result, and the drop of the splice then fails to grow.
            let in_flight = matches!(op, Op::Splice(_, _, usage) if usage.ending == Ending::Last);
            assert!((0..=in_flight.into()).contains(&ours.leaked), "{} leaked", ours.leaked);
            if !op.may_stop_halfway() {
                assert!(is_unmoved, "a failure changed the vector");
                assert_same("element", &ours.contents, &keys(&self.theirs));
            }
            self.theirs = ours.contents.iter().copied().map(T::new).collect();
            return ours.fault_fired;
        }

        let theirs = effects_of(&mut self.theirs, fault, |vec, seen| to_std(vec, op, seen));
        match (&ours.panic, &theirs.panic) {
            (Some(panic), None) => panic!("unlike std's Vec, it panicked at {panic}"),
            (None, Some(panic)) => panic!("only std's Vec panicked, at {panic}"),
            _ => {}
        }
        assert_same("result", &ours.results, &theirs.results);
        assert_same("element", &ours.contents, &theirs.contents);
        let (leaked, allowed) = (ours.leaked, theirs.leaked);
        assert!((0..=allowed).contains(&leaked), "it leaked {leaked}, and std's Vec {allowed}");
        if size_of::<T>() == 0 {
            assert_eq!(self.ours.capacity(), usize::MAX);
        } else if !failed {
            let (actual, expected) = (self.ours.capacity(), before.capacity_after(op));
            assert!(actual == expected, "the capacity is {actual}, and by the policy {expected}");
        } else if !ours.fault_fired {
            assert!(is_unmoved, "bad input changed the vector");
        }
        ours.fault_fired
    }

    fn check_block(&self) {
        let (start, capacity) = (self.ours.as_ptr(), self.ours.capacity());
        assert!(start.is_aligned(), "the block is misaligned");
        assert!(self.ours.len() <= capacity, "the length exceeds the capacity");
        let layout = Layout::array::<T>(capacity).expect("a block has the capacity");
        self.rig.check_block(start.cast(), layout);
    }
}
