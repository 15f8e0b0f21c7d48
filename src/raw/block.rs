//! A block without its element type. The layout comes as a value, so that growth is compiled once
//! for each policy and allocator, and not again for each element type.

use core::alloc::Layout;
use core::convert::Infallible;
use core::marker::PhantomData;
use core::ptr::NonNull;
use core::{hint, mem};

use allocator_api2::alloc::Allocator;

use crate::TryReserveError::{self, CapacityOverflow};
use crate::allocator::{Allocated, is_global, relocate};
use crate::observer::{self, Element, Ending, PackedCapacity, Usage, Watch, tell};
use crate::policy::{Cause, Growth, GrowthPolicy, PerPolicy};

/// The part of a buffer that growth replaces. It travels in two registers: were the cold path to
/// take the vector's address instead, a push loop would keep the length in memory.
///
/// Its unsafe methods need the block invariant to hold for the element and allocator that they get.
#[derive(Clone, Copy)]
pub(super) struct RawBlock {
    pub(super) start: NonNull<u8>,
    capacity: PackedCapacity,
}

/// What kind of first block is wanted.
#[derive(Clone, Copy)]
pub(super) enum Request {
    Plain,
    Zeroed,
    Replacement,
}

impl RawBlock {
    pub(super) const fn empty(dangling: NonNull<u8>) -> Self {
        Self::new(dangling, 0)
    }

    #[inline]
    pub(super) const fn new(start: NonNull<u8>, capacity: usize) -> Self {
        Self { start, capacity: PackedCapacity::new(capacity) }
    }

    #[inline]
    pub(super) const fn capacity(self) -> usize {
        self.capacity.capacity()
    }

    /// The greatest length that has been noted.
    pub(super) fn peak_len(self) -> usize {
        self.capacity.peak_len()
    }

    #[inline]
    pub(super) fn note_peak_len(&mut self, len: usize) {
        self.capacity = self.capacity.with_peak_len(len);
    }

    /// The same block with each slot cut into `parts`.
    pub(super) fn scaled(self, parts: usize) -> Self {
        let capacity = PackedCapacity::new(self.capacity() * parts)
            .with_peak_len(self.capacity.peak_len() * parts);
        Self { capacity, ..self }
    }

    #[inline]
    pub(super) fn usage(self, len: usize) -> Usage {
        let peak_len = self.capacity.peak_len().max(len);
        Usage { address: self.start.addr().get(), capacity: self.capacity(), len, peak_len }
    }

    /// Tells the observer that the vector ends with `len` elements. This is out of line so that a drop
    /// stays small enough to inline while unwinding, and so does not take the vector's address.
    #[inline(never)]
    pub(super) fn retire(self, element: &'static Element, len: usize, ending: Ending) {
        if self.capacity() != 0 {
            observer::retired(element, self.usage(len), ending);
        }
    }

    /// Tells the observer that the block is about to be freed, or has another owner.
    #[inline]
    pub(super) fn release(self, element: &Element) {
        if self.capacity() != 0 {
            observer::released(element, self.usage(0));
        }
    }

    /// The layout of the block, if there is one.
    ///
    /// # Safety
    /// The block invariant.
    #[inline]
    unsafe fn layout(self, element: &Element) -> Option<Layout> {
        debug_assert!(self.start.addr().get().is_multiple_of(element.align()));
        debug_assert!(element.size() != 0 || self.capacity() == 0);
        // SAFETY: a block of this size exists, so the product cannot overflow and the layout is valid.
        (self.capacity() != 0).then(|| unsafe {
            let bytes = self.capacity().unchecked_mul(element.size());
            Layout::from_size_align_unchecked(bytes, element.align())
        })
    }

    /// A first block of exactly `capacity` slots, or `self`, which is empty, if none is needed.
    #[inline]
    pub(super) fn allocate(
        self,
        element: &'static Element,
        capacity: usize,
        request: Request,
        allocator: &impl Allocator,
    ) -> Self {
        debug_assert_eq!(self.capacity(), 0);
        if capacity == 0 || element.size() == 0 {
            return self;
        }
        let first = array(element, capacity).and_then(|layout| {
            let block = match request {
                Request::Zeroed => allocator.allocate_zeroed(layout),
                Request::Plain | Request::Replacement => allocator.allocate(layout),
            };
            Self::granted(block, layout, capacity)
        });
        first.unwrap_or_else(|error| error.raise())
    }

    /// Tells the observer of a first block that no policy was asked for.
    pub(super) fn announce(self, element: &Element, request: Request) {
        match request {
            _ if self.capacity() == 0 => {}
            Request::Replacement => observer::adopted(element, self.usage(0)),
            _ => Watch::new(Self::empty(self.start).usage(0)).grown(
                element,
                self.usage(0),
                Cause::Exact,
            ),
        }
    }

