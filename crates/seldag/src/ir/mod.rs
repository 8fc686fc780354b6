//! LLVM IR to read, walk, build, edit, verify, print and compile.
//!
//! A [`Module`] owns everything, and [`Global`], [`Block`] and [`Value`] are small handles into it.
//! **An instruction is its value:** the handle for a call is the one to use as an operand, and to
//! ask for a type, uses or a name.
//!
//! ```
//! use seldag::Options;
//! use seldag::ir::{BinaryOp, Module, Position, Type};
//!
//! let text = "declare i32 @next()
//!             define i32 @main() {
//!               %1 = call i32 @next()
//!               ret i32 %1
//!             }";
//! let options = Options::new().with_triple("hexagon");
//! let mut module = Module::read("main.ll", text.into(), &options)?;
//! let main = module.global("main").unwrap();
//! let [call, exit] = module.code(main).collect::<Vec<_>>()[..] else { panic!() };
//! assert_eq!(module.callee(call), module.global("next"));
//! assert_eq!((module.name(call), module.ty(call)), ("%1".into(), Type::I32));
//! assert_eq!(module.uses(call)[0].user, exit);
//!
//! let mut builder = module.builder(Position::After(call))?;
//! let doubled = builder.binary(BinaryOp::Add, call, call)?;
//! module.set_operand(exit, 0, doubled)?;
//! assert!(module.print()?.contains("  %2 = add i32 %1, %1\n  ret i32 %2\n"));
//! assert!(!module.compile(&options, &mut std::io::stderr())?.is_empty());
//! # Ok::<(), seldag::Diagnostic>(())
//! ```
//!
//! Whatever is wrong with the IR comes back as a [`Diagnostic`](crate::Diagnostic), and a failed
//! edit changes nothing. A handle belongs to the module that gave it, and to clones of that; with
//! another it may panic, as an index would.

mod attributes;
mod build;
mod c_calls;
mod c_prototypes;
mod c_signatures;
mod c_types;
mod c_variadic;
mod calls;
mod constants;
mod debug;
mod debug_handles;
mod edit;
mod globals;
mod handles;
mod members;
mod memory;
mod metadata;
mod module;
mod names;
mod ssa;
mod types;
mod variables;
mod walk;

pub use attributes::Subject;
pub use build::{Builder, Position};
pub use c_prototypes::{CSignature, CType};
pub use calls::AssemblyOptions;
pub use constants::Constant;
pub use debug::Encoding;
pub use debug_handles::{Scope, SourceFile, SourceType, SourceVariable};
pub use globals::Property;
pub use handles::{Block, Global, Node, Use, Value};
pub use memory::Access;
pub use metadata::Metadata;
pub use module::Module;
pub use seldag_base::Ordering;
pub use seldag_ir::{
    AtomicOp, BinaryOp, CastOp, CodeModel, ComdatSelection, Convention, DebugRecordKind, Flags,
    FloatFormat, FloatPredicate, IntPredicate, Linkage, SanitizerMark, TailCall, TlsModel, Type,
    TypeKind, UnnamedAddress, Visibility,
};
pub use variables::Variable;
pub use walk::Opcode;
