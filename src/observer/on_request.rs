//! Reports from a process that runs no exit handlers: one that the command stops, or that aborts.
//!
//! A thread keeps a file, named by the process's id, in the folder that [`REQUESTS_VARIABLE`] names. When
//! the command removes it, the thread writes the reports and makes it again. A signal handler could do
//! none of that safely.

use core::ffi::{c_int, c_void};
use core::ptr;
use core::sync::atomic::AtomicBool;
use core::sync::atomic::Ordering::SeqCst;
use core::time::Duration;
use std::path::Path;
use std::sync::OnceLock;
use std::{fs, process, thread};

use crate::stats::REQUESTS_VARIABLE;
use crate::system::environment::Text;
use crate::system::variables;

const PAUSE: Duration = Duration::from_millis(20);
/// An abort from inside `malloc` would block the reports for good.
const MOST_PAUSES: usize = 250;

const SIGABRT: c_int = 6;
const SIG_SETMASK: c_int =
    if cfg!(any(target_os = "linux", target_os = "android")) { 2 } else { 3 };
/// At least as large and as aligned as any `sigset_t`.
type Signals = [u64; 16];

unsafe extern "C" {
    fn pthread_create(
        thread: *mut usize,
        attributes: *const c_void,
        start: extern "C" fn(*mut c_void) -> *mut c_void,
        argument: *mut c_void,
    ) -> c_int;
    fn pthread_sigmask(how: c_int, new: *const Signals, old: *mut Signals) -> c_int;
    fn sigfillset(signals: *mut Signals) -> c_int;
    fn signal(signal: c_int, handler: usize) -> usize;
}

struct Listener {
    folder: Text,
    write_reports: extern "C" fn(),
    /// A child of `fork` has no such thread.
    process: u32,
}

static LISTENER: OnceLock<Listener> = OnceLock::new();
static IS_ABORTING: AtomicBool = AtomicBool::new(false);

/// Starts the thread if the command wants one, and returns whether it runs. It is called once.
pub(super) fn listen(write_reports: extern "C" fn()) -> bool {
    let Ok(Some(folder)) = variables::get(REQUESTS_VARIABLE) else { return false };
    let _ = LISTENER.set(Listener { folder, write_reports, process: process::id() });
    let (mut all, mut before, mut id) = ([0; 16], [0; 16], 0);
    // SAFETY: each pointer is to a local of the size that the call needs, and the handler only sleeps
    // and uses atomics, unless its own thread has aborted for a panic. `thread::spawn` would use the global allocator.
    unsafe {
        let earlier = signal(SIGABRT, wait_for_reports as *const () as usize);
        if earlier != 0 {
            signal(SIGABRT, earlier);
        }
        // The thread inherits this mask, and so takes none of the program's signals.
        sigfillset(&mut all);
        pthread_sigmask(SIG_SETMASK, &all, &mut before);
        let error = pthread_create(&mut id, ptr::null(), serve, ptr::null_mut());
        pthread_sigmask(SIG_SETMASK, &before, ptr::null_mut());
        error == 0
    }
}

extern "C" fn serve(_: *mut c_void) -> *mut c_void {
    let Some(listener) = LISTENER.get() else { return ptr::null_mut() };
    // A thread-local with a destructor keeps a shared library loaded under this thread.
    std::thread_local!(static PIN: Option<Text> = const { None });
    PIN.with(|_| ());
    let request = listener.folder.joined(listener.process);
    let request = Path::new(request.as_os_str());
    // Once the folder is gone, nobody is listening.
    while fs::write(request, "").is_ok() {
        while request.exists() && !IS_ABORTING.load(SeqCst) {
            thread::sleep(PAUSE);
        }
        let is_aborting = IS_ABORTING.load(SeqCst);
        (listener.write_reports)();
        IS_ABORTING.fetch_and(!is_aborting, SeqCst);
    }
    ptr::null_mut()
}

extern "C" fn wait_for_reports(_: c_int) {
    crate::policy::own::report_unseen_panic();
    if LISTENER.get().is_some_and(|listener| listener.process == process::id()) {
        IS_ABORTING.store(true, SeqCst);
        (0..MOST_PAUSES)
            .take_while(|_| IS_ABORTING.load(SeqCst))
            .for_each(|_| thread::sleep(PAUSE));
    }
    unsafe extern "C" {
        safe fn raise(signal: c_int) -> c_int;
    }
    // SAFETY: 0 is `SIG_DFL`, which ends the process as if there had been no handler.
    unsafe { signal(SIGABRT, 0) };
    raise(SIGABRT);
}
