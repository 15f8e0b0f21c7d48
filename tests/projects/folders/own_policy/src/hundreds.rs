//! The next hundred, worked out with vectors of its own.
#![deny(warnings)]

use govec::{policy::Growth, GrowthPolicy};

const STEP: usize = 100;

struct Hundreds;

impl GrowthPolicy for Hundreds {
    fn next_capacity(growth: Growth) -> usize {
        // This name is a keyword in edition 2024.
        let mut gen = Vec::new();
        (0..=growth.required / STEP).for_each(|_| gen.push(format!("{STEP}")));
        let own = govec::Vec::from_iter(gen.iter().map(|text| text.parse::<usize>().unwrap()));
        assert!(growth.element_size != 24 || growth.capacity == 0, "not twice"); // panics
        std::cmp::max(own.iter().sum(), growth.required)
    }
}

#[cfg(test)]
mod tests {
    struct Other;

    impl govec::GrowthPolicy for Other {
        fn next_capacity(_: super::Growth) -> usize { 0 }
    }
}
