//! A block of memory without its element type. The element's layout is passed as a value, so most of
//! growth is compiled once for each policy and allocator, and not again for each element type.

use core::alloc::Layout;
use core::convert::Infallible;
use core::marker::PhantomData;
use core::ptr::{self, NonNull};
use core::{hint, mem};

use allocator_api2::alloc::Allocator;

use crate::TryReserveError::{self, CapacityOverflow};
use crate::allocator::{Allocated, is_global, relocate};
use crate::policy::{Cause, Growth, GrowthPolicy, PerPolicy, fits_a_block};
use crate::watch::{self, Element, Ending, PackedCapacity, Usage, Watch, tell};

/// The address and capacity of a buffer's block, which are all that a growth changes.
///
/// It is passed by value, in two registers. If the growth function took the vector's address instead, a
/// push loop would have to keep the length in memory.
///
/// The unsafe methods need the block invariant of [`Buffer`](super::Buffer) to hold for the element
/// type and allocator that they are given.
#[derive(Clone, Copy)]
pub(super) struct RawBlock {
    pub(super) start: NonNull<u8>,
    /// With an observer, this word also holds the peak length.
    capacity: PackedCapacity,
}

/// What a buffer's first block is for.
#[derive(Clone, Copy)]
pub(super) enum Request {
    /// Uninitialised room for new elements.
    Plain,
    /// Room whose every byte is zero.
    Zeroed,
    /// Room for elements that already had a block elsewhere. The observer does not count a growth.
    Replacement,
}

impl RawBlock {
    pub(super) const fn empty(dangling: NonNull<u8>) -> Self {
        Self::new(dangling, 0)
    }

    #[inline(always)]
    pub(super) const fn new(start: NonNull<u8>, capacity: usize) -> Self {
        Self { start, capacity: PackedCapacity::new(capacity) }
    }

    #[inline(always)]
    pub(super) const fn capacity(self) -> usize {
        self.capacity.capacity()
    }

    /// The greatest length given to [`note_peak_len`](Self::note_peak_len), if there is an observer.
    pub(super) fn peak_len(self) -> usize {
        self.capacity.peak_len()
    }

    /// Raises the peak length to `len`, if that is greater.
    #[inline]
    pub(super) fn note_peak_len(&mut self, len: usize) {
        self.capacity = self.capacity.with_peak_len(len);
    }

    /// The same block, measured in elements of which `parts` fit in one of the present slots.
    pub(super) fn split_slots(self, parts: usize) -> Self {
        let capacity = PackedCapacity::new(self.capacity() * parts)
            .with_peak_len(self.capacity.peak_len() * parts);
        Self { capacity, ..self }
    }

    /// What the observer is told about this block while it holds `len` elements.
    #[inline]
    pub(super) fn usage(self, len: usize) -> Usage {
        let peak_len = self.capacity.peak_len().max(len);
        Usage { address: self.start.addr().get(), capacity: self.capacity(), len, peak_len }
    }

    /// Tells the observer that the vector ends with `len` elements.
    ///
    /// It is never inlined, so that the vector's `drop` stays small enough to be inlined on unwinding
    /// paths. A call of `drop` would take the vector's address, and force its fields into memory.
    #[inline(never)]
    pub(super) fn retire(self, element: &'static Element, len: usize, ending: Ending) {
        if self.capacity() != 0 {
            watch::retired(element, self.usage(len), ending);
        }
    }

    /// Tells the observer that the block is about to be freed, or to pass to another owner.
    #[inline]
    pub(super) fn release(self, element: &Element) {
        if self.capacity() != 0 {
            watch::released(element, self.usage(0));
        }
    }

