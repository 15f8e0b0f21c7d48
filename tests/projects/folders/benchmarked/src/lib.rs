pub fn fill(numbers: &mut Vec<u64>, count: u64) {
    for number in 0..count {
        numbers.push(number); // grows
    }
}

pub fn filled(count: u64) -> Vec<u64> {
    let mut numbers = Vec::new();
    fill(&mut numbers, count);
    numbers
}

/// A vector that has no room for another element.
pub fn full(count: u64) -> Vec<u64> {
    let mut numbers = filled(count);
    numbers.shrink_to_fit();
    numbers
}
