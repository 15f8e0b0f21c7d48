/// The capacity that 600 pushes give in the compiler.
#[proc_macro]
pub fn capacity(_: proc_macro::TokenStream) -> proc_macro::TokenStream {
    let mut numbers = Vec::new();
    (0..600u64).for_each(|number| numbers.push(number));
    numbers.capacity().to_string().parse().unwrap()
}
