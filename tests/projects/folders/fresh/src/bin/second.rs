fn main() {
    String::from_utf8(fresh::fill(8)).unwrap();
}
