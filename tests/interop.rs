//! The features that implement other crates' traits.

#[cfg(feature = "serde")]
mod with_serde {
    use serde::Deserialize;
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
        for (claimed, capacity) in [(5, 5), (usize::MAX, 8192)] {
            let vec = govec::Vec::<u64>::deserialize(SeqDeserializer::<_, Error>::new(Claims(
                claimed,
                0..3,
            )))
            .unwrap();
            assert_eq!((&vec[..], vec.capacity()), (&[0, 1, 2][..], capacity));
        }
    }
}

#[test]
#[cfg(feature = "arbitrary")]
fn arbitrary_varies_the_spare_capacity_and_decodes_the_rest_as_vec() {
    use arbitrary::{Arbitrary, Unstructured};

    for spare in 0..32 {
        let input = [spare, 1, 7, 1, 8, 0, 9];
        let ours = govec::Vec::<u8>::arbitrary_take_rest(Unstructured::new(&input)).unwrap();
        assert_eq!(ours, Vec::<u8>::arbitrary_take_rest(Unstructured::new(&input[1..])).unwrap());
        assert_eq!(ours.capacity() - ours.len(), usize::from(spare));
    }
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
