//! The capacities of std's `Vec`, in the format of ../go/capacities.go.

fn record<const SIZE: usize>() {
    let mut pushed = Vec::<[u8; SIZE]>::new();
    print!("push b{SIZE}:");
    while pushed.len() < 1000 {
        pushed.push([0; SIZE]);
        print!(" {}", pushed.capacity());
        pushed.resize(pushed.capacity(), [0; SIZE]);
    }
    for (len, capacity) in [(0, 0), (1, 1), (3, 10)] {
        print!("\ngrow b{SIZE} {len} {capacity}:");
        for added in 1..=20 {
            let mut grown = Vec::with_capacity(capacity);
            grown.resize(len, [0u8; SIZE]);
            grown.reserve(added);
            print!(" {added}={}", grown.capacity());
        }
    }
    println!();
}

fn main() {
    record::<1>();
    record::<2>();
    record::<1024>();
    record::<1025>();
}
