//! The module `govec` of the patched `alloc`. The command compiles it there, and not here.
//!
//! Some callers are `const`, and at compile time nothing is asked or told.

#![allow(missing_docs, dead_code, unreachable_pub)]

use core::ffi::{c_char, c_int, c_void};
use core::intrinsics::const_eval_select;

pub(crate) use self::hooks::{Event, Slot};

mod hooks;

/// Without `GOVEC_RUNTIME`, as in a build script, std goes on as it always does.
static mut HOOKS: hooks::Hooks = {
    extern "C" fn ask(_: usize, _: usize, _: usize, _: usize, own: usize) -> usize {
        own
    }
    extern "C" fn resizing(_: &mut Slot, _: usize, _: usize, _: usize, _: usize) {}
    extern "C" fn resized(_: &mut Slot, _: usize, _: usize, _: usize, _: bool) {}
    extern "C" fn event(_: Event, _: usize, _: usize, _: usize, _: usize) {}
    hooks::Hooks { ask, resizing, resized, event }
};

/// It runs before the program's own constructors, and so before any other thread has this copy of std.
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
    // SAFETY: these are the C library's signatures, and the runtime's. Nothing reads `HOOKS` yet.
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

/// A function that does nothing at compile time.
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

// SAFETY: `HOOKS` is written only while the program is loaded, and each patch pairs `resizing` with `resized`.
at_run_time! {
    fn ask(len: usize, capacity: usize, required: usize, size: usize, own: usize) -> usize = own, {
        unsafe { (HOOKS.ask)(len, capacity, required, size, own) }
    }
    fn resizing(slot: &mut Slot, block: *const u8, capacity: usize, len: usize, size: usize) -> () = (), {
        if size != 0 {
            unsafe { (HOOKS.resizing)(slot, block.addr(), capacity, len, size) }
        }
    }
    fn resized(slot: &mut Slot, block: *const u8, capacity: usize, size: usize, is_exact: bool) -> () = (), {
        if size != 0 {
            unsafe { (HOOKS.resized)(slot, block.addr(), capacity, size, is_exact) }
        }
    }
    fn event(event: Event, block: *const u8, capacity: usize, len: usize, size: usize) -> () = (), {
        if size != 0 && capacity != 0 {
            unsafe { (HOOKS.event)(event, block.addr(), capacity, len, size) }
        }
    }
}

#[inline(always)]
pub(crate) const fn tell<T>(what: Event, block: *const T, capacity: usize, len: usize) {
    event(what, block.cast(), capacity, len, size_of::<T>());
}

/// A first block of the size that the program asked for.
#[inline(always)]
pub(crate) const fn made(block: *const u8, capacity: usize, size: usize) {
    if capacity != 0 {
        let mut slot = Slot::uninit();
        resizing(&mut slot, block, 0, 0, size);
        resized(&mut slot, block, capacity, size, true);
    }
}

/// Tells of a cut when the method that makes it returns.
pub(crate) struct Cut<T>(*const T, usize);

impl<T> Cut<T> {
    #[inline(always)]
    pub(crate) fn if_(is_cut: bool, block: *const T, capacity: usize, len: usize) -> Option<Self> {
        is_cut.then(|| {
            tell(Event::Falling, block, capacity, len);
            Self(block, capacity)
        })
    }
}

impl<T> Drop for Cut<T> {
    #[inline(always)]
    fn drop(&mut self) {
        tell(Event::Cut, self.0, self.1, 0);
    }
}
