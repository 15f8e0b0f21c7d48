//! Tests of `AppendHeap`'s memory mappings, and of the whole process's use of memory.

mod admission;
mod kept;
mod limits;

use std::alloc::Layout;
use std::{ptr, thread};

use govec::GoVec;
use govec::allocator::{Allocator, AppendHeap};
use govec::policy::Go1_22;
use govec_testkit::process::{self, is_alone};
use govec_testkit::shapes::{self, Footprint, status};

use crate::heap_bytes::heap_bytes;
use crate::{Words, words};

fn page_size() -> usize {
    // SAFETY: `sysconf` has no preconditions.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize }
}

/// Whether the page at this address is in memory, or `None` if it is not even mapped.
fn is_resident(address: usize) -> Option<bool> {
    let (page, mut flags) = (ptr::without_provenance_mut(address - address % page_size()), 0);
    // SAFETY: the call only writes one byte, for one page, to `flags`.
    (unsafe { libc::mincore(page, 1, &mut flags) } == 0).then_some(flags & 1 != 0)
}

/// Returns a function that tells how many bytes have been mapped since this call. It reads
/// `VmData`, which includes the global allocator's heap. So that heap is first made large enough
/// for all that the tests ask of it.
fn mapped_from_now() -> impl Fn() -> usize {
    drop((words(8192), std::hint::black_box(vec![1u8; 100_000])));
    AppendHeap::trim();
    let before = status("VmData");
    move || status("VmData") - before
}

/// A vector whose capacity has grown by doubling to exactly `bytes`. Nothing is written to it.
fn stepped(bytes: usize) -> Words {
    let mut words = Words::with_capacity(1);
    while words.capacity() < bytes / 8 {
        words.reserve_exact((2 * words.capacity()).min(bytes / 8));
    }
    words
}

#[test]
#[cfg(all(target_env = "gnu", target_pointer_width = "64"))]
#[cfg_attr(
    any(debug_assertions, sanitized),
    ignore = "it needs an optimised build without a sanitizer"
)]
fn no_shape_takes_much_more_than_with_vec() {
    type Ours = GoVec<u8, Go1_22, AppendHeap>;
    if let Some(role) = process::role() {
        let (subject, shape) = role.split_once(' ').unwrap();
        let all = if subject == "vec" { shapes::all::<Vec<u8>>() } else { shapes::all::<Ours>() };
        return all[shape.parse::<usize>().unwrap()].1().report();
    }
    for (shape, (name, _)) in shapes::all::<Ours>().into_iter().enumerate() {
        let [theirs, ours] = ["vec", "heap"].map(|subject| {
            let mut child = process::this_test(
                "linux::no_shape_takes_much_more_than_with_vec",
                &format!("{subject} {shape}"),
            );
            Footprint::read(&process::stdout_of(&mut child))
        });
        let mut allowance = theirs.allowance();
        // A few stray blocks decide whether glibc shrinks its heaps between these threads, and so
        // how many page faults follow. That is true with `Vec` too, so the faults are not compared.
        if name.starts_with("1000 threads") {
            allowance.faults = usize::MAX;
        }
        let is_within =
            ours.numbers().into_iter().zip(allowance.numbers()).all(|(own, most)| own <= most);
        assert!(is_within, "{name}: {ours:?} against {theirs:?}");
    }
}

#[test]
fn nothing_leaks_from_a_pthread_keys_destructor() {
    extern "C" fn destructor(block: *mut libc::c_void) {
        let layout = Layout::new::<[u64; 8]>();
        // SAFETY: the key's value is a live block of `AppendHeap` with this layout, and so is the
        // block that is allocated here. These calls are the thread's first use of the allocator.
        unsafe {
            AppendHeap.deallocate(ptr::NonNull::new_unchecked(block.cast()), layout);
            AppendHeap.deallocate(AppendHeap.allocate(layout).unwrap().cast(), layout);
        }
    }
    if !is_alone("linux::nothing_leaks_from_a_pthread_keys_destructor") {
        return;
    }
    drop(words(8));
    AppendHeap::trim();
    let (before, mut key) = (heap_bytes(), 0);
    // SAFETY: `key` is writable.
    assert_eq!(unsafe { libc::pthread_key_create(&mut key, Some(destructor)) }, 0);
    let block = Words::with_capacity(8).into_raw_parts_with_allocator().0.expose_provenance();
    // SAFETY: the key is valid.
    let set =
        move || unsafe { libc::pthread_setspecific(key, ptr::with_exposed_provenance(block)) };
    assert_eq!(thread::spawn(set).join().unwrap(), 0);
    assert_eq!(heap_bytes(), before);
}
