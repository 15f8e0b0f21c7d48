//! The block that Go's allocator gives for a number of bytes: `roundupsize` in its runtime.

use super::{Era, Word};

/// Go's size classes since 1.16. Earlier releases lack 24.
const SIZE_CLASSES: [u16; 67] = [
    8, 16, 24, 32, 48, 64, 80, 96, 112, 128, 144, 160, 176, 192, 208, 224, 240, 256, 288, 320, 352,
    384, 416, 448, 480, 512, 576, 640, 704, 768, 896, 1024, 1152, 1280, 1408, 1536, 1792, 2048,
    2304, 2688, 3072, 3200, 3456, 4096, 4864, 5376, 6144, 6528, 6784, 6912, 8192, 9472, 9728,
    10240, 10880, 12288, 13568, 14336, 16384, 18432, 19072, 20480, 21760, 24576, 27264, 28672,
    32768,
];
const LARGEST_CLASS: usize = 32768;
const PAGE: usize = 8192;

const HEADER: usize = 8;

/// The largest block with pointers that has no header: 512 bytes, or 128 on 32-bit targets. Up to
/// this size, Go describes a block's pointers in one word of a bitmap instead.
pub(super) const fn largest_headerless(word: Word) -> usize {
    word.bytes() * word.bytes() * 8
}

// Classes are multiples of 8, and of 128 above 1024, so two short tables replace a search.
const FINE_STRIDE: usize = 8;
const FINE_LIMIT: usize = 1024;
const COARSE_STRIDE: usize = 128;
const FINE: &[u16; FINE_LIMIT / FINE_STRIDE] = &classes_by_stride(FINE_STRIDE);
const COARSE: &[u16; LARGEST_CLASS / COARSE_STRIDE] = &classes_by_stride(COARSE_STRIDE);

/// Entry `i` is the smallest class above `i * stride` bytes.
const fn classes_by_stride<const N: usize>(stride: usize) -> [u16; N] {
    let mut table = [0; N];
    let (mut entry, mut class) = (0, 0);
    while entry < N {
        while SIZE_CLASSES[class] as usize <= entry * stride {
            class += 1;
        }
        table[entry] = SIZE_CLASSES[class];
        entry += 1;
    }
    table
}

/// The smallest class that holds `bytes`, which is in `1..=LARGEST_CLASS`.
#[inline]
const fn size_class(era: Era, bytes: usize) -> usize {
    // Doubling mostly lands on powers of two, which from 8 on are all classes. A predicted branch
    // is quicker than the lookup.
    if bytes.is_power_of_two() && bytes >= FINE_STRIDE {
        return bytes;
    }
    let class = match bytes {
        ..=FINE_LIMIT => FINE[(bytes - 1) / FINE_STRIDE],
        _ => COARSE[(bytes - 1) / COARSE_STRIDE],
    };
    if class == 24 && !era.facts().has_24_byte_class { 32 } else { class as usize }
}

/// What Go allocates for a request. [`Era::block`] makes one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Block {
    /// One of the size classes, which reach 32 KiB.
    #[non_exhaustive]
    SizeClass {
        /// The class in bytes, header included.
        class: usize,
        /// The bytes of it that the malloc header takes: 8 or 0.
        header: usize,
    },
    /// Whole pages of 8 KiB.
    #[non_exhaustive]
    Pages {
        /// How many.
        count: usize,
    },
    /// A request that Go does not round: zero bytes, or so many that rounding would overflow.
    #[non_exhaustive]
    Unrounded {
        /// The request.
        bytes: usize,
    },
}

impl Block {
    #[inline]
    pub(super) const fn new(era: Era, bytes: usize, has_pointers: bool, word: Word) -> Self {
        let wants_header =
            era.facts().has_header && has_pointers && bytes > largest_headerless(word);
        let header = if wants_header { HEADER } else { 0 };
        if bytes == 0 {
            Self::Unrounded { bytes }
        } else if bytes <= LARGEST_CLASS - header {
            Self::SizeClass { class: size_class(era, bytes + header), header }
        } else if let Some(rounded) = bytes.checked_next_multiple_of(PAGE) {
            Self::Pages { count: rounded / PAGE }
        } else {
            Self::Unrounded { bytes }
        }
    }

    /// The bytes left for elements.
    #[inline]
    pub const fn usable_bytes(self) -> usize {
        match self {
            Self::SizeClass { class, header } => class - header,
            Self::Pages { count } => count.saturating_mul(PAGE),
            Self::Unrounded { bytes } => bytes,
        }
    }
}
