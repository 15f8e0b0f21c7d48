//! A block without its element type. The layout comes as a value, so that growth is compiled once
//! for each policy and allocator, and not again for each element type.

use core::alloc::Layout;
use core::marker::PhantomData;
use core::ptr::NonNull;
use core::{hint, mem};

use allocator_api2::alloc::Allocator;

use crate::TryReserveError::{self, CapacityOverflow};
use crate::allocator::{Allocated, is_global, relocate};
use crate::observer::{self, Element, Ending, Slots, Usage, Watch};
use crate::policy::{Cause, Growth, GrowthPolicy, PerPolicy};

/// The part of a buffer that growth replaces. It travels in two registers: were the cold path to
/// take the vector's address instead, a push loop would keep the length in memory.
///
/// Its unsafe methods need the block invariant to hold for the element and allocator that they get.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    pub(super) start: NonNull<u8>,
    slots: Slots,
}

/// What kind of first block is wanted.
#[derive(Clone, Copy)]
pub(super) enum Request {
    Plain,
    Zeroed,
    Replacement,
}

impl Extent {
    pub(super) const fn empty(dangling: NonNull<u8>) -> Self {
        Self::new(dangling, 0)
    }

    #[inline]
    pub(super) const fn new(start: NonNull<u8>, capacity: usize) -> Self {
        Self { start, slots: Slots::new(capacity) }
    }

    #[inline]
    pub(super) const fn capacity(self) -> usize {
        self.slots.capacity()
    }

    /// The greatest length that has been noted.
    pub(super) fn reached(self) -> usize {
        self.slots.reached()
    }

    #[inline]
    pub(super) fn reach(&mut self, len: usize) {
        self.slots = self.slots.reaching(len);
    }

    /// The same block with each slot cut into `parts`.
    pub(super) fn scaled(self, parts: usize) -> Self {
        let slots = Slots::new(self.capacity() * parts).reaching(self.slots.reached() * parts);
        Self { slots, ..self }
    }

    #[inline]
    pub(super) fn usage(self, len: usize) -> Usage {
        let reached = self.slots.reached().max(len);
        Usage { address: self.start.addr().get(), capacity: self.capacity(), len, reached }
    }

    /// Out of line, so that a drop stays small enough to inline while unwinding. Otherwise it would
    /// take the vector's address.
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

