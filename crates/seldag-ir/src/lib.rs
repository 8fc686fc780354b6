//! LLVM IR for seldag: data model, readers, verifier and printer.
