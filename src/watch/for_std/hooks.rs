// The functions that a patched `alloc` calls. The command compiles this same file into that crate,
// so it can use nothing but `core`.

/// The functions through which the patched std asks the policy and reports events. Capacities and
/// lengths count elements, and `size` is the size of one element in bytes.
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
    pub(crate) granted: extern "C" fn(
        old_address: usize,
        address: usize,
        bytes: usize,
        vector: Option<&Announcement>,
    ),
    /// The global allocator is about to free a block. There is a `vector` only if that shrinks to
    /// nothing, and not if it is dropped.
    pub(crate) freeing: extern "C" fn(address: usize, vector: Option<&Announcement>),
    /// Inserting or removing `edited` elements at `index` is about to move the `tail` elements
    /// after them.
    pub(crate) shifting: extern "C" fn(index: usize, edited: usize, tail: usize, size: usize),
    /// A vector that has a block reports what is happening to it, as a [`Note`].
    pub(crate) note:
        extern "C" fn(note: Note, address: usize, capacity: usize, len: usize, size: usize),
}

/// A vector that is asking its allocator for `bytes`.
#[repr(C)]
#[derive(Clone, Copy)]
#[allow(dead_code, reason = "only std reads `bytes`")]
pub(crate) struct Announcement {
    pub(crate) bytes: usize,
    pub(crate) len: usize,
    pub(crate) size: usize,
    /// False if the policy chose the capacity.
    pub(crate) is_exact: bool,
}

/// What a vector reports through [`Hooks::note`].
#[repr(C)]
#[derive(Clone, Copy, PartialEq)]
#[allow(dead_code, reason = "only std makes them")]
pub(crate) enum Note {
    /// The vector is about to get shorter.
    Falling,
    /// The vector has lost elements in bulk, as by `truncate`.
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
