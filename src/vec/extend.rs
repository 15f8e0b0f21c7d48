//! Taking elements from an iterator: `extend` and `collect`.

use core::mem::needs_drop;

use allocator_api2::alloc::Allocator;

use super::vacant::LARGE;
use super::{GoVec, specialize};
use crate::TryReserveError;
use crate::allocator::ConstAllocator;
use crate::policy::{Growth, GrowthPolicy};
use crate::raw::{IS_WATCHED, Notice};

/// Calls `append_items`, by reference if the iterator is [`LARGE`], as an array's can be.
macro_rules! append {
    ($vec:ident, $items:ident: $type:ty, $promised:ident, $reserved:ident) => {
        // SAFETY: `$reserved` is the result of making room for `$promised` elements.
        unsafe {
            if const { size_of::<$type>() > LARGE } {
                $vec.append_items(&mut $items, $promised, $reserved)
            } else {
                $vec.append_items($items, $promised, $reserved)
            }
        }
    };
}

impl<T, P: GrowthPolicy, A: Allocator> GoVec<T, P, A> {
    /// Appends the items. `promised` is the lower bound of their size hint.
    ///
    /// # Safety
    /// If `reserved` is `Ok`, there is room for `promised` more elements.
    #[inline(always)]
    unsafe fn append_items<I: Iterator<Item = T>>(
        &mut self,
        mut items: I,
        promised: usize,
        reserved: Result<(), TryReserveError>,
    ) {
        // std writes the items of an iterator that it trusts without looking for room for each. That
        // lets the optimiser vectorise far more loops.
        let is_trusted = const { size_of::<T>() <= LARGE } && specialize::std_trusts(&mut items);
        if is_trusted && self.buffer.is_worth_lending(promised) {
            if let Err(error) = reserved {
                error.raise();
            }
            // SAFETY: room is reserved, and the test above is the other condition.
            return unsafe { self.lend(promised, |vec| vec.extend(items)) };
        }
        // The hint may be false, so a failure counts only if an item really finds no room.
        let refused = if let Ok(()) = reserved { 0 } else { promised };
        // A loop of their own for the promised items pays only if it gets vectorised, as it can for a
        // trusted iterator or an adapter over a vector's own, which has a destructor. For any other, a
        // second loop would just keep `next` from being inlined.
        if !cfg!(unoptimised)
            && (is_trusted || const { needs_drop::<I>() })
            && promised != refused
            && !self.reserve_vacant(promised).fill_from(&mut items)
        {
            return;
        }
        self.push_each(items, refused);
    }

    /// Pushes every item. Unless `refused` is 0, a growth asks again for that many slots.
    ///
    /// The loop has its own copy of the vector's fields, which can stay in registers.
    #[inline]
    fn push_each(&mut self, items: impl Iterator<Item = T>, refused: usize) {
        let (mut start, mut len, mut capacity) = (self.as_mut_ptr(), self.len, self.capacity());
        items.fold((), move |(), item| {
            if len == capacity {
                self.grow_out_of_line(refused);
                (start, capacity) = (self.as_mut_ptr(), self.capacity());
            }
            // SAFETY: `start` is the current block, whose slot `len` is spare. The length counts it
            // once it is written.
            unsafe { start.add(len).write(item) };
            len += 1;
            self.len = len;
        });
    }

    /// `push` in the least code, for `unzip`, whose step the compiler inlines only if it is very short.
    #[inline(always)]
    fn push_briefly(&mut self, item: T) {
        let len = self.len;
        if len == self.buffer.capacity() {
            self.grow_out_of_line(0);
        }
        // SAFETY: slot `len` is spare now, and the length counts it once it is written.
        unsafe { self.as_mut_ptr().add(len).write(item) };
        self.len = len + 1;
    }

    /// Resizes the block to what these elements get when they are appended to an empty vector.
    #[inline]
    fn fit_to_one_append(&mut self) {
        let capacity = match self.len {
            len if len == 0 || const { size_of::<T>() == 0 } => len,
            len => Growth::new(0, 0, len, size_of::<T>()).resolve::<P>().unwrap_or(len),
        };
        if capacity < self.capacity() {
            self.shrink_to(capacity);
        } else {
            self.reserve_exact(capacity - self.len);
        }
    }

    /// Grows a full vector, in a call so short that the code around it is still inlined.
    #[cold]
    #[inline(never)]
    fn grow_out_of_line(&mut self, refused: usize) {
        if refused == 0 { self.buffer.grow_full::<P>() } else { self.reserve(refused) }
    }
}

impl<T, P: GrowthPolicy, A: Allocator> Extend<T> for GoVec<T, P, A> {
    /// Grows once for the lower bound of the size hint, then as pushes do.
    #[inline]
    fn extend<I: IntoIterator<Item = T>>(&mut self, items: I) {
        let mut items = items.into_iter();
        if const { size_of::<T>() <= LARGE } && specialize::is_option::<I::IntoIter>() {
            if let Some(item) = items.next() {
                self.push_briefly(item);
            }
            return;
        }
        if let Some(run) = specialize::unyielded::<_, A>(&mut items) {
            // SAFETY: the run forgets the originals next.
            unsafe { self.append_bytes_of(run.as_slice()) };
            return run.forget();
        }
        let promised = items.size_hint().0;
        let reserved = self.try_reserve(promised);
        append!(self, items: I::IntoIter, promised, reserved);
    }
}

impl<'a, T: Copy + 'a, P: GrowthPolicy, A: Allocator> Extend<&'a T> for GoVec<T, P, A> {
    #[inline]
    fn extend<I: IntoIterator<Item = &'a T>>(&mut self, items: I) {
        let mut items = items.into_iter();
        if const { size_of::<T>() <= LARGE } && specialize::is_option::<I::IntoIter>() {
            if let Some(item) = items.next() {
                self.push_briefly(*item);
            }
        } else if let Some(run) = specialize::borrowed_slice(&items) {
            // SAFETY: `T` is `Copy`.
            unsafe { self.append_bytes_of(run) }
        } else {
            self.extend(items.copied());
        }
    }
}

impl<T, P: GrowthPolicy, A: ConstAllocator> FromIterator<T> for GoVec<T, P, A> {
    #[inline]
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let mut items = items.into_iter();
        let mut vec;
        if let Some(rest) = specialize::as_into_iter::<_, A>(&mut items) {
            vec = rest.take_block();
            vec.fit_to_one_append();
        } else {
            vec = Self::new();
            let promised = items.size_hint().0;
            let reserved = vec.buffer.try_reserve_first::<P>(promised);
            append!(vec, items: I::IntoIter, promised, reserved);
        }
        if IS_WATCHED {
            vec.buffer.tell(Notice::Collected { iterator: core::any::type_name::<I::IntoIter>() });
        }
        vec
    }
}
