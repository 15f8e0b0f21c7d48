//! Hashes of addresses and call stacks.

/// A fast hash of one word, spread over all 64 bits as hash tables need.
#[inline]
pub(crate) fn mix(word: u64) -> u64 {
    let product = u128::from(word) * 0x9e37_79b9_7f4a_7c15;
    product as u64 ^ (product >> 64) as u64
}

/// A hash that serves as a key in place of the words themselves. With under a million keys, a
/// collision of 64 bits is too unlikely to matter.
#[inline]
pub(crate) fn fingerprint(words: impl IntoIterator<Item = u64>) -> u64 {
    words.into_iter().fold(u64::MAX, |hash, word| mix(hash ^ word))
}
