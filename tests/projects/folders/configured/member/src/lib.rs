pub fn fill() -> Vec<u64> {
    let mut numbers = Vec::new();
    (0..600).for_each(|number| numbers.push(number)); // grows
    numbers
}
