//! How much a cure must save to be worth an edit.

use crate::policy::Named;
use crate::watch::profile::finding::Finding;

/// Fewer allocator calls than this take well under a millisecond, whatever their share.
const MIN_CALLS: u64 = 2000;
/// Fewer bytes of the peak than this are less than a process needs to start.
pub(super) const MIN_PEAK_BYTES: u64 = 512 << 10;
/// Fewer shifted bytes than this take only a few milliseconds.
pub(super) const MIN_SHIFTED_BYTES: u64 = 64 << 20;
/// Shifted bytes are a share of this, and not of the program's, of which one line often has all.
const MANY_SHIFTED_BYTES: u64 = 1 << 30;
/// A smaller share of the program's calls or peak would hardly be noticed.
pub(super) const MIN_SHARE: f64 = 0.03;

/// The totals of the whole program, against which a cure's savings are measured.
pub(in crate::watch::profile) struct Program {
    pub(crate) calls: u64,
    pub(crate) peak_bytes: u64,
    /// The program's growth policy. It is `None` for a policy that the user wrote, which the rules
    /// never call, since it could panic.
    pub(crate) policy: Option<Named>,
}

impl Program {
    /// Returns the largest share that the cure saves of the calls, the peak or the shifted bytes. A
    /// saving below its minimum, such as [`MIN_CALLS`], counts as 0.
    pub(crate) fn share(&self, cure: &Finding) -> f64 {
        let shares = [
            (cure.saved_calls, MIN_CALLS, self.calls),
            (cure.saved_peak_bytes, MIN_PEAK_BYTES, self.peak_bytes),
            (cure.saved_shifted_bytes, MIN_SHIFTED_BYTES, MANY_SHIFTED_BYTES),
        ];
        let above_floor = shares.into_iter().filter(|(saved, floor, _)| saved >= floor);
        above_floor.map(|(saved, _, all)| saved as f64 / all.max(1) as f64).fold(0.0, f64::max)
    }
}
