//! The count that Go aims for before rounding: `nextslicecap` in its runtime.

use super::{Era, Growth, Tested};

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
    let int_max = growth.word.int_max();
    if growth.fits() {
        return (Branch::Fits, capacity);
    }
    if growth.element_size == 0 {
        return (Branch::ZeroSized, required);
    }
    if capacity > int_max / 2 {
        return (Branch::Overflow, required);
    }
    let doubled = 2 * capacity;
    if required > doubled {
        return (Branch::BeyondDouble, required);
    }
    // A `Growth` may have a length above its capacity, which Go never has. The capacity is tested
    // then, because a tiny capacity must not reach the loop below, where its step could be zero.
    let measure = match era.tested() {
        Tested::Length if len < capacity => len,
        _ => capacity,
    };
    if measure < era.threshold() {
        return (Branch::Double, doubled);
    }
    // At most four steps reach `doubled`, and the last cannot wrap: it starts below `int_max`.
    let mut count = capacity;
    while count < required {
        count += count / 4 + era.step_bonus();
    }
    if count > int_max { (Branch::Overflow, required) } else { (Branch::Steps, count) }
}
