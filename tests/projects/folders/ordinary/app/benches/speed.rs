fn main() {
    assert_eq!(std::env::args().count(), 1);
    assert!(std::path::Path::new("benches/speed.rs").exists());
    registry::fill();
}
