use proc_macro::TokenStream;

/// Declares a trait with one method, which tells a vector from a slice.
#[proc_macro]
pub fn telling(name: TokenStream) -> TokenStream {
    include_str!("../../telling.txt").replace("NAME", &name.to_string()).parse().unwrap()
}
