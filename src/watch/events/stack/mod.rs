//! Captures call stacks, and says what is needed to find their source lines. Both children have the
//! same three functions.

#[cfg(all(target_os = "linux", not(target_arch = "arm")))]
mod linux;
#[cfg(not(all(target_os = "linux", not(target_arch = "arm"))))]
mod portable;

#[cfg(all(target_os = "linux", not(target_arch = "arm")))]
pub(crate) use self::linux::*;
#[cfg(not(all(target_os = "linux", not(target_arch = "arm"))))]
pub(crate) use self::portable::*;
