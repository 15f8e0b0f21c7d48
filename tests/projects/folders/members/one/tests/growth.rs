#[test]
fn grows() {
    let mut v = Vec::new();
    if cfg!(feature = "more") {
        v.push(1u8)
    }
}
