pub trait Kind {
    fn kind(&self, prefix: &str) -> String;

    /// Some slices have a method of this name themselves, so it must not be guarded.
    fn concat(&self, _: ()) {}
}

macro_rules! kinds {
    ($($type:ty => $name:literal),*) => {$(
        impl<T> Kind for $type {
            fn kind(&self, prefix: &str) -> String { format!("{prefix}{}", $name) }
        }
    )*};
}
kinds!(Vec<T> => "vector", [T] => "slice");

/// It is for vectors only through `Kind`.
pub trait Loud: Kind {
    fn loud(&self) -> String { self.kind("").to_uppercase() }
}
impl<K: Kind + ?Sized> Loud for K {}

/// Its method has the name of one of `std::io::Write`.
pub trait Sink {
    fn flush(&mut self) -> &'static str;
}
type Bytes = Vec<u8>;
impl Sink for Bytes {
    fn flush(&mut self) -> &'static str { "vector" }
}
impl Sink for [u8] {
    fn flush(&mut self) -> &'static str { "slice" }
}

#[macro_export]
macro_rules! shape {
    (Vec<$element:ty>) => { "list" };
    ($other:ty) => { "single" };
}

#[macro_export]
macro_rules! source_of {
    ($value:expr) => { stringify!($value) };
}
