#![no_main]

libfuzzer_sys::fuzz_target!(|input: Vec<u64>| {
    let mut numbers = input;
    numbers.resize(512, 0);
    numbers.shrink_to_fit();
    numbers.push(1);
    assert_eq!(numbers.capacity(), 848);
});
