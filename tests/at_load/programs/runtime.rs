//! Works only if `GOVEC_POLICY` has been read before `main`.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use govec::{GoVec, policy::Runtime};

static IS_LOGGING: AtomicBool = AtomicBool::new(false);
static LOG: Mutex<GoVec<usize, Runtime, System>> = Mutex::new(GoVec::new());

struct Logging;

// SAFETY: every block is allocated and freed by `System`, with the caller's layout.
unsafe impl GlobalAlloc for Logging {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if IS_LOGGING.load(Relaxed) {
            // There is one thread, so waiting for the lock would be a hang.
            LOG.try_lock().unwrap_or_else(|_| std::process::abort()).push(layout.size());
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

fn main() {
    // SAFETY: there is no other thread.
    unsafe { std::env::set_var(Runtime::VARIABLE, "rust") };
    IS_LOGGING.store(true, Relaxed);
    drop(std::hint::black_box(Box::new(1)));
    IS_LOGGING.store(false, Relaxed);
    println!("{}", LOG.lock().unwrap().capacity());
}
