fn main() { let v: Vec<u64> = old::fill(); print!("{}", v.capacity()) }
