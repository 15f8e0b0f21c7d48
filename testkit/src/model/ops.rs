//! Every mutating operation: what it does to either vector, and which capacity it should leave.

use std::alloc::Layout;
use std::mem::take;
use std::ptr::NonNull;

use arbitrary::Arbitrary;
use govec::allocator::ConstAllocator;
use govec::allocator_api2::boxed::Box;
use govec::{GoVec, govec};

use super::inputs::{Count, Ending, Index, Items, Mask, Room, Span, Usage, note};
use super::policies::{Chosen, Policy};
use crate::elements::{Element, keys};
use crate::faults::Site;

#[derive(Arbitrary, Clone, Copy, Debug)]
pub enum Op {
    Push(u8),
    PushMut(u8),
    PushMany(Items),
    Insert(Index, u8),
    InsertMut(Index, u8),
    WriteSpare(u8),
    Extend(Items),
    ExtendFromSlice(Items),
    ExtendFromWithin(Span),
    ExtendFromIntoIter(Items),
    ExtendFromDrain(Items),
    Append(Items),
    Resize(Count, u8),
    ResizeWith(Count),
    Splice(Span, Items, Usage),
    Pop,
    PopIf(Mask),
    Remove(Index),
    SwapRemove(Index),
    Truncate(Index),
    Clear,
    SplitOff(Index),
    Retain(Mask),
    RetainMut(Mask),
    DedupBy(Mask),
    DedupByKey,
    Drain(Span, Usage),
    ExtractIf(Span, Mask, Usage),
    Reserve(Room),
    ReserveExact(Room),
    TryReserve(Room),
    TryReserveExact(Room),
    ShrinkTo(Count),
    ShrinkToFit,
    Clone,
    CloneFrom(Items),
    WithCapacity(Count),
    Repeat(u8, Count),
    Collect(Items),
    Rebox,
    IntoIter(Usage),
    CloneIntoIter(Usage),
}

/// One of the two vectors.
pub trait Side<T>: Sized {
    /// Applies `op`, and records each of its results in `seen`.
    fn apply(&mut self, op: Op, seen: &mut Vec<usize>);
}

/// What the two spell differently.
trait Rebox: Sized {
    /// Into a boxed slice and back.
    fn rebox(self) -> Self;

    /// Runs `forget`, which leaks the block, and then frees the block.
    fn reclaiming(self, forget: impl FnOnce(Self));
}

impl<T> Rebox for Vec<T> {
    fn rebox(self) -> Self {
        self.into_boxed_slice().into_vec()
    }

    fn reclaiming(mut self, forget: impl FnOnce(Self)) {
        let (start, capacity) = (self.as_mut_ptr(), self.capacity());
        forget(self);
        // SAFETY: the block was leaked, and with a length of 0 no element is touched.
        drop(unsafe { Self::from_raw_parts(start, 0, capacity) });
    }
}

impl<T, A: ConstAllocator> Rebox for GoVec<T, Chosen, A> {
    fn rebox(self) -> Self {
        let (elements, allocator) = Box::into_raw_with_allocator(self.into_boxed_slice_in());
        let (start, len) = (elements.cast::<T>(), elements.len());
        // SAFETY: the box held exactly `len` elements in a block of `allocator`. A vector never
        // frees an empty block, so that is done here.
        unsafe {
            if len * size_of::<T>() == 0 {
                allocator.deallocate(NonNull::new_unchecked(start).cast(), Layout::new::<[T; 0]>());
                return Self::from_raw_parts_in(std::ptr::dangling_mut(), len, len, allocator);
            }
            Self::from_raw_parts_in(start, len, len, allocator)
        }
    }

    fn reclaiming(mut self, forget: impl FnOnce(Self)) {
        let (start, capacity) = (self.as_mut_ptr(), self.capacity());
        forget(self);
        // SAFETY: the block was leaked, and with a length of 0 no element is touched.
        drop(unsafe { Self::from_raw_parts_in(start, 0, capacity, A::NEW) });
    }
}

