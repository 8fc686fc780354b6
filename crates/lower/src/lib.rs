//! Lowers a function of LLVM IR to its first SelectionDAG.
//!
//! [`optimize_loops`] and a few smaller passes reshape the IR while its loops are still easy to
//! see. [`translate`] then builds the DAG, and no later phase reads IR. [`ROUTINES`] are the few
//! functions, written in IR, that legalized code calls and no runtime library has.
//!
//! [`globals`] turns the rest of a module into symbols and data, and [`debug`] turns its metadata
//! into DWARF.

mod context;
pub mod debug;
pub mod globals;
mod loops;
mod memory;
mod predicates;
mod routines;
mod runtime;
mod small_data;
mod sums;
mod translate;

pub use context::IrContext;
pub use loops::conditions::split_conditions;
pub use loops::unroll::unroll_loops;
pub use loops::{LoopFacts, optimize_loops};
pub use memory::address_phis::fold_address_phis;
pub use memory::forward::forward_stores;
pub use routines::{ROUTINES, Routine};
pub use runtime::compares::inline_compares;
pub use runtime::copies::inline_copies;
pub use runtime::divisions::bypass_divisions;
pub use runtime::quotient_tests::multiply_quotient_tests;
pub use sums::products::join_products;
pub use sums::regroup::regroup_sums;
pub use translate::homes::{Home, Homes};
pub use translate::signature::{PlacedSignature, place_signature};
pub use translate::translate;
pub use translate::translator::TranslateOptions;
pub use translate::types::byte_order;
