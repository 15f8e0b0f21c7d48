//! Simulated growth against the Go team's figures and against real vectors.

use govec::GoVec;
use govec::policy::*;
use govec::simulate::{Appends, Element, Error, Rule, explain};

const INT64: Element = Element { size: 8, has_pointers: false };

#[test]
fn the_formula_gives_the_factors_that_the_go_team_published() {
    for (capacity, published) in [(256, 2.0), (512, 1.63), (1024, 1.44), (2048, 1.35), (4096, 1.30)]
    {
        let factor = Rule::Go(Era::Go1_18).step(INT64, capacity).unwrap().formula_factor().unwrap();
        assert!((factor - published).abs() <= 0.01, "{capacity}: {factor}");
    }
    let before = |capacity| Rule::Go(Era::Go1_16).step(INT64, capacity).unwrap().formula_factor();
    assert_eq!([before(0), before(1023), before(1024)], [None, Some(2.0), Some(1.25)]);
}

/// Asserts that the simulated trace and its summary match a real vector, which is measured after
/// every append.
fn assert_summarises<P: GrowthPolicy>(
    rule: Rule,
    element: Element,
    [len, start, batch]: [usize; 3],
) {
    let mut vec = GoVec::<u64, P>::with_capacity(start);
    let (mut capacities, mut copied, mut peak, mut spares, mut shares) =
        (vec![], 0, start, vec![], 0.0);
    while vec.len() < len {
        let (before, held) = (vec.capacity(), vec.len());
        vec.resize(len.min(held + batch), 0);
        if vec.capacity() != before {
            capacities.push(vec.capacity());
            copied += held;
            peak = peak.max(before + vec.capacity());
        }
        spares.push(8 * (vec.capacity() - vec.len()) as u128);
        shares += 1.0 - vec.len() as f64 / vec.capacity() as f64;
    }
    let trace =
        Appends::new(element, len).from_capacity(start).in_batches_of(batch).trace(rule).unwrap();
    assert!(trace.clone().map(|step| step.new_capacity).eq(capacities.iter().copied()));
    let summary = trace.summary();
    assert_eq!((summary.growths, summary.final_capacity), (capacities.len(), vec.capacity()));
    assert_eq!(
        [
            summary.copied_bytes,
            summary.peak_bytes,
            summary.allocated_bytes,
            summary.final_spare_bytes
        ],
        [copied, peak, start + capacities.iter().sum::<usize>(), vec.capacity() - len]
            .map(|count| 8 * count as u128)
    );
    assert_eq!(summary.worst_spare_bytes, spares.iter().copied().max().unwrap_or(0));
    let appends = spares.len().max(1) as f64;
    assert!((summary.mean_spare_bytes - spares.iter().sum::<u128>() as f64 / appends).abs() < 1e-6);
    assert!((summary.mean_spare_share - shares / appends).abs() < 1e-9);
}

#[test]
fn a_summary_is_what_a_real_vector_does() {
    for len in [0, 1, 512, 513, if cfg!(miri) { 600 } else { 20_000 }] {
        for job in [
            [len, 0, 1],
            [len, 100, 1],
            [len, 0, 7],
            [len, 0, 16],
            [len, 5, 300],
            [len, 1024, 1000],
        ] {
            assert_summarises::<Go1_15>("1.15".parse().unwrap(), INT64, job);
            assert_summarises::<WithPointers<Go1_22>>(
                Rule::Go(Era::Go1_22),
                Element { has_pointers: true, ..INT64 },
                job,
            );
            assert_summarises::<RustStd>(" Rust".parse().unwrap(), INT64, job);
            assert_summarises::<CPython>("cpython".parse().unwrap(), INT64, job);
            assert_summarises::<Factor<3, 2>>(Rule::of::<Factor<3, 2>>(), INT64, job);
        }
    }
}

#[test]
fn a_summary_leaves_out_the_growths_that_were_taken() {
    let mut trace = Rule::of::<RustStd>().trace(INT64, 10).unwrap();
    assert_eq!(
        trace.next().map(|step| (step.len, step.required, step.factor())),
        Some((0, 1, None))
    );
    let rest = trace.summary();
    assert_eq!(
        (rest.growths, rest.allocated_bytes, rest.mean_spare_bytes),
        (2, 8 * (8 + 16), 8.0 * 19.0 / 6.0)
    );
}

