//! The count that Go aims for before rounding: `nextslicecap` in its runtime.

use super::{Era, Growth};

const GO_INT_MAX: usize = isize::MAX as usize;

/// The case of Go's formula that an append falls in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Branch {
    /// The elements fit: the capacity stays.
    Fits,
    /// Zero-sized elements: the target is the required length.
    ZeroSized,
    /// More than twice the capacity is required: the target is the required length.
    BeyondDouble,
    /// The slice is below the era's [threshold](Era::threshold): the target is twice the capacity.
    Double,
    /// The capacity rises by a quarter (plus 192 from Go 1.18) until it is enough.
    Steps,
    /// Doubling or a step overflows Go's `int`: the target is the required length.
    Overflow,
}

#[inline]
pub(super) const fn target(era: Era, growth: Growth) -> (Branch, usize) {
    let Growth { len, capacity, required, .. } = growth;
    if growth.fits() {
        return (Branch::Fits, capacity);
    }
    if growth.element_size == 0 {
        return (Branch::ZeroSized, required);
    }
    if capacity > GO_INT_MAX / 2 {
        return (Branch::Overflow, required);
    }
    let doubled = 2 * capacity;
    if required > doubled {
        return (Branch::BeyondDouble, required);
    }
    // Go never sees a length above the capacity. Believing one could make the step zero.
    let measure = if matches!(era, Era::Go1_15) && len < capacity { len } else { capacity };
    if measure < era.threshold() {
        return (Branch::Double, doubled);
    }
    // At most four steps reach `doubled`, and the last cannot wrap: it starts below `GO_INT_MAX`.
    let mut count = capacity;
    while count < required {
        count += count / 4 + era.step_bonus();
    }
    if count > GO_INT_MAX { (Branch::Overflow, required) } else { (Branch::Steps, count) }
}
