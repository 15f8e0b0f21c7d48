//! The working directory, standard error and the exit, without the global allocator.

use std::alloc::System;
use std::ffi::OsStr;
use std::io::{self, Write};

use super::SystemVec;

/// An `OsString` whose memory does not come from the global allocator.
///
/// **Text invariant.** The bytes are the encoded bytes of a whole `OsStr`.
pub(crate) struct Text(SystemVec<u8>);

impl Text {
    pub(crate) fn new(text: &OsStr) -> Self {
        let mut bytes = SystemVec::new_in(System);
        bytes.extend_from_slice(text.as_encoded_bytes());
        Self(bytes)
    }

    pub(crate) fn as_os_str(&self) -> &OsStr {
        // SAFETY: the text invariant.
        unsafe { OsStr::from_encoded_bytes_unchecked(&self.0) }
    }
}

#[cfg(all(feature = "stats", unix))]
pub(crate) fn working_directory() -> Option<Text> {
    use core::ffi::CStr;
    use std::os::unix::ffi::OsStrExt;

    let mut buffer = [0u8; 4096];
    // SAFETY: the call writes at most that many bytes.
    if unsafe { libc::getcwd(buffer.as_mut_ptr().cast(), buffer.len()) }.is_null() {
        return None;
    }
    Some(Text::new(OsStr::from_bytes(CStr::from_bytes_until_nul(&buffer).ok()?.to_bytes())))
}

#[cfg(all(feature = "stats", not(unix)))]
pub(crate) fn working_directory() -> Option<Text> {
    std::env::current_dir().ok().map(|path| Text::new(path.as_os_str()))
}

/// Writes straight to the file behind standard error. That avoids std's lock, which the program may
/// hold, and a test harness's capture of the output.
pub(crate) fn write_to_stderr(text: &[u8]) -> io::Result<()> {
    let stderr = io::stderr();
    #[cfg(unix)]
    let stderr = std::fs::File::from(std::os::fd::AsFd::as_fd(&stderr).try_clone_to_owned()?);
    #[cfg(windows)]
    let stderr = std::fs::File::from(
        std::os::windows::io::AsHandle::as_handle(&stderr).try_clone_to_owned()?,
    );
    (&stderr).write_all(text)
}

/// Has the C library call `function` on a return from `main` and on `process::exit`.
pub(crate) fn at_exit(function: extern "C" fn()) {
    // SAFETY: this is the C library's signature, and the function has no preconditions. It is
    // declared here, like `_exit` below, because the feature `std` alone does not bring the crate
    // `libc`.
    unsafe extern "C" {
        safe fn atexit(function: extern "C" fn()) -> core::ffi::c_int;
    }
    // Targets without an environment, such as bare WebAssembly, have no C library either.
    if cfg!(any(unix, windows)) {
        atexit(function);
    }
}

/// Writes a message and ends the process. On Unix no destructor runs, since one could wait for a lock
/// that this thread holds inside the global allocator.
pub(crate) fn exit_with(status: i32, message: core::fmt::Arguments<'_>) -> ! {
    // This is never unlocked, so if several threads fail at once, only one writes its message.
    static FIRST: std::sync::Mutex<()> = std::sync::Mutex::new(());
    let _first = FIRST.lock();
    let mut text = SystemVec::new_in(System);
    let _ = text.write_fmt(message).and_then(|()| write_to_stderr(&text));
    #[cfg(unix)]
    unsafe extern "C" {
        #[link_name = "_exit"]
        safe fn exit(status: i32) -> !;
    }
    #[cfg(not(unix))]
    use std::process::exit;
    exit(status)
}
