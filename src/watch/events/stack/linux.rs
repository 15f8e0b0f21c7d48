//! Captures return addresses on Linux, and lists the loaded files that they point into. Nothing
//! here takes the locks of the crate `backtrace` or of std, which the program could be holding.

use core::ffi::{CStr, c_int, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use libc::dl_phdr_info;

use crate::watch::events::{Event, MAX_FRAMES};

/// How many frames the unwinder visits, since each takes time. Unoptimised code needs more, because
/// it has a frame for every iterator adapter.
const MAX_UNWOUND_FRAMES: usize = if cfg!(debug_assertions) { 64 } else { 32 };

// The crate `libc` does not have the unwinder.
unsafe extern "C" {
    fn _Unwind_Backtrace(
        visit: extern "C" fn(*mut c_void, &mut Walk<'_>) -> c_int,
        walk: &mut Walk<'_>,
    ) -> c_int;
    fn _Unwind_GetIP(context: *mut c_void) -> usize;
}

/// The return addresses that the unwinder has visited so far.
#[repr(C)]
struct Walk<'a> {
    frames: &'a mut [u64; MAX_FRAMES],
    len: usize,
}

/// Writes the current stack's return addresses into `frames`, innermost first, and returns the
/// filled part. It follows frame pointers if it can, and otherwise uses the slower unwinder.
#[inline]
pub(crate) fn capture(frames: &mut [u64; MAX_FRAMES], has_frame_pointers: bool) -> &[u64] {
    extern "C" fn visit(context: *mut c_void, walk: &mut Walk<'_>) -> c_int {
        // SAFETY: the unwinder has just passed `context`, which is valid until this call returns.
        walk.frames[walk.len] = unsafe { _Unwind_GetIP(context) } as u64;
        walk.len += 1;
        c_int::from(walk.len == MAX_UNWOUND_FRAMES)
    }
    if has_frame_pointers && let Some(len) = frame_pointers::follow(frames) {
        return &frames[..len];
    }
    let mut walk = Walk { frames, len: 0 };
    // SAFETY: the unwinder is thread-safe, since several threads may panic at once. It only passes
    // `walk` on to `visit`, which expects that type.
    unsafe { _Unwind_Backtrace(visit, &mut walk) };
    &walk.frames[..walk.len]
}

/// Passes an [`Event::Module`] for each loaded file to `tell`. `program` is the path of the
/// executable, for which the loader has no name.
pub(crate) fn describe_modules(program: &Path, tell: &mut dyn FnMut(Event<'_>)) {
    type Listing<'a> = (&'a Path, &'a mut dyn FnMut(Event<'_>));

    unsafe extern "C" fn visit(module: *mut dl_phdr_info, _: usize, listing: *mut c_void) -> c_int {
        // SAFETY: the loader passes a valid description of a module, and the `listing` below.
        let (module, (program, tell)) = unsafe { (&*module, &mut *listing.cast::<Listing<'_>>()) };
        // SAFETY: a module's name is a C string, unless it is null.
        let name =
            (!module.dlpi_name.is_null()).then(|| unsafe { CStr::from_ptr(module.dlpi_name) });
        let name = name.unwrap_or_default().to_bytes();
        let path = if name.is_empty() { program.as_os_str().as_bytes() } else { name };
        tell(Event::Module { bias: module.dlpi_addr as _, path });
        0
    }
    let mut listing: Listing<'_> = (program, tell);
    // SAFETY: the call only passes `listing` on to `visit`, which expects that type.
    unsafe { libc::dl_iterate_phdr(Some(visit), (&raw mut listing).cast()) };
}

/// Does nothing, because on Linux the profile looks up source lines later, in the modules' files.
#[inline]
pub(crate) fn describe_frames(_: &[u64], _: &mut dyn FnMut(Event<'_>)) {}

#[cfg(all(target_arch = "x86_64", target_pointer_width = "64"))]
mod frame_pointers {
    use core::arch::asm;
    use core::cell::Cell;
    use core::mem::MaybeUninit;

    /// The lowest address of this thread's stack, and the address just past its highest. The two
    /// are equal if the C library cannot tell.
    #[cold]
    fn stack_bounds() -> (usize, usize) {
        let (mut attributes, mut low, mut size) = (MaybeUninit::uninit(), core::ptr::null_mut(), 0);
        // SAFETY: the attributes are used only if the first call has initialised them.
        unsafe {
            if libc::pthread_getattr_np(libc::pthread_self(), attributes.as_mut_ptr()) == 0 {
                libc::pthread_attr_getstack(attributes.as_ptr(), &mut low, &mut size);
                libc::pthread_attr_destroy(attributes.as_mut_ptr());
            }
        }
        (low.addr(), low.addr() + size)
    }

    /// Follows the chain of frame pointers, writes the return addresses into `frames`, and returns
    /// their number. `None` on a stack that is not the thread's own, such as a coroutine's.
    #[inline]
    pub(super) fn follow(frames: &mut [u64]) -> Option<usize> {
        std::thread_local!(static STACK: Cell<Option<(usize, usize)>> = const { Cell::new(None) });
        let (low, high) = STACK.get().unwrap_or_else(stack_bounds);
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
        // Code without frame pointers, such as C code, may leave any value in the register. So a
        // frame is read only if it lies in the stack, above the previous frame.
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
    pub(super) fn follow(_: &mut [u64]) -> Option<usize> {
        None
    }
}
