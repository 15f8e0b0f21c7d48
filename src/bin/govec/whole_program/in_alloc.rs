//! The module `govec` of the patched `alloc`. This file is not a module of the command: its text is
//! copied into std's source.
//!
//! The optimiser removes a block that the program does not need, and must do so here as in a release
//! build. So every hook that gets a block's address is inside a function that LLVM knows as part of
//! the allocator, and removes together with the block.
//!
//! Some of the callers in `alloc` are `const fn`s, so the hooks do nothing at compile time.

#![allow(missing_docs, dead_code, unreachable_pub)]

use core::ffi::{c_char, c_int, c_void};
use core::intrinsics::const_eval_select;

use self::hooks::Announcement;
pub(crate) use self::hooks::Note;

mod hooks;

/// The hooks that std calls. The defaults leave std's behaviour unchanged, and stay in place if
/// `GOVEC_RUNTIME` is not set, as in a build script.
static mut HOOKS: hooks::Hooks = {
    extern "C" fn ask(_: usize, _: usize, _: usize, _: usize, own: usize) -> usize {
        own
    }
    extern "C" fn resizing(_: usize) {}
    extern "C" fn granted(_: usize, _: usize, _: usize, _: Option<&Announcement>) {}
    extern "C" fn freeing(_: usize, _: Option<&Announcement>) {}
    extern "C" fn shifting(_: usize, _: usize, _: usize, _: usize) {}
    extern "C" fn note(_: Note, _: usize, _: usize, _: usize, _: usize) {}
    hooks::Hooks { ask, resizing, granted, freeing, shifting, note }
};

/// Has the loader call `load`, which loads the runtime. That call comes before the program's own
/// constructors, and so before a second thread can use this copy of std.
#[used]
#[unsafe(link_section = ".init_array.00101")]
static LOAD: extern "C" fn() = load;

extern "C" fn load() {
    unsafe extern "C" {
        fn getenv(name: *const c_char) -> *const c_char;
        fn dlopen(path: *const c_char, flags: c_int) -> *mut c_void;
        fn dlsym(
            library: *mut c_void,
            name: *const c_char,
        ) -> Option<extern "C" fn(bool) -> hooks::Hooks>;
        fn write(file: c_int, text: *const u8, len: usize) -> isize;
        fn _exit(status: c_int) -> !;
    }
    const RTLD_LAZY: c_int = 1;
    const FAILURE: &str = "error: cannot load the library that GOVEC_RUNTIME names\n";
    // SAFETY: the declarations match the C library's functions and the runtime's `govec_hooks`. No
    // other thread can read `HOOKS` yet, as `LOAD` explains.
    unsafe {
        let path = getenv(c"GOVEC_RUNTIME".as_ptr());
        if path.is_null() {
            return;
        }
        let library = dlopen(path, RTLD_LAZY);
        match if library.is_null() { None } else { dlsym(library, c"govec_hooks".as_ptr()) } {
            Some(hooks) => HOOKS = hooks(IS_WATCHED),
            None => {
                write(2, FAILURE.as_ptr(), FAILURE.len());
                _exit(70);
            }
        }
    }
}

/// Declares the items that need features which `alloc` does not turn on.
#[allow_internal_unstable(thread_local, ffi_const)]
macro_rules! unstable_items {
    () => {
        /// The vector that is calling its allocator on this thread. Its `size` is 0 if none is.
        #[thread_local]
        static mut ANNOUNCED: Announcement =
            Announcement { bytes: 0, len: 0, size: 0, is_exact: false };

        unsafe extern "Rust" {
            /// To LLVM this is a reallocation that fails, and so leaves the block as it is. It
            /// touches no memory of the program's, and `ffi_const` says so. LLVM would merge two
            /// such calls if their arguments were equal, which `unique` prevents.
            #[unsafe(ffi_const)]
            #[rustc_reallocator]
            #[rustc_nounwind]
            #[rustc_std_internal_symbol]
            fn __govec_note(
                block: &(),
                what: Note,
                size: usize,
                capacity: usize,
                len: usize,
                unique: usize,
            ) -> *mut u8;
        }
    };
}
unstable_items!();

