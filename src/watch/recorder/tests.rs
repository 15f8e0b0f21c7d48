use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use super::sums::AtPeak;
use super::totals::Group;
use super::*;

const THREAD: u64 = 1;
const STEP: Kind<'_> = Kind { element_type: b"u8", element_size: 1, cause: PackedCause(0) };
const EXACT: Kind<'_> = Kind { cause: PackedCause::EXACT, ..STEP };

/// Feeds a recorder as the hooks of one thread would.
struct Program(Box<Recorder>);

impl Program {
    fn new() -> Self {
        Self(Box::new(Recorder::new()))
    }

    fn tell(&mut self, event: Event<'_>) -> &mut Self {
        self.0.fold(event);
        self
    }

    fn call(
        &mut self,
        [old_address, address]: [u64; 2],
        bytes: u64,
        vector: Option<Vector<'_>>,
        stack: &[u64],
    ) -> &mut Self {
        let stack = Stack { frames: stack, number: 0 };
        if old_address != 0 {
            self.tell(Event::Resizing { thread: THREAD, address: old_address });
        }
        self.tell(Event::Granted { thread: THREAD, old_address, address, bytes, vector, stack })
    }

    /// Allocates a block that belongs to no vector.
    fn allocate(&mut self, address: u64, bytes: u64) -> &mut Self {
        self.call([0, address], bytes, None, &[100])
    }

    fn with_capacity(&mut self, address: u64, bytes: u64) -> &mut Self {
        self.call([0, address], bytes, Some(Vector { len: 0, kind: EXACT }), &[200])
    }

    fn grow(&mut self, addresses: [u64; 2], len: u64, bytes: u64) -> &mut Self {
        self.call(addresses, bytes, Some(Vector { len, kind: STEP }), &[300])
    }

    fn end(&mut self, address: u64, len: u64, ending: Ending) -> &mut Self {
        self.tell(Event::Ended { address, len, greatest_len: len, ending })
    }

    fn free(&mut self, address: u64) -> &mut Self {
        self.tell(Event::Freed { thread: THREAD, address })
    }

    fn drop_vector(&mut self, address: u64, len: u64) -> &mut Self {
        self.end(address, len, Ending::Dropped).free(address)
    }

    fn truncate(&mut self, address: u64, from_len: u64) -> &mut Self {
        self.tell(Event::Seen { address, len: from_len }).tell(Event::Cut { address })
    }

    fn totals(&self) -> Totals {
        self.0.sums().totals
    }

    /// Returns `[[calls, peak], [growths, peak]]`, first for the whole heap and then for the
    /// vectors.
    fn figures(&self) -> [[u64; 2]; 2] {
        let Sums { account, totals: Totals { counters, .. }, .. } = self.0.sums();
        let calls = account.work.iter().map(|work| work.calls);
        [[calls.sum(), account.heap.peak], [counters.growths, counters.peak_bytes]]
    }

    fn only_group(&self) -> Group {
        let groups = self.totals().groups;
        assert_eq!(groups.len(), 1);
        groups.into_iter().next().unwrap()
    }

    fn frames_of(&self, stack: StackId) -> Vec<u64> {
        self.0.sums.account.stacks.iter().nth(stack as usize).unwrap().into()
    }
}

#[test]
fn a_block_that_is_no_vectors_counts_only_for_the_heap() {
    let mut program = Program::new();
    program.allocate(16, 100).allocate(32, 50).free(16).call([32, 48], 120, None, &[]);
    assert_eq!(program.figures(), [[3, 150], [0, 0]]);
    assert!(program.totals().groups.is_empty());
}

#[test]
fn a_vector_that_is_collected_in_place_to_another_size_lives_on() {
    let mut program = Program::new();
    program.grow([0, 16], 0, 96).end(16, 24, Ending::Dropped).call([16, 16], 80, None, &[]);
    program.tell(Event::Rebuilt { address: 16, bytes: 80, len: 20, element_size: 20 });
    program.with_capacity(32, 100);
    assert_eq!(program.figures(), [[3, 180], [2, 180]]);
}

