//! The steps of a program, and of a sequence of allocator calls.

use core::ops::Bound;

/// The elements of a [`Program`](super::Program)'s vectors. All but the first two count their drops.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum ElementType {
    OneByte,
    ThreeBytes,
    EightBytes,
    TwentyFourBytes,
    /// 64 bytes, aligned to 64.
    OverAligned,
    ZeroSized,
}

/// One step of a [`Program`](super::Program): a call of the vector's method of that name, unless it says otherwise.
///
/// A `u8` is the key of a new element, and a `usize` is a number of elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Op {
    Push(u8),
    PushMut(u8),
    /// `push`, once for each item.
    PushMany(Items),
    Insert(Index, u8),
    InsertMut(Index, u8),
    /// Appends an element through `spare_capacity_mut`.
    WriteSpare(u8),
    Extend(Items),
    ExtendFromSlice(usize),
    ExtendFromWithin(Span),
    /// `extend` with another vector.
    ExtendFromIntoIter(usize),
    /// `extend` with another vector's `drain`.
    ExtendFromDrain(usize),
    Append(usize),
    Resize(usize, u8),
    ResizeWith(usize),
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
    Reserve(usize),
    ReserveExact(usize),
    TryReserve(usize),
    TryReserveExact(usize),
    ShrinkTo(usize),
    ShrinkToFit,
    /// Replaces the vector with its clone.
    Cloned,
    CloneFrom(usize),
    /// Replaces the vector with a new one of this capacity.
    WithCapacity(usize),
    /// Replaces the vector with `govec![element; count]`.
    Repeat(u8, usize),
    /// Replaces the vector with the collected items.
    Collect(Items),
    /// Into a boxed slice and back.
    Rebox,
    IntoIter(Usage),
    /// Calls `into_iter`, takes one item, and then uses a clone of the iterator.
    CloneIntoIter(Usage),
}

/// An index relative to the vector's length, so that it means the same whatever that length is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Index {
    /// This percentage of the length, rounded down.
    Percent(u8),
    /// One more than the length.
    PastEnd,
    /// `usize::MAX`.
    UsizeMax,
}

/// A range, which need not be valid.
pub type Span = (Bound<Index>, Bound<Index>);

/// A predicate. It accepts an element if bit number `key % 8` is set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mask(pub u8);

/// An iterator over new elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Items {
    /// How many elements it yields.
    pub count: usize,
    /// The key of the first element. Each further key is one higher.
    pub first_key: u8,
    /// What its `size_hint` says.
    pub hint: Hint,
}

/// What an iterator says about its length.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Hint {
    /// The exact number of items left.
    Exact,
    /// `(0, None)`.
    Silent,
    /// At least half of what is left.
    Half,
    /// Exactly this many, whatever is left.
    Stubborn(usize),
    /// At least this many, whatever is left.
    // A lower bound above the upper bound is tested only in tests/vec/hazards, because a debug build of
    // std panics on it.
    Boastful(usize),
}

/// How one of the vector's iterators is used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Usage {
    /// The calls that are made first.
    pub pulls: [Pull; 3],
    /// How the iterator is finished after those calls.
    pub ending: Ending,
}

/// A call of the iterator's method of that name, or none.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Pull {
    Nothing,
    Next,
    NextBack,
    Nth(usize),
    NthBack(usize),
}

/// What becomes of an iterator: `drop`, `mem::forget`, `for_each`, `count` or `last`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Ending {
    Dropped,
    Forgotten,
    Exhausted,
    Counted,
    Last,
}

/// One step of [`Calls`](super::Calls). There are four slots, numbered modulo 4, and each holds a block or none.
/// Beside them is the *crowd*, a row of as many more slots as the steps ask for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Call {
    /// Allocates a block for an empty slot, or else grows or shrinks the slot's block.
    Request { slot: u8, size: usize, align: usize, zeroed: bool },
    /// Deallocates the slot's block, if it has one.
    Free { slot: u8 },
    /// A `Request` for each of the crowd's first `count` slots.
    RequestMany { count: usize, size: usize, align: usize, zeroed: bool },
    /// Deallocates the block in every n-th slot of the crowd, the last one first.
    FreeMany { every: usize },
    /// Deallocates the block in every n-th slot of the crowd, and then allocates them all again.
    Recycle { every: usize },
}
