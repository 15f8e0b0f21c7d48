//! A user's program. `.ci/run` builds it outside the checkout, from the package and from git.

use govec::allocator::AppendHeap;
use govec::{GoSlice, GoVec, Vec, policy::Go1_17, vec};

fn main() {
    let mut numbers: Vec<u64> = vec![0; 512];
    numbers.push(1);
    assert_eq!(numbers.capacity(), 848);

    let older: GoVec<u64, Go1_17, AppendHeap> = (0..513).filter(|_| true).collect();
    assert_eq!(older.capacity(), 1024);
    assert_eq!(GoSlice::<u8>::nil().append(&[1]).capacity(), 8);
    assert_eq!(govec::stats::snapshot().live_bytes, (848 + 1024) * 8);
    println!("the consumer works");
}
