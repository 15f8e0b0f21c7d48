//! The element types of govec's model, and `Owning`, an element that owns heap memory.

use std::cell::RefCell;
use std::ptr::NonNull;

pub use govec::check::model::elements::{Aligned, Counted, Element, Tracked, Wide, keys, live};

use crate::faults::{Site, require};

thread_local! {
    /// Each box that has not been freed, by its serial number. No number is reused before a `reset`.
    static BOXES: RefCell<Vec<Option<NonNull<Tracked>>>> = const { RefCell::new(Vec::new()) };
}

/// Forgets every element and frees the leaked ones, so that a leak detector sees only real faults.
pub(crate) fn reset() {
    govec::check::model::elements::reset();
    for leaked in BOXES.take().into_iter().flatten() {
        // SAFETY: the list holds exactly the boxes not yet freed. `MaybeUninit` skips their drop.
        drop(unsafe { Box::from_raw(leaked.cast::<std::mem::MaybeUninit<Tracked>>().as_ptr()) });
    }
}

/// An element that owns a heap block, as a `Box` does.
#[derive(Debug)]
pub struct Owning {
    boxed: NonNull<Tracked>,
    serial: usize,
}

impl Element for Owning {
    fn new(key: u8) -> Self {
        let boxed = NonNull::from(Box::leak(Box::new(Tracked::new(key))));
        BOXES.with_borrow_mut(|boxes| {
            boxes.push(Some(boxed));
            Self { boxed, serial: boxes.len() - 1 }
        })
    }

    fn key(&self) -> u8 {
        // SAFETY: the box lives as long as this element. If a vector reads a dropped element, the
        // sanitizer reports it here.
        unsafe { self.boxed.as_ref() }.key()
    }
}

impl Drop for Owning {
    fn drop(&mut self) {
        let listed = BOXES.with_borrow_mut(|boxes| boxes.get_mut(self.serial)?.take());
        if require(listed == Some(self.boxed), "a box was freed twice") {
            // SAFETY: the pointer was in `BOXES`, so its box has not been freed yet.
            drop(unsafe { Box::from_raw(self.boxed.as_ptr()) });
        }
    }
}

impl Clone for Owning {
    fn clone(&self) -> Self {
        Site::Clone.pass();
        Self::new(self.key())
    }
}