#[test]
fn events_about_an_unknown_block_change_nothing() {
    let mut program = Program::new();
    program.truncate(16, 5).drop_vector(16, 5).tell(Event::UnlikeStd { address: 16 });
    program.tell(Event::Rebuilt { address: 16, bytes: 8, len: 8, element_size: 1 });
    program.tell(Event::Resizing { thread: THREAD, address: 16 });
    program.tell(Event::Refused { thread: THREAD, address: 16 });
    assert_eq!(program.figures(), [[0, 0]; 2]);
}

#[test]
fn another_thread_may_get_the_address_of_a_block_that_is_being_moved() {
    let mut program = Program::new();
    program.allocate(16, 100).tell(Event::Resizing { thread: 2, address: 16 });
    program.allocate(16, 30).tell(Event::Resizing { thread: THREAD, address: 16 });
    assert!(program.0.is_resizing());
    for (thread, address, bytes) in [(2, 32, 200), (THREAD, 48, 40)] {
        let (old_address, vector, stack) = (16, None, Stack::default());
        program.tell(Event::Granted { thread, old_address, address, bytes, vector, stack });
    }
    assert!(!program.0.is_resizing());
    assert_eq!(program.figures()[0], [4, 240]);
}

#[test]
fn a_refused_block_stays_as_it_was() {
    let mut program = Program::new();
    program.grow([0, 16], 0, 8).tell(Event::Resizing { thread: THREAD, address: 16 });
    program.tell(Event::Refused { thread: THREAD, address: 16 }).drop_vector(16, 8);
    assert_eq!(program.allocate(32, 5).figures(), [[2, 8], [1, 8]]);
    assert_eq!(program.only_group().key.fate, Fate::Dropped);
}

#[test]
fn a_vectors_life_adds_up() {
    let mut program = Program::new();
    program.with_capacity(16, 10).grow([16, 32], 10, 20).grow([32, 32], 19, 40);
    program.tell(Event::Seen { address: 32, len: 25 }).drop_vector(32, 3);
    let counters = program.totals().counters;
    assert_eq!(program.figures(), [[3, 40]; 2]);
    assert_eq!([counters.go_copied_bytes, counters.allocated_bytes], [29, 70]);
    assert_eq!([counters.never_used_bytes, counters.spare_bytes_at_drop], [15, 37]);
    assert_eq!(counters.go_peak_bytes, 60);
    let Group { lives, key, .. } = program.only_group();
    assert_eq!([lives.vectors, lives.len, lives.growths, lives.copied], [1, 25, 3, 29]);
    assert_eq!([lives.outgrown, lives.most_excess], [1, 15]);
    let callers = program.0.sums().callers;
    let along = callers.along(key.path).map(|position| {
        let caller = &callers.list[position];
        (program.frames_of(caller.stack)[0], caller.growths.count, caller.growths.reallocations)
    });
    assert_eq!(Vec::from_iter(along), [(300, 2, 2), (200, 1, 0)]);
}

#[test]
fn a_boxed_slice_stays_in_the_heap_and_leaves_the_vectors() {
    let mut program = Program::new();
    for address in [16, 32, 48] {
        program.with_capacity(address, 100).end(address, 100, Ending::HandedOver);
    }
    assert_eq!(program.figures(), [[3, 300], [3, 100]]);
    assert_eq!(program.only_group().key.fate, Fate::HandedOver);
}

#[test]
fn a_vector_that_left_as_raw_parts_ends_when_its_block_is_freed() {
    let mut program = Program::new();
    (0..3).for_each(|_| _ = program.with_capacity(16, 100).free(16));
    assert_eq!(program.figures(), [[3, 100]; 2]);
}

