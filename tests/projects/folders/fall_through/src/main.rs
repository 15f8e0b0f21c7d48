use middle::{Kind, Loud, Sink};

#[cfg_attr(all(), derive(Debug, macros::Plain))]
struct _Options {
    _level: Vec<u8>, // stays
}

macro_rules! record {
    ($field:ty) => {
        #[derive(macros::Serialize)]
        struct _Record($field);
    };
}
record!(Vec<u8>); // stays

mod template;

#[derive(Clone, Default)]
struct Untouched(Vec<u64>);

#[macros::attribute]
fn count(items: Vec<u8>) -> usize { // stays
    let more: Vec<u8> = vec![1];
    items.len() + more.len()
}

fn by_method() -> String {
    let numbers = vec![1u8]; // stays
    numbers.kind("a ")
}

fn by_extension(numbers: &Vec<u16>) -> String { // stays
    numbers.loud()
}

fn by_a_name_of_stds() -> &'static str {
    let mut bytes = vec![1u8]; // stays
    bytes.flush()
}

mod without_the_traits {
    pub fn joined() -> String {
        vec!["a", "b"].concat()
    }
}

fn main() {
    println!("{}", without_the_traits::joined());
    let made_by_std = String::from("x").into_bytes();
    println!("{} {} {} {}", by_method(), by_extension(&Default::default()), by_a_name_of_stds(), made_by_std.kind(""));
    println!("{}", made_by_std.clone().flush());
    println!("{}", include_str!("template.rs"));
    println!("{DERIVED} {NAMESAKE} {ATTRIBUTED} {}", count(made_by_std));
    println!("{}", macros::plain!(Vec<u8>)); // stays
    println!("{}", middle::shape!(Vec<u8>)); // stays
    println!("{}", middle::source_of!(vec![1])); // stays

    let mut swapped = Untouched::default().clone().0;
    (0..513).for_each(|number| swapped.push(number));
    eprint!("{}", swapped.capacity());
}
