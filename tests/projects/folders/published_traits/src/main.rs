use std::io::Write;

use clap::Parser;
use prost::bytes::BufMut;
use secrecy::zeroize::Zeroize;

#[derive(Parser)]
struct Options {
    #[arg(long)]
    level: Vec<u8>, // stays
}

fn packet() -> String {
    let mut buffer = Vec::new(); // stays
    buffer.extend_from_slice(b"HEADER:");
    (&mut buffer).writer().write_all(b"body").unwrap();
    String::from_utf8_lossy(&buffer).into()
}

fn wiped_length() -> usize {
    let mut key = vec![7u8; 32]; // stays
    key.truncate(4);
    key.zeroize();
    key.len()
}

fn main() {
    println!("{:?} {} {}", Options::parse_from(["program", "--level", "42"]).level, packet(), wiped_length());

    let mut swapped = vec![0u64; 512];
    swapped.push(1);
    let mut text = Vec::<u8>::new();
    text.write_all(swapped.capacity().to_string().as_bytes()).unwrap();
    eprint!("{}", String::from_utf8_lossy(&text));
}
