//! Giving everything back when a thread ends, or when this code is unloaded.

use super::small;

/// Arranges for this thread's lists to be closed, and returns whether that worked.
pub(super) fn close_with_thread() -> bool {
    struct Closer;
    impl Drop for Closer {
        fn drop(&mut self) {
            small::close();
            pthread_key::set_destructor(false);
        }
    }
    // While a thread has one of these to drop, the C library does not unload the code. That covers
    // the key's destructor too, which is set only for as long.
    std::thread_local!(static CLOSER: Closer = const { Closer });
    (pthread_key::is_never_unloaded() || CLOSER.try_with(|_| ()).is_ok())
        && pthread_key::set_destructor(true)
}

/// A thread-local that is first used from a pthread key's destructor is never dropped, and glibc leaks
/// its record of it. Another key's destructor still runs then.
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
        // Not a `OnceLock`, which a child of `fork` could find half set for ever.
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
            // SAFETY: the key is valid, and nothing has it any more.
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
