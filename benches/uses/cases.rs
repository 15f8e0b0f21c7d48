// The uses. They follow the methods and chains of adapters that are commonest in published crates.
//
// This file is included once for each subject, which supplies `Vec` and `vec!`.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::fmt::Debug;
use std::hash::{BuildHasherDefault, DefaultHasher};
use std::hint::black_box;
use std::io::Write;
use std::iter::{once, repeat, repeat_n, repeat_with, successors};
use std::rc::Rc;

/// A small struct with padding.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Span {
    start: u32,
    end: u32,
    kind: u8,
}

/// An enum that owns memory, and so is not `Copy`.
#[derive(Clone, Debug)]
enum Token {
    Number(#[expect(dead_code)] u64),
    Name(#[expect(dead_code)] String),
}

/// Each collection has `n` elements, and `text` has `n` words.
struct Input {
    n: usize,
    bytes: Vec<u8>,
    words: Vec<u32>,
    longs: Vec<u64>,
    floats: Vec<f64>,
    options: Vec<Option<u32>>,
    pairs: Vec<(u32, u64)>,
    spans: Vec<Span>,
    wide: Vec<[u64; 8]>,
    strings: Vec<String>,
    tokens: Vec<Token>,
    lists: Vec<Vec<u32>>,
    text: String,
    tree: BTreeMap<u32, u64>,
    table: HashMap<u32, u64, BuildHasherDefault<DefaultHasher>>,
    deque: VecDeque<u32>,
}

impl Input {
    fn new(n: usize) -> Self {
        let mut random = fastrand::Rng::with_seed(1);
        let words: Vec<u32> = repeat_with(|| random.u32(..1000)).take(n).collect();
        let each = || words.iter().copied();
        let strings: Vec<String> = each().map(|x| x.to_string()).collect();
        let token =
            |x: u32| if x < 900 { Token::Number(x.into()) } else { Token::Name(x.to_string()) };
        Self {
            n,
            bytes: each().map(|x| x as u8).collect(),
            longs: each().map(u64::from).collect(),
            floats: each().map(f64::from).collect(),
            options: each().map(|x| x.checked_sub(300)).collect(),
            pairs: each().map(|x| (x, x.into())).collect(),
            spans: each().map(|x| Span { start: x, end: x + 5, kind: (x % 3) as u8 }).collect(),
            wide: each().map(|x| [x.into(); 8]).collect(),
            tokens: each().map(token).collect(),
            lists: each().map(|x| (0..x % 8).collect()).collect(),
            text: strings.join(" "),
            tree: (0..).zip(each().map(u64::from)).collect(),
            table: (0..).zip(each().map(u64::from)).collect(),
            deque: each().collect(),
            strings,
            words,
        }
    }
}

/// A collection for a use to consume or change. The clone is part of every subject's work.
fn own<T: Clone>(vector: &T) -> T {
    black_box(vector.clone())
}

/// Changes a vector and returns it. As in a struct's field, the optimiser knows nothing about it.
#[inline(always)]
fn with<T, R>(mut vector: Vec<T>, change: impl FnOnce(&mut Vec<T>) -> R) -> (R, Vec<T>) {
    (change(black_box(&mut vector)), vector)
}

/// Appends to an empty vector that has room for `capacity` elements.
#[inline(always)]
fn onto<T, R>(capacity: usize, append: impl FnOnce(&mut Vec<T>) -> R) -> (R, Vec<T>) {
    with(Vec::with_capacity(capacity), append)
}

type Use = (&'static str, fn(&Input, &mut dyn FnMut(&dyn Debug)));

macro_rules! uses {
    (|$input:pat_param| $($name:literal => $body:expr,)+) => {
        &[$(($name, |&$input, show| show(&$body))),+]
    };
}

#[allow(dead_code, reason = "one subject's names serve for all")]
pub fn names() -> impl Iterator<Item = &'static str> + use<> {
    USES.iter().map(|(name, _)| *name)
}

pub fn prepare(len: usize) -> super::Run {
    let input = Input::new(len);
    Box::new(move |index, show| USES[index].1(black_box(&input), show))
}

#[allow(unused_variables, reason = "each use takes only some of the input")]
#[allow(clippy::all, reason = "people write these, also where there is a better way")]
const USES: &[Use] = uses! {
    |Input {
        n, ref bytes, ref words, ref longs, ref floats, ref options, ref pairs, ref spans, ref wide, ref strings, ref tokens,
        ref lists, ref text, ref tree, ref table, ref deque,
    }|

    "nothing" => (),

    "collect map" => longs.iter().map(|x| x * 3 + 1).collect::<Vec<_>>(),
    "collect map widen" => bytes.iter().map(|&x| f32::from(x) / 255.0).collect::<Vec<_>>(),
    "collect map field" => spans.iter().map(|span| span.end).collect::<Vec<_>>(),
    "collect map as_str" => strings.iter().map(String::as_str).collect::<Vec<_>>(),
    "collect map to_string" => words.iter().map(u32::to_string).collect::<Vec<_>>(),
    "collect map wide" => longs.iter().map(|&x| [x; 8]).collect::<Vec<_>>(),
    "collect references" => spans.iter().collect::<Vec<_>>(),
    "collect copied" => bytes.iter().copied().collect::<Vec<_>>(),
    "collect copied pairs" => pairs.iter().copied().collect::<Vec<_>>(),
    "collect cloned tokens" => tokens.iter().cloned().collect::<Vec<_>>(),
    "collect range" => (0..n).collect::<Vec<_>>(),
    "collect inclusive range" => (1..=n as u32).collect::<Vec<_>>(),
    "collect range map" => (0..n).map(|i| words[i] ^ 1).collect::<Vec<_>>(),
    "collect range rev" => (0..n as u32).rev().collect::<Vec<_>>(),
    "collect range of vectors" => (0..n).map(|_| Vec::<u8>::new()).collect::<Vec<_>>(),
    "collect step_by" => (0..2 * n).step_by(2).collect::<Vec<_>>(),
    "collect slice step_by" => words.iter().step_by(2).copied().collect::<Vec<_>>(),
    "collect enumerate" => words.iter().enumerate().map(|(i, &x)| (i, x)).collect::<Vec<_>>(),
    "collect zip" => floats.iter().zip(longs).map(|(a, &b)| a * b as f64).collect::<Vec<_>>(),
    "collect zip add" => words.iter().zip(&words[1..]).map(|(a, b)| a + b).collect::<Vec<_>>(),
    "collect rev" => bytes.iter().rev().cloned().collect::<Vec<_>>(),
    "collect skip" => words.iter().skip(1).copied().collect::<Vec<_>>(),
    "collect take" => words.iter().take(n - 1).copied().collect::<Vec<_>>(),
    "collect chain" => words.iter().chain(words).copied().collect::<Vec<_>>(),
    "collect once chain" => once(0).chain(words.iter().map(|x| x + 1)).collect::<Vec<_>>(),
    "collect padded" => bytes.iter().copied().chain(repeat(0)).take(2 * n).collect::<Vec<_>>(),
    "collect repeat take" => repeat(bytes[0]).take(n).collect::<Vec<_>>(),
    "collect repeat_with" => repeat_with(String::new).take(n).collect::<Vec<_>>(),
    "collect cycle" => bytes[..3].iter().copied().cycle().take(n).collect::<Vec<_>>(),
    "collect chunks" => bytes.chunks(2).map(|chunk| chunk[0]).collect::<Vec<_>>(),
    "collect chunks_exact" => bytes.chunks_exact(2).map(|b| u16::from_be_bytes([b[0], b[1]])).collect::<Vec<_>>(),
    "collect windows" => floats.windows(2).map(|pair| pair[1] - pair[0]).collect::<Vec<_>>(),
    "collect flat_map arrays" => words.iter().flat_map(|x| x.to_le_bytes()).collect::<Vec<_>>(),
    "collect flat_map ranges" => words.iter().flat_map(|x| 0..x % 4).collect::<Vec<_>>(),
    "collect flatten lists" => lists.iter().flatten().copied().collect::<Vec<_>>(),
    "collect flatten options" => options.iter().flatten().collect::<Vec<_>>(),
    "collect filter" => words.iter().filter(|&x| x % 2 == 0).copied().collect::<Vec<_>>(),
    "collect filter none" => words.iter().filter(|&&x| x > 1000).collect::<Vec<_>>(),
    "collect filter cloned" => strings.iter().filter(|s| s.len() == 3).cloned().collect::<Vec<_>>(),
    "collect filter_map" => spans.iter().filter_map(|s| (s.kind != 0).then_some(s.start)).collect::<Vec<_>>(),
    "collect take_while" => words.iter().copied().take_while(|&x| x < 1000).collect::<Vec<_>>(),
    "collect scan" => longs.iter().scan(0, |sum, x| { *sum += x; Some(*sum) }).collect::<Vec<_>>(),
    "collect successors" => successors(Some(n), |x| x.checked_sub(1)).collect::<Vec<_>>(),
    "collect result" => longs.iter().map(|&x| u16::try_from(x)).collect::<Result<Vec<_>, _>>(),
    "collect option" => words.iter().map(|&x| char::from_u32(x)).collect::<Option<Vec<_>>>(),
    "collect chars" => text.chars().collect::<Vec<_>>(),
    "collect char_indices" => text.char_indices().map(|(i, _)| i).collect::<Vec<_>>(),
    "collect str bytes" => text.bytes().map(|b| b ^ 32).collect::<Vec<_>>(),
    "collect split" => text.split(' ').collect::<Vec<_>>(),
    "collect split_whitespace" => text.split_whitespace().map(String::from).collect::<Vec<_>>(),
    "collect tree keys" => tree.keys().copied().collect::<Vec<_>>(),
    "collect owned tree" => own(tree).into_values().collect::<Vec<_>>(),
    "collect table" => table.iter().map(|(&key, &value)| (key, value)).collect::<Vec<_>>(),
    "collect owned table" => own(table).into_iter().collect::<Vec<_>>(),
    "collect deque" => deque.iter().copied().collect::<Vec<_>>(),
    "collect boxed iterator" => black_box::<&mut dyn Iterator<Item = &u32>>(&mut words.iter()).collect::<Vec<_>>(),
    "collect array" => [n, n + 1, n + 2].into_iter().collect::<Vec<_>>(),
    "unzip" => pairs.iter().copied().unzip::<_, _, Vec<_>, Vec<_>>(),
    "partition" => words.iter().partition::<Vec<u32>, _>(|&x| x % 2 == 0),

    "into_iter collect" => own(longs).into_iter().collect::<Vec<_>>(),
    "into_iter map in place" => own(longs).into_iter().map(|x| x + 1).collect::<Vec<_>>(),
    "into_iter filter in place" => own(words).into_iter().filter(|x| x % 2 == 0).collect::<Vec<_>>(),
    "into_iter map widen" => own(words).into_iter().map(u64::from).collect::<Vec<_>>(),
    "into_iter map strings" => own(strings).into_iter().map(Token::Name).collect::<Vec<_>>(),
    "into_iter enumerate" => own(words).into_iter().enumerate().collect::<Vec<_>>(),
    "into_iter zip" => own(words).into_iter().zip(own(longs)).collect::<Vec<_>>(),
    "into_iter chain" => own(words).into_iter().chain(own(words)).collect::<Vec<_>>(),
    "into_iter rev" => own(words).into_iter().rev().collect::<Vec<_>>(),
    "into_iter skip" => own(wide).into_iter().skip(1).collect::<Vec<_>>(),
    "into_iter flatten" => own(lists).into_iter().flatten().collect::<Vec<_>>(),
    "into_iter zip sum" => own(longs).into_iter().zip(longs).map(|(a, b)| a ^ b).sum::<u64>(),
    "into_iter to deque" => { let mut queue = VecDeque::new(); queue.extend(own(words)); queue },
    "into_iter to box" => own(words).into_iter().collect::<Box<[_]>>(),
    "into_iter to string" => own(strings).into_iter().collect::<String>(),
    "into_iter sum" => own(longs).into_iter().sum::<u64>(),
    "into_iter max" => own(pairs).into_iter().max(),
    "into_iter find" => own(words).into_iter().find(|&x| x > 1000),
    "into_iter loop" => { let mut len = 0; for s in own(strings) { len += s.len() } len },
    "into_iter peekable" => { let (mut items, mut rises) = (own(words).into_iter().peekable(), 0);
        while let Some(x) = items.next() { rises += usize::from(items.peek() > Some(&x)) } rises },

    "extend references" => onto::<u32, _>(n, |v| v.extend(words)),
    "extend cloned" => onto(n, |v| v.extend(spans.iter().cloned())),
    "extend map" => onto(n, |v| v.extend(words.iter().map(|x| x << 1))),
    "extend filter" => onto::<u32, _>(n, |v| v.extend(words.iter().filter(|&&x| x > 300))),
    "extend repeat take" => onto(n, |v| v.extend(repeat(b' ').take(n))),
    "extend repeat_n" => onto(n, |v| v.extend(repeat_n(words[0], n))),
    "extend vector" => onto::<(u32, u64), _>(n, |v| v.extend(own(pairs))),
    "extend vector of tokens" => onto(n, |v| v.extend(own(tokens))),
    "extend into_iter map" => onto(n, |v| v.extend(own(words).into_iter().map(|x| x + 1))),
    "extend drain" => onto::<u64, _>(n, |v| v.extend(own(longs).drain(1..))),
    "extend drain map" => onto(n, |v| v.extend(own(spans).drain(..).map(|s| s.start))),
    "extend by options" => onto::<u32, _>(0, |v| options.iter().for_each(|&x| v.extend(x))),
    "extend by arrays" => onto::<u8, _>(0, |v| words.iter().for_each(|x| v.extend(x.to_be_bytes()))),
    "extend by lists" => onto::<u32, _>(0, |v| lists.iter().for_each(|list| v.extend(list.iter().map(|x| x + 1)))),
    "extend by chars" => onto(0, |v| strings.iter().for_each(|s| v.extend(s.chars()))),
    "extend_from_slice" => onto(n, |v| v.extend_from_slice(floats)),
    "extend_from_slice pairs" => onto(n, |v| v.extend_from_slice(pairs)),
    "extend_from_slice tokens" => onto(n, |v| v.extend_from_slice(tokens)),
    "extend_from_slice by fours" => onto(0, |v| words.iter().for_each(|x| v.extend_from_slice(&x.to_le_bytes()))),
    "extend_from_slice by words" => onto(0, |v| strings.iter().for_each(|s| v.extend_from_slice(s.as_bytes()))),
    "extend_from_within" => with(own(spans), |v| v.extend_from_within(1..)),
    "extend_from_within by nines" => with(vec![1u8; 16], |v| (0..n).for_each(|i| v.extend_from_within(i..i + 9))),
    "append" => with(own(wide), |v| v.append(&mut own(wide))),
    "write" => onto(0, |v| words.iter().try_for_each(|x| write!(v, "{x},"))),
    "write_all" => onto(0, |v| strings.iter().try_for_each(|s| v.write_all(s.as_bytes()))),
    "push" => onto(0, |v| for &x in words { v.push(x) }),
    "push reserved" => { let mut v = Vec::with_capacity(n); for span in spans { v.push(*span) } v },
    "push some" => { let mut v = Vec::new(); for x in wide { if x[0] > 300 { v.push(*x) } } v },
    "push to buckets" => with(vec![Vec::new(); 4], |v| for &x in words { v[x as usize % 4].push(x) }),
    "push and clear" => onto(0, |v| for list in lists { v.clear(); for &x in list { v.push(x) } black_box(&v); }),
    "push and pop" => onto(0, |v| for &x in words { while v.last().is_some_and(|&top| top < x) { v.pop(); } v.push(x) }),
    "reserve and push" => onto(0, |v| for &x in bytes { v.reserve(2); v.push(x); v.push(b',') }),
    "try_reserve" => onto(0, |v| for &x in longs { v.try_reserve(1).unwrap(); v.push(x) }),
    "reserve_exact" => with(own(words), |v| v.reserve_exact(n)),
    "resize bytes" => onto(0, |v| v.resize(n, 0u8)),
    "resize spans" => onto(0, |v| v.resize(n, spans[0])),
    "resize by one" => onto(0, |v| for &x in words { v.resize(v.len() + 1, x) }),
    "resize_with" => onto(0, |v| v.resize_with(n, Vec::<u8>::new)),

    "literal" => vec![n, n + 1],
    "repeat zero" => vec![0u32; n],
    "repeat value" => vec![floats[0]; n],
    "repeat none" => vec![None::<&u8>; n],
    "repeat rows" => vec![vec![0u8; 8]; n],
    "from array" => Vec::from([n; 4]),
    "from slice" => Vec::from(&options[1..]),
    "from str" => Vec::<u8>::from(text.as_str()),
    "clone bytes" => bytes.clone(),
    "clone pairs" => pairs.clone(),
    "clone options" => options.clone(),
    "clone spans" => spans.clone(),
    "clone wide" => wide.clone(),
    "clone strings" => strings.clone(),
    "clone lists" => lists.clone(),
    "clone_from" => with(own(pairs), |v| { v.truncate(2); v.clone_from(pairs) }),
    "into_boxed_slice" => onto(2 * n, |v| v.extend_from_slice(words)).1.into_boxed_slice(),
    "into string" => String::from_utf8(Vec::<u8>::from(text.as_str()).into()),
    "into rc" => Rc::<[u64]>::from(own(longs)),
    "shrink_to_fit" => with(own(longs), |v| { v.truncate(n / 2); v.shrink_to_fit() }),

    "index" => { let mut sum = 0; for i in 1..words.len() { sum += longs[words[i] as usize % n] } sum },
    "index rows" => with(vec![vec![1u32; 4]; n], |v| for i in 1..n { for j in 1..4 { v[i][j] = v[i - 1][j] ^ v[i][j - 1] } }),
    "loop over lists" => { let mut sum = 0; for list in lists { for x in list { sum += x } } sum },
    "compare lists" => lists.windows(2).filter(|pair| pair[0] == pair[1] || pair[0] < pair[1]).count(),
    "pop all" => with(own(spans), |v| { let mut sum = 0; while let Some(s) = v.pop() { sum += s.start } sum }),
    "insert" => onto(0, |v| for &x in words { v.insert(v.len().saturating_sub(3), x) }),
    "remove" => with(own(longs), |v| while v.len() > 3 { black_box(v.remove(v.len() - 3)); }),
    "swap_remove" => with(own(pairs), |v| while !v.is_empty() { black_box(v.swap_remove(v.len() / 2)); }),
    "truncate" => with(own(tokens), |v| v.truncate(1)),
    "split_off" => with(own(words), |v| v.split_off(n / 2)),
    "retain" => with(own(words), |v| v.retain(|x| x % 3 != 0)),
    "retain strings" => with(own(strings), |v| v.retain(|s| s.len() == 3)),
    "retain_mut" => with(own(spans), |v| v.retain_mut(|s| { s.end -= 1; s.kind != 1 })),
    "dedup" => with(own(bytes), |v| v.dedup()),
    "dedup_by_key" => with(own(spans), |v| v.dedup_by_key(|s| s.kind)),
    "extract_if" => with(own(longs), |v| v.extract_if(.., |x| *x < 500).collect::<Vec<_>>()),
    "drain collect" => with(own(words), |v| v.drain(..n / 2).collect::<Vec<_>>()),
    "drain loop" => with(own(spans), |v| for span in v.drain(..) { black_box(span); }),
    "drain by twos" => with(own(bytes), |v| while v.len() > 3 { v.drain(v.len() - 3..v.len() - 1); }),
    "splice by one" => with(own(words), |v| for i in n - 2..2 * n { v.splice(i..i + 1, [1, 2]); }),
    "splice front" => with(own(longs), |v| { v.splice(0..0, longs.iter().cloned()); }),
    "splice shorter" => with(own(spans), |v| { v.splice(1..n - 1, once(spans[0])); }),
    "splice filter" => with(own(words), |v| { v.splice(1..2, words.iter().copied().filter(|x| x % 2 == 0)); }),
};
