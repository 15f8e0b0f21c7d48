//! Uses vectors and named policies, but not `Runtime`.

fn main() {
    let mut numbers = govec::Vec::new();
    (0..513u64).for_each(|number| numbers.push(number));
    let policy: govec::policy::Named = std::hint::black_box("1.17").parse().unwrap();
    println!("{} {} {policy}", std::env::args().len(), numbers.capacity());
}
