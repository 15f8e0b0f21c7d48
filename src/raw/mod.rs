//! The memory behind a vector. This module does not know which slots hold elements, and it alone calls
//! the allocator.
//!
//! [`Buffer`] owns a [`RawBlock`], which has no element type. The element's layout is passed beside it
//! as a value, so most code here is compiled once for each policy and allocator, and not again for each
//! element type.

mod allocation;
mod block;
mod buffer;
mod element;
mod growth;
mod notice;
mod tell;

pub(crate) use self::buffer::Buffer;
pub(crate) use self::notice::{Ending, Notice};
#[cfg(feature = "stats")]
pub(crate) use self::{block::RawBlock, element::Element};

/// Whether this build has the counters or the profiler.
pub(crate) const IS_WATCHED: bool = cfg!(feature = "stats");
