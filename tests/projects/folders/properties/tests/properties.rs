use std::io::{Cursor, Write};

/// As a library for property tests does, it makes the argument by a trait that only std's `Vec` has.
fn check<T: Default>(property: fn(T))
where
    Cursor<T>: Write,
{
    property(T::default());
}

macro_rules! properties {
    ($(fn $name:ident($argument:ident: $type:ty) $body:block)*) => {$(
        #[test]
        fn $name() {
            fn property($argument: $type) $body
            check(property as fn($type));
        }
    )*};
}

properties! {
    fn takes_all(input: Vec<u8>) { // first
        let mut bytes: Vec<u8> = Vec::from_iter(input);
        assert_eq!(properties::queue(&mut bytes).taken.count(), 0);
    }
}

properties! {
    fn grows_as_in_go(taken: Vec<u8>) { // second
        let mut numbers = Vec::new();
        (taken.len()..513).for_each(|number| numbers.push(number as u64));
        assert_eq!(numbers.capacity(), 848);
    }
}
