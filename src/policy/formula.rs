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
    /// In place of the formula, the slice takes the whole [stack buffer](super::OnStack).
    StackBuffer,
    /// In place of the formula, the target is the required length, which fits the stack buffer of a
    /// slice that [is returned](super::EscapesLate).
    StackClass,
    /// In place of the formula, the rule of [`BytesBuffer`](super::BytesBuffer) gives the target.
    BytesBuffer,
}

/// An optimised build must inline this, so that a threshold which is a constant stays one.
#[cfg_attr(not(unoptimised), inline(always))]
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
    // then, because the steps below start from a capacity that has reached the threshold.
    let measure = match era.tested() {
        Tested::Length if len < capacity => len,
        _ => capacity,
    };
    let threshold = era.threshold_for(growth);
    if measure < threshold {
        return (Branch::Double, doubled);
    }
    // A step adds `(count + extra) / 4`, split so that it cannot overflow. Nor can the sum: a step
    // starts below `int_max`, and at most doubles.
    let extra = if era.facts().is_smooth { 3 * threshold } else { 0 };
    let mut count = capacity;
    if extra == 0 && threshold < 4 && count < 4 {
        // A quarter is nothing yet, so these steps add one element each.
        count = if required < 4 { required } else { 4 };
    }
    while count < required {
        count += count / 4 + (count % 4 + extra) / 4;
    }
    if count > int_max { (Branch::Overflow, required) } else { (Branch::Steps, count) }
}
