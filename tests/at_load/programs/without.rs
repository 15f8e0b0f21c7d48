//! Has only the hooks of std and of the C library.

fn main() {
    println!("{} 848 1.17", std::env::args().len());
}
