fn main() {
    println!("cargo::rerun-if-changed=inputs");
    let files = std::fs::read_dir("inputs").unwrap();
    let bytes: usize = files.map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap().trim().parse::<usize>().unwrap()).sum();
    println!("cargo::rustc-env=BYTES={bytes}");
}
