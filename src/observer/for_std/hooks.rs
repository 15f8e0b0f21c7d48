// The functions that a patched `alloc` calls. The command compiles this same file into that crate,
// so it can use nothing but `core`.

/// Capacities and lengths are in elements of `size` bytes.
#[repr(C)]
#[derive(Clone, Copy)]
pub(crate) struct Hooks {
    /// Returns the capacity to grow to. `own` is the capacity that std would choose.
    pub(crate) ask: extern "C" fn(
        len: usize,
        capacity: usize,
        required: usize,
        size: usize,
        own: usize,
    ) -> usize,
    /// The global allocator is about to reallocate a block. `granted` follows.
    pub(crate) resizing: extern "C" fn(address: usize),
    /// The global allocator has answered a request for `bytes`. `old_address` is 0 for a new block,
    /// and `address` is 0 if the request has failed.
    pub(crate) granted: extern "C" fn(old_address: usize, address: usize, bytes: usize),
    /// The global allocator is about to free a block.
    pub(crate) freeing: extern "C" fn(address: usize),
    /// A vector is about to ask its allocator for this capacity.
    pub(crate) announce: extern "C" fn(capacity: usize, len: usize, size: usize, is_exact: bool),
    /// Inserting or removing `edited` elements at `index` is about to move the `tail` after them.
    pub(crate) shifting: extern "C" fn(index: usize, edited: usize, tail: usize, size: usize),
    /// Something happens to a vector that has a block.
    pub(crate) note:
        extern "C" fn(note: Note, address: usize, capacity: usize, len: usize, size: usize),
}

#[repr(C)]
#[derive(Clone, Copy, PartialEq)]
#[allow(dead_code, reason = "only std makes them")]
pub(crate) enum Note {
    /// The length is about to fall.
    Falling,
    /// The length has fallen in one go, as by `truncate`.
    Cut,
    /// The vector hands out its spare capacity.
    SpareLent,
    /// A vector is made from raw parts.
    Rebuilt,
    /// The vector is dropped, or gives up its elements by value.
    Ended,
    /// The vector becomes a `Box`.
    Boxed,
}
