//! Go's rules, written as plainly as possible and sharing nothing with the crate: wide integers in
//! place of overflow checks, and a search in place of tables.

use arbitrary::Arbitrary;

const CLASSES: [u128; 67] = [
    8, 16, 24, 32, 48, 64, 80, 96, 112, 128, 144, 160, 176, 192, 208, 224, 240, 256, 288, 320, 352,
    384, 416, 448, 480, 512, 576, 640, 704, 768, 896, 1024, 1152, 1280, 1408, 1536, 1792, 2048,
    2304, 2688, 3072, 3200, 3456, 4096, 4864, 5376, 6144, 6528, 6784, 6912, 8192, 9472, 9728,
    10240, 10880, 12288, 13568, 14336, 16384, 18432, 19072, 20480, 21760, 24576, 27264, 28672,
    32768,
];
const MAX_INT: u128 = isize::MAX as u128;
const MAX_UINTPTR: u128 = usize::MAX as u128;

/// A Go release, by its minor version: `Release(22)` is Go 1.22.
#[derive(Clone, Copy, Debug)]
pub struct Release(pub u32);

impl Arbitrary<'_> for Release {
    fn arbitrary(input: &mut arbitrary::Unstructured) -> arbitrary::Result<Self> {
        input.int_in_range(8..=26).map(Self)
    }
}

impl Release {
    /// The capacity before rounding, for `len <= cap < need`.
    pub fn target(self, len: usize, cap: usize, need: usize) -> usize {
        let (len, cap, wide_need) = (len as u128, cap as u128, need as u128);
        let doubles = match self.0 {
            ..=15 => len < 1024,
            16 | 17 => cap < 1024,
            _ => cap < 256,
        };
        let mut target = cap;
        if wide_need > 2 * cap || 2 * cap > MAX_INT {
            target = wide_need;
        } else if doubles {
            target = 2 * cap;
        }
        while target < wide_need {
            target += if self.0 < 18 { target / 4 } else { (target + 768) / 4 };
        }
        if target > MAX_INT { need } else { target as usize }
    }

    /// How many elements fit the block that Go takes for `count` of them.
    pub fn rounded(self, count: usize, size: usize, pointers: bool) -> usize {
        let bytes = count as u128 * size as u128;
        let headerless = if cfg!(target_pointer_width = "64") { 512 } else { 128 };
        let class =
            |bytes| *CLASSES.iter().find(|&&c| c >= bytes && (c != 24 || self.0 >= 16)).unwrap();
        let block = if bytes == 0 {
            return count;
        } else if self.0 >= 22 && pointers && bytes > headerless && bytes <= 32760 {
            class(bytes + 8) - 8
        } else if bytes <= 32768 {
            class(bytes)
        } else {
            bytes.div_ceil(8192) * 8192
        };
        if block > MAX_UINTPTR { count } else { (block / size as u128) as usize }
    }

    /// The capacity after an append that needs `need` slots, for `len <= cap`.
    pub fn capacity(
        self,
        len: usize,
        cap: usize,
        need: usize,
        size: usize,
        pointers: bool,
    ) -> usize {
        if need <= cap {
            cap
        } else if size == 0 {
            need
        } else {
            self.rounded(self.target(len, cap, need), size, pointers)
        }
    }
}
