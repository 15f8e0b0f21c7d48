//! Elements of several layouts. Those with a `Drop` are counted, and can panic in it and in `Clone`.

use std::cell::{Cell, RefCell};
use std::collections::HashSet;
use std::ptr::NonNull;

use crate::faults::{Site, require};

pub trait Element: Clone {
    fn new(key: u8) -> Self;

    /// What it was made from, or 0 if it has no room for that.
    fn key(&self) -> u8;
}

pub fn keys<'a, T: Element + 'a>(elements: impl IntoIterator<Item = &'a T>) -> Vec<u8> {
    elements.into_iter().map(T::key).collect()
}

thread_local! {
    static LIVE: Cell<usize> = const { Cell::new(0) };
    /// Indexed by serial number, which is never reused before a `reset`.
    static IS_LIVE: RefCell<Vec<bool>> = const { RefCell::new(Vec::new()) };
    static BOXES: RefCell<HashSet<NonNull<Tracked>>> = RefCell::default();
}

/// How many counted elements exist on this thread.
pub fn live() -> usize {
    LIVE.get()
}

/// Forgets every element and frees the leaked ones, so that a leak detector sees only real faults.
pub fn reset() {
    LIVE.set(0);
    IS_LIVE.take();
    for leaked in BOXES.take() {
        // SAFETY: the set holds exactly the boxes not yet freed. `MaybeUninit` skips their drop.
        drop(unsafe { Box::from_raw(leaked.cast::<std::mem::MaybeUninit<Tracked>>().as_ptr()) });
    }
}

/// Zero-sized, with a `Drop`.
#[derive(Debug)]
pub struct Counted(());

impl Element for Counted {
    fn new(_: u8) -> Self {
        LIVE.set(LIVE.get() + 1);
        Self(())
    }

    fn key(&self) -> u8 {
        0
    }
}

impl Drop for Counted {
    fn drop(&mut self) {
        if require(LIVE.get() > 0, "more elements dropped than made") {
            LIVE.set(LIVE.get() - 1);
        }
        Site::Drop.pass();
    }
}

/// Eight bytes with an identity, so that a second drop or a read after the first is noticed.
#[derive(Debug)]
pub struct Tracked {
    serial: u32,
    key: u8,
    _count: Counted,
}

impl Element for Tracked {
    fn new(key: u8) -> Self {
        let serial = IS_LIVE.with_borrow_mut(|is_live| {
            is_live.push(true);
            is_live.len() as u32 - 1
        });
        Self { serial, key, _count: Counted::new(key) }
    }

    fn key(&self) -> u8 {
        let is_live =
            IS_LIVE.with_borrow(|is_live| is_live.get(self.serial as usize) == Some(&true));
        require(is_live, "an element was read after its drop");
        self.key
    }
}

impl Drop for Tracked {
    fn drop(&mut self) {
        let was_live = IS_LIVE
            .with_borrow_mut(|is_live| is_live.get_mut(self.serial as usize).map(std::mem::take));
        require(was_live == Some(true), "an element was dropped twice");
    }
}

/// Owns a heap block, as a `Box` does.
#[derive(Debug)]
pub struct Owning(NonNull<Tracked>);

impl Element for Owning {
    fn new(key: u8) -> Self {
        let boxed = NonNull::from(Box::leak(Box::new(Tracked::new(key))));
        BOXES.with_borrow_mut(|boxes| boxes.insert(boxed));
        Self(boxed)
    }

    fn key(&self) -> u8 {
        // SAFETY: the box lives as long as this element; if not, the sanitizer is there to say so.
        unsafe { self.0.as_ref() }.key()
    }
}

impl Drop for Owning {
    fn drop(&mut self) {
        if require(BOXES.with_borrow_mut(|boxes| boxes.remove(&self.0)), "a box was freed twice") {
            // SAFETY: it was in the set, so it is a box not yet freed.
            drop(unsafe { Box::from_raw(self.0.as_ptr()) });
        }
    }
}

/// Twenty-four bytes.
#[derive(Debug)]
pub struct Wide(Tracked, [u8; 16]);

impl Element for Wide {
    fn new(key: u8) -> Self {
        Self(Tracked::new(key), [key; 16])
    }

    fn key(&self) -> u8 {
        require(self.1 == [self.0.key; 16], "an element was moved in part");
        self.0.key()
    }
}

#[derive(Debug)]
#[repr(align(64))]
pub struct Aligned(Tracked);

impl Element for Aligned {
    fn new(key: u8) -> Self {
        Self(Tracked::new(key))
    }

    fn key(&self) -> u8 {
        self.0.key()
    }
}

macro_rules! clone_may_panic {
    ($($element:ty),+) => {$(
        impl Clone for $element {
            fn clone(&self) -> Self {
                Site::Clone.pass();
                Self::new(self.key())
            }
        }
    )+};
}

clone_may_panic!(Counted, Tracked, Owning, Wide, Aligned);

const _: () =
    assert!(size_of::<Counted>() == 0 && size_of::<Tracked>() == 8 && size_of::<Wide>() == 24);

impl Element for u8 {
    fn new(key: u8) -> Self {
        key
    }

    fn key(&self) -> u8 {
        *self
    }
}

impl<const N: usize> Element for [u8; N] {
    fn new(key: u8) -> Self {
        [key; N]
    }

    fn key(&self) -> u8 {
        require(*self == [self[0]; N], "an element was moved in part");
        self[0]
    }
}