    /// Grows the block for `additional` elements after the first `len`, and then tells the observer.
    /// Every growth of every build comes through here.
    ///
    /// An optimised build without an observer must inline it, or the vector's address would escape.
    /// In the others it is shared among element types.
    ///
    /// # Safety
    /// As for [`grow_amortized`](Self::grow_amortized).
    #[cfg_attr(feature = "stats", inline(never))]
    #[cfg_attr(not(any(feature = "stats", debug_assertions)), inline(always))]
    pub(super) unsafe fn grow<P: GrowthPolicy, A: Allocator, E: Failure, const IS_PUSH: bool>(
        &mut self,
        element: &'static Element,
        len: usize,
        additional: usize,
        allocator: &A,
    ) -> Result<(), E> {
        let watch = Watch::new(self.usage(len));
        let grow_amortized = P::specialized::<GrowAmortized<A, E, IS_PUSH>>();
        // SAFETY: the caller's promise.
        *self = unsafe { grow_amortized(*self, element, len, additional, detached(allocator)) }?;
        tell!(watch.grown(element, self.usage(len), Cause::of::<P>()));
        Ok(())
    }

    /// Asks the policy and the allocator, and returns the block that replaces `self`. After an error
    /// or a panic, `self` is still the valid one.
    ///
    /// `IS_PUSH` changes no result. It has the compiler make a copy of this function in which the
    /// vector is full and one element is added, without the policy's other cases.
    ///
    /// # Safety
    /// The block invariant, and `len + additional` exceeds the capacity. With `IS_PUSH`, `len` is the
    /// vector's capacity and `additional` is 1.
    #[inline(never)]
    unsafe fn grow_amortized<P: GrowthPolicy, A: Allocator, E: Failure, const IS_PUSH: bool>(
        self,
        element: &'static Element,
        len: usize,
        additional: usize,
        allocator: &A,
    ) -> Result<Self, E> {
        let (len, additional) = if IS_PUSH { (self.capacity(), 1) } else { (len, additional) };
        // Below these bounds the compiler can also see that no product overflows.
        if IS_PUSH && (len >= 1 << 12 || !(1..1 << 10).contains(&element.size())) {
            // SAFETY: the caller's promise.
            return unsafe { self.grow_amortized::<P, A, E, false>(element, len, 1, allocator) };
        }
        // Zero-sized elements have room for `usize::MAX`, so to need more is to overflow.
        if element.size() == 0 {
            return Err(E::of(CapacityOverflow));
        }
        debug_assert!(len <= self.capacity() && additional > self.capacity() - len);
        let capacity = len.checked_add(additional).and_then(|required| {
            Growth::new(len, self.capacity(), required, element.size()).resolve::<P>()
        });
        let capacity = capacity.ok_or(CapacityOverflow).map_err(E::of)?;
        debug_assert!(capacity >= len + additional);

        let new = array(element, capacity).map_err(E::of)?;
        // SAFETY: the caller's promise. `resolve` gave room for all elements, so the block gets larger.
        let block = unsafe {
            hint::assert_unchecked(new.size() > self.capacity() * element.size());
            match self.layout(element) {
                None => allocator.allocate(new),
                Some(old) => enlarge(allocator, self.start, old, new),
            }
        };
        let mut grown = Self::granted(block, new, capacity).map_err(E::of)?;
        grown.note_peak_len(self.capacity.peak_len());
        Ok(grown)
    }

    /// The block for the allocator's answer to `layout`, which is that of `capacity` elements.
    #[inline(always)]
    fn granted(block: Allocated, layout: Layout, capacity: usize) -> Result<Self, TryReserveError> {
        let Ok(block) = block else { return Err(TryReserveError::AllocError { layout }) };
        debug_assert!(
            block.len() >= layout.size() && block.addr().get().is_multiple_of(layout.align())
        );
        Ok(Self::new(block.cast(), capacity))
    }

    /// Lowers the capacity to `capacity`, if that is lower. At 0 the block becomes `empty`.
    ///
    /// # Safety
    /// The block invariant.
    pub(super) unsafe fn shrink(
        &mut self,
        element: &'static Element,
        len: usize,
        capacity: usize,
        empty: Self,
        allocator: &impl Allocator,
    ) {
        // SAFETY: the caller's promise.
        let old = unsafe { self.layout(element) };
        let Some(old) = old.filter(|_| capacity < self.capacity()) else { return };
        let watch = Watch::new(self.usage(len));
        if capacity == 0 {
            // Let go first, so that an allocator that unwinds is not given the block twice.
            let start = mem::replace(self, empty).start;
            watch.shrunk(element, empty.usage(0));
            // SAFETY: `old` fits the block, which nothing refers to now.
            return unsafe { allocator.deallocate(start, old) };
        }
        let shrunk = array(element, capacity).and_then(|new| {
            // SAFETY: `old` fits the block, and `new` is smaller.
            Self::granted(unsafe { allocator.shrink(self.start, old, new) }, new, capacity)
        });
        let peak_len = self.capacity.peak_len().min(capacity);
        *self = shrunk.unwrap_or_else(|error| error.raise());
        self.note_peak_len(peak_len);
        watch.shrunk(element, self.usage(len));
    }

