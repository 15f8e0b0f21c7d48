//! The features that implement other crates' traits.

#[cfg(feature = "serde")]
mod with_serde {
    use serde::Deserialize;
    use serde::de::IntoDeserializer;
    use serde::de::value::{Error, SeqDeserializer};
    use serde_test::{Token, assert_tokens};

    #[test]
    fn the_wire_form_is_that_of_vec() {
        let tokens = [Token::Seq { len: Some(2) }, Token::U8(1), Token::U8(2), Token::SeqEnd];
        assert_tokens(&vec![1u8, 2], &tokens);
        assert_tokens(&govec::vec![1u8, 2], &tokens);
        let error = serde_json::from_str::<govec::Vec<u8>>("7").unwrap_err();
        assert!(error.to_string().contains("a sequence"), "{error}");
    }

    #[test]
    fn a_claimed_length_is_believed_only_so_far() {
        struct Claims(usize, std::ops::Range<u64>);
        impl Iterator for Claims {
            type Item = u64;

            fn next(&mut self) -> Option<u64> {
                self.1.next()
            }

            fn size_hint(&self) -> (usize, Option<usize>) {
                (self.0, Some(self.0))
            }
        }
        for claimed in [5, 70_000, usize::MAX] {
            let input = || SeqDeserializer::<_, Error>::new(Claims(claimed, 0..3));
            let ours = govec::Vec::<u64>::deserialize(input()).unwrap();
            let theirs = Vec::<u64>::deserialize(input()).unwrap();
            assert_eq!((&ours[..], ours.capacity()), (&theirs[..], theirs.capacity()));
        }
    }

    #[test]
    fn in_place_it_keeps_the_block_and_the_elements_own() {
        macro_rules! refilled {
            ($library:ident, $json:expr) => {{
                let mut words = $library::vec![String::with_capacity(50), String::from("old")];
                words.reserve_exact(5);
                let mut input = serde_json::Deserializer::from_str($json);
                let is_ok = Deserialize::deserialize_in_place(&mut input, &mut words).is_ok();
                (is_ok, words.capacity(), words.first().map(String::capacity), words.to_vec())
            }};
        }
        for json in ["[]", r#"["a"]"#, r#"["a", "b", "c"]"#, r#"["a", 1]"#] {
            assert_eq!(refilled!(govec, json), refilled!(std, json));
        }
    }

    #[test]
    fn a_vector_is_a_deserializer() {
        let input = IntoDeserializer::<Error>::into_deserializer(govec::vec![1u8, 2]);
        assert_eq!(<(u8, u64)>::deserialize(input), Ok((1, 2)));
    }
}

#[test]
#[cfg(feature = "arbitrary")]
fn arbitrary_varies_the_spare_capacity_and_decodes_the_rest_as_vec() {
    use arbitrary::{Arbitrary, Unstructured};

    for spare in 0..192 {
        let input = [spare, 1, 7, 1, 8, 0, 9];
        let ours = govec::Vec::<u8>::arbitrary_take_rest(Unstructured::new(&input)).unwrap();
        assert_eq!(ours, Vec::<u8>::arbitrary_take_rest(Unstructured::new(&input[1..])).unwrap());
        assert_eq!(ours.capacity() - ours.len(), usize::from(spare % 32));
    }
    // libFuzzer's harness drops inputs that are shorter than the hint.
    assert_eq!(govec::Vec::<u8>::size_hint(0), Vec::<u8>::size_hint(0));
}

#[test]
#[cfg(feature = "proptest")]
fn proptest_varies_the_spare_capacity_and_shrinks_to_empty() {
    use proptest::prelude::{Strategy, any};
    use proptest::strategy::ValueTree;

    let mut runner = proptest::test_runner::TestRunner::deterministic();
    let mut spares = std::collections::BTreeSet::new();
    for _ in 0..if cfg!(miri) { 10 } else { 100 } {
        let mut tree = any::<govec::Vec<bool>>().new_tree(&mut runner).unwrap();
        spares.insert(tree.current().capacity() - tree.current().len());
        while tree.simplify() {}
        assert_eq!(tree.current().capacity(), 0);
    }
    assert!(spares.contains(&0) && spares.len() > 3, "{spares:?}");
}

