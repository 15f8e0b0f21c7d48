//! What `mapped` offers, for a system where there is no `mremap`. No block is ever mapped.

use core::alloc::Layout;
use core::ptr::NonNull;

use allocator_api2::alloc::AllocError;

pub(super) fn try_map(
    _: NonNull<u8>,
    _: Layout,
    _: Layout,
    _: impl FnOnce(NonNull<u8>),
) -> Option<NonNull<u8>> {
    None
}

pub(super) fn resize(
    _: NonNull<u8>,
    _: Layout,
    _: Layout,
) -> Option<Result<NonNull<u8>, AllocError>> {
    None
}

pub(super) fn release(_: NonNull<u8>, _: Layout) -> bool {
    false
}

pub(super) fn trim() {}
