fn main() { let _: std::vec::Vec<u8> = vec![]; }
