fn main() {
    let code = include_str!("telling.txt").replace("NAME", "by_script");
    std::fs::write(std::env::var("OUT_DIR").unwrap() + "/telling.rs", code).unwrap();
}
