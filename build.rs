//! Finds out what the compiler does that stable Rust has no `cfg` for.

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    // `debug_assertions` would not tell: cargo-fuzz turns them on in an optimised build.
    if env::var("OPT_LEVEL").is_ok_and(|level| level == "0") {
        println!("cargo::rustc-cfg=unoptimised");
    }
    // These sanitizers watch the heap. Others, such as `cfi`, harden programs that people ship.
    let sanitizers = env::var("CARGO_CFG_SANITIZE").unwrap_or_default();
    let watches_the_heap =
        |name| ["address", "hwaddress", "leak", "memory", "thread"].contains(&name);
    // Stable Rust leaves that variable unset, even for a target such as `x86_64-unknown-linux-gnuasan`.
    let target = env::var("TARGET").unwrap_or_default();
    if sanitizers.split(',').any(watches_the_heap)
        || ["asan", "msan", "tsan"].iter().any(|suffix| target.ends_with(suffix))
    {
        println!("cargo::rustc-cfg=sanitized");
    }
    // std's `Allocator` is stable from Rust 1.100, and before that only nightly Rust has it.
    // Elsewhere the feature `std-allocator` adds nothing.
    if env::var_os("CARGO_FEATURE_STD_ALLOCATOR").is_none() {
        return;
    }
    println!("cargo::rerun-if-env-changed=RUSTC_BOOTSTRAP");
    if compiles("") {
        println!("cargo::rustc-cfg=std_allocator");
    } else if compiles("#![feature(allocator_api)]") {
        println!("cargo::rustc-cfg=std_allocator");
        println!("cargo::rustc-cfg=std_allocator_is_unstable");
    }
}

/// Whether a crate with this attribute can name the trait.
fn compiles(attribute: &str) -> bool {
    let variable = |name| env::var_os(name).expect("Cargo sets it for build scripts");
    let folder = PathBuf::from(variable("OUT_DIR"));
    let source = folder.join("probe.rs");
    fs::write(&source, format!("#![no_std] {attribute} pub use core::alloc::Allocator;"))
        .expect("a build script may write to its folder");
    Command::new(variable("RUSTC"))
        .args(["--edition=2024", "--crate-type=lib", "--emit=metadata", "--out-dir"])
        .args([&folder, &source])
        .output()
        .is_ok_and(|output| output.status.success())
}
