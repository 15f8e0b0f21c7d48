//! Which callers have vectors alive together. Several callers can share a source line, and one buffer
//! can replace that line's vectors only if no two of them are ever alive at once on one thread.

/// Callers whose positions differ by a multiple of this are not told apart. That can only make
/// vectors seem to be alive together, and never hide that they were.
const PLACES: usize = 1024;

/// A set of callers, by their positions.
#[derive(Clone, Copy, Default)]
pub(crate) struct CallerSet([u64; PLACES / 64]);

impl CallerSet {
    pub(crate) fn insert(&mut self, caller: usize) {
        self.0[caller % PLACES / 64] |= 1 << (caller % 64);
    }

    pub(super) fn add_all(&mut self, more: &Self) {
        self.0.iter_mut().zip(more.0).for_each(|(word, more)| *word |= more);
    }

    pub(crate) fn is_disjoint(&self, other: &Self) -> bool {
        self.0.iter().zip(other.0).all(|(word, other)| word & other == 0)
    }
}

/// The live vectors that one thread has made.
#[derive(Clone)]
pub(super) struct Alive {
    /// The callers that made them.
    pub(super) callers: CallerSet,
    counts: [u32; PLACES],
}

impl Alive {
    pub(super) const NONE: Self =
        Self { callers: CallerSet([0; PLACES / 64]), counts: [0; PLACES] };

    #[inline]
    pub(super) fn add(&mut self, caller: usize) {
        self.counts[caller % PLACES] += 1;
        self.callers.insert(caller);
    }

    #[inline]
    pub(super) fn remove(&mut self, caller: usize) {
        self.counts[caller % PLACES] -= 1;
        if self.counts[caller % PLACES] == 0 {
            self.callers.0[caller % PLACES / 64] &= !(1 << (caller % 64));
        }
    }
}
