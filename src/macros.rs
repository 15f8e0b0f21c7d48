//! `vec!` and `govec!`.

/// Creates a [`govec::Vec`](crate::Vec), in the three forms of std's `vec!`.
///
/// The capacity is exactly the length, as for a Go literal.
///
/// ```
/// use govec::vec;
///
/// assert_eq!(vec![1, 2, 3].capacity(), 3);
/// assert_eq!(vec!['x'; 2], ['x', 'x']);
/// let empty: govec::Vec<u8> = vec![];
/// assert!(empty.is_empty());
/// ```
#[macro_export]
macro_rules! vec {
    () => {
        $crate::Vec::new()
    };
    ($element:expr; $count:expr) => {
        $crate::Vec::repeater()($element, $count)
    };
    ($($element:expr),+ $(,)?) => {
        $crate::Vec::from_literal($crate::std_vec![$($element),+])
    };
}

/// Like [`vec!`](macro@crate::vec), with the policy and the allocator taken from the expected type.
///
/// ```
/// use govec::{GoVec, govec, policy::Go1_17};
///
/// let mut numbers: GoVec<u64, Go1_17> = govec![0; 512];
/// numbers.push(1);
/// assert_eq!(numbers.capacity(), 1024);
/// ```
#[macro_export]
macro_rules! govec {
    () => {
        $crate::GoVec::new()
    };
    ($element:expr; $count:expr) => {
        $crate::GoVec::repeater()($element, $count)
    };
    ($($element:expr),+ $(,)?) => {
        $crate::GoVec::from_literal($crate::std_vec![$($element),+])
    };
}
