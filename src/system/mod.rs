//! What `AppendHeap`, `watch` and the policy `Runtime` need from the operating system.
//!
//! They run inside any program, even inside its global allocator. So the code here avoids the
//! global allocator, and any lock that the program can hold for long.

pub(crate) mod environment;
#[cfg(any(feature = "stats", all(feature = "append-heap", target_os = "linux", not(miri))))]
pub(crate) mod lock;
pub(crate) mod variables;

/// A vector whose memory does not come from the program's global allocator.
pub(crate) type SystemVec<T> = allocator_api2::vec::Vec<T, std::alloc::System>;

/// A number that no other running thread has: the address of one of this thread's thread-locals.
#[allow(dead_code, reason = "only some features need it")]
#[inline]
pub(crate) fn this_thread() -> u64 {
    std::thread_local!(static MARK: u8 = const { 0 });
    MARK.with(|mark| core::ptr::from_ref(mark).addr() as u64)
}

/// Has the loader call `$function` before `main`, or when it loads this code as a library.
#[allow(unused_macros, reason = "only some features and targets need it")]
macro_rules! at_load {
    ($function:ident) => {
        #[used]
        #[cfg_attr(target_vendor = "apple", unsafe(link_section = "__DATA,__mod_init_func"))]
        #[cfg_attr(windows, unsafe(link_section = ".CRT$XCU"))]
        #[cfg_attr(
            not(any(target_vendor = "apple", windows)),
            unsafe(link_section = ".init_array")
        )]
        static AT_LOAD: extern "C" fn() = $function;
    };
}

#[allow(unused_imports, reason = "only some features and targets need it")]
pub(crate) use at_load;
