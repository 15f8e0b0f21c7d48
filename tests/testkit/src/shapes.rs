//! Ways in which long-running programs use memory, for the memory benchmark and its tests. Linux only.

use std::fs;
use std::hint::black_box;
use std::ops::DerefMut;
use std::sync::{Barrier, Mutex, mpsc};
use std::thread;

use govec::GoVec;
use govec::allocator::ConstAllocator;
use govec::policy::Go1_22;

const KIB: usize = 1 << 10;
const MIB: usize = 1 << 20;

/// A vector of bytes.
pub trait Bytes: Default + DerefMut<Target = [u8]> + Send + 'static {
    fn with_capacity(capacity: usize) -> Self;
    fn zeroed(len: usize) -> Self;
    fn reserve(&mut self, additional: usize);
    /// Fills up to `len`, or as far as the capacity goes.
    fn fill_towards(&mut self, len: usize);

    /// A vector of `len` bytes, grown as by pushes but in few calls, which keeps an unoptimised build
    /// quick.
    fn grown(len: usize) -> Self {
        Self::default().grown_to(len)
    }

    fn grown_to(mut self, len: usize) -> Self {
        while self.len() < len {
            self.reserve(1);
            self.fill_towards(len);
        }
        black_box(self)
    }
}

macro_rules! bytes {
    ([$($generics:tt)*] $vector:ty, $($make:ident)::+) => {
        impl<$($generics)*> Bytes for $vector {
            fn with_capacity(capacity: usize) -> Self {
                black_box(Self::with_capacity(capacity))
            }

            fn zeroed(len: usize) -> Self {
                black_box($($make)::+![0; len])
            }

            fn reserve(&mut self, additional: usize) {
                self.reserve(additional);
            }

            fn fill_towards(&mut self, len: usize) {
                const CHUNK: &[u8] = &[7; 64 * KIB];
                let missing = self.capacity().min(len) - self.len();
                self.extend_from_slice(&CHUNK[..missing.min(CHUNK.len())]);
            }
        }
    };
}

