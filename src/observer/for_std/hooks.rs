// What a patched `alloc` calls. The command compiles this same file into that crate.

/// Capacities and lengths are in elements of `size` bytes.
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
    /// The global allocator is about to reallocate a block. `granted` follows.
    pub(crate) resizing: extern "C" fn(address: usize),
    /// It has answered a call for so many bytes. `old_address` is 0 for a new block, and `address` is
    /// 0 if the call has failed.
    pub(crate) granted: extern "C" fn(old_address: usize, address: usize, bytes: usize),
    /// It is about to free a block.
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
    /// It has fallen in one go.
    Cut,
    /// It hands out its spare capacity.
    SpareLent,
    /// A vector is made from raw parts.
    Rebuilt,
    /// It is dropped, or gives up its elements by value.
    Ended,
    /// It becomes a `Box`.
    Boxed,
}