/// A function with a body cannot have `ffi_const`, so the body is apart from the declaration.
mod body {
    #[inline(never)]
    #[rustc_reallocator]
    #[rustc_nounwind]
    #[rustc_std_internal_symbol]
    fn __govec_note(
        block: &(),
        what: super::Note,
        size: usize,
        capacity: usize,
        len: usize,
        _: usize,
    ) -> *mut u8 {
        // SAFETY: only `load` writes `HOOKS`, before a second thread can read it.
        unsafe { (super::HOOKS.note)(what, (&raw const *block).addr(), capacity, len, size) };
        core::ptr::null_mut()
    }

    super::keep_signature!(__govec_note);
}

/// Takes a function's address. With LTO, LLVM would otherwise change the function's signature, and
/// then no longer know it as part of the allocator.
macro_rules! keep_signature {
    ($function:ident) => {
        #[used]
        static mut ADDRESS: *const () = $function as *const ();
    };
}

/// Defines `const fn`s that run their body at run time, and return `$constant` at compile time.
macro_rules! at_run_time {
    ($(fn $name:ident($($argument:ident: $kind:ty),*) -> $result:ty = $constant:expr, $body:block)+) => {$(
        #[inline(always)]
        #[allow(unused_variables)]
        #[rustc_allow_const_fn_unstable(const_eval_select)]
        pub(crate) const fn $name($($argument: $kind),*) -> $result {
            const fn constant($($argument: $kind),*) -> $result {
                $constant
            }
            #[inline(always)]
            fn running($($argument: $kind),*) -> $result $body
            const_eval_select(($($argument,)*), constant, running)
        }
    )+};
}

// SAFETY: only `load` writes `HOOKS`, before a second thread can read it. `ANNOUNCED` is this
// thread's own, and no reference to it is made. A vector's pointer is never null.
at_run_time! {
    fn ask(len: usize, capacity: usize, required: usize, size: usize, own: usize) -> usize = own, {
        unsafe { (HOOKS.ask)(len, capacity, required, size, own) }
    }
    fn announce(capacity: usize, len: usize, size: usize, is_exact: bool) -> () = (), {
        let bytes = capacity.saturating_mul(size);
        unsafe { ANNOUNCED = Announcement { bytes, len, size, is_exact } }
    }
    fn withdraw() -> () = (), {
        unsafe { ANNOUNCED.size = 0 }
    }
    fn shifting(index: usize, edited: usize, tail: usize, size: usize) -> () = (), {
        if size != 0 && edited != 0 && tail != 0 {
            unsafe { (HOOKS.shifting)(index, edited, tail, size) }
        }
    }
    fn note(what: Note, block: *const (), capacity: usize, len: usize, size: usize) -> () = (), {
        if size != 0 && capacity != 0 {
            let unique;
            unsafe {
                core::arch::asm!("/* {} */", out(reg) unique, options(nomem, nostack, preserves_flags));
                __govec_note(&*block, what, size, capacity, len, unique);
            }
        }
    }
}

/// Wraps a vector's call of its allocator, and ends the announcement. The call may never have reached
/// the global allocator, if the vector has another or the optimiser has removed the call.
macro_rules! announced {
    ($call:expr) => {{
        let result = $call;
        crate::govec::withdraw();
        result
    }};
}

/// Takes the vector for which the global allocator is asked for `bytes`, if there is one. A vector's
/// own allocator may ask for something else, such as an arena's next chunk.
#[inline(always)]
fn take_announced(bytes: usize) -> Option<Announcement> {
    // SAFETY: `ANNOUNCED` is this thread's own, and no reference to it is made.
    let vector = unsafe { ANNOUNCED };
    (vector.size != 0 && vector.bytes == bytes).then(|| {
        withdraw();
        vector
    })
}

