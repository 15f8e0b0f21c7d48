use std::io::{Cursor, Write};

type Bytes = Vec<u8>; // stays
type Sink = Cursor<Bytes>;

fn greet(mut sink: impl Write) {
    sink.write_all(b"hello").unwrap();
}

fn main() {
    greet(Box::new(Sink::default()));
}
