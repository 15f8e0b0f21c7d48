//! Large blocks on Linux: anonymous mappings that `mremap` grows without copying.
//!
//! Page faults are most of the cost of filling one, so a thread keeps the mappings that it frees. A
//! new block takes only the front of a kept mapping, and more of it as it grows. Warm pages that no
//! vector needs thus stay in the thread's budget instead of hiding in a long-lived block.

mod span;
mod spares;

use core::alloc::Layout;
use core::ptr::NonNull;

use allocator_api2::alloc::{AllocError, Allocator, Global};

use self::span::{Span, page_size};
use super::{Allocated, exactly};
use crate::allocator::relocate;

const HUGE_PAGE: usize = 2 << 20;
/// A partly used huge page is all resident. From here on that wastes a quarter at most.
const HUGE_FROM: usize = 4 * HUGE_PAGE;

/// The length of the mapping for `layout`. Linux aligns those that are whole huge pages.
fn mapped_len(layout: Layout) -> usize {
    layout.size().next_multiple_of(if layout.size() < HUGE_FROM { page_size() } else { HUGE_PAGE })
}

/// What to ask the kernel for when a block must reach `len`. The excess is address space only, and
/// lets the next few steps happen in place. It stops short of the advice to use huge pages, which
/// would split the kernel's mapping in two.
fn with_headroom(len: usize) -> usize {
    len.saturating_mul(4).min(HUGE_FROM - page_size()).max(len)
}

/// The allocation that stands in when the kernel declines a mapping, as it does past
/// `vm.max_map_count`. The block starts `layout.align()` bytes in: an odd multiple of the alignment,
/// and so never at the start of a page.
fn stand_in(layout: Layout) -> Result<Layout, AllocError> {
    Layout::from_size_align(layout.size() + layout.align(), 2 * layout.align())
        .map_err(|_| AllocError)
}

/// The mapping behind a block, unless the block is a stand-in.
///
/// # Safety
/// `block` is a live block of [`Mapped`] that `layout` fits, which the caller owns.
unsafe fn span_of(block: NonNull<u8>, layout: Layout) -> Option<Span> {
    // SAFETY: a block at the start of a page is a mapping of this length.
    block
        .addr()
        .get()
        .is_multiple_of(page_size())
        .then(|| unsafe { Span::from_raw(block, mapped_len(layout)) })
}

fn hand_out(span: Span, layout: Layout) -> NonNull<[u8]> {
    if span.len() >= HUGE_FROM {
        span.prefer_huge_pages();
    }
    exactly(span.into_raw(), layout)
}

fn fresh(layout: Layout) -> Option<NonNull<[u8]>> {
    let span = Span::map(mapped_len(layout))?;
    // SAFETY: the span is ours, writable and zero already. Touching it before the advice keeps its
    // front on small pages, so that a large reservation that is hardly used stays cheap.
    unsafe { span.start().write_volatile(0) };
    Some(hand_out(span, layout))
}

fn from_global(layout: Layout, allocate: fn(&Global, Layout) -> Allocated) -> Allocated {
    let outer = allocate(&Global, stand_in(layout)?)?;
    // SAFETY: the stand-in has this many bytes before the block.
    Ok(exactly(unsafe { outer.cast::<u8>().add(layout.align()) }, layout))
}

/// Serves alignments up to half a page, and resizes at one alignment only.
pub(super) struct Mapped;

// SAFETY: for those layouts, each block is either a span of `mapped_len` that nothing else owns, or
// lies in a stand-in, and its address tells which.
unsafe impl Allocator for Mapped {
    fn allocate(&self, layout: Layout) -> Allocated {
        let len = mapped_len(layout);
        if let Some(mut span) = spares::take_front(len) {
            if span.extend_to(len) {
                return Ok(hand_out(span, layout));
            }
            spares::keep(span);
        }
        fresh(layout).map_or_else(|| from_global(layout, Global::allocate), Ok)
    }

    fn allocate_zeroed(&self, layout: Layout) -> Allocated {
        fresh(layout).map_or_else(|| from_global(layout, Global::allocate_zeroed), Ok)
    }

    unsafe fn deallocate(&self, block: NonNull<u8>, layout: Layout) {
        // SAFETY: the caller's promise. A stand-in's layout was valid when it was allocated.
        unsafe {
            match span_of(block, layout) {
                Some(span) => spares::keep(span),
                None => Global
                    .deallocate(block.sub(layout.align()), stand_in(layout).unwrap_unchecked()),
            }
        }
    }

    unsafe fn grow(&self, block: NonNull<u8>, old: Layout, new: Layout) -> Allocated {
        // SAFETY: the caller's promise.
        if let Some(mut span) = unsafe { span_of(block, old) } {
            let len = mapped_len(new);
            spares::extend(&mut span, len);
            let has_grown = span.len() == len || span.extend_to(with_headroom(len));
            spares::keep_remainder(span.split_off(if has_grown { len } else { mapped_len(old) }));
            if has_grown {
                return Ok(hand_out(span, new));
            }
            span.into_raw();
        }
        // SAFETY: the caller's promise; the block is as it was.
        unsafe { relocate(self, block, old, new) }
    }

    unsafe fn shrink(&self, block: NonNull<u8>, old: Layout, new: Layout) -> Allocated {
        // SAFETY: the caller's promise.
        match unsafe { span_of(block, old) } {
            Some(mut span) => {
                spares::keep_remainder(span.split_off(mapped_len(new)));
                Ok(exactly(span.into_raw(), new))
            }
            // SAFETY: the caller's promise.
            None => unsafe { relocate(self, block, old, new) },
        }
    }
}