#[test]
#[cfg(feature = "arbitrary")]
fn arbitrary_reaches_the_edges_of_gos_thresholds() {
    use arbitrary::Unstructured;

    let capacity =
        |byte| Unstructured::new(&[byte]).arbitrary::<govec::Vec<u64>>().unwrap().capacity();
    let reached = Vec::from_iter((192..=255).map(capacity));
    for edge in [256, 1024, 1 << 16, 512 / 8, 32768 / 8, 40960 / 8] {
        assert!((edge - 1..=edge + 1).all(|capacity| reached.contains(&capacity)), "{edge}");
    }
    assert_eq!(reached.iter().max(), Some(&((1 << 20) / 8)));
}

#[test]
#[cfg(feature = "arbitrary")]
fn arbitrary_slices_overlap_or_stand_apart_or_are_nil() {
    use govec::slice::Aliases;

    let (mut random, mut seen) = (fastrand::Rng::with_seed(1), std::collections::BTreeSet::new());
    for _ in 0..500 {
        let input = [(); 32].map(|()| random.u8(..));
        let Aliases::<u8>([first, second]) =
            arbitrary::Unstructured::new(&input).arbitrary().unwrap();
        let before = second.to_vec();
        first.with_slice_mut(|all| all.iter_mut().for_each(|byte| *byte = !*byte));
        let is_any_nil = first.is_nil() || second.is_nil();
        seen.insert((is_any_nil, first.shares_array(&second), second != before));
    }
    assert!(seen.into_iter().eq([
        (false, false, false),
        (false, true, false),
        (false, true, true),
        (true, false, false)
    ]));

    // These bytes decode to the array `[5, 6]`, sliced as Go's `array[0:1:2]`.
    let input = || arbitrary::Unstructured::new(&[1, 5, 1, 6, 0, 0, 0, 1, 2]);
    let alone: govec::GoSlice<u8> = input().arbitrary().unwrap();
    assert!(alone == [5] && alone.slice(..2) == [5, 6]);
    assert_eq!(format!("{:?}", input().arbitrary::<Aliases<u8, 1>>().unwrap()), "Aliases([[5]])");
}

#[test]
#[cfg(feature = "zeroize")]
fn zeroize_wipes_the_whole_block() {
    use zeroize::{Zeroize, Zeroizing};

    let mut secret = govec::vec![1u8, 2, 3];
    secret.pop();
    secret.zeroize();
    assert!(secret.is_empty());
    // SAFETY: all three slots have been written.
    unsafe { secret.set_len(3) };
    assert_eq!(secret, [0; 3]);
    assert_eq!(*Zeroizing::new(govec::vec![[0u8; 0]; 2]), [[0u8; 0]; 2]);
}

#[test]
#[cfg(feature = "rayon")]
fn rayon_gives_what_it_gives_for_vec() {
    use govec::{GoVec, allocator::AppendHeap, policy::Go1_22};
    use rayon::prelude::*;

    macro_rules! results {
        ($vector:ty) => {{
            let mut words: $vector =
                (0..999).into_par_iter().map(|n| n.to_string()).filter(|n| n != "7").collect();
            words.par_extend(["x", "y"].map(String::from));
            words.par_iter_mut().for_each(|word| word.push('.'));
            let drained: Vec<(usize, String)> = words.par_drain(5..500).enumerate().collect();
            let first = words.par_drain(..9).find_first(|_| true);
            drop(words.par_drain(1..3));
            let plain: Vec<String> = words.par_drain(7..20).collect();
            let known_len = words.par_drain(..4).opt_len();
            (
                drained,
                first,
                plain,
                known_len,
                words.par_iter().count(),
                words.into_par_iter().collect::<Vec<String>>(),
            )
        }};
    }
    assert_eq!(results!(govec::Vec<String>), results!(Vec<String>));
    assert_eq!(results!(GoVec<String, Go1_22, AppendHeap>), results!(Vec<String>));
    let mut numbers = govec::vec![1u64, 2];
    numbers.par_extend(&[3, 4, 5]);
    assert_eq!((&numbers[..], numbers.capacity()), (&[1, 2, 3, 4, 5][..], 6));
}

