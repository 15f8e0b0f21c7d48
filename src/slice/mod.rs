//! [`GoSlice`]: Go's shared slices, with their aliasing.

mod access;
#[cfg(feature = "arbitrary")]
mod aliases;
mod append;
mod display;
mod edit;
mod go_type;
mod header;
mod layout;
mod macros;
mod order;
mod reslice;
mod text;
mod traits;

#[cfg(feature = "arbitrary")]
pub use self::aliases::Aliases;
pub use self::display::{GoDisplay, fmt_struct};
pub use self::go_type::{GoType, Nilable};
pub use self::header::GoSlice;
pub use self::layout::GoLayout;
pub use self::traits::Iter;
