//! Filling a run of empty slots with what user code makes.

use core::mem::{self, MaybeUninit};
use core::ops::Range;
use core::ptr::NonNull;
use core::slice;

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
        let slots = unsafe { slice::from_raw_parts_mut(start.as_ptr().add(*len).cast(), count) };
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
    fn clone_from_slice(self, originals: &[T])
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
        // Both loops are correct for any iterator. The loop over `next` is faster for a single range or
        // slice, mapped or not, and those iterators are recognised by their size: a start and an end.
        // That loop copies each item on the stack, so it is not used for large items.
        if size_of::<I>() == size_of::<Range<usize>>() && size_of::<T>() <= 1024 {
            fill_by_next(self.slots, self.guard, items)
        } else {
            fill_by_try_fold(self.slots, self.guard, items)
        }
    }
}

/// Clones `originals` into the slots after the first `len`.
///
/// # Safety
/// As for [`Vacant::new`], with a slot for each of them.
#[inline]
pub(super) unsafe fn clone_after<T: Clone>(start: NonNull<T>, len: &mut usize, originals: &[T]) {
    // `Erased` is the type of `clone_one` without its `T`.
    type Erased = unsafe fn(*const u8, *mut u8);
    fn clone_one<T: Clone>(from: &T, to: &mut MaybeUninit<T>) {
        put!(*to, from.clone());
    }
    /// # Safety
    /// `clone` clones one element of `size` bytes. `originals` points to `count` such elements, and the
    /// block at `start` has `count` vacant slots after the first `len`.
    unsafe fn clone_each(
        start: *mut u8,
        len: &mut usize,
        originals: *const u8,
        count: usize,
        size: usize,
        clone: Erased,
    ) {
        for index in 0..count {
            // SAFETY: the caller promises that the original and the vacant slot are both in bounds.
            unsafe { clone(originals.add(index * size), start.add(*len * size)) };
            *len += 1;
        }
    }
    // SAFETY: the caller promises a vacant slot for each original. The transmute is sound because thin
    // pointers and references have the same calling convention.
    unsafe {
        // An unoptimised build compiles this function even for the global allocator, which never calls
        // it. To keep that build small, all element types share one loop there.
        if cfg!(debug_assertions) {
            let clone = mem::transmute::<fn(&T, &mut MaybeUninit<T>), Erased>(clone_one);
            let (start, from) = (start.as_ptr() as *mut u8, originals as *const [T] as *const u8);
            clone_each(start, len, from, originals.len(), size_of::<T>(), clone);
        } else {
            Vacant::new(start, len, originals.len()).clone_from_slice(originals);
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
    mut guard: LenGuard<'_>,
    items: &mut impl Iterator<Item = T>,
) -> bool {
    /// Proof that a slot is still empty. At most one exists, and a user's `try_fold` can neither copy
    /// nor make one, so it cannot call the closure again after the last slot.
    struct Room;

    if slots.is_empty() {
        return true;
    }
    let (start, count) = (slots.as_mut_ptr(), slots.len());
    let left = items.try_fold(Room, |room, item| {
        debug_assert!(guard.written < count);
        // SAFETY: `room` exists only while `written` is the index of a slot.
        unsafe { start.add(guard.written).cast::<T>().write(item) };
        guard.written += 1;
        if guard.written == count { None } else { Some(room) }
    });
    left.is_none()
}
