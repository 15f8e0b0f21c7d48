//! Variables, the working directory and standard error.

use std::alloc::System;
use std::ffi::OsStr;
use std::io::{self, Write};

use super::OwnVec;

/// **Text invariant.** The bytes are those of an `OsStr`.
pub(crate) struct Text(OwnVec<u8>);

impl Text {
    pub(crate) fn new(text: &OsStr) -> Self {
        let mut bytes = OwnVec::new_in(System);
        bytes.extend_from_slice(text.as_encoded_bytes());
        Self(bytes)
    }

    /// The path of the file with this number as its name, in this folder.
    #[cfg(all(feature = "stats", unix, not(miri)))]
    pub(crate) fn joined(&self, number: u32) -> Self {
        let mut path = self.0.clone();
        let _ = write!(path, "/{number}");
        Self(path)
    }

    pub(crate) fn as_os_str(&self) -> &OsStr {
        // SAFETY: the text invariant.
        unsafe { OsStr::from_encoded_bytes_unchecked(&self.0) }
    }
}

#[cfg(unix)]
mod by_system {
    use core::ffi::{CStr, c_char};
    use std::os::unix::ffi::OsStrExt;

    use super::{OsStr, Text};

    unsafe extern "C" {
        fn getenv(name: *const c_char) -> *const c_char;
        #[cfg(feature = "stats")]
        fn getcwd(buffer: *mut c_char, size: usize) -> *const c_char;
    }

    /// # Safety
    /// `text` is null or a C string.
    unsafe fn copied(text: *const c_char) -> Option<Text> {
        // SAFETY: the caller's promise.
        let text = (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) });
        text.map(|text| Text::new(OsStr::from_bytes(text.to_bytes())))
    }

    pub(crate) fn variable(name: &str) -> Option<Text> {
        let mut terminated = [0u8; 32];
        terminated[..31][..name.len()].copy_from_slice(name.as_bytes());
        // SAFETY: the name ends in a zero. Whoever changes the environment has promised, as
        // `env::set_var` demands, that no other thread reads it meanwhile.
        unsafe { copied(getenv(terminated.as_ptr().cast())) }
    }

    #[cfg(feature = "stats")]
    pub(crate) fn working_directory() -> Option<Text> {
        let mut buffer = [0; 4096];
        // SAFETY: the call writes at most that many bytes, and returns them as a C string or null.
        unsafe { copied(getcwd(buffer.as_mut_ptr(), buffer.len())) }
    }
}

#[cfg(not(unix))]
mod by_system {
    use super::Text;

    pub(crate) fn variable(name: &str) -> Option<Text> {
        std::env::var_os(name).map(|value| Text::new(&value))
    }

    #[cfg(feature = "stats")]
    pub(crate) fn working_directory() -> Option<Text> {
        std::env::current_dir().ok().map(|path| Text::new(path.as_os_str()))
    }
}

pub(crate) use self::by_system::*;

/// Goes around std's lock of standard error, and around a test harness's capture.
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
