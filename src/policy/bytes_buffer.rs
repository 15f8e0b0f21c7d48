//! The growth of Go's `bytes.Buffer`.

use super::{Growth, GrowthPolicy, baselines};

const FIRST_BYTES: usize = 64;

/// A `bytes.Buffer` of Go 1.26 that is only written to. It starts at 64 bytes, then doubles and
/// rounds up to a block. Unlike `append`, it goes on doubling however large it is.
///
/// ```
/// use std::io::Write;
///
/// let mut buffer = govec::GoVec::<u8, govec::policy::BytesBuffer>::new();
/// buffer.write_all(b"x")?;
/// assert_eq!(buffer.capacity(), 64);
/// buffer.write_all(&[0; 4095])?;
/// buffer.write_all(b"x")?;
/// assert_eq!(buffer.capacity(), 8192);
/// # std::io::Result::Ok(())
/// ```
///
/// A `strings.Builder` needs no policy of its own, because its writes are plain appends. Only its method
/// `Grow` differs from `reserve`, and can be written like this:
///
/// ```
/// fn grow(builder: &mut govec::Vec<u8>, count: usize) {
///     if count > builder.capacity() - builder.len() {
///         let block = govec::policy::Era::Go1_22.round_up(2 * builder.capacity() + count, false);
///         builder.reserve_exact(block - builder.len());
///     }
/// }
///
/// let mut builder = govec::vec![b'x'; 8];
/// grow(&mut builder, 20);
/// assert_eq!(builder.capacity(), 48);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct BytesBuffer;

impl GrowthPolicy for BytesBuffer {
    #[inline]
    fn next_capacity(growth: Growth) -> usize {
        baselines::classed(target(growth), growth)
    }
}

/// The count before rounding.
#[inline]
pub(super) fn target(growth: Growth) -> usize {
    let count = match growth.capacity {
        capacity if growth.fits() => capacity,
        0 => FIRST_BYTES.checked_div(growth.element_size).unwrap_or(0),
        capacity => capacity.saturating_mul(2),
    };
    count.max(growth.required)
}
