//! Return addresses on Linux, and the files that they lie in. Nothing here takes a lock that
//! `backtrace` or std share with the program.

use core::ffi::{CStr, c_char, c_int, c_void};
use std::io::Result;
use std::os::unix::ffi::OsStrExt;

use super::dump::line;
use crate::system::OwnVec;

/// Unwinding costs more for each frame. Unoptimised code has one for every iterator adapter.
const MOST_UNWOUND: usize = if cfg!(debug_assertions) { 64 } else { 32 };

/// The start of `dl_phdr_info`.
#[repr(C)]
struct Module {
    bias: usize,
    path: *const c_char,
}

unsafe extern "C" {
    fn _Unwind_Backtrace(
        visit: extern "C" fn(*mut c_void, &mut Walk<'_>) -> c_int,
        walk: &mut Walk<'_>,
    ) -> c_int;
    fn _Unwind_GetIP(context: *mut c_void) -> usize;
    fn dl_iterate_phdr(
        visit: extern "C" fn(&Module, usize, *mut c_void) -> c_int,
        text: *mut c_void,
    ) -> c_int;
}

#[repr(C)]
struct Walk<'a> {
    frames: &'a mut [usize; super::callers::MOST_FRAMES],
    len: usize,
}

/// Fills `frames`, innermost first, and returns how many there are.
#[inline]
pub(super) fn capture(
    frames: &mut [usize; super::callers::MOST_FRAMES],
    has_frame_pointers: bool,
) -> usize {
    extern "C" fn visit(context: *mut c_void, walk: &mut Walk<'_>) -> c_int {
        // SAFETY: the unwinder has just passed this context.
        walk.frames[walk.len] = unsafe { _Unwind_GetIP(context) };
        walk.len += 1;
        c_int::from(walk.len == MOST_UNWOUND)
    }
    if has_frame_pointers && let Some(len) = frame_pointers::follow(frames) {
        return len;
    }
    let mut walk = Walk { frames, len: 0 };
    // SAFETY: threads may call this at once, as they do when several panic. It passes `walk` on.
    unsafe { _Unwind_Backtrace(visit, &mut walk) };
    walk.len
}

/// Lists the loaded files, each with the amount by which its addresses are shifted.
pub(super) fn describe_code(text: &mut OwnVec<u8>, _: &[usize]) -> Result<()> {
    extern "C" fn visit(module: &Module, _: usize, text: *mut c_void) -> c_int {
        // SAFETY: `text` is the buffer below, and the loader's names are C strings.
        let (text, path) = unsafe {
            let path = if module.path.is_null() { c"" } else { CStr::from_ptr(module.path) };
            (&mut *text.cast::<OwnVec<u8>>(), path)
        };
        let _ = line(text, "module", [module.bias as u64], path.to_bytes());
        0
    }
    // SAFETY: the call only passes the buffer on.
    unsafe { dl_iterate_phdr(visit, core::ptr::from_mut(text).cast()) };
    // The program's own module has no name.
    line(text, "end", [], std::env::current_exe().unwrap_or_default().as_os_str().as_bytes())
}

#[cfg(all(target_arch = "x86_64", target_pointer_width = "64"))]
mod frame_pointers {
    use core::arch::asm;
    use core::cell::Cell;
    use core::ffi::c_int;

    /// At least as large and as aligned as `pthread_attr_t`.
    type Attributes = [u64; 16];

    unsafe extern "C" {
        safe fn pthread_self() -> usize;
        fn pthread_getattr_np(thread: usize, attributes: *mut Attributes) -> c_int;
        fn pthread_attr_getstack(
            attributes: *const Attributes,
            low: *mut usize,
            size: *mut usize,
        ) -> c_int;
        fn pthread_attr_destroy(attributes: *mut Attributes) -> c_int;
    }

    #[cold]
    fn own_stack() -> (usize, usize) {
        let (mut attributes, mut low, mut size) = ([0; 16], 0, 0);
        // SAFETY: the first call fills the attributes that the others use. On failure the stack is empty.
        unsafe {
            if pthread_getattr_np(pthread_self(), &mut attributes) == 0 {
                pthread_attr_getstack(&attributes, &mut low, &mut size);
                pthread_attr_destroy(&mut attributes);
            }
        }
        (low, low + size)
    }

    /// `None` on a stack that is not the thread's own, such as a coroutine's.
    #[inline]
    pub(super) fn follow(frames: &mut [usize]) -> Option<usize> {
        std::thread_local!(static STACK: Cell<Option<(usize, usize)>> = const { Cell::new(None) });
        let (low, high) = STACK.get().unwrap_or_else(own_stack);
        STACK.set(Some((low, high)));
        let (mut floor, mut frame): (usize, usize);
        // SAFETY: this only reads two registers.
        unsafe {
            asm!("mov {}, rsp", "mov {}, rbp", out(reg) floor, out(reg) frame, options(nomem, nostack))
        };
        if !(low..high).contains(&floor) {
            return None;
        }
        let mut len = 0;
        // Code without frame pointers, such as C's, leaves anything in the register.
        while len < frames.len() && (floor..high - 15).contains(&frame) {
            floor = frame + 16;
            // SAFETY: both words lie in the part of this thread's stack that is in use.
            unsafe {
                asm!("mov {1}, [{0} + 8]", "mov {0}, [{0}]", inout(reg) frame, out(reg) frames[len], options(readonly, nostack));
            }
            len += 1;
        }
        Some(len)
    }
}

#[cfg(not(all(target_arch = "x86_64", target_pointer_width = "64")))]
mod frame_pointers {
    pub(super) fn follow(_: &mut [usize]) -> Option<usize> {
        None
    }
}