macro_rules! apply {
    ($repeat:ident) => {
        fn apply(&mut self, op: Op, seen: &mut Vec<usize>) {
            let len = self.len();
            let plain = |items: Items| -> Vec<T> { keys_of(items).map(T::new).collect() };
            let same_kind = |items: Items| {
                let mut other = Self::with_capacity(items.count.get());
                keys_of(items).for_each(|key| other.push(T::new(key)));
                other
            };
            match op {
                Op::Push(key) => self.push(T::new(key)),
                Op::PushMut(key) => seen.push(self.push_mut(T::new(key)).key().into()),
                Op::PushMany(items) => items.iter().for_each(|item| self.push(item)),
                Op::Insert(at, key) => self.insert(at.within(len), T::new(key)),
                Op::InsertMut(at, key) => seen.push(self.insert_mut(at.within(len), T::new(key)).key().into()),
                Op::WriteSpare(key) => {
                    self.reserve(1);
                    self.spare_capacity_mut()[0].write(T::new(key));
                    // SAFETY: the slot after the last element was just written.
                    unsafe { self.set_len(len + 1) };
                }
                Op::Extend(items) if items.is_erased() => self.extend(erased(&mut items.iter::<T>())),
                Op::Extend(items) => self.extend(items.iter::<T>()),
                Op::ExtendFromSlice(items) => self.extend_from_slice(&plain(items)),
                Op::ExtendFromWithin(span) => self.extend_from_within(span.within(len)),
                Op::ExtendFromIntoIter(items) => self.extend(same_kind(items)),
                Op::ExtendFromDrain(items) => {
                    let mut other = same_kind(items);
                    self.extend(other.drain(..));
                    seen.push(other.len());
                }
                Op::Append(items) => {
                    let mut other = same_kind(items);
                    self.append(&mut other);
                    seen.extend([other.len(), other.capacity()]);
                }
                Op::Resize(count, key) => self.resize(count.get(), T::new(key)),
                Op::ResizeWith(count) => self.resize_with(count.get(), || {
                    Site::Closure.pass();
                    seen.push(0);
                    T::new(seen.len() as u8)
                }),
                Op::Splice(span, items, usage) if items.is_erased() => {
                    usage.both_ways(self.splice(span.within(len), erased(&mut items.iter())), seen);
                }
                Op::Splice(span, items, usage) => usage.both_ways(self.splice(span.within(len), items.iter()), seen),
                Op::Pop => note(seen, self.pop()),
                Op::PopIf(mask) => note(seen, self.pop_if(|last| mask.accepts(last))),
                Op::Remove(at) => note(seen, Some(self.remove(at.within(len)))),
                Op::SwapRemove(at) => note(seen, Some(self.swap_remove(at.within(len)))),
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
                Op::Drain(span, usage) => usage.both_ways(self.drain(span.within(len)), seen),
                Op::ExtractIf(span, mask, usage) => {
                    usage.forwards(self.extract_if(span.within(len), |element| mask.accepts(element)), seen);
                }
                Op::Reserve(room) => self.reserve(room.get()),
                Op::ReserveExact(room) => self.reserve_exact(room.get()),
                Op::TryReserve(room) => seen.push(self.try_reserve(room.get()).is_ok().into()),
                Op::TryReserveExact(room) => seen.push(self.try_reserve_exact(room.get()).is_ok().into()),
                Op::ShrinkTo(count) => self.shrink_to(count.get()),
                Op::ShrinkToFit => self.shrink_to_fit(),
                Op::Clone => *self = self.clone(),
                Op::CloneFrom(items) => self.clone_from(&same_kind(items)),
                Op::WithCapacity(count) => *self = Self::with_capacity(count.get()),
                Op::Repeat(key, count) => *self = $repeat![T::new(key); count.get()],
                Op::Collect(items) => *self = items.iter().collect(),
                Op::Rebox => *self = take(self).rebox(),
                Op::IntoIter(usage) if usage.ending == Ending::Forget => {
                    take(self).reclaiming(|vec| usage.both_ways(vec.into_iter(), seen));
                }
                Op::IntoIter(usage) => usage.both_ways(take(self).into_iter(), seen),
                Op::CloneIntoIter(usage) => {
                    let mut items = take(self).into_iter();
                    note(seen, items.next());
                    let mut copy = items.clone();
                    usage.both_ways(copy.by_ref(), seen);
                    seen.extend(keys(items.as_slice()).into_iter().map(usize::from));
                }
            }
        }
    };
}

