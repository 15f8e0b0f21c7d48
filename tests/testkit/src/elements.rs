//! The element types of govec's model, and `Owning`, an element that owns heap memory.

use std::cell::RefCell;
use std::collections::HashSet;
use std::ptr::NonNull;

pub use govec::check::model::elements::{Aligned, Counted, Element, Tracked, Wide, keys, live};

use crate::faults::{Site, require};

thread_local! {
    static BOXES: RefCell<HashSet<NonNull<Tracked>>> = RefCell::default();
}

/// Forgets every element and frees the leaked ones, so that a leak detector sees only real faults.
pub(crate) fn reset() {
    govec::check::model::elements::reset();
    for leaked in BOXES.take() {
        // SAFETY: the set holds exactly the boxes not yet freed. `MaybeUninit` skips their drop.
        drop(unsafe { Box::from_raw(leaked.cast::<std::mem::MaybeUninit<Tracked>>().as_ptr()) });
    }
}

/// An element that owns a heap block, as a `Box` does.
#[derive(Debug)]
pub struct Owning(NonNull<Tracked>);

impl Element for Owning {
    fn new(key: u8) -> Self {
        let boxed = NonNull::from(Box::leak(Box::new(Tracked::new(key))));
        BOXES.with_borrow_mut(|boxes| boxes.insert(boxed));
        Self(boxed)
    }

    fn key(&self) -> u8 {
        // SAFETY: the box lives as long as this element. If a vector reads a dropped element, the
        // sanitizer reports it here.
        unsafe { self.0.as_ref() }.key()
    }
}

impl Drop for Owning {
    fn drop(&mut self) {
        if require(BOXES.with_borrow_mut(|boxes| boxes.remove(&self.0)), "a box was freed twice") {
            // SAFETY: the pointer was in `BOXES`, so its box has not been freed yet.
            drop(unsafe { Box::from_raw(self.0.as_ptr()) });
        }
    }
}

impl Clone for Owning {
    fn clone(&self) -> Self {
        Site::Clone.pass();
        Self::new(self.key())
    }
}