/// Makes the allocator's `call` for `bytes`, and reports it. `old` is null for a new block.
#[inline(always)]
pub(crate) fn grant(old: *mut u8, bytes: usize, call: impl FnOnce() -> *mut u8) -> *mut u8 {
    let vector = take_announced(bytes);
    // SAFETY: only `load` writes `HOOKS`, before a second thread can read it.
    let hooks = unsafe { HOOKS };
    if !old.is_null() {
        (hooks.resizing)(old.addr());
    }
    let block = call();
    (hooks.granted)(old.addr(), block.addr(), bytes, vector.as_ref());
    block
}

#[inline(always)]
pub(crate) fn freeing(block: *mut u8) {
    // SAFETY: only `load` writes `HOOKS`, before a second thread can read it.
    unsafe { (HOOKS.freeing)(block.addr(), take_announced(0).as_ref()) }
}

/// Replaces a call of the global allocator by one of a function that also reports it. The types of
/// the pointer and of the alignment differ between Rust's releases, hence `transmute`.
macro_rules! watched {
    (#[$role:meta] fn $parameters:tt -> $result:ty $body:block ($($argument:expr),+ $(,)?)) => {{
        use core::mem::transmute;
        #[$role]
        #[rustc_nounwind]
        #[inline(never)]
        unsafe fn watched $parameters -> $result {
            unsafe { $body }
        }
        crate::govec::keep_signature!(watched);
        transmute(watched($(transmute($argument)),+))
    }};
    (__rust_alloc $arguments:tt) => {
        crate::govec::watched!(#[rustc_allocator] __rust_alloc $arguments)
    };
    (__rust_alloc_zeroed $arguments:tt) => {
        crate::govec::watched!(#[rustc_allocator_zeroed] __rust_alloc_zeroed $arguments)
    };
    (#[$role:meta] $allocate:ident $arguments:tt) => {
        crate::govec::watched!(#[$role] fn(bytes: usize, align: usize) -> *mut u8 {
            let call = || transmute($allocate(bytes, transmute(align)));
            crate::govec::grant(core::ptr::null_mut(), bytes, call)
        } $arguments)
    };
    (__rust_realloc $arguments:tt) => {
        crate::govec::watched!(#[rustc_reallocator]
        fn(old: *mut u8, old_bytes: usize, align: usize, bytes: usize) -> *mut u8 {
            let call = || __rust_realloc(transmute(old), old_bytes, transmute(align), bytes);
            crate::govec::grant(old, bytes, || transmute(call()))
        } $arguments)
    };
    (__rust_dealloc $arguments:tt) => {
        crate::govec::watched!(#[rustc_deallocator]
        fn(block: *mut u8, bytes: usize, align: usize) -> () {
            crate::govec::freeing(block);
            __rust_dealloc(transmute(block), bytes, transmute(align))
        } $arguments)
    };
}

#[allow(unused_imports)]
pub(crate) use {announced, keep_signature, watched};

/// Sends a note about a vector with elements of type `T`.
#[inline(always)]
pub(crate) const fn tell<T>(what: Note, block: *const T, capacity: usize, len: usize) {
    note(what, block.cast(), capacity, len, size_of::<T>());
}

/// A guard for a method that removes many elements at once. It reports the length before the
/// removal, and sends `Note::Cut` when it is dropped.
pub(crate) struct Cut<T>(*const T, usize);

impl<T> Cut<T> {
    /// Reports the length and returns the guard, if `is_cut` is true.
    #[inline(always)]
    pub(crate) fn if_(is_cut: bool, block: *const T, capacity: usize, len: usize) -> Option<Self> {
        is_cut.then(|| {
            tell(Note::Falling, block, capacity, len);
            Self(block, capacity)
        })
    }
}

impl<T> Drop for Cut<T> {
    #[inline(always)]
    fn drop(&mut self) {
        tell(Note::Cut, self.0, self.1, 0);
    }
}
