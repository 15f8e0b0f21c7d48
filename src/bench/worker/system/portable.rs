//! On systems other than Linux the socket is TCP, on the loopback interface.

use alloc::string::{String, ToString};
use std::net::Ipv4Addr;
pub use std::net::{TcpListener as Listener, TcpStream as Stream};
use std::process::{self, Stdio};
use std::time::Duration;
use std::{io, thread};

/// How often a worker looks whether its parent is still there.
const WATCH_INTERVAL: Duration = Duration::from_millis(200);

/// A new listener, and its address.
pub fn listen() -> io::Result<(Listener, String)> {
    let listener = Listener::bind((Ipv4Addr::LOCALHOST, 0))?;
    let address = listener.local_addr()?.to_string();
    Ok((listener, address))
}

/// Connects, and makes this process end when its parent does.
pub fn connect_to_parent(address: &str) -> io::Result<Stream> {
    let stream = Stream::connect(address)?;
    stream.set_nodelay(true)?;
    let watched = stream.try_clone()?;
    thread::spawn(move || {
        // A parent that lives keeps its end open until this process has ended.
        let is_interrupted = |error: io::Error| error.kind() == io::ErrorKind::Interrupted;
        while watched.peek(&mut [0]).map_or_else(is_interrupted, |bytes| bytes != 0) {
            thread::sleep(WATCH_INTERVAL);
        }
        process::exit(1)
    });
    Ok(stream)
}

/// A worker's standard input. Ours cannot be read a second time.
pub fn standard_input() -> Stdio {
    Stdio::null()
}
