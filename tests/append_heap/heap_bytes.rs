//! A global allocator that counts the bytes held by the tests' threads.
//!
//! The test harness's own thread is not counted. It allocates just after it starts a test, and on a
//! busy machine that can happen between two of the test's readings.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicBool, AtomicIsize, Ordering::Relaxed};

static HEAP_BYTES: AtomicIsize = AtomicIsize::new(0);

/// The bytes that the tests' threads hold now. Only the difference between two readings has a
/// meaning.
pub fn heap_bytes() -> isize {
    assert!(!is_harness(), "this thread's blocks are not counted");
    HEAP_BYTES.load(Relaxed)
}

/// Whether this is the test harness's thread, which is known by being the first to allocate.
fn is_harness() -> bool {
    static IS_UNCLAIMED: AtomicBool = AtomicBool::new(true);
    // With no destructor, this stays readable during thread teardown.
    thread_local!(static IS_HARNESS: bool = IS_UNCLAIMED.swap(false, Relaxed));
    IS_HARNESS.with(|&is_harness| is_harness)
}

fn count(bytes: isize) {
    if !is_harness() {
        HEAP_BYTES.fetch_add(bytes, Relaxed);
    }
}

fn counted(block: *mut u8, bytes: isize) -> *mut u8 {
    count(if block.is_null() { 0 } else { bytes });
    block
}

struct Counting;

// SAFETY: every block is allocated and freed by `System`, with the caller's layout.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller promises that the layout's size is not zero.
        counted(unsafe { System.alloc(layout) }, layout.size() as isize)
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller promises that the layout's size is not zero.
        counted(unsafe { System.alloc_zeroed(layout) }, layout.size() as isize)
    }

    unsafe fn realloc(&self, block: *mut u8, old: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller passes a live block of `System` with its layout, and a valid new size.
        counted(unsafe { System.realloc(block, old, size) }, size as isize - old.size() as isize)
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        count(-(layout.size() as isize));
        // SAFETY: the caller passes a live block of `System` with its layout.
        unsafe { System.dealloc(block, layout) }
    }
}

#[global_allocator]
static COUNTING: Counting = Counting;
