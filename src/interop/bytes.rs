use allocator_api2::alloc::Allocator;
use bytes::buf::UninitSlice;
use bytes::{Buf, BufMut, Bytes};

use crate::{GoVec, GrowthPolicy};

/// Each `put` is one append, and a full vector that is asked for a chunk grows as for a push.
///
/// ```
/// use bytes::BufMut;
///
/// let mut packet = govec::Vec::new();
/// packet.put_u16(0x0102);
/// assert_eq!((&packet[..], packet.capacity()), (&[1, 2][..], 8));
/// ```
// SAFETY: a chunk is the spare capacity, and the length only ever advances within it.
unsafe impl<P: GrowthPolicy, A: Allocator> BufMut for GoVec<u8, P, A> {
    #[inline]
    fn remaining_mut(&self) -> usize {
        isize::MAX as usize - self.len()
    }

    #[inline]
    unsafe fn advance_mut(&mut self, count: usize) {
        let spare = self.capacity() - self.len();
        assert!(count <= spare, "cannot advance by {count} bytes with {spare} to spare");
        // SAFETY: the slots are within the capacity, and the caller promises that they are written.
        unsafe { self.set_len(self.len() + count) }
    }

    #[inline]
    fn chunk_mut(&mut self) -> &mut UninitSlice {
        self.reserve(1);
        self.spare_capacity_mut().into()
    }

    #[inline]
    fn put<B: Buf>(&mut self, mut source: B) {
        self.reserve(source.remaining());
        while source.has_remaining() {
            let chunk = source.chunk();
            self.extend_from_slice(chunk);
            source.advance(chunk.len());
        }
    }

    #[inline]
    fn put_slice(&mut self, source: &[u8]) {
        self.extend_from_slice(source);
    }

    #[inline]
    fn put_bytes(&mut self, value: u8, count: usize) {
        // `resize` refuses a saturated length.
        self.resize(self.len().saturating_add(count), value);
    }
}

/// Takes over the global allocator's block; from any other the bytes move.
impl<P: GrowthPolicy, A: Allocator> From<GoVec<u8, P, A>> for Bytes {
    fn from(vec: GoVec<u8, P, A>) -> Self {
        alloc::vec::Vec::from(vec).into()
    }
}
