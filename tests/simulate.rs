//! Simulated growth against the Go team's figures and against real vectors.

use govec::policy::{Era, Factor, Go1_17, Go1_22, RustStd, WithPointers};
use govec::simulate::{Element, Error, Rule, explain};
use govec::{GoVec, GrowthPolicy};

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

/// Measures a real vector after every push.
fn assert_summarises<P: GrowthPolicy>(rule: Rule, element: Element, len: usize) {
    let mut vec = GoVec::<u64, P>::new();
    let (mut capacities, mut copied, mut peak, mut spares, mut shares) =
        (vec![], 0, 0, vec![], 0.0);
    for _ in 0..len {
        let before = vec.capacity();
        vec.push(0);
        if vec.capacity() != before {
            capacities.push(vec.capacity());
            copied += 8 * before as u128;
            peak = peak.max(8 * (before + vec.capacity()) as u128);
        }
        spares.push(8 * (vec.capacity() - vec.len()) as u128);
        shares += 1.0 - vec.len() as f64 / vec.capacity() as f64;
    }
    let trace = rule.trace(element, len).unwrap();
    assert!(trace.clone().map(|step| step.new_capacity).eq(capacities.iter().copied()));
    let summary = trace.summary();
    assert_eq!((summary.growths, summary.final_capacity), (capacities.len(), vec.capacity()));
    assert_eq!((summary.copied_bytes, summary.peak_bytes), (copied, peak));
    assert_eq!(summary.worst_spare_bytes, spares.iter().copied().max().unwrap_or(0));
    let pushes = len.max(1) as f64;
    assert!((summary.mean_spare_bytes - spares.iter().sum::<u128>() as f64 / pushes).abs() < 1e-6);
    assert!((summary.mean_spare_share - shares / pushes).abs() < 1e-9);
}

#[test]
fn a_summary_is_what_a_real_vector_does() {
    for len in [0, 1, 512, 513, if cfg!(miri) { 600 } else { 20_000 }] {
        assert_summarises::<Go1_17>("1.17".parse().unwrap(), INT64, len);
        assert_summarises::<WithPointers<Go1_22>>(
            Rule::Go(Era::Go1_22),
            Element { has_pointers: true, ..INT64 },
            len,
        );
        assert_summarises::<RustStd>(" Rust".parse().unwrap(), INT64, len);
        assert_summarises::<Factor<3, 2>>(Rule::of::<Factor<3, 2>>(), INT64, len);
    }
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
    assert_eq!(rule.trace(Element { size: 0, ..INT64 }, 1).err(), Some(Error::ZeroSized));
}
