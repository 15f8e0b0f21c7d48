pub const IS_PATCHED: bool = true;
