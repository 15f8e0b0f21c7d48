pub const FEATURES: [bool; 2] = [cfg!(feature = "unified"), cfg!(feature = "chosen")];

pub fn fill() -> Vec<u64> {
    let mut numbers = Vec::new();
    (0..600).for_each(|number| numbers.push(number)); // grows
    numbers
}
