//! Links ELF objects for the memory of a running process. It only computes bytes: `seldag-jit`
//! maps them and runs them. The cost is linear in the objects, apart from sorting their sections.
//!
//! ```text
//! | variables | up to a page | code | constants | unwind tables | thread-local image | table |
//!   writable                   executable, and never writable
//! ```
//!
//! Code reaches 2 GiB, and other modules and libraries may lie further off. So every reference that
//! leaves the image goes through the table at its end, which has the global offset table and the
//! stubs in one.
//!
//! | module | its job |
//! |---|---|
//! | `input` | reads an object |
//! | `layout` | places the sections |
//! | `symbols` | chooses a definition for each name |
//! | `table` | the pointers and the stubs |
//! | `x86_64` | the relocations, and the code of the stubs |
//! | `image` | takes those steps in order |

mod image;
mod input;
mod layout;
mod symbols;
mod table;
mod x86_64;

pub use image::{Image, IndirectFunction, Link};
pub use layout::{PAGE_BYTES, Shape};
pub use symbols::{Definition, Environment};

/// The architecture whose objects can be linked.
pub const ARCHITECTURE: &str = x86_64::NAME;
