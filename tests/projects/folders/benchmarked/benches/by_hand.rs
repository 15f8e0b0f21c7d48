fn main() {
    std::hint::black_box(benchmarked::filled(1000));
}