    /// Allocates a first block of exactly `capacity` slots. Neither that nor the element's size is 0.
    #[inline]
    pub(super) fn allocate(
        element: &'static Element,
        capacity: usize,
        is_zeroed: bool,
        allocator: &impl Allocator,
    ) -> Self {
        if !fits_a_block(capacity, element.size()) {
            CapacityOverflow.raise();
        }
        // SAFETY: the test above.
        let layout = unsafe { layout_of(element, capacity) };
        let block =
            if is_zeroed { allocator.allocate_zeroed(layout) } else { allocator.allocate(layout) };
        let Ok(first) = Self::from_result::<Infallible>(block, layout, capacity);
        first
    }

    /// Tells the observer about a first block whose capacity the caller chose, and not a policy.
    pub(super) fn announce(self, element: &Element, request: Request) {
        match request {
            _ if self.capacity() == 0 => {}
            Request::Replacement => watch::adopted(element, self.usage(0)),
            _ => Watch::new(|| Self::empty(self.start).usage(0)).grown(
                element,
                self.usage(0),
                Cause::Exact,
            ),
        }
    }

    /// Grows the block for `additional` elements after the first `len`, and then tells the observer.
    ///
    /// An optimised build without an observer must inline this function, or a loop of appends would
    /// give away the vector's address and keep the length in memory. Other builds share one copy among
    /// all element types.
    ///
    /// # Safety
    /// As for [`grown`](Self::grown).
    #[cfg_attr(feature = "stats", inline(never))]
    #[cfg_attr(not(any(feature = "stats", unoptimised)), inline(always))]
    pub(super) unsafe fn grow<P: GrowthPolicy, A: Allocator, E: Failure>(
        &mut self,
        element: &'static Element,
        len: usize,
        additional: usize,
        allocator: &A,
    ) -> Result<(), E> {
        let watch = Watch::new(|| self.usage(len));
        let grown = P::specialized::<GrownShared<A, E, false>>();
        // SAFETY: the caller upholds the same contract.
        *self = unsafe { grown(*self, element, len, additional, detached(allocator)) }?;
        tell!(watch.grown(element, self.usage(len), Cause::of::<P>()));
        Ok(())
    }

    /// Whether it is a block of few and small elements, or none.
    #[inline(always)]
    pub(super) fn is_short(self, element: &Element) -> bool {
        (self.capacity() < 4096) & (element.size().wrapping_sub(1) < 1024)
    }

    /// The copies of [`grown`](Self::grown) that all element types share. With `IS_SHORT_PUSH` the
    /// compiler can see that no product overflows, and drops those checks and the policy's other cases.
    ///
    /// # Safety
    /// As for that function. With `IS_SHORT_PUSH`, the block [is short](Self::is_short), `len` is its
    /// capacity, and `additional` is 1.
    #[inline(never)]
    unsafe fn grown_shared<P: GrowthPolicy, A: Allocator, E: Failure, const IS_SHORT_PUSH: bool>(
        self,
        element: &'static Element,
        len: usize,
        additional: usize,
        allocator: &A,
    ) -> Result<Self, E> {
        // SAFETY: the caller's promises.
        unsafe {
            if IS_SHORT_PUSH {
                hint::assert_unchecked(self.is_short(element));
                self.grown::<P, A, E>(element, self.capacity(), 1, allocator)
            } else {
                self.grown::<P, A, E>(element, len, additional, allocator)
            }
        }
    }

