//! A mutex that is safe across `fork`. The forking thread holds it during the call, so the child
//! finds it unlocked and its contents consistent.

use core::cell::UnsafeCell;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Declare a lock with [`static_lock!`], which registers the handlers for `fork`. A thread that
/// holds it must take no other lock, and run none of the program's code.
pub(crate) struct Lock<T: 'static> {
    mutex: Mutex<T>,
    /// Keeps the guard of the forking thread from before the `fork` until after it. Only the holder
    /// of `mutex` touches this field.
    #[cfg_attr(not(all(unix, not(miri))), expect(dead_code))]
    fork_guard: UnsafeCell<Option<MutexGuard<'static, T>>>,
}

// SAFETY: `mutex` guards both fields, and the stored guard never leaves the forking thread.
unsafe impl<T: Send> Sync for Lock<T> {}

impl<T> Lock<T> {
    pub(crate) const fn new(value: T) -> Self {
        Self { mutex: Mutex::new(value), fork_guard: UnsafeCell::new(None) }
    }

    #[inline]
    pub(crate) fn lock(&self) -> MutexGuard<'_, T> {
        self.mutex.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Like [`lock`](Self::lock), for a mutex that threads take all the time. A thread that finds
    /// it locked spins for some microseconds before it tries again. The holder can meanwhile lock
    /// it many more times with the contents in its own cache, which is quicker for both than taking
    /// turns.
    #[cfg(feature = "profile")]
    #[inline]
    pub(crate) fn lock_with_backoff(&self) -> MutexGuard<'_, T> {
        for _ in 0..8 {
            if let Ok(guard) = self.mutex.try_lock() {
                return guard;
            }
            (0..256).for_each(|_| core::hint::spin_loop());
        }
        self.lock()
    }

    #[cfg(all(feature = "append-heap", target_os = "linux", not(miri)))]
    pub(crate) fn try_lock(&self) -> Option<MutexGuard<'_, T>> {
        self.mutex.try_lock().ok()
    }

    #[cfg(all(unix, not(miri)))]
    pub(crate) fn before_fork(&'static self) {
        let guard = self.lock();
        // SAFETY: this thread holds the mutex.
        unsafe { *self.fork_guard.get() = Some(guard) };
    }

    /// # Safety
    /// This thread has called `before_fork`, and has not called `after_fork` since.
    #[cfg(all(unix, not(miri)))]
    pub(crate) unsafe fn after_fork(&self) -> Option<MutexGuard<'static, T>> {
        // SAFETY: by the caller's promise this thread holds the mutex.
        unsafe { (*self.fork_guard.get()).take() }
    }
}

/// Declares a static [`Lock`]. After a `fork`, `in_child` can correct its contents for the child,
/// where none of the other threads exist.
///
/// The handlers for `fork` are registered when the code is loaded. If that waited for the lock's
/// first use, another thread could fork before they are in place.
macro_rules! static_lock {
    ($name:ident: $contents:ty = $value:expr $(, in_child: $tidy:expr)?) => {
        static $name: $crate::system::lock::Lock<$contents> = $crate::system::lock::Lock::new($value);

        #[cfg(all(unix, not(miri)))]
        #[allow(unsafe_code)]
        const _: () = {
            extern "C" fn before() {
                $name.before_fork();
            }
            extern "C" fn in_parent() {
                // SAFETY: `fork` has called `before` on this thread.
                drop(unsafe { $name.after_fork() });
            }
            extern "C" fn in_child() {
                // SAFETY: `fork` has called `before` on the thread that this one is a copy of.
                let mut _guard = unsafe { $name.after_fork() };
                $(_guard.as_deref_mut().map($tidy);)?
            }
            extern "C" fn set_handlers() {
                // SAFETY: the handlers never outlive their code, because the C library forgets the
                // handlers of a shared library that it unloads.
                unsafe { libc::pthread_atfork(Some(before), Some(in_parent), Some(in_child)) };
            }
            $crate::system::at_load!(set_handlers);
        };
    };
}

pub(crate) use static_lock;
