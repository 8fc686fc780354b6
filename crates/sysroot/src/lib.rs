//! Builds a sysroot for Linux with musl, in the layout that clang expects, from the sources that
//! Zig ships. No distribution has one for Hexagon.
//!
//! Each part is built once, in a minute or more, and kept in the user's cache folder.
//!
//! | module | its job |
//! |---|---|
//! | `sysroot` | the machines, and what is installed for each |
//! | `c_library`, `cxx_library` | the parts |
//! | `store` | the cache folder, with Zig in it |
//! | `commands` | outside programs |

mod c_library;
mod commands;
mod cxx_library;
mod store;
mod sysroot;

pub use commands::{run, run_visibly};
pub use store::Store;
pub use sysroot::{Extent, HEXAGON, MACHINES, Machine, RISCV32, RISCV64, Sysroot};
