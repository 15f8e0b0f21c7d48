use govec::allocator::AppendHeap;
use govec::policy::Go1_22;

#[unsafe(no_mangle)]
pub extern "C" fn work() {
    let mut words = govec::GoVec::<u64, Go1_22, AppendHeap>::new();
    (0..9).for_each(|word| words.push(word));
    (0..100).for_each(|_| words.extend_from_slice(&[7; 1000]));
}
