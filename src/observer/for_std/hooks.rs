// What a patched `alloc` calls. The command compiles this same file into that crate.

/// Room in std's frame for what is remembered while a block is resized.
pub(crate) type Slot = core::mem::MaybeUninit<[u64; 40]>;

/// Capacities and lengths are in elements of `size` bytes, which is not 0.
#[repr(C)]
#[derive(Clone, Copy)]
pub(crate) struct Hooks {
    /// The capacity to grow to. `own` is what std would take.
    pub(crate) ask: extern "C" fn(
        len: usize,
        capacity: usize,
        required: usize,
        size: usize,
        own: usize,
    ) -> usize,
    /// A block, or none, is about to be resized. `resized` follows, with the same slot.
    pub(crate) resizing:
        extern "C" fn(slot: &mut Slot, address: usize, capacity: usize, len: usize, size: usize),
    pub(crate) resized: unsafe extern "C" fn(
        slot: &mut Slot,
        address: usize,
        capacity: usize,
        size: usize,
        is_exact: bool,
    ),
    pub(crate) event:
        extern "C" fn(event: Event, address: usize, capacity: usize, len: usize, size: usize),
}

#[repr(C)]
#[derive(Clone, Copy, PartialEq)]
#[allow(dead_code, reason = "only std makes them")]
pub(crate) enum Event {
    /// The length is about to fall.
    Falling,
    /// It has fallen in one go.
    Cut,
    /// A vector is made from raw parts.
    Rebuilt,
    /// It is dropped, or gives up its elements by value.
    Ended,
    /// It becomes a `Box`.
    Boxed,
    /// Its block is about to be freed.
    Freed,
}
