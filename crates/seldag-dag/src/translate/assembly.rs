//! Inline assembly without instructions, which C code uses to keep the compiler from moving accesses.

use seldag_ir as ir;
use seldag_machine::Data;

use super::Translator;
use crate::Opcode;

impl Translator<'_> {
    pub(super) fn inline_assembly(&mut self, call: ir::Value, text: &[u8], _constraints: &[u8]) {
        if !text.trim_ascii().is_empty() || self.body.ty(call) != ir::Type::VOID {
            return self.b.refuse("inline assembly that has instructions or results");
        }
        self.compiler_barrier();
    }

    /// No access moves across this point. It costs no code.
    pub(super) fn compiler_barrier(&mut self) {
        let label = self.b.function().labels.push(Data::Code);
        self.effect(Opcode::Label(label), &[]);
    }
}
