//! The policies that the model runs on: for each, the crate's real code and the reference's answer.

use std::cell::Cell;

use arbitrary::Arbitrary;
use govec::policy::*;

use crate::faults::{Site, require};
use crate::reference::Release;

#[derive(Arbitrary, Clone, Copy, Debug, Default)]
pub enum Policy {
    #[default]
    Go1_22,
    Go1_15,
    Go1_16,
    Go1_18,
    Pointers,
    Strings,
    Local,
    RustStd,
    ThreeHalves,
    ClassedThreeHalves,
    AnswersZero,
    AnswersTooLittle,
}

impl Policy {
    /// Makes this policy the one that [`Chosen`] forwards to on this thread.
    pub fn choose(self) {
        CHOSEN.set(self);
    }

    pub fn actual(self) -> fn(Growth) -> usize {
        match self {
            Self::Go1_22 => Go1_22::next_capacity,
            Self::Go1_15 => Go1_15::next_capacity,
            Self::Go1_16 => Go1_16::next_capacity,
            Self::Go1_18 => Go1_18::next_capacity,
            Self::Pointers => WithPointers::<Go1_22>::next_capacity,
            Self::Strings => WithPointers::<ElementSize<16, Go1_22>>::next_capacity,
            Self::Local => OnStack::<Go1_25>::next_capacity,
            Self::RustStd => RustStd::next_capacity,
            Self::ThreeHalves => Factor::<3, 2>::next_capacity,
            Self::ClassedThreeHalves => SizeClassed::<Factor<3, 2>>::next_capacity,
            Self::AnswersZero => |_| 0,
            Self::AnswersTooLittle => |growth| growth.required - 1,
        }
    }

    /// What the policy should answer, for `len <= cap < need`.
    pub fn expected(self, len: usize, cap: usize, need: usize, size: usize) -> usize {
        let go = |minor, size, pointers| Release(minor).capacity(len, cap, need, size, pointers);
        let doubled = cap.saturating_add(cap).max(need);
        let three_halves = cap.saturating_add(cap / 2).max(need);
        match self {
            Self::Local if len == 0 && size != 0 && need.saturating_mul(size) <= 32 => 32 / size,
            Self::Go1_22 | Self::Local => go(22, size, false),
            Self::Go1_15 => go(15, size, false),
            Self::Go1_16 => go(16, size, false),
            Self::Go1_18 => go(18, size, false),
            Self::Pointers => go(22, size, true),
            Self::Strings => go(22, 16, true),
            Self::RustStd if size == 1 => doubled.max(8),
            Self::RustStd if size <= 1024 => doubled.max(4),
            Self::RustStd => doubled,
            Self::ThreeHalves => three_halves,
            Self::ClassedThreeHalves => Release(22).rounded(three_halves, size, false),
            Self::AnswersZero => 0,
            Self::AnswersTooLittle => need - 1,
        }
    }
}

thread_local! {
    static CHOSEN: Cell<Policy> = Cell::default();
}

/// A policy that forwards to the thread's chosen one, which is `Go1_22` at first. With it, the model is
/// compiled once and not for each policy.
pub struct Chosen;

impl GrowthPolicy for Chosen {
    fn next_capacity(growth: Growth) -> usize {
        require(
            growth.required > growth.capacity && growth.element_size != 0,
            "the policy was asked needlessly",
        );
        Site::Policy.pass();
        CHOSEN.get().actual()(growth)
    }
}