#[test]
fn a_block_that_becomes_a_vector_has_its_call_counted_once() {
    let rebuilt = Event::Rebuilt { address: 16, bytes: 24, len: 24, element_size: 8 };
    let mut program = Program::new();
    program.allocate(16, 24).tell(rebuilt).end(16, 24, Ending::HandedOver);
    program.tell(rebuilt).drop_vector(16, 24);
    assert_eq!(program.figures(), [[1, 24]; 2]);
}

#[test]
fn a_container_that_drops_its_block_as_a_vector_makes_no_vectors_call() {
    let rebuilt = |bytes, len| Event::Rebuilt { address: 16, bytes, len, element_size: 1 };
    let mut program = Program::new();
    program.allocate(16, 8).tell(rebuilt(8, 5)).drop_vector(16, 5);
    assert_eq!(program.figures(), [[1, 8], [0, 0]]);
    program.allocate(16, 8).call([16, 16], 16, None, &[]).tell(rebuilt(16, 16)).drop_vector(16, 16);
    assert!(program.figures()[1][0] == 0 && program.totals().groups.is_empty());
}

#[test]
fn shrinking_to_nothing_is_no_call() {
    let mut program = Program::new();
    program.grow([0, 16], 0, 64).tell(Event::Seen { address: 16, len: 10 });
    program.call([16, 0], 0, Some(Vector { len: 0, kind: EXACT }), &[]).allocate(32, 60);
    assert_eq!(program.figures(), [[2, 64], [1, 64]]);
    assert_eq!(program.totals().counters.never_used_bytes, 54);
    assert_eq!(program.only_group().key.fate, Fate::Emptied);
    let Sums { account, .. } = program.0.sums();
    let Work { emptied, emptied_by, .. } = account.work[0];
    assert_eq!((emptied, program.frames_of(emptied_by as u32)), (1, Vec::new()));
}

#[test]
fn a_vector_that_is_still_alive_is_marked_and_goes_on() {
    let mut program = Program::new();
    assert_eq!(program.grow([0, 16], 0, 8).only_group().key.fate, Fate::Unfinished);
    let group = program.drop_vector(16, 2).only_group();
    assert_eq!((group.key.fate, group.lives.len, group.lives.vectors), (Fate::Dropped, 2, 1));
}

#[test]
fn an_address_that_comes_again_ends_the_block_that_was_forgotten() {
    assert_eq!(
        Program::new().with_capacity(16, 10).allocate(16, 10).allocate(32, 5).figures()[1],
        [1, 10]
    );
}

#[test]
fn spare_capacity_at_the_peak_gets_its_cause() {
    let causes = |program: &Program| {
        let AtPeak { slack, unfilled, cut_off, .. } = program.only_group().at_peak;
        [slack, unfilled, cut_off]
    };
    let mut roomy = Program::new();
    assert_eq!(causes(roomy.with_capacity(16, 1000).drop_vector(16, 10)), [990, 990, 0]);

    let mut grown = Program::new();
    grown.grow([0, 16], 0, 512).grow([16, 16], 512, 1024).drop_vector(16, 600);
    assert_eq!(causes(&grown), [424, 0, 0]);

    let mut cut = Program::new();
    cut.grow([0, 16], 0, 1024).truncate(16, 1000).allocate(32, 1);
    assert_eq!(causes(cut.drop_vector(16, 10)), [24, 24, 1014]);

    // A cut inside a cut is no second one, and a vector with three is a reused buffer.
    for (cuts, cut_off) in [(2, 1014), (3, 0)] {
        let mut buffer = Program::new();
        buffer.grow([0, 16], 0, 1024);
        (0..cuts).for_each(|_| _ = buffer.truncate(16, 1024).tell(Event::Cut { address: 16 }));
        assert_eq!(causes(buffer.allocate(32, 1).drop_vector(16, 10)), [0, 0, cut_off]);
    }
}

