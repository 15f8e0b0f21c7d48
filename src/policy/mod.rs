//! How far a full vector grows. The rules are pure arithmetic, and never allocate. Only [`Runtime`]
//! has state: it remembers a choice, which it may read from the environment.
//!
//! | To get | Use |
//! |---|---|
//! | a Go release's `append` | [`Go1_8`] to [`Go1_27`]; [`Era`] is the same as a run-time value |
//! | a Go element that holds pointers | [`WithPointers`] |
//! | a Go element of another size than the Rust one | [`ElementSize`] |
//! | one of Go's 32-bit targets, on any host | [`Arch32`] |
//! | a slice that Go 1.25 and later start on the stack | [`OnStack`], [`EscapesLate`] |
//! | Go's `bytes.Buffer` | [`BytesBuffer`] |
//! | another language's vector | [`RustStd`], [`LibStdCpp`], [`Java`], [`CPython`] |
//! | a plain factor | [`Factor`], [`SizeClassed`] |
//! | a larger first capacity | [`AtLeast`] |
//! | Go's formula with another threshold | [`Threshold`] |
//! | any of these by name, chosen when the program runs | [`Runtime`], [`Named`] |
//! | a rule of your own | [`GrowthPolicy`] |
//!
//! `WithPointers`, `ElementSize` and `Arch32` state facts about the Go program. When policies are
//! nested, all of them see these facts, so the three may be written at any depth. A vector of
//! `String` follows Go's `[]string` like this:
//!
//! ```
//! use govec::GoVec;
//! use govec::policy::{ElementSize, Go1_22, WithPointers};
//!
//! let mut words = GoVec::<String, WithPointers<ElementSize<16, Go1_22>>>::new();
//! let mut capacities = Vec::new();
//! for _ in 0..300 {
//!     words.push(String::new());
//!     capacities.push(words.capacity());
//! }
//! capacities.dedup();
//! # #[cfg(target_pointer_width = "64")]
//! assert!(capacities.ends_with(&[16, 32, 71, 143, 303]));
//! ```

mod adapters;
mod at_least;
mod baselines;
mod bytes_buffer;
mod catalogue;
mod era;
mod eras;
mod exact;
mod formula;
mod languages;
mod release;
mod rounding;
mod runtime;
mod stack;
mod word;

pub use self::adapters::{Arch32, ElementSize, Threshold, WithPointers};
pub use self::at_least::AtLeast;
pub use self::baselines::{Factor, SizeClassed};
pub use self::bytes_buffer::BytesBuffer;
pub use self::catalogue::{Named, ParsePolicyError, Start};
pub use self::era::Explanation;
pub use self::eras::*;
pub(crate) use self::exact::Exact;
pub use self::formula::Branch;
pub use self::languages::{CPython, Java, LibStdCpp, RustStd};
pub use self::release::{ParseEraError, Release};
pub use self::rounding::Block;
pub(crate) use self::runtime::Cause;
pub use self::runtime::Runtime;
#[cfg(feature = "internal-std-runtime")]
pub(crate) use self::runtime::Tuned;
#[cfg(feature = "std")]
#[doc(hidden)]
pub use self::runtime::own;
pub use self::stack::{EscapesLate, OnStack};
pub use self::word::Word;

/// A rule for the capacity of a vector that has run out of room.
///
/// A vector asks once per growth, only when `required > capacity`, and never for zero-sized
/// elements. No answer is unsafe: one below `required` is raised to it, and one above
/// `isize::MAX` bytes is lowered to that limit.
///
/// ```
/// use govec::policy::Growth;
/// use govec::{GoVec, GrowthPolicy};
///
/// struct Hundreds;
///
/// impl GrowthPolicy for Hundreds {
///     fn next_capacity(growth: Growth) -> usize {
///         growth.required.next_multiple_of(100)
///     }
/// }
///
/// let numbers: GoVec<u32, Hundreds> = (0..101).collect();
/// assert_eq!(numbers.capacity(), 200);
/// ```
pub trait GrowthPolicy {
    /// The capacity, in elements, to grow to.
    fn next_capacity(growth: Growth) -> usize;

    /// `growth` with the facts that this policy states about the element, as [`ElementSize`] does.
    ///
    /// A policy that wraps another forwards this, and calls it before it looks at the element.
    #[inline]
    fn restate(growth: Growth) -> Growth {
        growth
    }

