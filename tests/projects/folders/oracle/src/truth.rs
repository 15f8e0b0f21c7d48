//! What each line really costs, from the global allocator. Nothing here allocates by itself.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::{Mutex, MutexGuard};

pub const LINES: usize = 128;
/// Each block has the number of its line in front of it.
const HEADER: usize = 64;

pub struct Heap {
    /// The line that is running, or 0 between the operations.
    pub line: usize,
    pub calls: [usize; LINES],
    pub allocated: [usize; LINES],
    pub at_peak: [usize; LINES],
    live: [usize; LINES],
}

pub fn heap() -> MutexGuard<'static, Heap> {
    const NONE: [usize; LINES] = [0; LINES];
    static HEAP: Mutex<Heap> = Mutex::new(Heap { line: 0, calls: NONE, allocated: NONE, at_peak: NONE, live: NONE });
    HEAP.lock().unwrap()
}

struct Meter;

#[global_allocator]
static METER: Meter = Meter;

unsafe impl GlobalAlloc for Meter {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let heap = &mut *heap();
        heap.calls[heap.line] += 1;
        heap.allocated[heap.line] += layout.size();
        heap.live[heap.line] += layout.size();
        if heap.live.iter().sum::<usize>() > heap.at_peak.iter().sum() {
            heap.at_peak = heap.live;
        }
        unsafe {
            let block = System.alloc(with_header(layout));
            block.cast::<usize>().write(heap.line);
            block.add(HEADER)
        }
    }

    unsafe fn realloc(&self, old: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        unsafe {
            // The old block must not count beside the new one.
            release(old, layout);
            let new = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
            new.copy_from(old, size.min(layout.size()));
            System.dealloc(old.sub(HEADER), with_header(layout));
            new
        }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe {
            release(block, layout);
            System.dealloc(block.sub(HEADER), with_header(layout));
        }
    }
}

fn with_header(layout: Layout) -> Layout {
    Layout::from_size_align(layout.size() + HEADER, HEADER).unwrap()
}

unsafe fn release(block: *mut u8, layout: Layout) {
    heap().live[unsafe { block.sub(HEADER).cast::<usize>().read() }] -= layout.size();
}
