//! What each operation does, written once for both vectors.

use alloc::vec::Vec;
use core::alloc::Layout;
use core::mem::{replace, take};
use core::ptr::{self, NonNull};

use allocator_api2::boxed::Box;

use super::arguments::{Carrier, OwningFeed, bounds, record};
use super::elements::{Element, keys};
use super::faults::Site;
use super::rig::{Ours, Rig};
use crate::allocator::Allocator;
use crate::check::steps::{Ending, Op};
use crate::{GoVec, GrowthPolicy};

fn elements<T: Element>(count: usize) -> impl Iterator<Item = T> {
    (0..count).map(|key| T::new(key as u8))
}

/// Evaluates `$body` with the items in their [`Carrier`]. `$vector_of` makes a vector of a length.
macro_rules! carried {
    ($items:ident, $vector_of:ident, |$carried:ident| $body:expr) => {{
        let (mut feed, count) = ($items.iter::<T>(), $items.count);
        macro_rules! by {
            ($iterator:expr) => {{
                let $carried = $iterator;
                $body
            }};
        }
        match $items.carrier() {
            Carrier::Plain => by!(feed),
            Carrier::Owning => by!(OwningFeed(&mut feed, [])),
            Carrier::AsLargeAsIntoIter => by!(OwningFeed(&mut feed, [0; 3])),
            Carrier::Trusted => by!(feed.trusted(count)),
            Carrier::Option => by!(feed.next().into_iter()),
            Carrier::IntoIter => {
                let mut rest = $vector_of(count + 1).into_iter();
                rest.next();
                by!(rest)
            }
        }
    }};
}

/// The operations that are written alike for both vectors. `$with_room` makes a vector of a capacity,
/// and `$collect` one of an iterator's items.
macro_rules! apply_alike {
    ($vec:ident, $op:ident, $seen:ident, $with_room:expr, $collect:expr) => {{
        let (len, vec, seen, with_room) = ($vec.len(), $vec, $seen, $with_room);
        let same_kind = |count| {
            let mut other = with_room(count);
            elements(count).for_each(|element| other.push(element));
            other
        };
        match $op {
            Op::Push(key) => vec.push(T::new(key)),
            Op::PushMany(items) => items.iter().for_each(|item| vec.push(item)),
            Op::Insert(at, key) => vec.insert(at.within(len), T::new(key)),
            Op::WriteSpare(key) => {
                vec.reserve(1);
                vec.spare_capacity_mut()[0].write(T::new(key));
                // SAFETY: the slot after the last element was just written.
                unsafe { vec.set_len(len + 1) };
            }
            Op::Extend(items) => carried!(items, same_kind, |items| vec.extend(items)),
            Op::ExtendFromSlice(count) => vec.extend_from_slice(&Vec::from_iter(elements(count))),
            Op::ExtendFromWithin(span) => vec.extend_from_within(bounds(span, len)),
            Op::ExtendFromIntoIter(count) => vec.extend(same_kind(count)),
            Op::ExtendFromDrain(count) => {
                let mut other = same_kind(count);
                vec.extend(other.drain(..));
                seen.push(other.len());
            }
            Op::Append(count) => {
                let mut other = same_kind(count);
                vec.append(&mut other);
                seen.extend([other.len(), other.capacity()]);
            }
            Op::Resize(count, key) => vec.resize(count, T::new(key)),
            Op::ResizeWith(count) => vec.resize_with(count, || {
                Site::Closure.pass();
                seen.push(0);
                T::new(seen.len() as u8)
            }),
            Op::Splice(span, items, usage) => {
                usage.consume(vec.splice(bounds(span, len), items.iter()), seen)
            }
            Op::Pop => record(seen, vec.pop()),
            Op::PopIf(mask) => record(seen, vec.pop_if(|last| mask.accepts(last))),
            Op::Remove(at) => record(seen, Some(vec.remove(at.within(len)))),
            Op::SwapRemove(at) => record(seen, Some(vec.swap_remove(at.within(len)))),
            Op::Truncate(at) => vec.truncate(at.within(len)),
            Op::Clear => vec.clear(),
            Op::SplitOff(at) => {
                let tail = vec.split_off(at.within(len));
                seen.extend(keys(&tail).into_iter().map(usize::from).chain([tail.capacity()]));
            }
            Op::Retain(mask) => vec.retain(|element| {
                seen.push(element.key().into());
                mask.accepts(element)
            }),
            Op::RetainMut(mask) => vec.retain_mut(|element| {
                *element = T::new(element.key().wrapping_add(1));
                mask.accepts(element)
            }),
            Op::DedupBy(mask) => vec.dedup_by(|element, previous| {
                seen.extend([element.key(), previous.key()].map(usize::from));
                mask.accepts(element)
            }),
            Op::DedupByKey => vec.dedup_by_key(|element| {
                Site::Closure.pass();
                element.key() / 3
            }),
            Op::Drain(span, usage) => usage.consume(vec.drain(bounds(span, len)), seen),
            Op::ExtractIf(span, mask, usage) => {
                let extracted = vec.extract_if(bounds(span, len), |element| mask.accepts(element));
                usage.consume_forward(extracted, seen);
            }
            Op::Reserve(room) => vec.reserve(room),
            Op::ReserveExact(room) => vec.reserve_exact(room),
            Op::TryReserve(room) => seen.push(vec.try_reserve(room).is_ok().into()),
            Op::TryReserveExact(room) => seen.push(vec.try_reserve_exact(room).is_ok().into()),
            Op::ShrinkTo(count) => vec.shrink_to(count),
            Op::ShrinkToFit => vec.shrink_to_fit(),
            Op::Cloned => *vec = vec.clone(),
            Op::CloneFrom(count) => vec.clone_from(&same_kind(count)),
            Op::WithCapacity(count) => *vec = with_room(count),
            Op::Collect(items) => carried!(items, same_kind, |items| *vec = $collect(items)),
            Op::IntoIter(usage) if usage.ending == Ending::Forgotten => {
                // Only a reference to the iterator is forgotten. Forgetting the iterator would leak
                // the block.
                usage.consume(replace(vec, with_room(0)).into_iter().by_ref(), seen);
            }
            Op::IntoIter(usage) => usage.consume(replace(vec, with_room(0)).into_iter(), seen),
            Op::CloneIntoIter(usage) => {
                let mut items = replace(vec, with_room(0)).into_iter();
                record(seen, items.next());
                let mut copy = items.clone();
                usage.consume(copy.by_ref(), seen);
                seen.extend(keys(items.as_slice()).into_iter().map(usize::from));
            }
            Op::PushMut(_) | Op::InsertMut(..) | Op::Repeat(..) | Op::Rebox => unreachable!(),
        }
    }};
}

