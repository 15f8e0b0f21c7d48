const _: () = assert!(cfg!(configured) && ryu::IS_PATCHED && matches!(env!("LEVEL").as_bytes(), b"0" | b"3"));

fn main() {
    let seen = ["GREETING", "FROM_RUNNER"].map(|name| std::env::var(name).unwrap_or_default());
    let (wrapped, checked) = (option_env!("FROM_WRAPPER").is_some(), cfg!(debug_assertions));
    std::fs::write("seen", format!("{seen:?} {wrapped} {checked}")).unwrap();
    print!("{}", itoa::fill().len());
}
