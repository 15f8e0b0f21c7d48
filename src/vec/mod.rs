//! [`GoVec`] and its iterators, laid out as `std::vec` is.

// Rustdoc lists methods in the order of these modules, so the blank lines keep rustfmt from sorting.
mod construct;

mod access;

mod capacity;

mod append;

mod edit;

mod filter;

mod bounds;
mod compare;
mod convert;
mod drain;
mod extend;
mod extract_if;
mod gap;
mod into_iter;
#[cfg(feature = "std")]
mod io;
mod loan;
mod ownership;
mod specialize;
mod splice;
mod unyielded;
mod vacant;

use core::marker::PhantomData;
use core::mem::needs_drop;
use core::ptr;

use allocator_api2::alloc::{Allocator, Global};

#[cfg(feature = "rayon")]
pub(crate) use self::bounds::checked_range;
pub use self::drain::Drain;
pub use self::extract_if::ExtractIf;
pub use self::into_iter::IntoIter;
pub use self::splice::Splice;
use crate::policy::{Go1_22, GrowthPolicy};
use crate::raw::{Buffer, Ending, Notice};

/// A contiguous growable array, like std's `Vec`, whose capacity follows the policy `P`.
///
/// ```
/// use govec::{GoVec, policy::Go1_17};
///
/// let mut numbers = GoVec::<u64, Go1_17>::with_capacity(1024);
/// numbers.extend(0..1025);
/// assert_eq!(numbers.capacity(), 1280);
/// ```
///
/// With a zero-sized allocator it takes three words, and so does an `Option` of it. An
/// `Option<Option<_>>` takes four, whereas with `Vec` an unstable attribute keeps it at three.
///
/// A bare `GoVec::new()` does not infer the policy: write `GoVec::<_>::new()`, or use the alias
/// [`Vec`].
///
/// # Which capacity results
///
/// | Operation | Capacity | In Go |
/// |---|---|---|
/// | `with_capacity`, `vec!`, `from_fn`, `clone`, `clone_from` when it must grow, `From` an array or slice, the tail of `split_off`, `reserve_exact`, `shrink_to*` | exact | `make`, a literal, `slices.Clip` |
/// | `push`, `insert` | the policy, for one more | `append(s, x)` |
/// | `extend_from_slice`, `extend_from_within`, `append`, `resize`, `reserve`, one `io::Write` call | the policy, asked once for all | `append(s, t...)`, `slices.Grow` |
/// | `extend`, `collect` | the size hint's lower bound as one append, the rest as single pushes | `append(s, t...)`, then a loop |
/// | `splice` | one growth for the size hint, and at most one more for the rest | `slices.Replace` |
/// | `from_raw_parts`, to and from std's `Vec` | unchanged; no copy on the global allocator | |
/// | anything with a zero-sized `T` | `usize::MAX`, as `Vec` | the length |
///
/// The capacity is the policy's answer even when the allocator grants more. The table holds under
/// [`RustStd`](crate::policy::RustStd) too, where std's own `collect` and `clone_from` can differ.
///
/// # Panics
///
/// A bad index or range panics whenever `Vec` does, at the caller's line, before anything changes.
/// The message gives the numbers at fault. Its wording is not always the same as std's, which can
/// change between releases.
///
/// # When memory runs out
///
/// As with `Vec`, needing more than `isize::MAX` bytes panics with "capacity overflow", and an
/// allocator's refusal calls `handle_alloc_error`. The `try_reserve` methods return both as errors.
/// The contents stay intact. Go's own limit of 2^48 bytes is not imitated.
///
/// If there is no memory for what an iterator's size hint promises, `extend`, `collect` and a `splice`
/// at the end fail only when an item finds no room.
///
/// # Borrowed elements
///
/// What the elements borrow must outlive the vector. An unstable attribute exempts std's `Vec` from
/// this rule. So this example compiles with `Vec`, but with `GoVec` only if the two `let`s swap places:
///
/// ```compile_fail,E0597
/// let mut words = govec::Vec::new();
/// let text = String::from("declared too late");
/// words.push(text.as_str());
/// ```
pub struct GoVec<T, P: GrowthPolicy = Go1_22, A: Allocator = Global> {
    pub(crate) buffer: Buffer<T, A>,
    /// **Length invariant.** `len` is at most the capacity, and the first `len` slots hold elements
    /// that this vector alone owns. It holds whenever user code can see the vector or unwind past it.
    len: usize,
    /// No `P` is ever stored, so `fn() -> P` keeps it from affecting auto traits and the drop check.
    policy: PhantomData<fn() -> P>,
}

/// [`GoVec`] with Go 1.22's growth on the global allocator. `use govec::{Vec, vec};` swaps it in.
pub type Vec<T> = GoVec<T, Go1_22, Global>;

impl<T, P: GrowthPolicy, A: Allocator> Drop for GoVec<T, P, A> {
    #[inline]
    fn drop(&mut self) {
        self.buffer.tell(Notice::Ended { len: self.len, ending: Ending::Dropped });
        if const { needs_drop::<T>() } {
            // SAFETY: by the length invariant these elements are ours. The buffer frees itself
            // next, even if one of them panics.
            unsafe { ptr::drop_in_place(self.as_mut_slice()) }
        }
    }
}

impl<T, P: GrowthPolicy, A: Allocator> GoVec<T, P, A> {
    /// Lowers the length to `len` without dropping anything. The caller now owns the elements beyond
    /// it.
    #[inline(always)]
    fn shorten(&mut self, len: usize) {
        debug_assert!(len <= self.len);
        self.buffer.note_peak_len(self.len);
        self.len = len;
    }
}
