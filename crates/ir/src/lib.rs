//! LLVM IR as seldag holds it.
//!
//! A [`Module`] has everything but the function bodies and can be shared between threads.
//! [`Module::body`] reads and verifies one function, giving a [`Body`] that its caller owns and may
//! edit. An instruction is its [`Value`].
//!
//! | folder | its job |
//! |---|---|
//! | `types/` | types, and their layout in memory |
//! | `code/` | values, instructions, blocks and attributes |
//! | `metadata/` | metadata nodes, and what they say about aliasing and the source |
//! | `module/` | globals, and all that needs the whole module |
//! | `text/`, `bitcode/` | the two readers |
//! | `verify/` | the verifier |
//! | `print/` | the printer |
//! | `support/` | the table of what seldag honours, ignores and refuses |

mod bitcode;
mod code;
mod ids;
mod limits;
mod macros;
mod metadata;
mod module;
mod print;
mod spelling;
mod support;
mod text;
mod types;
mod verify;

pub use code::attributes::*;
pub use code::body::*;
pub use code::call_site::*;
pub use code::debug_record::*;
pub use code::instruction::*;
pub use code::intrinsic::*;
pub use code::intrinsic_name::*;
pub use code::local_names::LocalNames;
pub use code::operators::*;
pub use code::prototype::*;
pub use code::values::*;
pub use ids::*;
pub use limits::*;
pub use metadata::built::BuiltNode;
pub use metadata::debug::*;
pub use metadata::node::*;
pub use module::data::*;
pub use module::global::*;
pub use module::linkage::*;
pub use module::read::read;
pub use print::printer::Printer;
pub use support::construct::{Category, Construct, Support};
pub use support::table::constructs;
pub use types::data_layout::*;
pub use types::table::*;
pub use types::ty::*;
