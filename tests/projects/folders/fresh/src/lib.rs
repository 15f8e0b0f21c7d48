pub fn fill(len: usize) -> Vec<u8> {
    let mut bytes = String::new().into_bytes();
    bytes.resize(len, 0);
    let mut copy = Vec::new();
    copy.extend_from_slice(&bytes);
    copy
}

pub fn text(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes).unwrap()
}
