#[path = "../../shared.rs"]
mod shared;

use std::env::var;

const _: () = assert!(cfg!(configured) && itoa::IS_PATCHED && ryu::IS_PATCHED);

fn main() {
    assert_eq!((var("GREETING").unwrap(), var("FROM_RUNNER").unwrap()), ("hello".into(), "1".into()));
    assert_eq!((var("CARGO_PKG_NAME").unwrap(), include_str!("../.env")), ("app".into(), "secret"));
    assert_eq!(var("CARGO_MANIFEST_DIR").unwrap(), env!("CARGO_MANIFEST_DIR"));
    assert!(env!("HEAD").starts_with("ref: ") && var("RUSTC_WRAPPER").is_err());
    if let Some(features) = std::env::args().nth(1) {
        assert_eq!(features, registry::FEATURES.map(|is_on| is_on.to_string()).join(","));
    }
    let capacity = registry::fill().capacity();
    std::fs::write("../capacity", capacity.to_string()).unwrap();
    println!("{} {} {}", env!("CARGO_MANIFEST_DIR").len(), env!("OUT_DIR").is_empty(), shared::NAME);
}
