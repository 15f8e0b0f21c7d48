//! A global allocator that sums up what one thread does.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::{panic, slice};

#[derive(Clone, Copy, Debug, Default)]
pub struct Seen {
    pub calls: usize,
    /// The calls that made a block smaller.
    pub shrinks: usize,
    pub peak_bytes: usize,
    /// The bytes that had been written in each block when `realloc` enlarged it.
    pub written_at_growth: usize,
    /// The bytes at the end of each block that nothing had written when it was freed.
    pub never_written: usize,
}

#[derive(Clone, Copy, Default)]
struct Meter {
    seen: Seen,
    live_bytes: usize,
    header: usize,
    is_starting_to_panic: bool,
    /// The address of the block that a panic allocates for itself.
    exception: usize,
}

thread_local!(static METER: Cell<Option<Meter>> = const { Cell::new(None) });

fn update(change: impl FnOnce(&mut Meter)) {
    if let Some(mut meter) = METER.get() {
        change(&mut meter);
        meter.seen.peak_bytes = meter.seen.peak_bytes.max(meter.live_bytes);
        METER.set(Some(meter));
    }
}

/// Measures `run`, and leaves `header` bytes of each block out.
pub fn measure(header: usize, run: &dyn Fn()) -> Seen {
    METER.set(Some(Meter { header, ..Meter::default() }));
    run();
    METER.take().unwrap().seen
}

/// Panics with no message, and with no trace in the figures.
pub fn panic_unseen() -> ! {
    update(|meter| meter.is_starting_to_panic = true);
    panic::resume_unwind(Box::new(()))
}

/// What fresh memory is filled with. No test's elements have such a byte.
const UNWRITTEN: u8 = 0xA5;

/// # Safety
/// `block` is live, and has `size` bytes.
unsafe fn written(block: *mut u8, size: usize) -> usize {
    // SAFETY: the caller promises the size, and `Metered` has written every byte.
    let mut bytes = unsafe { slice::from_raw_parts(block, size) };
    // Comparing a run is one call of `memcmp`, which is quick in an unoptimised build too.
    for run in [&[UNWRITTEN; 256][..], &[UNWRITTEN; 16]] {
        while let Some(rest) = bytes.strip_suffix(run) {
            bytes = rest;
        }
    }
    bytes.iter().rposition(|&byte| byte != UNWRITTEN).map_or(0, |last| last + 1)
}

struct Metered;

// SAFETY: every block is allocated and freed by `System`, with the caller's layout.
unsafe impl GlobalAlloc for Metered {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller promises that the layout's size is not zero.
        let block = unsafe { System.alloc(layout) };
        update(|meter| {
            if std::mem::take(&mut meter.is_starting_to_panic) {
                meter.exception = block.addr();
                return;
            }
            meter.seen.calls += 1;
            meter.live_bytes += layout.size().saturating_sub(meter.header);
            // SAFETY: these are the new block's bytes. The tests are too small to be refused one.
            unsafe { block.write_bytes(UNWRITTEN, layout.size()) };
        });
        block
    }

    unsafe fn realloc(&self, old: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        // SAFETY: the caller passes a live block of `System` with its layout, and a valid new size.
        let block = unsafe { System.realloc(old, layout, new_size) };
        update(|meter| {
            meter.seen.calls += 1;
            meter.seen.shrinks += usize::from(new_size < layout.size());
            meter.live_bytes = (meter.live_bytes + new_size).saturating_sub(layout.size());
            if let Some(added) = new_size.checked_sub(layout.size()) {
                // SAFETY: the block has its old bytes, and `added` more.
                unsafe {
                    meter.seen.written_at_growth += written(block, layout.size());
                    block.add(layout.size()).write_bytes(UNWRITTEN, added);
                }
            }
        });
        block
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        update(|meter| {
            if meter.exception == block.addr() {
                meter.exception = 0;
                return;
            }
            meter.live_bytes = (meter.live_bytes + meter.header).saturating_sub(layout.size());
            // SAFETY: the caller passes a live block with its layout.
            meter.seen.never_written += layout.size() - unsafe { written(block, layout.size()) };
        });
        // SAFETY: the caller passes a live block of `System` with its layout.
        unsafe { System.dealloc(block, layout) }
    }
}

#[global_allocator]
static METERED: Metered = Metered;
