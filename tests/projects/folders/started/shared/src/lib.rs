pub fn fill() -> Vec<u64> { let mut v = Vec::new(); for n in 0..513 { v.push(n) } v }
