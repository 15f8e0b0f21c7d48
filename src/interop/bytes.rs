use alloc::vec::Vec as StdVec;
use core::cmp::Ordering;

use allocator_api2::alloc::Allocator;
use bytes::buf::UninitSlice;
use bytes::{Buf, BufMut, Bytes, BytesMut};

use crate::allocator::ConstAllocator;
use crate::{GoVec, GrowthPolicy};

/// Each `put` is one append. As with `Vec`, `chunk_mut` on a full vector reserves 64 bytes.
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
        assert!(count <= spare, "cannot advance by {count}, since the spare capacity is {spare}");
        // SAFETY: the slots are within the capacity, and the caller promises that they are written.
        unsafe { self.set_len(self.len() + count) }
    }

    #[inline]
    fn chunk_mut(&mut self) -> &mut UninitSlice {
        if self.len() == self.capacity() {
            self.reserve(64);
        }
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
    fn put_u8(&mut self, byte: u8) {
        self.push(byte);
    }

    #[inline]
    fn put_slice(&mut self, source: &[u8]) {
        self.extend_from_slice(source);
    }

    #[inline]
    fn put_bytes(&mut self, value: u8, count: usize) {
        // If the sum overflows, `resize` panics on the saturated length with "capacity overflow".
        self.resize(self.len().saturating_add(count), value);
    }
}

/// Takes over the block if `A` is the global allocator. From any other allocator the bytes are copied.
impl<P: GrowthPolicy, A: Allocator> From<GoVec<u8, P, A>> for Bytes {
    fn from(vec: GoVec<u8, P, A>) -> Self {
        StdVec::from(vec).into()
    }
}

macro_rules! conversions {
    ($($buffer:ty),+) => {$(
        /// Takes over the block where `Vec` would, if `A` is the global allocator.
        impl<P: GrowthPolicy, A: ConstAllocator> From<$buffer> for GoVec<u8, P, A> {
            fn from(bytes: $buffer) -> Self {
                StdVec::from(bytes).into()
            }
        }
    )+};
}

conversions!(Bytes, BytesMut);

macro_rules! compare_as_slices {
    ($($left:ty, $right:ty;)+) => {$(
        impl<P: GrowthPolicy, A: Allocator> PartialEq<$right> for $left {
            fn eq(&self, other: &$right) -> bool {
                self[..] == other[..]
            }
        }

        impl<P: GrowthPolicy, A: Allocator> PartialOrd<$right> for $left {
            fn partial_cmp(&self, other: &$right) -> Option<Ordering> {
                self[..].partial_cmp(&other[..])
            }
        }
    )+};
}

compare_as_slices! {
    GoVec<u8, P, A>, Bytes;
    GoVec<u8, P, A>, BytesMut;
    Bytes, GoVec<u8, P, A>;
    BytesMut, GoVec<u8, P, A>;
}
