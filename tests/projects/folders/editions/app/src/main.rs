#![deny(warnings)]
#[path = "elsewhere/own.rs"]
mod own;
use std::vec::{IntoIter, Vec as List};
enum Kind { Vec(u8) }
macro_rules! make { ($t:ty) => { std::vec::
    Vec::<$t>::new() } }
fn items(list: List<u64>) -> IntoIter<u64> { list.into_iter() }
fn main() {
    // Vec<u8> and vec![] in a comment
    let mut made = make!(u64);
    made.extend(items(macros::same!(vec![0; 512])));
    made.push(1);
    let Kind::Vec(vec) = Kind::Vec(own::mine());
    let all = [old::deep::r#async(), bare::fill(), outside::fill(), made];
    println!("{:?} {vec} {:?} {} {} {}", all.map(|v| v.capacity()), bare::twice!(1), r#"Vec::new()"#, stringify!(Vec<u8>), line!());
}
#[test] fn it_is_swapped() { assert_eq!(old::fill().capacity(), 848) }
