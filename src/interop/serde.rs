use core::fmt;

use allocator_api2::alloc::Allocator;
use serde::de::value::SeqDeserializer;
use serde::de::{
    Deserialize, DeserializeSeed, Deserializer, Error, IntoDeserializer, SeqAccess, Visitor,
};
use serde::ser::{Serialize, Serializer};

use crate::allocator::ConstAllocator;
use crate::{GoVec, GrowthPolicy, IntoIter};

/// The most that is allocated in advance for a length that the input claims. serde has the same limit
/// for `Vec`.
const TRUSTED_BYTES: usize = 1 << 20;

/// The same form as `Vec`.
impl<T: Serialize, P: GrowthPolicy, A: Allocator> Serialize for GoVec<T, P, A> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.as_slice().serialize(serializer)
    }
}

/// The same form as `Vec`. A length in the input reserves exactly that much, up to 1 MiB; the rest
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
        let mut vec = Self::new();
        Self::deserialize_in_place(deserializer, &mut vec)?;
        Ok(vec)
    }

    /// Reuses the block, and the elements' own resources where they allow it.
    fn deserialize_in_place<D: Deserializer<'de>>(
        deserializer: D,
        place: &mut Self,
    ) -> Result<(), D::Error> {
        deserializer.deserialize_seq(Refill(place))
    }
}

/// Replaces a vector's elements with those of a sequence.
struct Refill<'a, V>(&'a mut V);

impl<'de, T: Deserialize<'de>, P: GrowthPolicy, A: Allocator> Visitor<'de>
    for Refill<'_, GoVec<T, P, A>>
{
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a sequence")
    }

    fn visit_seq<S: SeqAccess<'de>>(self, mut elements: S) -> Result<(), S::Error> {
        let vec = self.0;
        let claimed = elements.size_hint().unwrap_or(0).min(TRUSTED_BYTES / size_of::<T>().max(1));
        vec.reserve_exact(claimed.saturating_sub(vec.len()));
        for index in 0..vec.len() {
            if elements.next_element_seed(Overwrite(&mut vec[index]))?.is_none() {
                vec.truncate(index);
                return Ok(());
            }
        }
        while let Some(element) = elements.next_element()? {
            vec.push(element);
        }
        Ok(())
    }
}

/// Replaces one element.
struct Overwrite<'a, T>(&'a mut T);

impl<'de, T: Deserialize<'de>> DeserializeSeed<'de> for Overwrite<'_, T> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        T::deserialize_in_place(deserializer, self.0)
    }
}

impl<'de, T: IntoDeserializer<'de, E>, E: Error, P: GrowthPolicy, A: Allocator>
    IntoDeserializer<'de, E> for GoVec<T, P, A>
{
    type Deserializer = SeqDeserializer<IntoIter<T, A>, E>;

    fn into_deserializer(self) -> Self::Deserializer {
        SeqDeserializer::new(self.into_iter())
    }
}