    /// An unoptimised build shares this among element types. Any other must inline it, or the
    /// vector's address would escape.
    ///
    /// # Safety
    /// As for [`regrow`](Self::regrow).
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) unsafe fn make_room<P: GrowthPolicy, A: Allocator>(
        &mut self,
        element: &'static Element,
        len: usize,
        additional: usize,
        allocator: &A,
    ) {
        rarely();
        // SAFETY: the caller's promise.
        unsafe {
            if observer::IS_ON {
                let grown = self.grow_watched::<P, A>(element, len, additional, allocator);
                return grown.unwrap_or_else(|error| error.raise());
            }
            *self =
                P::specialized::<Grow<A>>()(*self, element, len, additional, detached(allocator));
        }
    }

    /// [`make_room`](Self::make_room) for one element after the last slot.
    ///
    /// # Safety
    /// The block invariant.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) unsafe fn make_room_for_one<P: GrowthPolicy, A: Allocator>(
        &mut self,
        element: &'static Element,
        allocator: &A,
    ) {
        rarely();
        // SAFETY: the caller's promise; one more than the capacity does not fit.
        unsafe {
            if observer::IS_ON {
                return self.make_room::<P, A>(element, self.capacity(), 1, allocator);
            }
            *self = P::specialized::<GrowFull<A>>()(*self, element, detached(allocator));
        }
    }

    /// Every growth of a build that has an observer. It hears of the new block once `self` has it.
    ///
    /// # Safety
    /// As for [`regrow`](Self::regrow).
    #[inline(never)]
    pub(super) unsafe fn grow_watched<P: GrowthPolicy, A: Allocator>(
        &mut self,
        element: &'static Element,
        len: usize,
        additional: usize,
        allocator: &A,
    ) -> Result<(), TryReserveError> {
        let watch = Watch::new(self.usage(len));
        // SAFETY: the caller's promise.
        *self = unsafe { self.regrow::<P, A>(element, len, additional, allocator) }?;
        watch.grown(element, self.usage(len), Cause::of::<P>());
        Ok(())
    }

    /// [`grow`](Self::grow) from no block, which is not rare: `collect` always comes here.
    #[inline(never)]
    fn grow_from_empty<P: GrowthPolicy, A: Allocator>(
        self,
        element: &'static Element,
        count: usize,
        allocator: &A,
    ) -> Self {
        debug_assert_eq!(self.capacity(), 0);
        if count == 0 || element.size() == 0 {
            return self;
        }
        // SAFETY: an extent without a block meets the invariant, and `count` does not fit it.
        unsafe { Self::empty(self.start).regrow::<P, A>(element, 0, count, allocator) }
            .unwrap_or_else(|error| error.raise())
    }

    /// # Safety
    /// As for [`regrow`](Self::regrow).
    #[inline(never)]
    unsafe fn grow<P: GrowthPolicy, A: Allocator>(
        self,
        element: &'static Element,
        len: usize,
        additional: usize,
        allocator: &A,
    ) -> Self {
        // SAFETY: the caller's promise.
        unsafe { self.regrow::<P, A>(element, len, additional, allocator) }
            .unwrap_or_else(|error| error.raise())
    }

    /// # Safety
    /// As for [`regrow`](Self::regrow).
    #[inline(never)]
    pub(super) unsafe fn try_grow<P: GrowthPolicy, A: Allocator>(
        self,
        element: &'static Element,
        len: usize,
        additional: usize,
        allocator: &A,
    ) -> Result<Self, TryReserveError> {
        // SAFETY: the caller's promise.
        unsafe { self.regrow::<P, A>(element, len, additional, allocator) }
    }

    /// `grow` for a push. In a function of its own the compiler knows that the length is the
    /// capacity and that one element is added, and drops the policy's other cases.
    ///
    /// # Safety
    /// The block invariant.
    #[inline(never)]
    unsafe fn grow_full<P: GrowthPolicy, A: Allocator>(
        self,
        element: &'static Element,
        allocator: &A,
    ) -> Self {
        // Below these bounds the compiler can also see that no product overflows.
        if self.capacity() >= 1 << 12 || !(1..1 << 10).contains(&element.size()) {
            // SAFETY: the caller's promise; one more than the capacity does not fit. A zero-sized
            // element overflows whatever the length.
            return unsafe { self.grow::<P, A>(element, self.capacity(), 1, allocator) };
        }
        // SAFETY: the caller's promise; one more than the capacity does not fit.
        unsafe { self.regrow::<P, A>(element, self.capacity(), 1, allocator) }
            .unwrap_or_else(|error| error.raise())
    }

    /// The extent that replaces `self`. After an error or a panic, `self` is still the valid one.
    ///
    /// # Safety
    /// The block invariant, and `len + additional` exceeds the capacity.
    #[inline(always)]
    unsafe fn regrow<P: GrowthPolicy, A: Allocator>(
        self,
        element: &'static Element,
        len: usize,
        additional: usize,
        allocator: &A,
    ) -> Result<Self, TryReserveError> {
        // Zero-sized elements have room for `usize::MAX`, so to need more is to overflow.
        if element.size() == 0 {
            return Err(CapacityOverflow);
        }
        debug_assert!(len <= self.capacity() && additional > self.capacity() - len);
        let required = len.checked_add(additional).ok_or(CapacityOverflow)?;
        let growth = Growth::new(len, self.capacity(), required, element.size());
        let capacity = growth.resolve::<P>().ok_or(CapacityOverflow)?;
        debug_assert!(capacity >= required);

        let new = array(element, capacity)?;
        // SAFETY: the caller's promise. `resolve` gave at least `required`, so the block gets larger.
        let block = unsafe {
            hint::assert_unchecked(new.size() > self.capacity() * element.size());
            match self.layout(element) {
                None => allocator.allocate(new),
                Some(old) => enlarge(allocator, self.start, old, new),
            }
        };
        let mut grown = Self::granted(block, new, capacity)?;
        grown.reach(self.slots.reached());
        Ok(grown)
    }

    /// The extent for the allocator's answer to `layout`, which is that of `capacity` elements.
    #[inline(always)]
    fn granted(block: Allocated, layout: Layout, capacity: usize) -> Result<Self, TryReserveError> {
        let Ok(block) = block else { return Err(TryReserveError::AllocError { layout }) };
        debug_assert!(
            block.len() >= layout.size() && block.addr().get().is_multiple_of(layout.align())
        );
        Ok(Self::new(block.cast(), capacity))
    }

    /// Lowers the capacity to `capacity`, if that is lower. At 0 the extent becomes `empty`.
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
        let reached = self.slots.reached().min(capacity);
        *self = shrunk.unwrap_or_else(|error| error.raise());
        self.reach(reached);
        watch.shrunk(element, self.usage(len));
    }

    /// # Safety
    /// The block invariant, and nothing uses the block afterwards.
    #[inline]
    pub(super) unsafe fn free(self, element: &'static Element, allocator: &impl Allocator) {
        /// Out of line for the same reason as [`Extent::retire`].
        #[inline(never)]
        unsafe fn observed(extent: Extent, element: &'static Element, allocator: &impl Allocator) {
            extent.release(element);
            // SAFETY: the caller's promise.
            unsafe { plain(extent, element, allocator) }
        }
        #[inline(always)]
        unsafe fn plain(extent: Extent, element: &Element, allocator: &impl Allocator) {
            // SAFETY: by the block invariant the block is live, is ours, and the layout fits it.
            unsafe {
                if let Some(layout) = extent.layout(element) {
                    allocator.deallocate(extent.start, layout);
                }
            }
        }
        // SAFETY: the caller's promise.
        unsafe {
            if observer::IS_ON {
                observed(self, element, allocator)
            } else {
                plain(self, element, allocator)
            }
        }
    }
}

/// The growth functions that a policy picks among, through [`GrowthPolicy::specialized`].
macro_rules! per_policy {
    ($($name:ident = $function:ident($($count:ty),*);)+) => {$(
        pub(super) struct $name<A>(PhantomData<A>);

        impl<A: Allocator> PerPolicy for $name<A> {
            type Item = unsafe fn(Extent, &'static Element, $($count,)* &A) -> Extent;

            #[inline(always)]
            fn of<P: GrowthPolicy>() -> Self::Item {
                Extent::$function::<P, A>
            }
        }
    )+};
}

per_policy! {
    GrowFromEmpty = grow_from_empty(usize);
    Grow = grow(usize, usize);
    GrowFull = grow_full();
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

/// glibc's smallest block has 24 bytes, within which `realloc` has nothing to do, and its per-thread
/// cache ends at about 1 KiB. Other C libraries always get `realloc`.
const COPIED_BYTES: core::ops::Range<usize> =
    if cfg!(all(target_os = "linux", target_env = "gnu")) { 25..1025 } else { 0..0 };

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
    if is_global::<A>() && COPIED_BYTES.contains(&new.size()) {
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
