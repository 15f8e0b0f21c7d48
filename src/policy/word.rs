//! The word size of a Go target.

/// The size of a pointer and of `int` in the Go program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Word {
    /// 386, arm, mips and mipsle.
    Bits32,
    /// amd64, arm64 and the rest.
    Bits64,
}

impl Word {
    /// The word size of the target that this crate is compiled for.
    pub const NATIVE: Self = if usize::BITS < 64 { Self::Bits32 } else { Self::Bits64 };

    /// The size in bytes.
    #[inline]
    pub const fn bytes(self) -> usize {
        match self {
            Self::Bits32 => 4,
            Self::Bits64 => 8,
        }
    }

    /// Go's largest `int`, or this target's `isize::MAX` if that is less.
    #[inline]
    pub const fn int_max(self) -> usize {
        match self {
            Self::Bits32 if isize::BITS >= 32 => i32::MAX as usize,
            _ => isize::MAX as usize,
        }
    }
}
