#[proc_macro] pub fn same(input: proc_macro::TokenStream) -> proc_macro::TokenStream { input.into_iter().collect::<Vec<_>>().into_iter().collect() }
