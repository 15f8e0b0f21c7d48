//! What each operation does, written once for both vectors.

use alloc::vec::Vec;
use core::alloc::Layout;
use core::mem::replace;
use core::ptr::{self, NonNull};

use allocator_api2::boxed::Box;

use super::arguments::{Carrier, Owner, bounds, record};
use super::elements::{Element, keys};
use super::faults::Site;
use super::{Ours, Subject};
use crate::allocator::Allocator;
use crate::check::op::{Ending, Op};

/// What the model needs of a vector, implemented for `GoVec` and for std's `Vec`. `Maker` is what it
/// takes to create another vector of the type: the [`Subject`], or `()` for `Vec`. The methods after
/// [`apply`](Self::apply) are the operations that the two types write differently.
pub(super) trait Side<T, Maker>: Sized {
    /// Applies `op`, and records each of its results in `seen`.
    fn apply(&mut self, op: Op, maker: &Maker, seen: &mut Vec<usize>);

    fn with_room(maker: &Maker, capacity: usize) -> Self;
    fn repeated(maker: &Maker, element: T, count: usize) -> Self;
    fn collected(maker: &Maker, items: impl Iterator<Item = T>) -> Self;
    fn pushed(&mut self, element: T) -> &mut T;
    fn inserted(&mut self, index: usize, element: T) -> &mut T;

    /// Into a boxed slice and back.
    fn rebox(self) -> Self;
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
            Carrier::Owning => by!(Owner(&mut feed, [])),
            Carrier::AsLargeAsIntoIter => by!(Owner(&mut feed, [0; 3])),
            Carrier::Trusted => by!((0..count).map(|_| feed.next().expect("it has that many"))),
            Carrier::Option => by!(feed.next().into_iter()),
            Carrier::IntoIter => {
                let mut rest = $vector_of(count + 1).into_iter();
                rest.next();
                by!(rest)
            }
        }
    }};
}

macro_rules! apply {
    ($maker:ty) => {
        fn apply(&mut self, op: Op, maker: &$maker, seen: &mut Vec<usize>) {
            let len = self.len();
            let elements = |count: usize| (0..count).map(|key| T::new(key as u8));
            let take = |vec: &mut Self| replace(vec, Self::with_room(maker, 0));
            let same_kind = |count| {
                let mut other = Self::with_room(maker, count);
                elements(count).for_each(|element| other.push(element));
                other
            };
            match op {
                Op::Push(key) => self.push(T::new(key)),
                Op::PushMut(key) => {
                    seen.push(Side::<T, $maker>::pushed(self, T::new(key)).key().into())
                }
                Op::PushMany(items) => items.iter().for_each(|item| self.push(item)),
                Op::Insert(at, key) => self.insert(at.within(len), T::new(key)),
                Op::InsertMut(at, key) => {
                    let inserted = Side::<T, $maker>::inserted(self, at.within(len), T::new(key));
                    seen.push(inserted.key().into());
                }
                Op::WriteSpare(key) => {
                    self.reserve(1);
                    self.spare_capacity_mut()[0].write(T::new(key));
                    // SAFETY: the slot after the last element was just written.
                    unsafe { self.set_len(len + 1) };
                }
                Op::Extend(items) => carried!(items, same_kind, |items| self.extend(items)),
                Op::ExtendFromSlice(count) => {
                    self.extend_from_slice(&Vec::from_iter(elements(count)))
                }
                Op::ExtendFromWithin(span) => self.extend_from_within(bounds(span, len)),
                Op::ExtendFromIntoIter(count) => self.extend(same_kind(count)),
                Op::ExtendFromDrain(count) => {
                    let mut other = same_kind(count);
                    self.extend(other.drain(..));
                    seen.push(other.len());
                }
                Op::Append(count) => {
                    let mut other = same_kind(count);
                    self.append(&mut other);
                    seen.extend([other.len(), other.capacity()]);
                }
                Op::Resize(count, key) => self.resize(count, T::new(key)),
                Op::ResizeWith(count) => self.resize_with(count, || {
                    Site::Closure.pass();
                    seen.push(0);
                    T::new(seen.len() as u8)
                }),
                Op::Splice(span, items, usage) => {
                    usage.consume(self.splice(bounds(span, len), items.iter()), seen)
                }
                Op::Pop => record(seen, self.pop()),
                Op::PopIf(mask) => record(seen, self.pop_if(|last| mask.accepts(last))),
                Op::Remove(at) => record(seen, Some(self.remove(at.within(len)))),
                Op::SwapRemove(at) => record(seen, Some(self.swap_remove(at.within(len)))),
                Op::Truncate(at) => self.truncate(at.within(len)),
                Op::Clear => self.clear(),
                Op::SplitOff(at) => {
                    let tail = self.split_off(at.within(len));
                    seen.extend(keys(&tail).into_iter().map(usize::from).chain([tail.capacity()]));
                }
                Op::Retain(mask) => self.retain(|element| {
                    seen.push(element.key().into());
                    mask.accepts(element)
                }),
                Op::RetainMut(mask) => self.retain_mut(|element| {
                    *element = T::new(element.key().wrapping_add(1));
                    mask.accepts(element)
                }),
                Op::DedupBy(mask) => self.dedup_by(|element, previous| {
                    seen.extend([element.key(), previous.key()].map(usize::from));
                    mask.accepts(element)
                }),
                Op::DedupByKey => self.dedup_by_key(|element| {
                    Site::Closure.pass();
                    element.key() / 3
                }),
                Op::Drain(span, usage) => usage.consume(self.drain(bounds(span, len)), seen),
                Op::ExtractIf(span, mask, usage) => {
                    usage.consume_forward(
                        self.extract_if(bounds(span, len), |element| mask.accepts(element)),
                        seen,
                    );
                }
                Op::Reserve(room) => self.reserve(room),
                Op::ReserveExact(room) => self.reserve_exact(room),
                Op::TryReserve(room) => seen.push(self.try_reserve(room).is_ok().into()),
                Op::TryReserveExact(room) => seen.push(self.try_reserve_exact(room).is_ok().into()),
                Op::ShrinkTo(count) => self.shrink_to(count),
                Op::ShrinkToFit => self.shrink_to_fit(),
                Op::Cloned => *self = self.clone(),
                Op::CloneFrom(count) => self.clone_from(&same_kind(count)),
                Op::WithCapacity(count) => *self = Self::with_room(maker, count),
                Op::Repeat(key, count) => *self = Self::repeated(maker, T::new(key), count),
                Op::Collect(items) => {
                    carried!(items, same_kind, |items| *self = Self::collected(maker, items))
                }
                Op::Rebox => *self = Side::<T, $maker>::rebox(take(self)),
                Op::IntoIter(usage) if usage.ending == Ending::Forgotten => {
                    // Only a reference to the iterator is forgotten. Forgetting the iterator would leak
                    // the block.
                    usage.consume(take(self).into_iter().by_ref(), seen);
                }
                Op::IntoIter(usage) => usage.consume(take(self).into_iter(), seen),
                Op::CloneIntoIter(usage) => {
                    let mut items = take(self).into_iter();
                    record(seen, items.next());
                    let mut copy = items.clone();
                    usage.consume(copy.by_ref(), seen);
                    seen.extend(keys(items.as_slice()).into_iter().map(usize::from));
                }
            }
        }
    };
}

