//! Filling a run of empty slots with what user code makes.

use core::mem::{MaybeUninit, needs_drop};
use core::ops::Range;
use core::ptr::{self, NonNull};

use super::IntoIter;

/// An unoptimised build copies a value on the stack each time that it is passed on. Above this many
/// bytes we avoid that, even at a cost in speed.
pub(super) const LARGE: usize = 1024;

/// Writes a value to a slot of `MaybeUninit<T>`. In an unoptimised build, that type's own methods would
/// copy the value on the stack four times.
macro_rules! put {
    ($slot:expr, $value:expr) => {
        // SAFETY: the slot is writable, and has the layout of `T`.
        unsafe { (&raw mut $slot as *mut T).write($value) }
    };
}

/// Empty slots right after `len` elements. `len` counts each slot that gets filled, also when user
/// code panics before the last.
pub(super) struct Vacant<'a, T> {
    slots: &'a mut [MaybeUninit<T>],
    guard: LenGuard<'a>,
}

/// Counts the slots written, and adds them to the length on drop. That keeps a store to the length out
/// of the loop.
struct LenGuard<'a> {
    len: &'a mut usize,
    written: usize,
}

impl Drop for LenGuard<'_> {
    #[inline]
    fn drop(&mut self) {
        *self.len += self.written;
    }
}

// The shape of these loops matters for speed:
//
// Each is a function that takes the slots as a `&mut` argument. That tells the compiler that nothing
// else refers to the slots, so it can turn a loop over plain data into `memcpy` or `memset`.
//
// Each has its own index, and no iterator, because in an unoptimised build every step of an iterator is
// a call. The index is separate from `written`, because a loop that is not inlined cannot see that
// `written` starts at 0.
impl<'a, T> Vacant<'a, T> {
    /// # Safety
    /// The block at `start` has `count` slots after the first `len`, which nothing else uses for `'a`.
    #[inline]
    pub(super) unsafe fn new(start: NonNull<T>, len: &'a mut usize, count: usize) -> Self {
        // SAFETY: the caller promises that the block has these slots, and that nothing else uses them.
        let slots = unsafe {
            &mut *ptr::slice_from_raw_parts_mut(start.as_ptr().add(*len) as *mut _, count)
        };
        Self { slots, guard: LenGuard { len, written: 0 } }
    }

    #[inline]
    pub(super) fn fill_with(self, make: impl FnMut() -> T) {
        #[inline]
        fn fill<T>(
            slots: &mut [MaybeUninit<T>],
            mut guard: LenGuard<'_>,
            mut make: impl FnMut() -> T,
        ) {
            let mut index = 0;
            while index < slots.len() {
                put!(slots[index], make());
                index += 1;
                guard.written += 1;
            }
        }
        fill(self.slots, self.guard, make);
    }

    /// # Safety
    /// A `T` whose every byte is `byte` is a valid element.
    #[inline]
    pub(super) unsafe fn fill_with_byte(mut self, byte: u8) {
        // SAFETY: the slots are ours to write.
        unsafe { self.slots.as_mut_ptr().write_bytes(byte, self.slots.len()) };
        self.guard.written = self.slots.len();
    }

    #[inline]
    pub(super) fn clone_from_slice(self, originals: &[T])
    where
        T: Clone,
    {
        #[inline]
        fn fill<T: Clone>(slots: &mut [MaybeUninit<T>], mut guard: LenGuard<'_>, originals: &[T]) {
            let count = if originals.len() < slots.len() { originals.len() } else { slots.len() };
            let mut index = 0;
            while index < count {
                put!(slots[index], originals[index].clone());
                index += 1;
                guard.written += 1;
            }
        }
        // The optimiser finds out late that cloning an element of more than two registers is a plain
        // copy. If the loop has been inlined by then, it is no longer turned into one `memcpy`.
        #[inline(never)]
        fn fill_wide<T: Clone>(slots: &mut [MaybeUninit<T>], guard: LenGuard<'_>, originals: &[T]) {
            fill(slots, guard, originals);
        }
        if const { size_of::<T>() > 16 } {
            fill_wide(self.slots, self.guard, originals);
        } else {
            fill(self.slots, self.guard, originals);
        }
    }

    /// Fills slots until they or the items end, and takes no item that has no slot. Returns whether
    /// all are filled.
    #[inline]
    pub(super) fn fill_from<I: Iterator<Item = T>>(self, items: &mut I) -> bool {
        // Both loops are correct for any iterator. The loop over `next` is faster for a single range,
        // slice or vector, mapped or not, and those iterators are recognised by their size.
        let single = const {
            if needs_drop::<I>() { size_of::<IntoIter<T>>() } else { size_of::<Range<usize>>() }
        };
        if size_of::<I>() == single {
            self.fill_one_by_one(items)
        } else {
            fill_by_try_fold(self.slots, self.guard, items)
        }
    }

    /// [`fill_from`](Self::fill_from), with the loop that starts soonest.
    #[inline]
    pub(super) fn fill_one_by_one(self, items: &mut impl Iterator<Item = T>) -> bool {
        // The loop over `next` copies each item on the stack, so it is not used for large items.
        if const { size_of::<T>() <= LARGE } {
            fill_by_next(self.slots, self.guard, items)
        } else {
            fill_by_try_fold(self.slots, self.guard, items)
        }
    }
}

/// Fills the slots by calling `next`. The compiler can merge a simple iterator's end test with the
/// loop's own, and then vectorise the loop.
#[inline]
fn fill_by_next<T>(
    slots: &mut [MaybeUninit<T>],
    mut guard: LenGuard<'_>,
    items: &mut impl Iterator<Item = T>,
) -> bool {
    let mut index = 0;
    while index < slots.len() {
        let Some(item) = items.next() else { return false };
        put!(slots[index], item);
        index += 1;
        guard.written += 1;
    }
    true
}

/// Fills the slots by `try_fold`, which gives each part of a `Chain` its own loop. The test for room
/// comes after the write, so that each such loop can become `memcpy`.
#[inline]
fn fill_by_try_fold<T>(
    slots: &mut [MaybeUninit<T>],
    guard: LenGuard<'_>,
    items: &mut impl Iterator<Item = T>,
) -> bool {
    if slots.is_empty() {
        return true;
    }
    let (start, last) = (slots.as_mut_ptr() as *mut T, slots.len() - 1);
    // The guard is the folded value. So it stays in registers even if `try_fold` is not inlined, and a
    // user's `try_fold` cannot call the closure again after the last slot.
    let unfilled = items.try_fold(guard, move |mut guard, item| {
        let index = guard.written;
        // SAFETY: the guard is passed on only while `written` is the index of a slot.
        unsafe { start.add(index).write(item) };
        guard.written = index + 1;
        if index == last { None } else { Some(guard) }
    });
    unfilled.is_none()
}
