//! The true calls and peak, from the global allocator.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::Mutex;

/// The calls, the live bytes and their peak.
pub static SEEN: Mutex<[usize; 3]> = Mutex::new([0; 3]);

struct Meter;

#[global_allocator]
static METER: Meter = Meter;

fn note(old: usize, new: usize) {
    let [calls, live, peak] = &mut *SEEN.lock().unwrap();
    *calls += usize::from(new != 0);
    *live = *live - old + new;
    *peak = (*peak).max(*live);
}

unsafe impl GlobalAlloc for Meter {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        note(0, layout.size());
        unsafe { System.alloc(layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        note(layout.size(), size);
        unsafe { System.realloc(block, layout, size) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        note(layout.size(), 0);
        unsafe { System.dealloc(block, layout) }
    }
}
