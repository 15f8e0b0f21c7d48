//! Ordinary programs, each compiled once with std's `Vec` and once with `VecOf`.

use std::collections::{BTreeMap, HashSet};
use std::io::Write;

use govec::bench::{Derivable, Family, Go, VecOf, Vector};

use crate::families::{HandWritten, SmallVec1, SmallVec2};

/// The programs. `Vec!(T)` stands for the vector of `T`s, except under `derive`, which allows no macro.
macro_rules! programs {
    ($positions:ty $(, $family:ident)?) => {
        #[derive(Clone, Debug, PartialEq)]
        struct Posting$(<$family: Family>)? {
            document: u32,
            positions: $positions,
        }

        pub fn inverted_index$(<$family: Family + Clone + PartialEq + std::fmt::Debug>)?() -> String {
            let mut index: BTreeMap<&str, Vec!(Posting$(<$family>)?)> = BTreeMap::new();
            for (document, text) in (0..).zip(["to be or not to be", "to do is to be", "do be do"]) {
                for (position, word) in (0..).zip(text.split(' ')) {
                    let postings = index.entry(word).or_default();
                    match postings.last_mut() {
                        Some(last) if last.document == document => last.positions.push(position),
                        _ => postings.push(Posting { document, positions: [position].into() }),
                    }
                }
            }
            let mut merged = index["be"].clone();
            assert_eq!(merged, index["be"]);
            merged.append(&mut index["do"].clone());
            merged.sort_unstable_by_key(|posting| posting.document);
            merged.dedup_by(|later, kept| {
                let is_same = later.document == kept.document;
                if is_same {
                    kept.positions.extend(&later.positions);
                }
                is_same
            });
            for posting in &mut merged {
                posting.positions.sort_unstable();
                posting.positions.shrink_to_fit();
            }
            format!("{merged:?}")
        }

        pub fn editor$(<$family: Family>)?() -> String {
            let text = ["one two", "three"];
            let mut lines: Vec!(Vec!(u8)) = text.iter().map(|line| line.bytes().collect()).collect();
            let undo = lines.clone();
            let cut: Vec!(u8) = lines[0].splice(..3, *b"eleven").collect();
            assert_eq!(cut, b"one");
            let rest = lines[0].split_off(6);
            lines.insert(1, rest);
            let mut last = lines.remove(2);
            last.resize(7, b'.');
            write!(last, "{}", cut.len()).unwrap();
            lines[1].append(&mut last);
            drop(lines[1].drain(..1));
            lines.retain_mut(|line| line.pop().is_some());
            format!("{undo:?} {lines:?} {:?}", undo.cmp(&lines))
        }

        pub fn paths$(<$family: Family>)?() -> String {
            let edges: [&[usize]; 4] = [&[1, 2], &[2, 3], &[3, 0], &[]];
            let mut open: Vec!(Vec!(usize)) = [[0].into()].into();
            let mut found = HashSet::new();
            while !open.is_empty() {
                let path = open.swap_remove(0);
                for next in edges[path[path.len() - 1]].iter().filter(|next| !path.contains(next)) {
                    let mut longer = path.clone();
                    longer.extend([next]);
                    open.push(longer);
                }
                found.insert(path);
            }
            assert!(found.contains(&[0, 1, 3][..]));
            let mut sorted: Vec!(_) = found.into_iter().collect();
            sorted.sort_unstable();
            format!("{sorted:?}")
        }
    };
}

mod on_std {
    use super::{BTreeMap, HashSet, Write};

    macro_rules! Vec {
        ($element:ty) => { Vec<$element> };
    }
    programs!(Vec<u32>);
}

mod on_family {
    use super::{BTreeMap, Family, HashSet, VecOf, Vector, Write};

    macro_rules! Vec {
        ($element:ty) => { VecOf<F, $element> };
    }
    programs!(VecOf<F, u32>, F);
}

#[test]
fn programs_for_vec_run_unchanged_on_vec_of() {
    fn check<F: Family>() {
        assert_eq!(on_family::inverted_index::<Derivable<F>>(), on_std::inverted_index());
        assert_eq!(on_family::editor::<F>(), on_std::editor());
        assert_eq!(on_family::paths::<F>(), on_std::paths());
    }
    check::<Go>();
    check::<SmallVec1>();
    check::<SmallVec2>();
    check::<HandWritten>();
}

#[test]
fn vector_in_scope_leaves_std_vec_its_traits() {
    let input = Vec::from([1, 2]);
    assert_eq!(input.clone(), Vector::clone_vec(&input));
}
