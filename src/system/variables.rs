//! This crate's environment variables.
//!
//! They must be read with `env::var_os`, because only that takes the lock that `env::set_var`
//! takes. But it copies the value through the global allocator, and a vector's first growth may
//! happen inside that allocator, with the allocator's own lock held. So on Unix the values that the
//! process inherits are read when the code is loaded. A variable that was unset then is looked up
//! again when it is needed, which allocates only if the program has set it in the meantime.
//!
//! With the feature `stats` every vector needs the variables. Without it only the policy `Runtime`
//! does, and a program that does not use that policy runs nothing at load.

use core::cell::Cell;
use core::sync::atomic::AtomicBool;
use core::sync::atomic::Ordering::Relaxed;
use std::sync::OnceLock;

use super::environment::Text;

/// `GOVEC_POLICY` is read first, so that a global allocator can grow vectors while the others are
/// read.
const NAMES: &[&str] = &[
    "GOVEC_POLICY",
    #[cfg(feature = "stats")]
    "GOVEC_STATS",
    #[cfg(feature = "profile")]
    "GOVEC_PROFILE",
];

/// What each of [`NAMES`] was when the code was loaded.
static INHERITED: [OnceLock<Option<Text>>; NAMES.len()] = [const { OnceLock::new() }; NAMES.len()];
static IGNORES_CHANGES: AtomicBool = AtomicBool::new(false);
std::thread_local!(static BEING_READ: Cell<Option<&'static str>> = const { Cell::new(None) });

/// The error when a variable is needed inside the global allocator, while that is allocating for an
/// earlier read on the same thread.
pub(crate) struct Reentered;

/// The value of the variable `name`, which is one of [`NAMES`].
pub(crate) fn get(name: &'static str) -> Result<Option<Text>, Reentered> {
    debug_assert!(NAMES.contains(&name));
    let index = NAMES.iter().position(|known| *known == name);
    let inherited = index.and_then(|index| INHERITED[index].get());
    match (inherited, BEING_READ.get()) {
        (Some(Some(value)), _) => Ok(Some(Text::new(value.as_os_str()))),
        (Some(None), _) if IGNORES_CHANGES.load(Relaxed) => Ok(None),
        (_, None) => Ok(read(name)),
        (Some(None), Some(other)) if other != name => Ok(None),
        (_, Some(_)) => Err(Reentered),
    }
}

fn read(name: &'static str) -> Option<Text> {
    BEING_READ.set(Some(name));
    let value = std::env::var_os(name).map(|value| Text::new(&value));
    BEING_READ.set(None);
    value
}

/// Stops looking up variables that were unset at load. A shared library with its own copy of std
/// needs this, because its lock does not keep out the program's `env::set_var`.
#[cfg(feature = "internal-std-runtime")]
pub(crate) fn ignore_changes() {
    IGNORES_CHANGES.store(true, Relaxed);
}

/// The loader may call this several times, since each use of [`request_at_load`] asks it to.
#[cfg(all(unix, not(miri)))]
extern "C" fn read_inherited() {
    for (name, inherited) in NAMES.iter().zip(&INHERITED) {
        inherited.get_or_init(|| read(name));
    }
}

/// Has the variables read at load in any program that *contains* a call of this function. The call
/// itself does nothing.
///
/// Its callers, and theirs, must be generic or `#[inline]`. Any other function is compiled with this
/// crate, and may be linked into a program that never calls it.
#[inline(always)]
pub(crate) fn request_at_load() {
    // A static would be compiled with this crate. Assembly is compiled with the function's user.
    #[cfg(all(unix, not(miri), not(feature = "stats")))]
    #[cfg(any(target_arch = "x86", target_arch = "x86_64", target_arch = "aarch64"))]
    {
        macro_rules! add_to {
            ($section:literal) => {
                // SAFETY: this has no instructions, and returns to the section that it started in. The
                // loader's table holds aligned pointers to C functions, and gains one more.
                unsafe {
                    core::arch::asm!(
                        concat!(".pushsection ", $section),
                        ".balign {size}",
                        ".{size}byte {function}",
                        ".popsection",
                        size = const size_of::<extern "C" fn()>(),
                        function = sym read_inherited,
                        options(nomem, nostack, preserves_flags),
                    )
                }
            };
        }
        #[cfg(target_vendor = "apple")]
        add_to!("__DATA,__mod_init_func,mod_init_funcs");
        #[cfg(not(target_vendor = "apple"))]
        add_to!(".init_array");
    }
}

// Not every processor has stable inline assembly, so the others read the variables in any case.
#[cfg(all(unix, not(miri)))]
#[cfg(any(
    feature = "stats",
    not(any(target_arch = "x86", target_arch = "x86_64", target_arch = "aarch64"))
))]
super::at_load!(read_inherited);
