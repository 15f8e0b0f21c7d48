/// As a parser's derive does, it passes std's `Vec` to a type that it knows only by an alias.
#[proc_macro_derive(Read)]
pub fn read(_: proc_macro::TokenStream) -> proc_macro::TokenStream {
    "impl Options { fn read() -> Self { Self { key: std::fs::read(\"\").ok() } } }".parse().unwrap()
}
