//! No operation takes more stack than it does on `Vec`, except for one more element, or one more
//! copy of an array that it iterates over. This matters because an unoptimised build copies a value
//! on the stack each time that it is passed on, so large elements can overflow the stack.

#![cfg(all(target_os = "linux", not(miri)))]

use std::ffi::c_void;
use std::hint::black_box;
use std::mem::MaybeUninit;

const ELEMENT_BYTES: usize = 1 << 16;

/// A large element. It is not `Copy`, so that neither `Vec` nor `GoVec` copies slices of it as
/// bytes.
#[derive(Clone, PartialEq)]
struct Large([u8; ELEMENT_BYTES]);

const LARGE: Large = Large([1; ELEMENT_BYTES]);

/// The bytes of stack that `job` uses. It runs on a thread whose stack is filled with a pattern,
/// and the deepest byte that has changed gives the answer. That works because Rust touches every
/// page of a large frame.
fn stack_bytes(mut job: &mut dyn FnMut()) -> usize {
    const UNTOUCHED: u8 = 0xa5;
    extern "C" fn run(job: *mut c_void) -> *mut c_void {
        // SAFETY: the pointer is to the `job` of `stack_bytes`, which waits for this thread to end.
        unsafe { (*job.cast::<&mut dyn FnMut()>())() };
        std::ptr::null_mut()
    }
    let mut stack = vec![UNTOUCHED; 64 * ELEMENT_BYTES];
    let (mut attributes, mut thread) = (MaybeUninit::uninit(), MaybeUninit::uninit());
    // SAFETY: `attributes` and `thread` are each initialised by an earlier call before they are
    // read, and `stack` outlives the thread.
    unsafe {
        let (attributes, job) = (attributes.as_mut_ptr(), (&raw mut job).cast());
        assert_eq!(libc::pthread_attr_init(attributes), 0);
        assert_eq!(
            libc::pthread_attr_setstack(attributes, stack.as_mut_ptr().cast(), stack.len()),
            0
        );
        assert_eq!(libc::pthread_create(thread.as_mut_ptr(), attributes, run, job), 0);
        assert_eq!(libc::pthread_join(thread.assume_init(), std::ptr::null_mut()), 0);
        libc::pthread_attr_destroy(attributes);
    }
    stack.len() - stack.iter().position(|&byte| byte != UNTOUCHED).unwrap()
}

/// Gives each operation's source text, and the bytes of stack that it uses on a vector of three
/// elements.
macro_rules! measured {
    ($vector:ty, $literal:path, |$vec:ident, $three:ident| $($operation:expr,)+) => {{
        use $literal as literal;
        type Vector = $vector;
        let $three = &vec![LARGE; 3][..];
        [$({
            let mut full = Some(Vector::from($three));
            let bytes = stack_bytes(&mut || {
                #[allow(unused_mut, unused_variables)]
                let mut $vec = full.take().unwrap();
                black_box(&$operation);
            });
            (stringify!($operation), bytes)
        }),+]
    }};
}

macro_rules! operations {
    ($vector:ty, $literal:path) => {
        measured!($vector, $literal, |vec, three|
            { let made: Vector = literal![LARGE, Large([2; ELEMENT_BYTES]), LARGE, LARGE]; made },
            { let made: Vector = literal![LARGE; 3]; made },
            Vector::from([LARGE; 4]),
            Vector::from(three),
            Vector::from_iter(three.iter().cloned()),
            Vector::from_iter([LARGE; 4]),
            Vector::from_iter(vec.into_iter().filter(|_| true)),
            Vector::from_iter(vec.into_iter().map(|element| element)),
            Vector::from_iter(std::iter::repeat(LARGE).take(2)),
            Vector::from_iter(std::iter::repeat_n(LARGE, 2)),
            vec.extend(std::iter::once(LARGE)),
            vec.clone(),
            Vector::new().clone_from(&vec),
            vec.push(LARGE),
            vec.insert(1, LARGE),
            vec.pop(),
            vec.pop_if(|_| true),
            vec.remove(0),
            vec.swap_remove(0),
            vec.resize(6, LARGE),
            vec.resize_with(6, || LARGE),
            vec.extend_from_slice(three),
            vec.extend_from_within(..),
            vec.extend(three.iter().cloned()),
            vec.extend(three.iter().filter(|_| true).cloned()),
            vec.extend([LARGE; 4]),
            vec.extend(Vector::from(three)),
            vec.append(&mut Vector::from(three)),
            vec.split_off(1),
            vec.retain(|_| false),
            vec.dedup(),
            vec.drain(..).next(),
            vec.drain(..).next_back(),
            vec.extract_if(.., |_| true).next(),
            vec.splice(1..2, three.iter().cloned()).next(),
            drop(vec.splice(1..2, three.iter().filter(|_| true).cloned())),
            drop(vec.splice(1..2, [LARGE; 4])),
            vec.into_iter().next(),
            vec.into_iter().next_back(),
            vec.into_iter().nth(1),
            vec.into_iter().last(),
            vec.into_iter().for_each(drop),
            vec.into_iter().clone(),
            vec.into_boxed_slice(),
            std::rc::Rc::<[Large]>::from(vec),
            <[Large; 3]>::try_from(vec),
            <Box<[Large; 3]>>::try_from(vec),
        )
    };
}

#[test]
#[cfg_attr(sanitized, ignore = "a sanitizer moves locals off the stack")]
fn no_operation_takes_more_than_one_element_beyond_what_vec_does() {
    type OnSystem = govec::GoVec<Large, govec::policy::Go1_22, govec::allocator::System>;
    let theirs = operations!(Vec<Large>, std::vec);
    let on_global = operations!(govec::Vec<Large>, govec::vec);
    let on_system = operations!(OnSystem, govec::govec);
    let mut too_deep = String::new();
    for (((operation, theirs), (_, global)), (_, system)) in
        theirs.into_iter().zip(on_global).zip(on_system)
    {
        // Rounding to whole elements leaves out the frames' other contents.
        let [theirs, global, system] = [theirs, global, system].map(|bytes| bytes / ELEMENT_BYTES);
        // An unoptimised function copies its argument in order to call `into_iter` on it. std's
        // functions do not, because std is shipped already optimised.
        let iterates_an_array = operation.contains("([LARGE; 4])") && !operation.contains("from(");
        let allowance = if iterates_an_array { 4 } else { 1 };
        if global.max(system) > theirs + allowance {
            too_deep += &format!("{operation}: {global} and {system} elements, for {theirs}\n");
        }
    }
    assert!(too_deep.is_empty(), "{too_deep}");
}
