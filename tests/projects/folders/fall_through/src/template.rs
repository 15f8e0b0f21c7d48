pub const _EMPTY: Vec<u8> = Vec::new();