    /// # Safety
    /// The block invariant, and nothing uses the block afterwards.
    // With an observer it is out of line, for the same reason as `retire`.
    #[cfg_attr(feature = "stats", inline(never))]
    #[cfg_attr(not(feature = "stats"), inline)]
    pub(super) unsafe fn free(self, element: &'static Element, allocator: &impl Allocator) {
        tell!(self.release(element));
        // SAFETY: by the block invariant the block is live, is ours, and the layout fits it.
        unsafe {
            if let Some(layout) = self.layout(element) {
                allocator.deallocate(self.start, layout);
            }
        }
    }
}

/// Picks [`RawBlock::grow_amortized`] for the policy that really answers, which may be chosen at run time.
struct GrowAmortized<A, E, const IS_PUSH: bool>(PhantomData<(A, E)>);

impl<A: Allocator, E: Failure, const IS_PUSH: bool> PerPolicy for GrowAmortized<A, E, IS_PUSH> {
    type Item = unsafe fn(RawBlock, &'static Element, usize, usize, &A) -> Result<RawBlock, E>;

    #[inline(always)]
    fn of<P: GrowthPolicy>() -> Self::Item {
        RawBlock::grow_amortized::<P, A, E, IS_PUSH>
    }
}

/// What becomes of a growth that fails.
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

/// All else panics or aborts. The result is then no larger than a block, and stays in registers.
impl Failure for Infallible {
    #[inline(always)]
    fn of(error: TryReserveError) -> Self {
        error.raise()
    }
}

#[inline(always)]
fn array(element: &Element, capacity: usize) -> Result<Layout, TryReserveError> {
    const MOST_BYTES: usize = isize::MAX as usize;
    let Some(bytes @ ..=MOST_BYTES) = capacity.checked_mul(element.size()) else {
        return Err(CapacityOverflow);
    };
    // SAFETY: the alignment is a type's. That type's size is a multiple of it, so `bytes` needs no
    // rounding that could take it past the limit.
    Ok(unsafe { Layout::from_size_align_unchecked(bytes, element.align()) })
}

/// Whether a block of the global allocator grows to this size faster by a copy than by `realloc`.
///
/// glibc's smallest block has 24 bytes, within which `realloc` has nothing to do. Its per-thread cache
/// goes up to 1 KiB, but a block from there can seldom grow in place. Before `realloc` moves a block to
/// 1 KiB or more, it merges all small free blocks, which slows every later `malloc`. So a step to just
/// under 1 KiB is left to `realloc`, which tends to put the block in front of free space.
#[inline(always)]
fn is_quicker_to_copy(bytes: usize) -> bool {
    cfg!(all(target_os = "linux", target_env = "gnu")) && matches!(bytes, 25..=512 | 1024)
}

/// [`Allocator::grow`], except for small blocks of the global allocator: glibc's `malloc` and `free`
/// use a per-thread cache that its `realloc` goes around, which matters with Go's many small steps.
///
/// # Safety
/// As for `Allocator::grow`.
#[inline(always)]
unsafe fn enlarge<A: Allocator>(
    allocator: &A,
    block: NonNull<u8>,
    old: Layout,
    new: Layout,
) -> Allocated {
    debug_assert!(old.size() < new.size() && old.align() == new.align());
    if is_global::<A>() && is_quicker_to_copy(new.size()) {
        // SAFETY: the caller's promise.
        unsafe { relocate(allocator, block, old, new) }
    } else {
        // SAFETY: the caller's promise.
        unsafe { allocator.grow(block, old, new) }
    }
}

/// Marks the path to a growth as cold. Marking the growth itself would have it compiled for size.
#[cold]
#[inline(always)]
pub(super) fn rarely() {}

/// `allocator`, for a call that is not inlined. Passing such a call any address inside the vector,
/// even that of a zero-sized field, would make a push loop keep the length in memory.
#[inline]
pub(super) fn detached<A>(allocator: &A) -> &A {
    if size_of::<A>() == 0 {
        // SAFETY: a zero-sized value lives at any aligned address, and this is the one that was
        // passed, borrowed for as long. No second `A` is made or dropped.
        unsafe { NonNull::dangling().as_ref() }
    } else {
        allocator
    }
}
