fn main() {
    print!("{}", shared::fill().len());
}
