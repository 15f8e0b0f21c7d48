use core::fmt;
use core::marker::PhantomData;

use allocator_api2::alloc::Allocator;
use serde::de::{Deserialize, Deserializer, SeqAccess, Visitor};
use serde::ser::{Serialize, Serializer};

use crate::allocator::ConstAllocator;
use crate::{GoVec, GrowthPolicy};

/// The most that is allocated on the word of a length in the input.
const TRUSTED_BYTES: usize = 64 << 10;

/// The same form as `Vec`.
impl<T: Serialize, P: GrowthPolicy, A: Allocator> Serialize for GoVec<T, P, A> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.as_slice().serialize(serializer)
    }
}

/// The same form as `Vec`. A length in the input reserves exactly that much, up to 64 KiB; the rest
/// grows as pushes do.
///
/// ```
/// let numbers: govec::Vec<u8> = serde_json::from_str("[1, 2]")?;
/// assert_eq!(serde_json::to_string(&numbers)?, "[1,2]");
/// # Ok::<(), serde_json::Error>(())
/// ```
impl<'de, T: Deserialize<'de>, P: GrowthPolicy, A: ConstAllocator> Deserialize<'de>
    for GoVec<T, P, A>
{
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Elements(PhantomData))
    }
}

struct Elements<V>(PhantomData<V>);

impl<'de, T: Deserialize<'de>, P: GrowthPolicy, A: ConstAllocator> Visitor<'de>
    for Elements<GoVec<T, P, A>>
{
    type Value = GoVec<T, P, A>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a sequence")
    }

    fn visit_seq<S: SeqAccess<'de>>(self, mut elements: S) -> Result<Self::Value, S::Error> {
        let trusted = TRUSTED_BYTES / size_of::<T>().max(1);
        let mut vec = GoVec::with_capacity(elements.size_hint().unwrap_or(0).min(trusted));
        while let Some(element) = elements.next_element()? {
            vec.push(element);
        }
        Ok(vec)
    }
}
