//! On Linux the socket has an abstract name, which leaves no file and needs no network.

use alloc::format;
use alloc::string::String;
use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io;
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::SocketAddr;
pub use std::os::unix::net::{UnixListener as Listener, UnixStream as Stream};
use std::process::Stdio;

use rustix::process::{Signal, set_parent_process_death_signal};

/// A new listener, and its address.
pub fn listen() -> io::Result<(Listener, String)> {
    let name = format!("govec-bench-{:x}", RandomState::new().hash_one(()));
    Ok((Listener::bind_addr(&SocketAddr::from_abstract_name(&name)?)?, name))
}

/// Connects, and makes this process end when its parent does.
pub fn connect_to_parent(address: &str) -> io::Result<Stream> {
    // A thread could watch the socket, but with a second thread glibc's `malloc` starts to take locks.
    // If the parent has ended before this call, the connection fails.
    set_parent_process_death_signal(Some(Signal::KILL))?;
    Stream::connect_addr(&SocketAddr::from_abstract_name(address)?)
}

/// A worker's standard input: ours from its start, if that is a file. Nothing else can be read twice.
pub fn standard_input() -> Stdio {
    const OURS: &str = "/proc/self/fd/0";
    let is_file = fs::metadata(OURS).is_ok_and(|metadata| metadata.is_file());
    is_file.then(|| File::open(OURS).ok()).flatten().map_or_else(Stdio::null, Stdio::from)
}
