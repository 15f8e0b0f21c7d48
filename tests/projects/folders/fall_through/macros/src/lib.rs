use proc_macro::TokenStream;

fn is_plain(code: &TokenStream) -> bool {
    !code.to_string().contains("::")
}

#[proc_macro_derive(Plain)]
pub fn derive(item: TokenStream) -> TokenStream {
    format!("const DERIVED: bool = {};", is_plain(&item)).parse().unwrap()
}

#[proc_macro_derive(Serialize)]
pub fn namesake(item: TokenStream) -> TokenStream {
    format!("const NAMESAKE: bool = {};", is_plain(&item)).parse().unwrap()
}

#[proc_macro_attribute]
pub fn attribute(_: TokenStream, item: TokenStream) -> TokenStream {
    let signature = item.to_string().split('{').next().unwrap().parse().unwrap();
    format!("const ATTRIBUTED: bool = {}; {item}", is_plain(&signature)).parse().unwrap()
}

#[proc_macro]
pub fn plain(input: TokenStream) -> TokenStream {
    is_plain(&input).to_string().parse().unwrap()
}
