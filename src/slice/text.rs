//! Go's conversions between strings and slices. A Go string is any bytes, valid UTF-8 or not.

use alloc::string::String;
use alloc::vec::Vec as StdVec;
use core::char::REPLACEMENT_CHARACTER;

use super::GoSlice;
use crate::policy::GrowthPolicy;

/// Decodes UTF-8 as Go's `range` does: one U+FFFD for each bad *byte*, where std gives one for a whole
/// bad sequence.
fn decode(text: &[u8]) -> impl Iterator<Item = char> {
    text.utf8_chunks().flat_map(|chunk| {
        chunk.valid().chars().chain(chunk.invalid().iter().map(|_| REPLACEMENT_CHARACTER))
    })
}

impl<P: GrowthPolicy> GoSlice<u8, P> {
    /// `[]byte(s)`. The capacity is what appending all the bytes at once gives, and the result is never
    /// nil. For `string(b)`, use [`to_vec`](Self::to_vec).
    ///
    /// That holds for a variable. Go gives the conversion of a constant no spare capacity, so
    /// [`clip`](Self::clip) the result for `[]byte("hello")`.
    ///
    /// ```
    /// assert_eq!(govec::GoSlice::<u8>::bytes_of("x".repeat(37)).capacity(), 48);
    /// assert_eq!(govec::GoSlice::<u8>::bytes_of("hello").clip().capacity(), 5);
    /// ```
    #[must_use]
    pub fn bytes_of(text: impl AsRef<[u8]>) -> Self {
        Self::make(0, 0).append(text.as_ref())
    }

    /// `string([]rune(string(b)))`: the text, with U+FFFD for each byte that is not valid UTF-8.
    ///
    /// ```
    /// let cut_short = govec::GoSlice::<u8>::bytes_of(&"a€".as_bytes()[..3]);
    /// assert_eq!(cut_short.to_string_lossy(), "a\u{fffd}\u{fffd}");
    /// ```
    pub fn to_string_lossy(&self) -> String {
        self.with_slice(|bytes| decode(bytes).collect())
    }
}

impl<P: GrowthPolicy> GoSlice<i32, P> {
    /// `[]rune(s)`. The capacity is what appending all the runes at once gives, and the result is never
    /// nil. Each byte that is not valid UTF-8 becomes U+FFFD. For a constant, [`clip`](Self::clip) the
    /// result.
    ///
    /// ```
    /// assert_eq!(govec::GoSlice::<i32>::runes_of(b"\xc3\xa9\xff"), [0xe9, 0xfffd]);
    /// ```
    #[must_use]
    pub fn runes_of(text: impl AsRef<[u8]>) -> Self {
        Self::make(0, 0)
            .append(&decode(text.as_ref()).map(|rune| rune as i32).collect::<StdVec<_>>())
    }

    /// `string(runes)`, with U+FFFD for each rune that is negative, a surrogate or past U+10FFFF.
    ///
    /// ```
    /// assert_eq!(govec::GoSlice::<i32>::from([0xe9, 0xd800]).to_string_lossy(), "é\u{fffd}");
    /// ```
    pub fn to_string_lossy(&self) -> String {
        let letter = |&rune: &i32| char::from_u32(rune as u32).unwrap_or(REPLACEMENT_CHARACTER);
        self.with_slice(|runes| runes.iter().map(letter).collect())
    }
}

/// Each call is one `append(s, bytes...)`.
#[cfg(feature = "std")]
impl<P: GrowthPolicy> std::io::Write for GoSlice<u8, P> {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        *self = self.append(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}