fn erased<T>(items: &mut impl Iterator<Item = T>) -> &mut dyn Iterator<Item = T> {
    items
}

fn keys_of(items: Items) -> impl Iterator<Item = u8> {
    (0..items.count.get()).map(|key| key as u8)
}

impl<T: Element> Side<T> for Vec<T> {
    apply!(vec);
}

impl<T: Element, A: ConstAllocator + Clone> Side<T> for GoVec<T, Chosen, A> {
    apply!(govec);
}

/// A vector's length and capacity, followed through appends by the reference.
#[derive(Clone, Copy)]
pub struct Shape {
    pub policy: Policy,
    pub element_size: usize,
    pub len: usize,
    pub capacity: usize,
}

impl Shape {
    fn reserved(self, additional: usize) -> Self {
        let Self { policy, element_size, len, capacity } = self;
        match len + additional {
            need if need <= capacity => self,
            need => Self {
                capacity: policy.expected(len, capacity, need, element_size).max(need),
                ..self
            },
        }
    }

    fn pushed(self, count: usize) -> Self {
        (0..count).fold(self, |shape, _| Self { len: shape.len + 1, ..shape.reserved(1) })
    }

    /// The capacity after `op`, if it neither panics nor fails, and the element is not zero-sized.
    pub fn capacity_after(self, op: Op) -> usize {
        let Self { len, capacity, .. } = self;
        let extended = |shape: Self, items: Items| {
            shape.reserved(items.promised()).pushed(items.count.get()).capacity
        };
        let appended = |count| self.reserved(count).capacity;
        match op {
            Op::Push(_)
            | Op::PushMut(_)
            | Op::Insert(..)
            | Op::InsertMut(..)
            | Op::WriteSpare(_) => appended(1),
            Op::PushMany(items) => self.pushed(items.count.get()).capacity,
            Op::Extend(items) => extended(self, items),
            Op::Collect(items) => extended(Self { len: 0, capacity: 0, ..self }, items),
            Op::ExtendFromSlice(items)
            | Op::ExtendFromIntoIter(items)
            | Op::ExtendFromDrain(items)
            | Op::Append(items) => appended(items.count.get()),
            Op::ExtendFromWithin(span) => appended(span.len_within(len)),
            Op::Resize(count, _) | Op::ResizeWith(count) => {
                appended(count.get().saturating_sub(len))
            }
            Op::Reserve(room) | Op::TryReserve(room) => appended(room.get()),
            Op::Splice(span, items, usage) => {
                let (removed, count) = (span.len_within(len), items.count.get());
                if usage.ending == Ending::Forget || count < removed {
                    return capacity;
                }
                let hinted = self.reserved(items.promised().saturating_sub(removed)).capacity;
                // Every slot is taken by the time a second growth is needed.
                let full = Self { len: hinted, capacity: hinted, ..self };
                full.reserved((len - removed + count).saturating_sub(hinted)).capacity
            }
            Op::ReserveExact(room) | Op::TryReserveExact(room) => capacity.max(len + room.get()),
            Op::CloneFrom(items) => capacity.max(items.count.get()),
            Op::ShrinkTo(count) => capacity.min(len.max(count.get())),
            Op::ShrinkToFit | Op::Clone | Op::Rebox => len,
            Op::WithCapacity(count) | Op::Repeat(_, count) => count.get(),
            Op::IntoIter(_) | Op::CloneIntoIter(_) => 0,
            Op::Pop
            | Op::PopIf(_)
            | Op::Remove(_)
            | Op::SwapRemove(_)
            | Op::Truncate(_)
            | Op::Clear
            | Op::SplitOff(_)
            | Op::Retain(_)
            | Op::RetainMut(_)
            | Op::DedupBy(_)
            | Op::DedupByKey
            | Op::Drain(..)
            | Op::ExtractIf(..) => capacity,
        }
    }
}

impl Op {
    pub fn can_return_an_error(self) -> bool {
        matches!(self, Self::TryReserve(_) | Self::TryReserveExact(_))
    }

    /// Whether it may have changed the vector before it asks for memory.
    pub fn may_stop_halfway(self) -> bool {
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
