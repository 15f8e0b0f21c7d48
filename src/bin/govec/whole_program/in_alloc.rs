//! The module `govec` of the patched `alloc`. This file is not a module of the command: its text is
//! copied into std's source.
//!
//! Some of the callers in `alloc` are `const fn`s, so the hooks do nothing at compile time.

#![allow(missing_docs, dead_code, unreachable_pub)]

use core::ffi::{c_char, c_int, c_void};
use core::intrinsics::const_eval_select;

pub(crate) use self::hooks::Note;

mod hooks;

/// The hooks that std calls. The defaults leave std's behaviour unchanged, and stay in place if
/// `GOVEC_RUNTIME` is not set, as in a build script.
static mut HOOKS: hooks::Hooks = {
    extern "C" fn ask(_: usize, _: usize, _: usize, _: usize, own: usize) -> usize {
        own
    }
    extern "C" fn block(_: usize) {}
    extern "C" fn granted(_: usize, _: usize, _: usize) {}
    extern "C" fn announce(_: usize, _: usize, _: usize, _: bool) {}
    extern "C" fn shifting(_: usize, _: usize, _: usize, _: usize) {}
    extern "C" fn note(_: Note, _: usize, _: usize, _: usize, _: usize) {}
    hooks::Hooks { ask, resizing: block, granted, freeing: block, announce, shifting, note }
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

// SAFETY: only `load` writes `HOOKS`, before a second thread can read it.
at_run_time! {
    fn ask(len: usize, capacity: usize, required: usize, size: usize, own: usize) -> usize = own, {
        unsafe { (HOOKS.ask)(len, capacity, required, size, own) }
    }
    fn resizing(block: *const u8) -> () = (), {
        unsafe { (HOOKS.resizing)(block.addr()) }
    }
    fn granted(old: *const u8, block: *const u8, bytes: usize) -> () = (), {
        unsafe { (HOOKS.granted)(old.addr(), block.addr(), bytes) }
    }
    fn freeing(block: *const u8) -> () = (), {
        unsafe { (HOOKS.freeing)(block.addr()) }
    }
    fn announce(capacity: usize, len: usize, size: usize, is_exact: bool) -> () = (), {
        if size != 0 {
            unsafe { (HOOKS.announce)(capacity, len, size, is_exact) }
        }
    }
    fn shifting(index: usize, edited: usize, tail: usize, size: usize) -> () = (), {
        if size != 0 && edited != 0 && tail != 0 {
            unsafe { (HOOKS.shifting)(index, edited, tail, size) }
        }
    }
    fn note(what: Note, block: *const u8, capacity: usize, len: usize, size: usize) -> () = (), {
        if size != 0 && capacity != 0 {
            unsafe { (HOOKS.note)(what, block.addr(), capacity, len, size) }
        }
    }
}

/// Turns a block's pointer into `*const u8`. It is a raw pointer in some Rust releases, and a
/// `NonNull` in others.
macro_rules! raw {
    ($block:expr) => {
        core::mem::transmute::<_, *const u8>($block)
    };
}

/// Wraps a call of `__rust_alloc` or `__rust_alloc_zeroed`, and reports it.
macro_rules! allocating {
    ($call:ident($bytes:expr, $align:expr $(,)?)) => {{
        let bytes = $bytes;
        let block = $call(bytes, $align);
        crate::govec::granted(core::ptr::null(), crate::govec::raw!(block), bytes);
        block
    }};
}

/// Wraps a call of `__rust_realloc`, and reports it.
macro_rules! reallocating {
    ($call:ident($old:expr, $old_bytes:expr, $align:expr, $bytes:expr $(,)?)) => {{
        let (old, old_bytes, align, bytes) = ($old, $old_bytes, $align, $bytes);
        crate::govec::resizing(crate::govec::raw!(old));
        let block = $call(old, old_bytes, align, bytes);
        crate::govec::granted(crate::govec::raw!(old), crate::govec::raw!(block), bytes);
        block
    }};
}

/// Wraps a call of `__rust_dealloc`, and reports it.
macro_rules! deallocating {
    ($call:ident($block:expr, $bytes:expr, $align:expr $(,)?)) => {{
        let (block, bytes, align) = ($block, $bytes, $align);
        crate::govec::freeing(crate::govec::raw!(block));
        $call(block, bytes, align)
    }};
}

#[allow(unused_imports)]
pub(crate) use {allocating, deallocating, raw, reallocating};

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
