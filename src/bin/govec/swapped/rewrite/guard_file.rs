//! The file of the copy's library in which `GoVec` gets its [guards](super::guards).

use std::collections::BTreeMap;

/// The library's file that holds the guards, relative to the copy's `.govec` folder.
pub const FILE: &str = "govec/src/interop/missing.rs";

/// The name of each guarded method, and the govec features that together make the guard needless.
/// The list is usually empty, and the guard then always applies.
pub type Guards = BTreeMap<String, Vec<String>>;

/// The text of [`FILE`].
pub fn source(guards: &Guards) -> String {
    let mut text = String::from(
        "//! Written by `govec swap`. Another crate has each of these methods for both `Vec` and slices.\n\n\
        #[diagnostic::on_unimplemented(message = \"on a GoVec this call would find the method for slices: use std's Vec here\")]\n\
        pub trait OnlyOnStdsVec {}\n\n\
        impl<T, P: crate::GrowthPolicy, A: crate::allocator_api2::alloc::Allocator> crate::GoVec<T, P, A> {\n",
    );
    for (name, features) in guards {
        if !features.is_empty() {
            let each =
                Vec::from_iter(features.iter().map(|feature| format!("feature = {feature:?}")));
            text += &format!("    #[cfg(not(all({})))]\n", each.join(", "));
        }
        // Method lookup tries a `&mut self` receiver last, so most trait methods that `GoVec`
        // really has still win over the guard. The generic return type keeps the code after the
        // call from failing too.
        let name = name.trim_start_matches("r#");
        text += &format!(
            "    pub fn r#{name}<Any>(&mut self) -> Any where Self: OnlyOnStdsVec {{ loop {{}} }}\n"
        );
    }
    text + "}\n"
}