    /// Asks the policy and the allocator, and returns the block that replaces `self`. After an error
    /// or a panic, `self` is still the valid one. Every growth comes through here.
    ///
    /// Each caller gets its own copy, from which the compiler removes what that caller cannot need.
    ///
    /// # Safety
    /// The block invariant holds, and `len + additional` exceeds the vector's capacity.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub(super) unsafe fn grown<P: GrowthPolicy, A: Allocator, E: Failure>(
        self,
        element: &'static Element,
        len: usize,
        additional: usize,
        allocator: &A,
    ) -> Result<Self, E> {
        let (size, old_capacity) = (element.size(), self.capacity());
        // A vector of zero-sized elements has the capacity `usize::MAX`, so needing more is an
        // overflow.
        if size == 0 || additional > usize::MAX - len {
            return Err(E::of(CapacityOverflow));
        }
        debug_assert!(len <= old_capacity && additional > old_capacity - len);
        let Some(capacity) = Growth::new(len, old_capacity, len + additional, size).resolve::<P>()
        else {
            return Err(E::of(CapacityOverflow));
        };
        // SAFETY: `resolve` answered within the limit of a block, and at least `len + additional`, which
        // exceeds the old capacity. By the block invariant the old layout fits a live block of
        // `allocator`, unless the capacity is 0.
        let (new, block) = unsafe {
            let (old, new) = (|| layout_of(element, old_capacity), layout_of(element, capacity));
            hint::assert_unchecked(old_capacity * size < capacity * size);
            match old_capacity {
                0 => (new, allocator.allocate(new)),
                _ => (new, grow_or_copy(allocator, self.start, old(), new)),
            }
        };
        let mut grown = Self::from_result(block, new, capacity);
        tell!(if let Ok(grown) = &mut grown {
            grown.note_peak_len(self.peak_len());
        });
        grown
    }

    /// Turns the allocator's answer into a block. `layout` is the request, for `capacity` elements.
    #[inline(always)]
    fn from_result<E: Failure>(
        block: Allocated,
        layout: Layout,
        capacity: usize,
    ) -> Result<Self, E> {
        let Ok(block) = block else { return Err(E::of(TryReserveError::AllocError { layout })) };
        debug_assert!(
            block.as_ptr().len() >= layout.size()
                && block.as_ptr() as *mut u8 as usize & (layout.align() - 1) == 0
        );
        Ok(Self::new(block.cast(), capacity))
    }

    /// Lowers the capacity to `capacity`, if that is lower. At 0 the block becomes `empty`.
    ///
    /// # Safety
    /// The block invariant holds for `element` and `allocator`.
    pub(super) unsafe fn shrink(
        &mut self,
        element: &'static Element,
        len: usize,
        capacity: usize,
        empty: Self,
        allocator: &impl Allocator,
    ) {
        if capacity >= self.capacity() {
            return;
        }
        // SAFETY: the caller upholds the block invariant.
        let old = unsafe { layout_of(element, self.capacity()) };
        let watch = Watch::new(|| self.usage(len));
        if capacity == 0 {
            // `self` is emptied first. If `deallocate` unwinds, the buffer's drop must not free the
            // block again.
            let start = mem::replace(self, empty).start;
            watch.shrunk(element, empty.usage(0));
            // SAFETY: by the block invariant `old` fits the block, and nothing refers to the block now.
            return unsafe { allocator.deallocate(start, old) };
        }
        // SAFETY: by the block invariant `old` fits the block, and `new` is smaller, so it is valid too.
        let Ok(shrunk) = unsafe {
            let new = layout_of(element, capacity);
            Self::from_result::<Infallible>(allocator.shrink(self.start, old, new), new, capacity)
        };
        let peak_len = self.capacity.peak_len().min(capacity);
        *self = shrunk;
        self.note_peak_len(peak_len);
        watch.shrunk(element, self.usage(len));
    }

    /// # Safety
    /// The block invariant holds, and nothing uses the block afterwards.
    // With an observer it is out of line, for the same reason as `retire`.
    #[cfg_attr(feature = "stats", inline(never))]
    #[cfg_attr(not(feature = "stats"), inline)]
    pub(super) unsafe fn free(self, element: &'static Element, allocator: &impl Allocator) {
        tell!(self.release(element));
        if self.capacity() != 0 {
            // SAFETY: by the block invariant the block is live, is ours, and the layout fits it.
            unsafe { allocator.deallocate(self.start, layout_of(element, self.capacity())) };
        }
    }
}

/// Picks the copy of [`RawBlock::grown_shared`] for a policy. For a policy that is chosen at run time,
/// that is the copy for the chosen policy.
pub(super) struct GrownShared<A, E, const IS_SHORT_PUSH: bool>(PhantomData<(A, E)>);

