//! The user's project, as Cargo describes it, and every call of Cargo.

mod build_dir;
mod cargo;
pub mod criterion;
pub mod files;
pub mod library;
mod lock_file;
mod options;
mod packages;
mod path_dependencies;
pub mod policies;
mod settings;
pub mod source_file;
pub mod stand_in;
mod target;
pub mod tokens;
mod tree;
mod workspace;

pub use self::build_dir::{BuildDir, Compiled, Copied, ProjectFails, Recipe};
pub use self::cargo::{Build, Cargo, CompileError, expansions, run_in};
pub use self::options::{Allocator, Options};
pub use self::packages::{GOVEC, folder_of, is_library, is_proc_macro};
pub use self::path_dependencies::Patch;
pub use self::policies::Policy;
pub use self::policies::package::PolicyPackage;
pub use self::settings::{PathVariable, Settings};
pub use self::target::{Program, Selection};
pub use self::workspace::Project;
