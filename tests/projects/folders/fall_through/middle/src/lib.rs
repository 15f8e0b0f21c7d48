pub use deep::*;
