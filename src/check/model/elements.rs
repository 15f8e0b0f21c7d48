//! Elements of several layouts. Those that implement `Drop` are counted, and can be made to panic in
//! `drop` and in `clone`.
//!
//! None owns memory, so one that is leaked on purpose does not trouble a leak detector.

use alloc::vec::Vec;
use core::cell::{Cell, RefCell};

use super::faults::{Site, require};

pub trait Element: Clone {
    fn new(key: u8) -> Self;

    /// The key that the element was made from, or 0 if it is zero-sized.
    fn key(&self) -> u8;
}

pub fn keys<'a, T: Element + 'a>(elements: impl IntoIterator<Item = &'a T>) -> Vec<u8> {
    elements.into_iter().map(T::key).collect()
}

std::thread_local! {
    static LIVE: Cell<usize> = const { Cell::new(0) };
    /// Whether each [`Tracked`] is live, by its serial number. No number is reused before a `reset`.
    static IS_LIVE: RefCell<Vec<bool>> = const { RefCell::new(Vec::new()) };
}

/// How many counted elements exist on this thread.
pub fn live() -> usize {
    LIVE.get()
}

/// Forgets every element, the leaked ones too.
pub fn reset() {
    LIVE.set(0);
    IS_LIVE.take();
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
            .with_borrow_mut(|is_live| is_live.get_mut(self.serial as usize).map(core::mem::take));
        require(was_live == Some(true), "an element was dropped twice");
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

clone_may_panic!(Counted, Tracked, Wide, Aligned);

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
