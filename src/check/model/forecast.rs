//! Which capacity each operation should leave.

use super::arguments::bounds;
use crate::check::steps::{Ending, Items, Op};
use crate::policy::Growth;

/// A vector's length and capacity, followed through appends.
#[derive(Clone, Copy)]
pub(super) struct Forecast<'a> {
    /// The answer that the policy should give.
    pub(super) policy: &'a dyn Fn(Growth) -> usize,
    pub(super) element_size: usize,
    pub(super) len: usize,
    pub(super) capacity: usize,
}

impl Forecast<'_> {
    fn reserved(self, additional: usize) -> Self {
        let Self { policy, element_size, len, capacity } = self;
        match len + additional {
            need if need <= capacity => self,
            need => Self {
                capacity: policy(Growth::new(len, capacity, need, element_size)).max(need),
                ..self
            },
        }
    }

    fn pushed(self, count: usize) -> Self {
        (0..count).fold(self, |forecast, _| Self { len: forecast.len + 1, ..forecast.reserved(1) })
    }

    /// The capacity after `op`, if it neither panics nor fails, and the element is not zero-sized.
    pub(super) fn capacity_after(self, op: Op) -> usize {
        let Self { len, capacity, .. } = self;
        let extended = |forecast: Self, items: Items| {
            forecast.reserved(items.promised()).pushed(items.count).capacity
        };
        let len_of = |span| alloc::vec![(); len][bounds(span, len)].len();
        let appended = |count| self.reserved(count).capacity;
        match op {
            Op::Push(_)
            | Op::PushMut(_)
            | Op::Insert(..)
            | Op::InsertMut(..)
            | Op::WriteSpare(_) => appended(1),
            Op::PushMany(items) => self.pushed(items.count).capacity,
            Op::Extend(items) => extended(self, items),
            Op::Collect(items) => extended(Self { len: 0, capacity: 0, ..self }, items),
            Op::ExtendFromSlice(count)
            | Op::ExtendFromIntoIter(count)
            | Op::ExtendFromDrain(count)
            | Op::Append(count) => appended(count),
            Op::ExtendFromWithin(span) => appended(len_of(span)),
            Op::Resize(count, _) | Op::ResizeWith(count) => appended(count.saturating_sub(len)),
            Op::Reserve(room) | Op::TryReserve(room) => appended(room),
            Op::Splice(span, items, usage) => {
                let (removed, count) = (len_of(span), items.count);
                if usage.ending == Ending::Forgotten || count < removed {
                    return capacity;
                }
                let hinted = self.reserved(items.promised().saturating_sub(removed)).capacity;
                // Every slot is taken by the time a second growth is needed.
                let full = Self { len: hinted, capacity: hinted, ..self };
                full.reserved((len - removed + count).saturating_sub(hinted)).capacity
            }
            Op::ReserveExact(room) | Op::TryReserveExact(room) => capacity.max(len + room),
            Op::CloneFrom(count) => capacity.max(count),
            Op::ShrinkTo(count) => capacity.min(len.max(count)),
            Op::ShrinkToFit | Op::Cloned | Op::Rebox => len,
            Op::WithCapacity(count) | Op::Repeat(_, count) => count,
            Op::IntoIter(_) | Op::CloneIntoIter(_) => 0,
            // The other operations only remove elements.
            _ => capacity,
        }
    }
}