bytes!([] Vec<u8>, vec);
bytes!([A: ConstAllocator + Send + 'static] GoVec<u8, Go1_22, A>, govec::govec);

/// The whole process's use of memory at the end of a [`Shape`], while the vectors that it keeps are
/// alive.
#[derive(Clone, Copy, Debug)]
pub struct Footprint {
    pub resident_mib: usize,
    pub peak_mib: usize,
    pub faults: usize,
    pub mappings: usize,
}

/// A field of /proc/self/status, in bytes.
pub fn status(name: &str) -> usize {
    let text = fs::read_to_string("/proc/self/status").expect("Linux has this file");
    let value = text
        .lines()
        .find_map(|line| line.strip_prefix(name)?.strip_prefix(':'))
        .expect("a known field");
    value.trim().trim_end_matches(" kB").parse::<usize>().expect("a number") * KIB
}

/// Lets the process map only `bytes` more.
pub fn limit_address_space(bytes: usize) {
    let most = (status("VmSize") + bytes) as _;
    let limit = libc::rlimit { rlim_cur: most, rlim_max: most };
    // SAFETY: the pointer is to a valid `rlimit`.
    assert_eq!(unsafe { libc::setrlimit(libc::RLIMIT_AS, &limit) }, 0);
}

impl Footprint {
    /// Measures the process while `kept` is alive, and then drops it.
    pub fn beside<T>(kept: T) -> Self {
        // SAFETY: `rusage` is plain numbers, and the call only writes to it.
        let usage = unsafe {
            let mut usage = std::mem::zeroed();
            assert_eq!(libc::getrusage(libc::RUSAGE_SELF, &mut usage), 0);
            usage
        };
        let footprint = Self {
            resident_mib: status("VmRSS") / MIB,
            peak_mib: status("VmHWM") / MIB,
            faults: usage.ru_minflt as usize,
            mappings: fs::read_to_string("/proc/self/maps")
                .expect("Linux has this file")
                .lines()
                .count(),
        };
        drop(black_box(kept));
        footprint
    }

    /// The most that `AppendHeap` may use in a case where `Vec` has this footprint.
    pub fn allowance(self) -> Self {
        let mib = |mib| mib + mib / 4 + 64;
        Self {
            resident_mib: mib(self.resident_mib),
            peak_mib: mib(self.peak_mib),
            faults: 2 * self.faults + 20_000,
            mappings: self.mappings + 2000,
        }
    }

    pub fn numbers(self) -> [usize; 4] {
        [self.resident_mib, self.peak_mib, self.faults, self.mappings]
    }

    /// Prints the footprint for a parent process to read.
    pub fn report(self) {
        println!("\nfootprint {:?}", self.numbers());
    }

    /// Reads what [`report`](Self::report) printed.
    pub fn read(output: &str) -> Self {
        let line = output.lines().find_map(|line| line.strip_prefix("footprint "));
        let mut words = line.expect("a report").trim_matches(['[', ']']).split(", ");
        let number = |_| words.next().and_then(|word| word.parse().ok()).expect("four numbers");
        let [resident_mib, peak_mib, faults, mappings] = std::array::from_fn(number);
        Self { resident_mib, peak_mib, faults, mappings }
    }
}

/// One way to use memory: its description, and the program that does it and measures the result.
pub type Shape = (&'static str, fn() -> Footprint);

/// The shapes in which `AppendHeap` must keep to its [allowance](Footprint::allowance).
pub fn all<V: Bytes>() -> Vec<Shape> {
    vec![
        ("140,000 reservations of 132 KiB, every second dropped, then a thread", || {
            let mut vectors = Vec::from_iter((0..140_000).map(|_| V::with_capacity(132 * KIB)));
            vectors.iter_mut().step_by(2).for_each(|vector| *vector = V::default());
            thread::spawn(|| ()).join().unwrap();
            Footprint::beside(vectors)
        }),
        ("2 GiB of zeroes, one write every 2 MiB", || {
            let mut zeroes = V::zeroed(2048 * MIB);
            zeroes.iter_mut().step_by(2 * MIB).for_each(|byte| *byte = 1);
            Footprint::beside(zeroes)
        }),
        ("50 times: fill and drop 36 MB, keep a reservation of that", || {
            let round = |_| {
                drop(V::grown(36_000_000));
                let mut kept = V::with_capacity(36_000_000);
                kept.fill_towards(1);
                kept
            };
            Footprint::beside(Vec::from_iter((0..50).map(round)))
        }),
        ("200 times: fill and drop 12 MB, keep 200 KB", || {
            let round = |_| (drop(V::grown(12_000_000)), V::grown(200_000));
            Footprint::beside(Vec::from_iter((0..200).map(round)))
        }),
        ("500 reservations of 4 MiB, each doubled and left empty", || {
            let mut vectors = Vec::from_iter((0..500).map(|_| V::with_capacity(4 * MIB)));
            vectors.iter_mut().for_each(|vector| vector.reserve(5 * MIB));
            Footprint::beside(vectors)
        }),
        ("16 threads fill and drop 48 MiB, then idle", || while_idle(16, || V::grown(48 * MIB))),
        ("64 threads fill and drop 12 MiB, then idle", || while_idle(64, || V::grown(12 * MIB))),
        ("16 threads fill and drop 20 MiB three times, then idle", || refill_together::<V>(16)),
        ("16 threads in turn reserve 15 MiB, fill and drop 48, then idle", || {
            while_idle(16, || in_turn(|| drop(V::with_capacity(15 * MIB).grown_to(48 * MIB))))
        }),
        ("16 threads reserve 33 MiB and outgrow it together", || {
            let are_full = Barrier::new(16);
            while_idle(16, || {
                let full = V::with_capacity(33 * MIB).grown_to(33 * MIB);
                are_full.wait();
                full.grown_to(34 * MIB)
            })
        }),
        ("1000 threads drop 800 KB of short vectors, then idle", || {
            while_idle(1000, || in_turn(|| drop(Vec::from_iter((0..1600).map(|_| V::grown(512))))))
        }),
        ("10,000 short threads drop 99 KB and return 5 KB", || {
            let work = || (drop(V::grown(99_000)), V::grown(5000));
            Footprint::beside(Vec::from_iter(
                (0..10_000).map(|_| thread::spawn(work).join().unwrap()),
            ))
        }),
        ("10,000 times: 200 KB of zeroes, filled and dropped", || {
            (0..10_000).for_each(|_| {
                black_box(&mut V::zeroed(200_000)[..]).copy_from_slice(&[1; 200_000])
            });
            Footprint::beside(())
        }),
        ("one thread fills 5000 vectors of 300 KB, another drops them", || {
            let (sender, receiver) = mpsc::sync_channel(8);
            thread::spawn(move || (0..5000).for_each(|_| sender.send(V::grown(300_000)).unwrap()));
            receiver.into_iter().for_each(drop);
            Footprint::beside(())
        }),
        ("under an address-space limit, drop 38 MiB, then reserve 80", || {
            limit_address_space(100 * MIB);
            drop(V::grown(38 * MIB));
            Footprint::beside(V::with_capacity(80 * MIB))
        }),
        ("100,000 live lists of 48 bytes", || {
            Footprint::beside(Vec::from_iter((0..100_000).map(|_| V::grown(48))))
        }),
        ("200,000 vectors of 2 KB, all dropped", || {
            drop(Vec::from_iter((0..200_000).map(|_| V::grown(2000))));
            Footprint::beside(())
        }),
        ("200 vectors of up to 1 MiB, 10,000 replaced at random", || churn::<V>(200, MIB, 10_000)),
        ("10 vectors of up to 16 MiB, 500 replaced at random", || churn::<V>(10, 16 * MIB, 500)),
    ]
}

/// The shapes in which `AppendHeap` cannot keep to its allowance, because so many blocks grow at
/// once that most of them stay in the global allocator.
pub fn crowded<V: Bytes>() -> Vec<Shape> {
    vec![("64 threads fill and drop 20 MiB three times, then idle", || refill_together::<V>(64))]
}

fn refill_together<V: Bytes>(threads: usize) -> Footprint {
    let are_full = Barrier::new(threads);
    while_idle(threads, || (0..3).for_each(|_| drop((V::grown(20 * MIB), are_full.wait()))))
}

/// Runs `work` on each of `count` threads, and measures the footprint while they are idle. By then
/// they have dropped what `work` returned.
fn while_idle<T>(count: usize, work: impl Fn() -> T + Sync) -> Footprint {
    let barrier = Barrier::new(count + 1);
    thread::scope(|scope| {
        for _ in 0..count {
            scope.spawn(|| {
                let result = work();
                barrier.wait();
                drop(result);
                barrier.wait();
                barrier.wait();
            });
        }
        barrier.wait();
        barrier.wait();
        let footprint = Footprint::beside(());
        barrier.wait();
        footprint
    })
}

/// Runs `work` on only one thread at a time.
fn in_turn(work: impl FnOnce()) {
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock().unwrap();
    work();
}

/// Keeps `count` vectors, and in each round replaces a random one with a new one of random length.
fn churn<V: Bytes>(count: usize, most_bytes: usize, rounds: usize) -> Footprint {
    let (mut random, mut vectors) =
        (fastrand::Rng::with_seed(1), Vec::from_iter((0..count).map(|_| V::default())));
    (0..rounds).for_each(|_| vectors[random.usize(..count)] = V::grown(random.usize(..most_bytes)));
    Footprint::beside(vectors)
}
