//! How a family's vectors differ in ways that their capacity does not show. It is found by trying.

use core::array;
use std::sync::{Mutex, PoisonError};

use crate::bench::record::Occupancy;
use crate::bench::{Family, Vector};

/// Whose code a family's vector runs, even under another name.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kin {
    /// Collects in place through adapters, and reserves in advance for iterators that it trusts.
    Std,
    /// Keeps the block for a plain `into_iter().collect()`, and has its own growths in `splice` and
    /// `clone_from`.
    GoVec,
    Other,
}

#[derive(Clone, Copy)]
pub(super) struct Quirks {
    pub(super) kin: Kin,
    /// Whether appending a slice gives the capacity that `reserve` gives.
    pub(super) appends_by_reserve: bool,
    /// Whether `clone_from` is more than assigning a clone.
    pub(super) clones_into_old_block: bool,
}

static CURRENT: Mutex<Quirks> =
    Mutex::new(Quirks { kin: Kin::Other, appends_by_reserve: false, clones_into_old_block: false });

impl Quirks {
    /// Those of the family in the counted run.
    pub(super) fn current() -> Self {
        *CURRENT.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn make_current<F: Family>() {
        let kin = if keeps_block::<F::Vec<u64>>(|items| items.map(|n| n + 1).collect()) {
            Kin::Std
        } else if keeps_block::<F::Vec<u64>>(Iterator::collect) {
            Kin::GoVec
        } else {
            Kin::Other
        };
        let appends_by_reserve = (1..=SAMPLE.len()).all(appends_by_reserve::<F::Vec<u64>>);
        let clones_into_old_block = clones_into_old_block::<F::Vec<u64>>();
        *CURRENT.lock().unwrap_or_else(PoisonError::into_inner) =
            Self { kin, appends_by_reserve, clones_into_old_block };
    }
}

/// Short, so that it also fits a vector of bounded capacity.
const SAMPLE: [u64; 8] = [0; 8];

fn keeps_block<V: Vector<u64>>(collect: impl FnOnce(V::IntoIter) -> V) -> bool {
    let address = |vector: &V| Occupancy::of(vector).map(|block| block.address);
    let source = V::from_iter(SAMPLE);
    let before = address(&source);
    before.is_some() && address(&collect(source.into_iter())) == before
}

fn appends_by_reserve<V: Vector<u64>>(count: usize) -> bool {
    let [mut appended, mut reserved] = array::from_fn(|_| V::from_iter([0; 4]));
    appended.extend_from_slice(&SAMPLE[..count]);
    reserved.reserve(count);
    appended.capacity() == reserved.capacity()
}

fn clones_into_old_block<V: Vector<u64>>() -> bool {
    let mut vector = V::from_iter(SAMPLE);
    vector.clone_vec_from(&V::new());
    vector.capacity() >= SAMPLE.len()
}
