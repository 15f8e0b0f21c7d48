fn is_serialisable(_: &impl serde::Serialize) {}

fn main() {
    let numbers: Vec<libc::c_int> = (0..std::hint::black_box(9)).collect();
    is_serialisable(&numbers);
}
