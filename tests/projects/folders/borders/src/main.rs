use std::borrow::Cow;
use std::collections::{HashMap, TryReserveError};
use std::io::{Cursor, Read, Write};
struct Text { bytes: Vec<u8> }
fn room(v: &mut Vec<u8>) -> Result<(), TryReserveError> { v.try_reserve(usize::MAX) }
fn nested(text: &str) -> Option<(usize, Vec<u8>)> { let found = text.split(' ').next().map(|word| (1, word.to_owned().into_bytes())); found }
fn main() {
    let bytes = String::with_capacity(99).into_bytes();
    let mut text = Text { bytes };
    let kept = text.bytes.capacity() >= 99;
    (&b"go"[..]).read_to_end(&mut text.bytes).unwrap();
    let owned: Cow<[u8]> = Cow::Owned(text.bytes.clone());
    let string = String::from_utf8(std::mem::take(&mut text.bytes)).unwrap();
    let words: Vec<Vec<u8>> = ["a", "b"].iter().map(|word| word.to_string().into_bytes()).collect();
    let strings: Vec<_> = words.into_iter().map(String::from_utf8).collect();
    let mut index: HashMap<Vec<u8>, u8> = HashMap::new();
    index.insert([1].repeat(2), 3);
    let mut copy = [0u64; 512].to_vec();
    copy.push(1);
    let mut cursor = Cursor::new(Vec::new()); // writes
    cursor.write_all(b"x").unwrap();
    let mut early = Vec::new(); // outlived
    let late = String::from("late");
    early.push(late.as_str());
    let refused = room(&mut text.bytes).is_err();
    println!("{kept} {owned:?} {string} {strings:?} {index:?} {:?} {early:?} {refused} {:?}", cursor.into_inner(), nested("z"));
    eprint!("{}", copy.capacity());
}
