//! Other crates' vectors, and some that a user might write.

use std::cell::Cell;
use std::io::{self, Write};
use std::ops::{Deref, DerefMut, RangeBounds};

use govec::bench::{Family, Vector, family};

family!(pub SmallVec1<T> = smallvec::SmallVec<[T; 4]>);
family!(pub SmallVec2<T> = smallvec2::SmallVec<T, 4>);
family!(pub ThinVec<T> = thin_vec::ThinVec<T>);
family!(pub Api2Vec<T> = allocator_api2::vec::Vec<T>);
family!(pub WrappedVec<T> = Vec<T>);
family!(pub Minimal<T> = OnlyRequired<T>);
family!(pub WrappedByHand<T> = ByHand<T>);
family!(pub Odd<T> = OddMethods<T>);

/// Declares a vector with what `Vector` requires. `$impl` opens the block that has its methods.
macro_rules! own_vector {
    ($name:ident, $($impl:tt)+) => {
        pub struct $name<T>(Vec<T>);

        $($impl)+ {
            fn with_capacity(capacity: usize) -> Self {
                Self(Vec::with_capacity(capacity))
            }
            fn capacity(&self) -> usize {
                self.0.capacity()
            }
            fn reserve(&mut self, additional: usize) {
                self.0.reserve(additional);
            }
            fn push(&mut self, value: T) {
                self.0.push(value);
            }
            fn pop(&mut self) -> Option<T> {
                self.0.pop()
            }
            fn extend_from_slice(&mut self, values: &[T]) where T: Copy {
                self.0.extend_from_slice(values);
            }
            fn insert(&mut self, index: usize, value: T) {
                self.0.insert(index, value);
            }
            fn retain(&mut self, keep: impl FnMut(&T) -> bool) {
                self.0.retain(keep);
            }
            fn truncate(&mut self, len: usize) {
                self.0.truncate(len);
            }
            fn clear(&mut self) {
                self.0.clear();
            }
        }

        impl<T> Default for $name<T> {
            fn default() -> Self {
                Self(Vec::new())
            }
        }

        impl<T> Deref for $name<T> {
            type Target = [T];

            fn deref(&self) -> &[T] {
                &self.0
            }
        }

        impl<T> DerefMut for $name<T> {
            fn deref_mut(&mut self) -> &mut [T] {
                &mut self.0
            }
        }

        impl<T> Extend<T> for $name<T> {
            fn extend<I: IntoIterator<Item = T>>(&mut self, items: I) {
                self.0.extend(items);
            }
        }

        impl<T> FromIterator<T> for $name<T> {
            fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
                Self(Vec::from_iter(items))
            }
        }

        impl<T> IntoIterator for $name<T> {
            type Item = T;
            type IntoIter = std::vec::IntoIter<T>;

            fn into_iter(self) -> Self::IntoIter {
                self.0.into_iter()
            }
        }
    };
}

own_vector!(OnlyRequired, impl<T> OnlyRequired<T>);
own_vector!(OddMethods, impl<T> OddMethods<T>);
own_vector!(ByHand, impl<T> Vector<T> for ByHand<T>);

thread_local!(pub static OWN_CALLS: Cell<usize> = const { Cell::new(0) });

#[allow(dead_code, reason = "some must not be called")]
impl<T> OddMethods<T> {
    // These have std's signatures.
    fn swap_remove(&mut self, index: usize) -> T {
        OWN_CALLS.set(OWN_CALLS.get() + 1);
        self.0.swap_remove(index)
    }

    fn drain(&mut self, range: impl RangeBounds<usize>) -> std::vec::Drain<'_, T> {
        OWN_CALLS.set(OWN_CALLS.get() + 1);
        self.0.drain(range)
    }

    // These only have its names.
    fn resize(&mut self, _capacity: usize) {
        unreachable!()
    }

    fn remove(&mut self, _index: usize) -> Option<T> {
        unreachable!()
    }

    fn append(&mut self, _value: T) {
        unreachable!()
    }
}

impl<T: Clone> Clone for OddMethods<T> {
    fn clone(&self) -> Self {
        OWN_CALLS.set(OWN_CALLS.get() + 1);
        Self(self.0.clone())
    }
}

impl Write for ByHand<u8> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub struct HandWritten;

impl Family for HandWritten {
    type Vec<T> = ByHand<T>;
    type SendVec<T: Send> = ByHand<T>;
}
