//! A global allocator that can keep a log in a `GoVec`, under a lock of its own.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use govec::GoVec;
use govec::policy::Runtime;

pub static IS_LOGGING: AtomicBool = AtomicBool::new(false);
pub static LOG: Mutex<GoVec<usize, Runtime, System>> = Mutex::new(GoVec::new());

struct Logging;

// SAFETY: every block is allocated and freed by `System`, with the caller's layout.
unsafe impl GlobalAlloc for Logging {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if IS_LOGGING.load(Relaxed) {
            LOG.lock().unwrap().push(layout.size()); // logged
        }
        // SAFETY: the caller promises that the layout's size is not zero.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller passes a live block of `System` with its layout.
        unsafe { System.dealloc(block, layout) }
    }
}

#[global_allocator]
static LOGGING: Logging = Logging;
