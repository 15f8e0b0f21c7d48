//! Frees the memory that `AppendHeap` keeps when a thread ends, or when this code is unloaded.

use super::small;

/// Arranges for [`small::close`] to run when this thread ends, and returns whether that worked.
pub(super) fn close_with_thread() -> bool {
    struct Closer;
    impl Drop for Closer {
        fn drop(&mut self) {
            small::close();
            pthread_key::set_destructor(false);
        }
    }
    // The C library does not unload a shared library while a thread still has to drop one of its
    // thread-locals. That also protects the pthread key's destructor, which `Closer` unsets when it
    // is dropped.
    std::thread_local!(static CLOSER: Closer = const { Closer });
    (pthread_key::is_never_unloaded() || CLOSER.try_with(|_| ()).is_ok())
        && pthread_key::set_destructor(true)
}

/// Closes a thread's free lists from the destructor of a pthread key.
///
/// `Closer` alone is not enough. If a thread first allocates inside the destructor of some other
/// key, a new thread-local is never dropped, and glibc leaks its record of it. The destructor of
/// our own key still runs in that case.
#[cfg(all(target_os = "linux", not(miri)))]
mod pthread_key {
    use core::ffi::c_void;
    use core::mem::MaybeUninit;
    use core::ptr;
    use core::sync::atomic::{AtomicU8, Ordering::Relaxed};

    use crate::system::lock::static_lock;

    static_lock!(KEY: Option<libc::pthread_key_t> = None);

    extern "C" fn destructor(_: *mut c_void) {
        super::small::close();
    }

    /// Whether this code is part of the program itself, and so is never unloaded.
    pub(super) fn is_never_unloaded() -> bool {
        // This is no `OnceLock`, because a child of `fork` could find that half initialised and
        // wait for ever.
        const UNKNOWN: u8 = 2;
        static IS_IN_PROGRAM: AtomicU8 = AtomicU8::new(UNKNOWN);
        let file_of = |address: *const c_void| {
            let mut found = MaybeUninit::uninit();
            // SAFETY: `dladdr` takes any address, and fills `found` if it succeeds.
            unsafe {
                (libc::dladdr(address, found.as_mut_ptr()) != 0)
                    .then(|| found.assume_init().dli_fbase)
            }
        };
        if IS_IN_PROGRAM.load(Relaxed) == UNKNOWN {
            // SAFETY: `getauxval` has no preconditions.
            let headers =
                ptr::without_provenance(unsafe { libc::getauxval(libc::AT_PHDR) } as usize);
            let is_in_program = file_of(headers) == file_of(destructor as *const c_void);
            IS_IN_PROGRAM.store(is_in_program.into(), Relaxed);
        }
        IS_IN_PROGRAM.load(Relaxed) != 0
    }

    /// Turns the destructor on or off for this thread, and returns whether that worked.
    pub(super) fn set_destructor(is_wanted: bool) -> bool {
        let (mut key, mut new) = (KEY.lock(), 0);
        if is_wanted && key.is_none() {
            // SAFETY: `new` is writable. The call fails only if the process is out of keys or memory.
            let error = unsafe { libc::pthread_key_create(&mut new, Some(destructor)) };
            *key = (error == 0).then_some(new);
        }
        let value = if is_wanted { ptr::dangling() } else { ptr::null() };
        // SAFETY: the key is valid while the lock is held. Any value but null makes the destructor run.
        key.is_some_and(|key| unsafe { libc::pthread_setspecific(key, value) } == 0)
    }

    /// Runs when a shared library is unloaded, and harmlessly when the process ends.
    extern "C" fn at_unload() {
        if let Some(key) = KEY.lock().take() {
            // SAFETY: the key is valid, and has been taken out of `KEY`, so nothing uses it again.
            unsafe { libc::pthread_key_delete(key) };
        }
        super::super::mapped::trim();
    }

    #[used]
    #[unsafe(link_section = ".fini_array")]
    static AT_UNLOAD: extern "C" fn() = at_unload;
}

#[cfg(not(all(target_os = "linux", not(miri))))]
mod pthread_key {
    pub(super) fn is_never_unloaded() -> bool {
        false
    }

    pub(super) fn set_destructor(_: bool) -> bool {
        true
    }
}
