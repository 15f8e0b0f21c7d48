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
    tally: Tally<'a>,
}

/// Counting apart from the length keeps its store out of the loop.
struct Tally<'a> {
    len: &'a mut usize,
    written: usize,
}

impl Drop for Tally<'_> {
    #[inline]
    fn drop(&mut self) {
        *self.len += self.written;
    }
}

// Each loop is a function with the slots as a `&mut` argument. That tells the compiler that nothing
// else refers to them, which is what turns a loop over plain data into `memcpy` or `memset`. They
// count by hand because in an unoptimised build each step of an iterator is a call, and apart from
// the tally because a loop that is not inlined cannot see that it starts at 0.
impl<'a, T> Vacant<'a, T> {
    /// # Safety
    /// The block at `start` has `count` slots after the first `len`, which nothing else uses for `'a`.
    #[inline]
    pub(super) unsafe fn new(start: NonNull<T>, len: &'a mut usize, count: usize) -> Self {
        // SAFETY: the caller's promise.
        let slots = unsafe { slice::from_raw_parts_mut(start.as_ptr().add(*len).cast(), count) };
        Self { slots, tally: Tally { len, written: 0 } }
    }

    #[inline]
    pub(super) fn fill_with(self, make: impl FnMut() -> T) {
        #[inline]
        fn fill<T>(
            slots: &mut [MaybeUninit<T>],
            mut tally: Tally<'_>,
            mut make: impl FnMut() -> T,
        ) {
            let mut index = 0;
            while index < slots.len() {
                put!(slots[index], make());
                index += 1;
                tally.written += 1;
            }
        }
        fill(self.slots, self.tally, make);
    }

    /// # Safety
    /// A `T` whose every byte is `byte` is a valid element.
    #[inline]
    pub(super) unsafe fn fill_with_byte(mut self, byte: u8) {
        // SAFETY: the slots are ours to write.
        unsafe { self.slots.as_mut_ptr().write_bytes(byte, self.slots.len()) };
        self.tally.written = self.slots.len();
    }

    #[inline]
    fn clone_from_slice(self, originals: &[T])
    where
        T: Clone,
    {
        #[inline]
        fn fill<T: Clone>(slots: &mut [MaybeUninit<T>], mut tally: Tally<'_>, originals: &[T]) {
            let count = if originals.len() < slots.len() { originals.len() } else { slots.len() };
            let mut index = 0;
            while index < count {
                put!(slots[index], originals[index].clone());
                index += 1;
                tally.written += 1;
            }
        }
        // The optimiser finds out late that cloning an element of more than two registers is a plain
        // copy. If the loop has been inlined by then, it is no longer turned into one `memcpy`.
        #[inline(never)]
        fn fill_wide<T: Clone>(slots: &mut [MaybeUninit<T>], tally: Tally<'_>, originals: &[T]) {
            fill(slots, tally, originals);
        }
        if const { size_of::<T>() > 16 } {
            fill_wide(self.slots, self.tally, originals);
        } else {
            fill(self.slots, self.tally, originals);
        }
    }

    /// Fills slots until they or the items end, and takes no item that has no slot. Returns whether
    /// all are filled.
    #[inline]
    pub(super) fn fill_from<I: Iterator<Item = T>>(self, items: &mut I) -> bool {
        // Either loop is right for any iterator, but pulling is faster for a single range or slice,
        // mapped or not. Those are the iterators whose whole state is a start and an end.
        // Pulling also copies each item on the stack, which rules it out for large ones.
        if size_of::<I>() == size_of::<Range<usize>>() && size_of::<T>() <= 1024 {
            fill_by_pulling(self.slots, self.tally, items)
        } else {
            fill_by_folding(self.slots, self.tally, items)
        }
    }
}

/// Clones `originals` into the slots after the first `len`.
///
/// # Safety
/// As for [`Vacant::new`], with a slot for each of them.
#[inline]
pub(super) unsafe fn clone_after<T: Clone>(start: NonNull<T>, len: &mut usize, originals: &[T]) {
    type Erased = unsafe fn(*const u8, *mut u8);
    fn clone_one<T: Clone>(from: &T, to: &mut MaybeUninit<T>) {
        put!(*to, from.clone());
    }
    /// # Safety
    /// `clone` is right for elements of `size` bytes, which `start` and `originals` are.
    unsafe fn clone_each(
        start: *mut u8,
        len: &mut usize,
        originals: *const u8,
        count: usize,
        size: usize,
        clone: Erased,
    ) {
        for index in 0..count {
            // SAFETY: the caller's promise.
            unsafe { clone(originals.add(index * size), start.add(*len * size)) };
            *len += 1;
        }
    }
    // SAFETY: the caller's promise. All thin pointers and references are passed alike.
    unsafe {
        // An unoptimised build has this code even for the global allocator, which never runs it. So
        // there all element types share one loop.
        if cfg!(debug_assertions) {
            let clone = mem::transmute::<fn(&T, &mut MaybeUninit<T>), Erased>(clone_one);
            let (start, from) = (start.as_ptr() as *mut u8, originals as *const [T] as *const u8);
            clone_each(start, len, from, originals.len(), size_of::<T>(), clone);
        } else {
            Vacant::new(start, len, originals.len()).clone_from_slice(originals);
        }
    }
}

/// The compiler can merge a simple iterator's end test with this loop's, and vectorise it whole.
#[inline]
fn fill_by_pulling<T>(
    slots: &mut [MaybeUninit<T>],
    mut tally: Tally<'_>,
    items: &mut impl Iterator<Item = T>,
) -> bool {
    let mut index = 0;
    while index < slots.len() {
        let Some(item) = items.next() else { return false };
        put!(slots[index], item);
        index += 1;
        tally.written += 1;
    }
    true
}

/// Folding gives each part of a `Chain` its own loop. With the test for room after the write, that
/// loop can become `memcpy`.
#[inline]
fn fill_by_folding<T>(
    slots: &mut [MaybeUninit<T>],
    mut tally: Tally<'_>,
    items: &mut impl Iterator<Item = T>,
) -> bool {
    /// Stands for an empty slot. There is one at most, and an iterator cannot copy or make one.
    struct Room;

    if slots.is_empty() {
        return true;
    }
    let (start, count) = (slots.as_mut_ptr(), slots.len());
    let left = items.try_fold(Room, |room, item| {
        debug_assert!(tally.written < count);
        // SAFETY: `room` exists only while `written` is the index of a slot.
        unsafe { start.add(tally.written).cast::<T>().write(item) };
        tally.written += 1;
        if tally.written == count { None } else { Some(room) }
    });
    left.is_none()
}
