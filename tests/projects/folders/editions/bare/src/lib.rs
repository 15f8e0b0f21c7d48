#![no_std]
#![forbid(unused_imports)]
extern crate alloc;
mod prelude { pub use alloc::{vec, vec::Vec}; }
use crate::prelude::*;
/// ```
/// let _: Vec<u64> = bare::fill();
/// ```
pub fn fill() -> Vec<u64> { let mut v = Vec::new(); for n in 0..513 { v.push(n) } v }
#[macro_export] macro_rules! twice { ($x:expr) => { $crate::pair($x) } }
pub fn pair(x: u8) -> Vec<u8> { vec![x; 2] }
