//! The one call by which the container reaches `watch`.

use super::block::RawBlock;
use super::element::Element;
use super::notice::Notice;

/// Sends a [`Notice`] about a block. A build that is not watched does not even evaluate the arguments,
/// which an unoptimised build would otherwise do.
macro_rules! tell {
    ($element:expr, $block:expr, $notice:expr) => {
        if $crate::raw::IS_WATCHED {
            $crate::raw::tell::send($element, $block, $notice);
        }
    };
}

pub(super) use tell;

#[inline(always)]
#[cfg_attr(not(feature = "stats"), allow(unused_variables))]
pub(super) fn send(element: &Element, block: RawBlock, notice: Notice) {
    #[cfg(feature = "stats")]
    crate::watch::hear(element, block, notice);
}

/// Tells of one attempt to resize a block. It counts as refused unless [`end`](Self::end) is reached,
/// so also if the policy or the allocator panics.
#[cfg(feature = "stats")]
pub(super) struct Resizing {
    element: &'static Element,
    old: RawBlock,
}

#[cfg(feature = "stats")]
impl Resizing {
    #[inline(always)]
    pub(super) fn begin(element: &'static Element, old: RawBlock) -> Self {
        tell!(element, old, Notice::Resizing);
        Self { element, old }
    }

    /// `new` has taken the old block's place, and its `len` elements. It takes the peak length too.
    #[inline(always)]
    pub(super) fn end(self, new: &mut RawBlock, len: usize, cause: crate::policy::Cause) {
        let Self { element, old } = *core::mem::ManuallyDrop::new(self);
        new.note_peak_len(old.peak_len().min(new.capacity()));
        tell!(element, *new, Notice::Resized { old, len, cause });
    }
}

#[cfg(feature = "stats")]
impl Drop for Resizing {
    #[inline(always)]
    fn drop(&mut self) {
        tell!(self.element, self.old, Notice::Refused);
    }
}
