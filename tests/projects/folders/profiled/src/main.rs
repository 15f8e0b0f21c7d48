use std::hint::black_box;
use std::io::Write;
#[inline(always)]
fn add(v: &mut Vec<u64>, n: u64) {
    v.push(n); // inlined
}
#[inline(never)]
fn append(v: &mut Vec<u16>, end: u16) {
    v.extend((0..end).filter(|n| black_box(n % 2) == 0)) // last call
}
fn main() {
    for len in (0..100).map(|round| 900 + round) {
        let mut numbers = Vec::new();
        (0..len / 2).for_each(|n| add(&mut numbers, n));
        (len / 2..len).for_each(|n| add(&mut numbers, n));
        numbers.clear();
        black_box(numbers);
    }
    let mut either: Vec<u32> = Vec::new();
    for n in 0..black_box(1000) {
        if black_box(n < 100) {
            either.push(1); // early
        } else {
            either.push(1); // late
        }
    }
    let spawned = std::thread::spawn(|| {
        (0..100u8).filter(|_| black_box(true)).collect::<Vec<_>>() // collected
    });
    let mut text = Vec::new();
    write!(text, "{}", black_box("x")).unwrap(); // written
    append(&mut Vec::new(), black_box(50));
    for len in [2; 999].into_iter().chain([5000]) {
        let mut lopsided = Vec::new();
        (0..len).for_each(|_| lopsided.push(0i8)); // varies
        black_box(lopsided);
    }
    black_box(either.clone()); // cloned
    black_box((spawned.join().unwrap(), text));
}
