use std::fs;

fn main() {
    assert_eq!(fs::read_dir("empty").unwrap().count(), 0);
    assert_eq!(fs::read_link("link").unwrap().to_str(), Some("empty"));
    assert_eq!(fs::read_to_string("../data/large").unwrap(), "data");
    println!("cargo::rustc-env=HEAD={}", fs::read_to_string("../.git/HEAD").unwrap());
}