impl<T: Element> Side<T, ()> for Vec<T> {
    apply!(());

    fn with_room((): &(), capacity: usize) -> Self {
        Self::with_capacity(capacity)
    }

    fn repeated((): &(), element: T, count: usize) -> Self {
        alloc::vec![element; count]
    }

    fn collected((): &(), items: impl Iterator<Item = T>) -> Self {
        items.collect()
    }

    // The oldest Rust that we support has neither `push_mut` nor `insert_mut`.
    fn pushed(&mut self, element: T) -> &mut T {
        self.inserted(self.len(), element)
    }

    fn inserted(&mut self, index: usize, element: T) -> &mut T {
        self.insert(index, element);
        &mut self[index]
    }

    fn rebox(self) -> Self {
        self.into_boxed_slice().into_vec()
    }
}

impl<T: Element, S: Subject> Side<T, S> for Ours<T, S> {
    apply!(S);

    fn with_room(subject: &S, capacity: usize) -> Self {
        Self::with_capacity_in(capacity, subject.allocator())
    }

    fn repeated(subject: &S, element: T, count: usize) -> Self {
        subject.repeat(element, count)
    }

    fn collected(subject: &S, items: impl Iterator<Item = T>) -> Self {
        subject.collect(items)
    }

    fn pushed(&mut self, element: T) -> &mut T {
        self.push_mut(element)
    }

    fn inserted(&mut self, index: usize, element: T) -> &mut T {
        self.insert_mut(index, element)
    }

    fn rebox(self) -> Self {
        let (elements, allocator) = Box::into_raw_with_allocator(self.into_boxed_slice_in());
        let (start, len) = (elements.cast::<T>(), elements.len());
        // SAFETY: the box held exactly `len` elements in a block of `allocator`, and has given them up.
        // A box of no bytes still owns a block, which a vector would never free, so it is freed here.
        unsafe {
            if len * size_of::<T>() == 0 {
                allocator.deallocate(NonNull::new_unchecked(start).cast(), Layout::new::<[T; 0]>());
                return Self::from_raw_parts_in(ptr::dangling_mut(), len, len, allocator);
            }
            Self::from_raw_parts_in(start, len, len, allocator)
        }
    }
}

impl Op {
    #[doc(hidden)]
    pub fn can_return_an_error(self) -> bool {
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
