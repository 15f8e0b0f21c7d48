use govec::Vec;
fn left(depth: u32, all: &mut Vec<u8>) { descend(depth, all) }
fn descend(depth: u32, all: &mut Vec<u8>) {
    if depth == 0 {
        let mut leaf = Vec::<u64>::new();
        leaf.extend([1]); leaf.push(2); // leaf
        return all.push(0); // all
    }
    left(depth - 1, all);
    descend(depth - 1, all);
}
fn main() {
    let mut all = Vec::new();
    descend(13, &mut all);
    std::process::exit(0)
}
