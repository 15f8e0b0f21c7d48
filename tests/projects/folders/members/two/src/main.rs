fn main() { broken }