#[test]
fn a_length_is_unknown_if_the_block_may_have_been_filled_unseen() {
    let is_known = |rest: &dyn Fn(&mut Program) -> &mut Program| {
        let mut program = Program::new();
        let is_known = rest(program.with_capacity(16, 1000)).only_group().key.is_len_known;
        assert_eq!(program.only_group().at_peak.slack != 0, is_known);
        is_known
    };
    let lent = Event::SpareLent { address: 16, len: 4 };
    let rebuilt = Event::Rebuilt { address: 16, bytes: 1000, len: 0, element_size: 1 };
    assert!(is_known(&|program| program.drop_vector(16, 4)));
    assert!(is_known(&|program| program.tell(lent).drop_vector(16, 5)));
    // std sends these events when a vector becomes an `Arc<[u8]>`.
    assert!(is_known(&|program| program
        .end(16, 4, Ending::Dropped)
        .tell(rebuilt)
        .drop_vector(16, 0)));

    assert!(!is_known(&|program| program.drop_vector(16, 0)));
    assert!(!is_known(&|program| program.tell(lent).drop_vector(16, 4)));
    assert!(!is_known(&|program| program.truncate(16, 4).tell(rebuilt).drop_vector(16, 0)));
    assert!(!is_known(&|program| program.truncate(16, 4).free(16)));
    assert!(!is_known(&|program| program.truncate(16, 4)));
}

#[test]
fn a_vector_that_another_thread_drops_was_handed_over() {
    let mut program = Program::new();
    program.with_capacity(16, 8).end(16, 8, Ending::Dropped);
    program.tell(Event::Freed { thread: THREAD + 1, address: 16 });
    assert_eq!(program.only_group().key.fate, Fate::HandedOver);
    assert_eq!(program.0.sums.account.threads(), 2);
}

#[test]
fn the_vectors_of_one_caller_that_are_alive_together_are_counted() {
    let mut program = Program::new();
    program.with_capacity(16, 1).with_capacity(32, 1).drop_vector(16, 1).drop_vector(32, 1);
    (0..10).for_each(|_| _ = program.with_capacity(16, 1).drop_vector(16, 1));
    assert_eq!(program.0.sums().callers.list[0].growths.most_live, 2);
}

#[test]
fn callers_are_in_company_if_their_vectors_overlap_on_one_thread() {
    let are_together = |second_thread: u64, overlap: bool| {
        let (mut program, vector) = (Program::new(), Some(Vector { len: 0, kind: EXACT }));
        program.with_capacity(16, 1);
        if !overlap {
            program.drop_vector(16, 1);
        }
        let stack = Stack { frames: &[400], number: 0 };
        let (thread, old_address, address, bytes) = (second_thread, 0, 32, 1);
        program.tell(Event::Granted { thread, old_address, address, bytes, vector, stack });
        let mut first = company::CallerSet::default();
        first.insert(0);
        !program.0.sums().callers.list[1].company.is_disjoint(&first)
    };
    let found = [(THREAD, true), (THREAD, false), (2, true)].map(|(a, b)| are_together(a, b));
    assert_eq!(found, [true, false, false]);
}

#[test]
fn capacity_whose_use_was_not_seen_is_not_called_unused() {
    let mut program = Program::new();
    program.grow([0, 16], 0, 8).grow([16, 16], 8, 100).with_capacity(32, 50).drop_vector(32, 20);
    let counters = program.totals().counters;
    assert_eq!([counters.never_used_bytes, counters.unseen_bytes], [30, 92]);
}

#[test]
fn a_stack_that_comes_as_its_number_is_the_stack_that_had_the_number() {
    let mut program = Program::new();
    for (address, frames, number) in [(16, &[1, 2][..], 7), (32, &[3], 0), (48, &[], 7)] {
        let (stack, thread, vector) = (Stack { frames, number }, THREAD, None);
        program.tell(Event::Granted { thread, old_address: 0, address, bytes: 8, vector, stack });
    }
    assert_eq!((program.frames_of(0), program.0.sums.account.work[0].calls), ([1, 2].into(), 2));
}

