//! The RISC-V targets of seldag: RV32 and RV64, with the M, A, F, D and C extensions each optional.

mod abi;
mod aliases;
mod compressed;
mod constants;
mod emit;
mod extensions;
mod field;
mod frame;
mod lowering;
mod machine;
mod registers;
mod relocation;
mod select;
mod subtarget;
mod table;
mod target;

pub use target::{RISCV32, RISCV64, RiscV};
