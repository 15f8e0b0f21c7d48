//! Checks govec's growth arithmetic against the `reference` module, over all of `usize`.

use arbitrary::{Arbitrary, Unstructured};
use govec::policy::{Era, Growth};

use crate::model::Policy;
use crate::reference::Release;

/// Any `usize`, with every magnitude and both ends of the range equally likely.
#[derive(Clone, Copy, Debug)]
pub struct Wide(pub usize);

impl Arbitrary<'_> for Wide {
    fn arbitrary(input: &mut Unstructured) -> arbitrary::Result<Self> {
        let magnitude = input.arbitrary::<usize>()? >> input.int_in_range(0..=usize::BITS - 1)?;
        let anchor = *input.choose(&[0, 0, 0, usize::MAX, isize::MAX as usize, usize::MAX / 4])?;
        Ok(Self(anchor ^ magnitude))
    }
}

/// The inputs of one growth, for which the crate and the reference must agree.
#[derive(Arbitrary, Debug)]
pub struct Question {
    release: Release,
    policy: Policy,
    pointers: bool,
    size: Wide,
    capacity: Wide,
    spare: Wide,
    added: Wide,
}

impl Question {
    pub fn check(&self) {
        let Self { release, policy, pointers, size: Wide(size), capacity: Wide(cap), .. } = *self;
        let len = cap.saturating_sub(self.spare.0);
        let need = len.saturating_add(self.added.0);
        let growth = Growth::new(len, cap, need, size);
        let era: Era = format!("1.{}", release.0).parse().unwrap();

        let capacity = era.next_capacity(growth.with_pointers(pointers));
        assert_eq!(capacity, release.capacity(len, cap, need, size, pointers));
        assert_eq!(era.round_up(cap, pointers), release.rounded(cap, 1, pointers));
        if need > cap {
            assert_eq!(policy.actual()(growth), policy.expected(len, cap, need, size));
            if size != 0 {
                assert_eq!(era.target(growth), release.target(len, cap, need));
            }
        }

        // Anyone can call a policy, so it must also answer nonsense such as a length above the
        // capacity.
        let nonsense = Growth::new(self.spare.0, cap, self.added.0, size);
        assert!(era.next_capacity(nonsense) >= nonsense.required);
    }
}