#[test]
fn a_go_policy_type_is_still_gos_rule() {
    let (byte, most) = (Element { size: 1, has_pointers: false }, isize::MAX as usize);
    for rule in
        [Rule::of::<Go1_22>(), Rule::of::<Arch32<OnStack<Go1_25>>>(), "1.26-late".parse().unwrap()]
    {
        let step = rule.step(INT64, 512).unwrap();
        assert_eq!((step.target, step.new_capacity, step.factor()), (832, 848, Some(1.65625)));
        assert!(matches!(rule.trace(byte, most), Err(Error::TooLongForGo { .. })));
    }
    assert_eq!(Rule::of::<EscapesLate<Go1_26>>().step(INT64, 2).map(|step| step.target), Ok(3));
}

#[test]
#[cfg(target_pointer_width = "64")]
fn a_32_bit_target_has_its_own_limits() {
    let (narrow, rule) = (INT64.on(Word::Bits32), Rule::Go(Era::Go1_22));
    assert_eq!(
        narrow.explain(Era::Go1_22, 0, 0, 1 << 29),
        Err(Error::Overflow { count: 1 << 29, size: 8 })
    );
    assert!(
        narrow.explain(Era::Go1_22, 0, 0, 1 << 28).is_ok() && rule.step(INT64, 1 << 29).is_ok()
    );
    let bytes = Element { size: 1, has_pointers: false }.on(Word::Bits32);
    assert_eq!(
        Appends::new(bytes, (1 << 30) + 1).trace(rule).err(),
        Some(Error::TooLongForGo { most: 1 << 30 })
    );
    assert!(rule.step_on(bytes, (1 << 31) - 1).is_err());
}

#[test]
fn a_trace_reaches_the_largest_vector() {
    let (byte, most) = (Element { size: 1, has_pointers: false }, isize::MAX as usize);
    assert_eq!(Rule::of::<RustStd>().trace(byte, most).unwrap().summary().final_capacity, most);
    // Once doubling overflows its `int`, Go adds only a page at a time.
    assert_eq!(
        Rule::Go(Era::Go1_22).trace(byte, most).err(),
        Some(Error::TooLongForGo { most: most / 2 + 1 })
    );
    assert!(Rule::Go(Era::Go1_22).trace(byte, most / 2 + 1).unwrap().count() < 300);
}

#[test]
fn impossible_questions_are_errors() {
    let (rule, most) = (Rule::Go(Era::Go1_22), isize::MAX as usize / 8);
    let overflow = Error::Overflow { count: most as u128 + 1, size: 8 };
    assert_eq!(
        explain(Era::Go1_22, INT64, 3, 2, 1),
        Err(Error::LengthAboveCapacity { len: 3, capacity: 2 })
    );
    assert_eq!(explain(Era::Go1_22, INT64, most, most, 1), Err(overflow));
    assert_eq!(explain(Era::Go1_22, INT64, 0, most + 1, 1), Err(overflow));
    assert_eq!(rule.trace(INT64, most + 1).err(), Some(overflow));
    assert_eq!(Appends::new(INT64, 1).from_capacity(most + 1).trace(rule).err(), Some(overflow));
    assert_eq!(Appends::new(INT64, 1).in_batches_of(0).trace(rule).err(), Some(Error::EmptyBatch));
    assert_eq!(Error::EmptyBatch.to_string(), "a batch needs at least one element");
    assert_eq!(rule.step(Element { size: 0, ..INT64 }, 1), Err(Error::ZeroSized));
    assert_eq!(rule.trace(Element { size: 0, ..INT64 }, 1).err(), Some(Error::ZeroSized));
}

#[test]
fn an_own_policys_trace_prints_as_a_table() {
    struct Thousandfold;

    impl GrowthPolicy for Thousandfold {
        fn next_capacity(growth: Growth) -> usize {
            1000 * growth.capacity
        }
    }
    let appends =
        Appends::new(Element { size: 2, has_pointers: false }, 5_000_000).in_batches_of(3);
    let mut trace = appends.from_capacity(1).trace(Rule::of::<Thousandfold>()).unwrap();
    let table = "\
| length | capacity | new capacity |   factor | bytes copied |
|--------|----------|--------------|----------|--------------|
|      0 |        1 |         1000 | 1000.000 |            0 |
|    999 |     1000 |      1000000 | 1000.000 |         1998 |
| 999999 |  1000000 |   1000000000 | 1000.000 |      1999998 |";
    assert_eq!(trace.to_string(), table);
    assert_eq!(trace.by_ref().count(), 3);
    assert_eq!(trace.to_string().lines().count(), 2, "only the heading is left");
}
