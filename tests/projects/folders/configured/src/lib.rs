#[test]
fn text() {
    let bytes = vec![b'a'];
    // Only a build with debug assertions needs a conversion here.
    #[cfg(debug_assertions)]
    assert_eq!(String::from_utf8(bytes).unwrap(), "a");
    assert_eq!(itoa::fill().len(), 600);
}
