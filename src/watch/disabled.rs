//! Empty versions of the observer's functions, for builds without the feature `stats`. `enabled.rs`
//! says what each function reports.

use super::{Element, Ending, Usage};
use crate::policy::Cause;

pub(crate) struct Watch;

impl Watch {
    #[inline(always)]
    pub(crate) fn new(_: impl FnOnce() -> Usage) -> Self {
        Self
    }

    #[inline(always)]
    pub(crate) fn grown(self, _: &Element, _: Usage, _: Cause) {}

    #[inline(always)]
    pub(crate) fn shrunk(self, _: &Element, _: Usage) {}
}

#[inline(always)]
pub(crate) fn adopted(_: &Element, _: Usage) {}

#[inline(always)]
pub(crate) fn falling(_: &Element, _: Usage) {}

#[inline(always)]
pub(crate) fn cut(_: usize) {}

#[inline(always)]
pub(crate) fn spare_lent(_: &Element, _: Usage) {}

#[inline(always)]
pub(crate) fn shifted(_: &Element, _: usize, _: usize, _: usize) {}

#[inline(always)]
pub(crate) fn collected(_: usize, _: &str) {}

#[inline(always)]
pub(crate) fn retired(_: &Element, _: Usage, _: Ending) {}

#[inline(always)]
pub(crate) fn released(_: &Element, _: Usage) {}
