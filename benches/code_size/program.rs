//! Uses vectors of 60 element types of different sizes. run.sh builds it on each kind of vector.

use std::hint::black_box;

#[cfg(feature = "govec")]
use govec::Vec;

#[cfg(any(feature = "govec", feature = "vec"))]
#[inline(never)]
fn exercise<const SIZE: usize>() {
    let (mut vector, element) = (Vec::with_capacity(black_box(1)), black_box([0u8; SIZE]));
    for _ in 0..black_box(9) {
        vector.push(element);
    }
    vector.reserve(black_box(9));
    vector.extend_from_slice(black_box(&[element]));
    black_box(&vector);
}

#[cfg(not(any(feature = "govec", feature = "vec")))]
fn exercise<const SIZE: usize>() {}

fn main() {
    macro_rules! tens {
        ($($tens:literal)+) => {$( units!($tens: 1 2 3 4 5 6 7 8 9 10); )+};
    }
    macro_rules! units {
        ($tens:literal: $($units:literal)+) => {$( black_box(exercise::<{ $tens + $units }>()); )+};
    }
    tens!(0 10 20 30 40 50);
}
