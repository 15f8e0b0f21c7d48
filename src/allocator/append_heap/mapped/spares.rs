//! The mappings that a thread keeps for reuse.

use core::cell::RefCell;
use core::mem;

use super::span::Span;

/// With the 12.5 MiB of small blocks, this stays under the 64 MiB that a thread may keep.
const KEPT_BYTES: usize = 40 << 20;
const KEPT_SPANS: usize = 8;

struct Spare {
    span: Span,
    /// It was cut from the end of a block, which may grow back into it. Other neighbours are never
    /// joined: `mremap` cannot extend a range that spans two of the kernel's mappings.
    is_remainder: bool,
}

/// Newest first. An empty span is a free slot.
type Spares = [Spare; KEPT_SPANS];

std::thread_local! {
    static SPARES: RefCell<Spares> =
        const { RefCell::new([const { Spare { span: Span::EMPTY, is_remainder: false } }; KEPT_SPANS]) };
}

/// During thread teardown `f` is dropped uncalled, which unmaps any span that it holds.
fn with_spares<R>(f: impl FnOnce(&mut Spares) -> R) -> Option<R> {
    SPARES.try_with(|spares| f(&mut spares.borrow_mut())).ok()
}

/// Up to `len` bytes from the front of the spare with the most room to grow.
pub(super) fn take_front(len: usize) -> Option<Span> {
    with_spares(|spares| {
        let in_use = spares.iter_mut().filter(|spare| spare.span.len() != 0);
        let best = in_use.max_by_key(|spare| (!spare.is_remainder, spare.span.len()))?;
        let rest = best.span.split_off(len);
        Some(mem::replace(best, Spare { span: rest, is_remainder: true }).span)
    })?
}

/// Lengthens `span` towards `len` with its remainder, if this thread has it.
pub(super) fn extend(span: &mut Span, len: usize) {
    with_spares(|spares| {
        for spare in spares.iter_mut().filter(|spare| spare.is_remainder) {
            span.absorb(&mut spare.span, len - span.len());
        }
    });
}

/// Keeps a block that is no longer used.
pub(super) fn keep(span: Span) {
    insert(span, false);
}

/// Keeps what was cut from the end of a block that is still used.
pub(super) fn keep_remainder(span: Span) {
    insert(span, true);
}

fn insert(mut span: Span, is_remainder: bool) {
    if span.len() == 0 {
        return;
    }
    extend(&mut span, usize::MAX);
    with_spares(|spares| {
        let evicted =
            spares.iter().position(|spare| spare.span.len() == 0).unwrap_or(KEPT_SPANS - 1);
        spares[evicted] = Spare { span, is_remainder };
        spares[..=evicted].rotate_right(1);
        let mut budget = KEPT_BYTES;
        for spare in spares {
            drop(spare.span.split_off(budget));
            budget -= spare.span.len();
        }
    });
}