/// Applies `op`, and records each of its results in `seen`.
pub(super) fn to_std<T: Element>(vec: &mut Vec<T>, op: Op, seen: &mut Vec<usize>) {
    let len = vec.len();
    // The oldest Rust that we support has neither `push_mut` nor `insert_mut`.
    let mut insert = |index, key| {
        vec.insert(index, T::new(key));
        seen.push(vec[index].key().into());
    };
    match op {
        Op::PushMut(key) => insert(len, key),
        Op::InsertMut(at, key) => insert(at.within(len), key),
        Op::Repeat(key, count) => *vec = alloc::vec![T::new(key); count],
        Op::Rebox => *vec = take(vec).into_boxed_slice().into_vec(),
        _ => apply_alike!(vec, op, seen, Vec::with_capacity, Vec::from_iter),
    }
}

/// [`to_std`], for a `GoVec`.
pub(super) fn to_ours<T: Element, S: Rig>(
    vec: &mut Ours<T, S>,
    op: Op,
    rig: &S,
    seen: &mut Vec<usize>,
) {
    let with_room = |capacity| Ours::<T, S>::with_capacity_in(capacity, rig.allocator());
    match op {
        Op::PushMut(key) => seen.push(vec.push_mut(T::new(key)).key().into()),
        Op::InsertMut(at, key) => {
            seen.push(vec.insert_mut(at.within(vec.len()), T::new(key)).key().into());
        }
        Op::Repeat(key, count) => *vec = rig.repeat(T::new(key), count),
        Op::Rebox => *vec = rebox(replace(vec, with_room(0))),
        _ => apply_alike!(vec, op, seen, with_room, |items| rig.collect(items)),
    }
}

/// Into a boxed slice and back.
fn rebox<T, P: GrowthPolicy, A: Allocator>(vec: GoVec<T, P, A>) -> GoVec<T, P, A> {
    let (elements, allocator) = Box::into_raw_with_allocator(vec.into_boxed_slice_in());
    let (start, len) = (elements.cast::<T>(), elements.len());
    // SAFETY: the box held exactly `len` elements in a block of `allocator`, and has given them up.
    // A box of no bytes still owns a block, which a vector would never free, so it is freed here.
    unsafe {
        if len * size_of::<T>() == 0 {
            allocator.deallocate(NonNull::new_unchecked(start).cast(), Layout::new::<[T; 0]>());
            return GoVec::from_raw_parts_in(ptr::dangling_mut(), len, len, allocator);
        }
        GoVec::from_raw_parts_in(start, len, len, allocator)
    }
}

impl Op {
    pub(super) fn can_return_an_error(self) -> bool {
        matches!(self, Self::TryReserve(_) | Self::TryReserveExact(_))
    }

    /// Whether the operation may already have changed the vector when it asks for memory.
    pub(super) fn may_stop_halfway(self) -> bool {
        matches!(
            self,
            Self::PushMany(_)
                | Self::Extend(_)
                | Self::Splice(..)
                | Self::CloneFrom(_)
                | Self::Rebox
                | Self::CloneIntoIter(_)
        )
    }
}
