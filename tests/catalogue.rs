//! Parsing and printing the names of policies, and `Runtime`, the policy that is chosen at run
//! time.

use govec::GoVec;
use govec::policy::*;
use govec::simulate::Rule;
use govec_testkit::process;

fn named(name: &str) -> Named {
    name.parse().unwrap()
}

#[test]
fn each_name_gives_its_type_also_at_run_time() {
    type NextCapacity = fn(Growth) -> usize;
    macro_rules! types {
        ($($name:literal: $policy:ty,)+) => {
            [$(($name, <$policy>::next_capacity as NextCapacity, stringify!($policy))),+]
        };
    }
    let in_all = types! {
        "1.8": Go1_8,
        "1.16": Go1_16,
        "1.18": Go1_18,
        "1.22": Go1_22,
        "1.25-stack": OnStack<Go1_25>,
        "1.26-late": EscapesLate<Go1_26>,
        "1.5x": Factor<3, 2>,
        "rust": RustStd,
        "libstdc++": LibStdCpp,
        "java": Java,
        "cpython": CPython,
        "bytes.Buffer": BytesBuffer,
    };
    let variants = types! {
        "1.27": Go1_27,
        "1.27-late": EscapesLate<Go1_27>,
        "1.26-stack-pointers": WithPointers<OnStack<Go1_26>>,
        "1.125x-classed": SizeClassed<Factor<9, 8>>,
        "rust-from-16": AtLeast<16, RustStd>,
        "bytes.Buffer-from-1000000": AtLeast<1000000, BytesBuffer>,
        "2x-classed-from-17": AtLeast<17, SizeClassed<Factor<2, 1>>>,
        "1.17-from-5": AtLeast<5, Go1_17>,
        "1.15-threshold-1": Threshold<1, Go1_15>,
        "1.21-threshold-1000000": Threshold<1000000, Go1_21>,
        "1.22-threshold-99-from-7": AtLeast<7, Threshold<99, Go1_22>>,
        "1.25-stack-pointers-threshold-9": WithPointers<OnStack<Threshold<9, Go1_25>>>,
    };
    assert!(Named::all().eq(in_all.map(|(name, ..)| named(name))));
    for (name, expected, rust_type) in in_all.into_iter().chain(variants) {
        assert_eq!(named(name).rust_type(), rust_type);
        Runtime::set(named(name));
        assert_eq!(
            (Runtime::get().to_string(), Runtime::go_era()),
            (name.into(), named(name).release().map(Release::era))
        );
        for (capacity, size) in (0..1100).flat_map(|capacity| [(capacity, 1), (capacity, 8)]) {
            let growth = Growth::new(capacity - capacity / 9, capacity, capacity + 1, size);
            assert_eq!(Runtime::next_capacity(growth), expected(growth), "{name}: {growth:?}");
            match named(name).explain(growth) {
                Some(steps) => {
                    assert_eq!(steps.new_capacity, expected(growth), "{name}: {growth:?}")
                }
                None => assert!(named(name).release().is_none() && !name.starts_with("bytes")),
            }
            // A vector reaches the chosen policy by another route than `next_capacity`.
            if size == 1 && capacity % 50 == 0 {
                let mut bytes = GoVec::<u8, Runtime>::with_capacity(capacity);
                bytes.resize(growth.len, 0);
                bytes.reserve(growth.required - growth.len);
                assert_eq!(bytes.capacity(), expected(growth), "{name}: {growth:?}");
            }
        }
    }
}

#[test]
fn every_name_prints_in_a_form_that_parses_back() {
    let releases = (0..100).filter_map(Release::new).map(Named::from);
    assert_eq!(releases.clone().count(), 20);
    for policy in
        releases.chain(Named::all()).chain(["1.001x", "64x-classed", "1.9-pointers"].map(named))
    {
        assert_eq!(named(&policy.to_string()), policy);
    }
    for (typed, printed) in [
        (" Go1.25.3-STACK", "1.25-stack"),
        ("2.50X", "2.5x"),
        ("1.22.x", "1.22"),
        ("C++", "libstdc++"),
        ("Std-From-10_000", "rust-from-10000"),
        ("go1.22.3-from16-threshold=1024", "1.22-threshold-1024-from-16"),
    ] {
        assert_eq!(named(typed).to_string(), printed);
    }
    let list = Named::parse_list(" Go 1.17, rust  all,").unwrap();
    assert_eq!(
        (&*list[0].0, list[1].1, list.len()),
        ("Go 1.17", Named::RUST, 2 + Named::all().count())
    );
    assert!(matches!("1.17".parse(), Ok(Rule::Named(policy)) if policy == named("1.17")));
    assert!("1.5".parse::<Rule>().unwrap_err().to_string().contains("write 1.5x"));
}

#[test]
fn a_bad_name_gets_its_cause_and_the_valid_forms() {
    for (name, cause) in [
        ("1.5", "write 1.5x"),
        ("1.5-from-16", "write 1.5x-from-16"),
        ("2", "write 2x"),
        ("go1.99", "unknown Go release \"go1.99\""),
        ("1x", "must be above 1"),
        ("64.001x", "at most 64"),
        ("1.0001x", "three decimals"),
        ("1.24-stack", "came with Go 1.25"),
        ("1.25-late", "came with Go 1.26"),
        ("rust-from-0", "-from needs a whole number from 1 to 1000000"),
        ("rust-from-1000001", "-from needs a whole number"),
        ("rust-from-99999999999999999999", "-from needs a whole number"),
        ("rust-from", "-from needs a whole number"),
        ("rust-from--4", "-from needs a whole number"),
        ("1.22-threshold-", "-threshold needs a whole number"),
        ("1.22-threshold-0-from-4", "-threshold needs a whole number"),
        ("1.22-threshold-64-pointers", "goes at the end"),
        ("rust-from-4-from-8", "has -from twice"),
        ("rust-threshold-64", "only Go's releases have a threshold"),
        ("2x-threshold-64", "only Go's releases have a threshold"),
        ("1.24-stack-from-4", "came with Go 1.25"),
        ("all", "several policies"),
        ("linux", "unknown policy \"linux\""),
    ] {
        let message = name.parse::<Named>().unwrap_err().to_string();
        assert!(
            message.contains(cause)
                && message.contains("1.8 to 1.27")
                && message.ends_with("bytes.Buffer"),
            "{message}"
        );
    }
    assert!(Named::parse_list(" , ").is_err());
}

#[test]
#[cfg(not(miri))]
fn the_variable_picks_the_policy_and_a_bad_one_stops_the_program() {
    if process::role().is_some() {
        let mut numbers: GoVec<u64, Runtime> = govec::govec![0; 512];
        let _ = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| numbers.push(1)));
        return println!("capacity {}.", numbers.capacity());
    }
    let child = |value| {
        let mut command = process::this_test(
            "the_variable_picks_the_policy_and_a_bad_one_stops_the_program",
            "push",
        );
        command.env(Runtime::VARIABLE, value);
        command
    };
    for (value, capacity) in [
        ("", 848),
        (" 1.17\n", 1024),
        ("1.5x", 768),
        ("1.22-threshold-1024", 1024),
        ("rust-from-2000", 2000),
    ] {
        assert!(
            process::stdout_of(&mut child(value)).contains(&format!("capacity {capacity}.")),
            "{value}"
        );
    }
    let stopped = child("gopher").output().unwrap();
    assert_eq!(stopped.status.code(), Some(2));
    assert!(
        String::from_utf8_lossy(&stopped.stderr)
            .contains("GOVEC_POLICY: unknown policy \"gopher\"")
    );
}
