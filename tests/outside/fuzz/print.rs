//! Prints a test that holds many generated inputs as Rust, and compares each with what it was printed as.

use govec::check::{Calls, Program};
use proptest::prelude::{Strategy, any};
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

fn main() {
    let mut runner = TestRunner::deterministic();
    println!("#[test] fn printed_inputs_come_back() {{");
    for _ in 0..30 {
        let input = any::<(Program, Calls)>().new_tree(&mut runner).unwrap().current();
        let printed = format!("{input:?}");
        println!(r#"assert_eq!(format!("{{:?}}", {printed}), {printed:?});"#);
    }
    println!("}}");
}