#[test]
#[cfg(feature = "bytes")]
fn buf_mut_grows_by_the_policy() {
    use bytes::{Buf, BufMut, Bytes};

    let mut packet = govec::Vec::new();
    packet.put((&[1; 9][..]).chain(&[2; 8][..]));
    assert_eq!(packet.capacity(), 24);
    packet.put_bytes(3, 4);
    packet.put_slice(&[3; 3]);
    assert_eq!((packet.chunk_mut().len(), packet.remaining_mut()), (72, isize::MAX as usize - 24));
    packet.chunk_mut().write_byte(0, 4);
    // SAFETY: the first call covers the byte that was just written. The second would pass the
    // capacity, so it panics before it changes the length.
    unsafe {
        packet.advance_mut(1);
        assert!(govec_testkit::faults::catch(|| packet.advance_mut(72)).is_err());
    }
    assert_eq!(Bytes::from(packet), [&[1; 9][..], &[2; 8], &[3; 7], &[4]].concat());
}

#[test]
#[cfg(feature = "bytes")]
fn bytes_convert_and_compare_as_with_vec() {
    use bytes::{BufMut, Bytes, BytesMut};

    macro_rules! results {
        ($library:ident, $other:expr) => {{
            use $library::vec::Vec;

            let mut writer = $library::vec![1u8].limit(1);
            writer.put_u8(2);
            let (vec, shared, unique) =
                (writer.into_inner(), Bytes::from($other), BytesMut::from($other));
            let equal = [vec == shared, shared == vec, vec == unique, unique == vec];
            let less = [vec < shared, shared < vec, unique < vec];
            let start = unique.as_ptr();
            let taken = [Vec::from(shared), Vec::from(unique)];
            (equal, less, taken[1].as_ptr() == start, taken.map(|vec| vec.to_vec()))
        }};
    }
    for other in [&[1u8][..], &[1, 2], &[1, 3]] {
        assert_eq!(results!(govec, other), results!(std, other));
        // bytes 1.12 gives the reverse order for `Vec < BytesMut`. So this comparison is checked
        // against the slice's, and not against `Vec`'s.
        let (vec, unique) = (govec::vec![1, 2], BytesMut::from(other));
        assert_eq!(vec.partial_cmp(&unique), vec[..].partial_cmp(other));
    }
    assert_eq!(govec::Vec::new().chunk_mut().len(), Vec::new().chunk_mut().len());
}

#[test]
#[cfg(feature = "proptest")]
fn proptest_has_what_it_has_for_vec() {
    use proptest::arbitrary::functor::ArbitraryF1;
    use proptest::bits::{BitSetLike, BitSetStrategy};
    use proptest::prelude::{Just, Strategy, any_with};
    use proptest::strategy::ValueTree;

    fn sample<S: Strategy>(strategy: S) -> S::Value {
        strategy
            .new_tree(&mut proptest::test_runner::TestRunner::deterministic())
            .unwrap()
            .current()
    }
    macro_rules! samples {
        ($library:ident) => {{
            use $library::vec::{IntoIter, Vec};

            let mut bits = sample(BitSetStrategy::<Vec<bool>>::new(2, 20));
            bits.set(25);
            [3, 4, 30].into_iter().for_each(|bit| BitSetLike::clear(&mut bits, bit));
            let lists = [
                sample($library::vec![0..10, 10..20, 20..30]).to_vec(),
                sample(Just(Vec::from_iter(0..20)).prop_shuffle()).to_vec(),
                sample(Vec::lift1_with(0..9, 5.into())).to_vec(),
                sample(IntoIter::<_>::lift1_with(0..9, 5.into())).collect(),
                sample(any_with::<IntoIter<i32>>((5.into(), ()))).collect(),
            ];
            (lists, bits.to_vec(), bits.count(), bits.test(25), bits.test(99))
        }};
    }
    assert_eq!(samples!(govec), samples!(std));
}