    /// The era whose formula this policy follows, if any. It picks the wording of Go's panics, and
    /// lets [`simulate`](crate::simulate) tell the formula from the rounding.
    #[inline]
    fn go_era() -> Option<Era> {
        None
    }

    /// Whether the policy overrides [`specialized`](Self::specialized). The compiler then cannot work
    /// out any answer in advance, so inlining the question would gain nothing.
    #[doc(hidden)]
    const IS_CHOSEN_AT_RUN_TIME: bool = false;

    /// `F::of` for the policy that really answers. [`Runtime`] overrides this with the type of the
    /// policy that has been chosen, so that it runs the same compiled code as a vector that has
    /// that policy as its type.
    #[doc(hidden)]
    #[inline(always)]
    fn specialized<F: PerPolicy>() -> F::Item
    where
        Self: Sized,
    {
        F::of::<Self>()
    }
}

/// Something that is compiled once for each policy, such as a function that grows a block.
#[doc(hidden)]
pub trait PerPolicy {
    type Item;

    fn of<P: GrowthPolicy>() -> Self::Item;
}

/// The question put to a [`GrowthPolicy`].
///
/// ```
/// use govec::policy::{Go1_22, Growth, GrowthPolicy};
///
/// let one_more = Growth::new(64, 64, 65, 8);
/// assert_eq!(Go1_22::next_capacity(one_more), 128);
/// assert_eq!(Go1_22::next_capacity(one_more.with_pointers(true)), 143);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Growth {
    /// The length before the append.
    pub len: usize,
    /// The capacity before the append.
    pub capacity: usize,
    /// The length after the append.
    pub required: usize,
    /// The size of one element in bytes.
    pub element_size: usize,
    /// Whether the Go element holds a pointer. Rust cannot tell; see [`WithPointers`].
    pub has_pointers: bool,
    /// The word size of the Go target: this target's, unless [`Arch32`] says otherwise.
    pub word: Word,
    /// The threshold that replaces the era's own, if [`Threshold`] states one.
    pub(crate) threshold: Option<usize>,
}

impl Growth {
    /// A growth of elements that hold no pointers.
    #[inline]
    pub const fn new(len: usize, capacity: usize, required: usize, element_size: usize) -> Self {
        let word = Word::NATIVE;
        Self { len, capacity, required, element_size, has_pointers: false, word, threshold: None }
    }

    /// The same growth with [`has_pointers`](Self::has_pointers) set as given.
    #[inline]
    #[must_use]
    pub const fn with_pointers(self, has_pointers: bool) -> Self {
        Self { has_pointers, ..self }
    }

    /// The same growth on a Go target with this word size.
    #[inline]
    #[must_use]
    pub const fn with_word(self, word: Word) -> Self {
        Self { word, ..self }
    }

    /// The same growth with this threshold, if there is one.
    #[inline(always)]
    pub(crate) fn with_threshold(self, threshold: Option<usize>) -> Self {
        Self { threshold: threshold.or(self.threshold), ..self }
    }

    /// Whether the append needs no growth.
    #[inline(always)]
    const fn fits(self) -> bool {
        self.required <= self.capacity
    }

    /// Asks `P` once, and clamps its answer to at least `required` and at most `isize::MAX` bytes.
    /// `None` if `required` itself is past that limit.
    #[inline(always)]
    pub(crate) fn resolve<P: GrowthPolicy>(self) -> Option<usize> {
        if !fits_a_block(self.required, self.element_size) {
            return None;
        }
        Some(match P::next_capacity(self) {
            answer if answer < self.required => self.required,
            answer if fits_a_block(answer, self.element_size) => answer,
            _ => max_capacity(self.element_size),
        })
    }
}

/// Whether one block can hold this many elements. Multiplying is quicker than dividing by a size that
/// is not a constant.
#[inline(always)]
pub(crate) const fn fits_a_block(count: usize, element_size: usize) -> bool {
    let (bytes, overflows) = count.overflowing_mul(element_size);
    !overflows && bytes <= isize::MAX as usize
}

/// The most elements of this size that one block can hold.
#[inline]
pub(crate) const fn max_capacity(element_size: usize) -> usize {
    match (isize::MAX as usize).checked_div(element_size) {
        Some(count) => count,
        None => usize::MAX,
    }
}