#[test]
fn recursion_is_one_caller_however_deep() {
    let mut program = Program::new();
    for depth in 1..50 {
        let stack = [&[1][..], &[2; 50][..depth], &[3]].concat();
        program.call([0, 16], 8, Some(Vector { len: 0, kind: STEP }), &stack).drop_vector(16, 8);
    }
    let callers = program.0.sums().callers;
    assert_eq!(callers.list.len(), 1);
    assert_eq!(program.frames_of(callers.list[0].stack), [1, 2, 3]);
}

#[test]
#[cfg_attr(miri, ignore = "it is slow")]
fn endless_stacks_and_lengths_cost_detail_and_never_the_totals() {
    const COUNT: u64 = 200_000;
    let mut program = Program::new();
    for number in 1..=COUNT {
        let vector = Some(Vector { len: 0, kind: STEP });
        program.call([0, 16], number, vector, &[number]).drop_vector(16, number);
    }
    let Sums { account, callers, totals } = program.0.sums();
    assert!(
        account.stacks.is_coarse() && callers.list.len() < 140_000 && totals.groups.len() < 140_000
    );
    assert_eq!(totals.groups.iter().map(|group| group.lives.vectors).sum::<u64>(), COUNT);
    assert_eq!(program.figures(), [[COUNT; 2]; 2]);
}

#[test]
#[cfg_attr(miri, ignore = "it is slow")]
fn random_programs_get_the_figures_of_a_plain_ledger() {
    for seed in 0..200 {
        let (mut random, mut program) = (fastrand::Rng::with_seed(seed), Program::new());
        // `live` has each live block's size, whether a vector owns the block, and the frame of its
        // last call.
        let (mut live, mut expected) = (BTreeMap::<u64, (u64, bool, u64)>::new(), [[0; 2]; 2]);
        let mut at_peak = live.clone();
        for _ in 0..300 {
            let [address, other] = [(); 2].map(|()| 16 * random.u64(1..20));
            let (more, coin) = (random.u64(1..1000), random.bool());
            let target = if live.contains_key(&other) { address } else { other };
            let call = match live.remove(&address) {
                None => Some(([0, address], 0, coin)),
                Some((bytes, is_vector, _)) if coin => Some(([address, target], bytes, is_vector)),
                Some((bytes, true, frame)) if more % 2 == 0 => {
                    program.end(address, bytes, Ending::HandedOver);
                    live.insert(address, (bytes, false, frame));
                    None
                }
                Some((bytes, ..)) => {
                    program.drop_vector(address, bytes);
                    None
                }
            };
            if let Some((addresses, len, is_vector)) = call {
                let vector = is_vector.then_some(Vector { len, kind: STEP });
                program.call(addresses, len + more, vector, &[more % 7]);
                live.insert(addresses[1], (len + more, is_vector, more % 7));
                expected[0][0] += 1;
                expected[1][0] += u64::from(is_vector);
            }
            let heap = live.values().map(|block| block.0).sum();
            if heap > expected[0][1] {
                (expected[0][1], at_peak) = (heap, live.clone());
            }
            let vectors = live.values().filter(|block| block.1).map(|block| block.0).sum();
            expected[1][1] = expected[1][1].max(vectors);
        }
        assert_eq!(program.figures(), expected, "seed {seed}");
        let held = |is_counted: &dyn Fn(&(u64, bool, u64)) -> bool| -> u64 {
            at_peak.values().filter(|block| is_counted(block)).map(|block| block.0).sum()
        };
        let Sums { account, totals, .. } = program.0.sums();
        for (frames, stack) in account.stacks.iter().zip(0..) {
            assert_eq!(
                account.heap.at_peak_of(stack),
                held(&|block| [block.2] == frames),
                "seed {seed}"
            );
        }
        let of_groups = totals.groups.iter().map(|group| group.at_peak.capacity);
        assert_eq!(of_groups.sum::<u64>(), held(&|block| block.1), "seed {seed}");
    }
}
