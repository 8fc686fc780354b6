//! What every other crate of seldag stands on: typed indices, graph analyses and memory references.

mod alias_tables;
mod align;
mod bit_set;
mod cfg;
mod diagnostic;
mod dominators;
mod graph;
mod index;
mod lists;
mod loops;
mod memory;
mod remarks;
mod wide_int;

pub use alias_tables::{AliasTables, ScopeList, TypeNode, TypeNodeData, TypeTag, TypeTagData};
pub use align::Align;
pub use bit_set::BitSet;
pub use cfg::{Cfg, CfgCache};
pub use diagnostic::Diagnostic;
pub use dominators::Dominators;
pub use graph::FlowGraph;
pub use index::{Index, IndexVec};
pub use lists::Lists;
pub use loops::{Loop, Loops};
pub use memory::{Anchor, Base, MemRef, Ordering};
pub use remarks::{Remark, Remarks, Topic, Verdict};
pub use wide_int::WideInt;
