//! Runs random operations, one to a line, and writes each line's true figures to `../truth`.
//! The arguments are a seed, and `all` for blocks that are no `Vec`'s too.

mod model;
mod truth;

use std::collections::{BTreeMap, HashMap};
use std::hint::black_box;

use model::{Model, SLOTS};

fn main() {
    let mut state: u64 = std::env::args().nth(1).unwrap().parse().unwrap();
    let kinds = if std::env::args().any(|argument| argument == "all") { 28 } else { 23 };
    let mut below = |bound: usize| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 33) as usize % bound
    };
    let mut model = Model::new();
    let mut vectors: [Vec<u32>; SLOTS] = Default::default();
    let mut boxes: [Option<Box<[u32]>>; SLOTS] = Default::default();
    let (mut tree, mut table) = (BTreeMap::new(), HashMap::new());

    /// Runs an operation on the vector of a slot. It shifts so many elements.
    macro_rules! on {
        ($slot:expr, $operation:expr) => { on!($slot, $operation, 0) };
        ($slot:expr, $operation:expr, $shifted:expr) => {{
            truth::heap().line = line!() as usize;
            black_box($operation);
            truth::heap().line = 0;
            model.observe(line!() as usize, $slot, vectors[$slot].len(), vectors[$slot].capacity());
            model.shift(line!() as usize, $shifted);
        }};
    }
    macro_rules! ending {
        ($slot:expr) => {{
            model.end($slot, false);
            std::mem::take(&mut vectors[$slot])
        }};
    }

    on!(0, vectors[0] = Vec::with_capacity(700));
    on!(0, vectors[0].push(1));
    for _ in 0..6000 {
        let (a, count) = (1 + below(SLOTS - 1), below(300) * below(8));
        let (b, len) = (1 + a % (SLOTS - 1), vectors[a].len());
        let at = below(len + 1);
        let end = at + below(len - at + 1);
        match below(kinds) {
            0..3 => for n in 0..count % 40 { on!(a, vectors[a].push(n as u32)) },
            3 => on!(a, vectors[a].extend_from_slice(&[7; 2400][..count])),
            4 => on!(a, vectors[a].resize(count, 0)),
            5 => on!(a, vectors[a].extend(0..count as u32)),
            6 => on!(a, vectors[a].reserve(count)),
            7 => on!(a, vectors[a].reserve_exact(count)),
            8 => on!(a, vectors[a].insert(at, 1), len - at),
            9 if at < len => on!(a, vectors[a].remove(at), len - at - 1),
            10 => on!(a, vectors[a].drain(at..end).count(), if at == end { 0 } else { len - end }),
            11 => on!(a, vectors[a].truncate(at)),
            12 => for _ in 0..count % 40 { on!(a, vectors[a].pop()) },
            13 => on!(a, vectors[a].retain(|number| number % 2 == 0)),
            14 => on!(a, vectors[a].clear()),
            15 => on!(a, vectors[a].shrink_to_fit()),
            16 => on!(a, vectors[a].dedup()),
            17 => { drop(ending!(a)); on!(a, vectors[a] = Vec::with_capacity(count)) }
            18 => { drop(ending!(a)); on!(a, vectors[a] = vec![0; count]) }
            19 => { drop(ending!(a)); on!(a, vectors[a] = vectors[b].clone()) }
            20 => { drop(ending!(a)); on!(a, vectors[a] = (0..count as u32).collect()) }
            21 => { drop(ending!(a)); on!(a, vectors[a] = vec![1, 2, 3]) }
            22 => drop(black_box(ending!(a).into_iter().max())),
            23 => { on!(a, vectors[a].shrink_to_fit()); boxes[a] = Some(ending!(a).into_boxed_slice()) }
            24 => on!(a, boxes[a] = Some(Box::new([0; 500]))),
            25 => on!(a, tree.insert(count, [0u8; 40])),
            26 => on!(a, tree.pop_first()),
            27 => on!(a, table.insert(count, at)),
            _ => {}
        }
    }
    model.end(0, true);
    std::mem::forget(std::mem::take(&mut vectors[0]));
    (1..SLOTS).for_each(|slot| drop(ending!(slot)));
    model.write("../truth");
}