impl<A: Allocator, E: Failure, const IS_SHORT_PUSH: bool> PerPolicy
    for GrownShared<A, E, IS_SHORT_PUSH>
{
    type Item = unsafe fn(RawBlock, &'static Element, usize, usize, &A) -> Result<RawBlock, E>;

    #[inline(always)]
    fn of<P: GrowthPolicy>() -> Self::Item {
        RawBlock::grown_shared::<P, A, E, IS_SHORT_PUSH>
    }
}

/// The error type of a growth, which decides whether a failure is returned or raised.
pub(super) trait Failure {
    fn of(error: TryReserveError) -> Self;
}

/// `try_reserve` returns the error.
impl Failure for TryReserveError {
    #[inline(always)]
    fn of(error: TryReserveError) -> Self {
        error
    }
}

/// Every other method panics or aborts. With this error type the `Result` is no larger than a
/// [`RawBlock`], and is returned in registers.
impl Failure for Infallible {
    #[inline(always)]
    fn of(error: TryReserveError) -> Self {
        error.raise()
    }
}

/// `Layout::array`, for an element type that is known only by its layout.
///
/// # Safety
/// That many elements [fit a block](fits_a_block).
#[inline(always)]
unsafe fn layout_of(element: &Element, capacity: usize) -> Layout {
    // SAFETY: the alignment is a type's. That type's size is a multiple of it, so the size needs no
    // rounding that could take it past the limit.
    unsafe {
        Layout::from_size_align_unchecked(capacity.unchecked_mul(element.size()), element.align())
    }
}

/// Whether a block of the global allocator grows to this size faster by a copy than by `realloc`.
///
/// The sizes come from how glibc works:
///
/// - Its smallest block has 24 bytes, so up to that size `realloc` has nothing to do.
/// - Its per-thread cache serves up to 1 KiB quickly, but a cached block can seldom grow in place.
/// - Before `realloc` moves a block to 1 KiB or more, it merges all small free blocks.
///
/// That merge slows every later `malloc`. So a growth to just under 1 KiB is left to `realloc`, which
/// tends to put the block in front of free space that it can grow into.
#[inline(always)]
fn is_quicker_to_copy(bytes: usize) -> bool {
    cfg!(all(target_os = "linux", target_env = "gnu")) && matches!(bytes, 25..=512 | 1024)
}

/// [`Allocator::grow`], except that small blocks of the global allocator are allocated anew and copied.
/// glibc's `malloc` and `free` use a per-thread cache that its `realloc` bypasses, which matters
/// because Go grows in many small steps.
///
/// # Safety
/// As for `Allocator::grow`.
#[inline(always)]
unsafe fn grow_or_copy<A: Allocator>(
    allocator: &A,
    block: NonNull<u8>,
    old: Layout,
    new: Layout,
) -> Allocated {
    if is_quicker_to_copy(new.size()) && is_global::<A>() {
        // SAFETY: the caller upholds the contract of `Allocator::grow`, which covers that of
        // `relocate`.
        unsafe { relocate(allocator, block, old, new) }
    } else {
        // SAFETY: the caller upholds the contract of `Allocator::grow`.
        unsafe { allocator.grow(block, old, new) }
    }
}

/// Marks the branch that calls it as cold. `#[cold]` on the growth function itself would also make the
/// compiler optimise that function for size.
#[cold]
#[inline(always)]
pub(super) fn cold_path() {}

/// Returns `allocator` at an address outside the vector, if it is zero-sized.
///
/// Passing any address inside the vector to a call that is not inlined, even the address of a
/// zero-sized field, would make a push loop keep the length in memory.
#[inline(always)]
pub(super) fn detached<A>(allocator: &A) -> &A {
    if const { size_of::<A>() == 0 } {
        // SAFETY: a reference to a zero-sized value is valid at any aligned address. It stands for the
        // allocator that was passed, and has the same lifetime. No second `A` is made or dropped.
        unsafe { &*const { ptr::dangling() } }
    } else {
        allocator
    }
}
