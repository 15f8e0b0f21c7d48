//! A vector of bytes as a writer.

use std::io::{IoSlice, Result, Write};

use allocator_api2::alloc::Allocator;

use super::GoVec;
use crate::policy::GrowthPolicy;

/// Each call appends all its bytes and grows at most once.
impl<P: GrowthPolicy, A: Allocator> Write for GoVec<u8, P, A> {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> Result<usize> {
        self.extend_from_slice(bytes);
        Ok(bytes.len())
    }

    #[inline]
    fn write_vectored(&mut self, parts: &[IoSlice<'_>]) -> Result<usize> {
        // Parts may overlap in memory, so their lengths can add up to more than `usize::MAX`. `reserve`
        // then panics on the saturated sum.
        let total = parts.iter().map(|part| part.len()).fold(0, usize::saturating_add);
        self.reserve(total);
        for part in parts {
            self.extend_from_slice(part);
        }
        Ok(total)
    }

    #[inline]
    fn write_all(&mut self, bytes: &[u8]) -> Result<()> {
        self.extend_from_slice(bytes);
        Ok(())
    }

    #[inline]
    fn flush(&mut self) -> Result<()> {
        Ok(())
    }
}
