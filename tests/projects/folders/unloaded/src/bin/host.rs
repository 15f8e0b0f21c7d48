use std::ffi::{CString, c_char, c_void};
use std::thread::spawn;

unsafe extern "C" {
    fn dlopen(path: *const c_char, flags: i32) -> *mut c_void;
    fn dlsym(library: *mut c_void, name: *const c_char) -> extern "C" fn();
    fn dlclose(library: *mut c_void) -> i32;
    fn pthread_key_create(key: *mut u32, destructor: usize) -> i32;
    fn pthread_key_delete(key: u32) -> i32;
}

/// Loads the library, passes its function to `call`, and unloads it.
fn with_library(call: impl FnOnce(extern "C" fn())) {
    let path = std::env::current_exe().unwrap().with_file_name("libplugin.so");
    unsafe {
        let library = dlopen(CString::new(path.to_str().unwrap()).unwrap().as_ptr(), 2);
        call(dlsym(library, c"work".as_ptr()));
        dlclose(library);
    }
}

/// The first free pthread key, and the resident MiB.
fn resources() -> (u32, u64) {
    let mut key = 0;
    unsafe { assert_eq!((pthread_key_create(&mut key, 0), pthread_key_delete(key)), (0, 0)) };
    let pages = std::fs::read_to_string("/proc/self/statm").unwrap();
    (key, pages.split(' ').nth(1).unwrap().parse::<u64>().unwrap() / 256)
}

fn main() {
    let round = || {
        spawn(|| with_library(|work| work())).join().unwrap();
        with_library(|work| spawn(move || work()).join().unwrap());
    };
    round();
    let before = resources();
    (0..100).for_each(|_| round());
    let after = resources();
    assert!(after.0 == before.0 && after.1 < before.1 + 20, "{before:?} {after:?}");
    println!("done");
}
