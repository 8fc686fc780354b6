//! x86-64 as the compiler's driver and the writers of its output see it.

use seldag_dag::TargetLowering;
use seldag_machine::{Function, MachineTarget, Opcode};
use seldag_object::Chunk;
use seldag_object::assembler::AssemblyPass;
use seldag_target::{
    AssemblyError, CConvention, Emission, FunctionTarget, Linker, ObjectFormat, Output, Settings,
    Target,
};

use crate::emit;
use crate::help;
use crate::isa::subtarget::Subtarget;
use crate::lower::c_abi::SystemV;
use crate::lower::hooks::Lowering;
use crate::passes::hooks::Machine;

/// The architecture `x86_64`.
pub struct X86;

impl Target for X86 {
    fn architecture(&self) -> &str {
        "x86_64"
    }

    fn data_layout(&self) -> &str {
        "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
    }

    fn c_convention(&self, _: &Settings) -> Result<Box<dyn CConvention>, String> {
        Ok(Box::new(SystemV))
    }

    fn processors(&self) -> Vec<(String, Vec<String>)> {
        help::processors()
    }

    fn features(&self) -> Vec<(String, Vec<String>)> {
        help::features()
    }

    fn for_function(
        &self,
        settings: &Settings,
        warnings: &mut Vec<String>,
    ) -> Result<Box<dyn FunctionTarget>, String> {
        let subtarget = Subtarget::new(settings, warnings)?;
        Ok(Box::new(Hooks { lowering: Lowering::new(subtarget), machine: Machine { subtarget } }))
    }

    fn object_format(&self, _: &Settings, _: &[Settings]) -> Result<ObjectFormat, String> {
        Ok(emit::object_format())
    }

    fn protection_note(&self, module: &Settings) -> Option<Vec<u8>> {
        Some(emit::protection_note(module))
    }

    fn has_tls_descriptors(&self) -> bool {
        true
    }

    fn linker(&self) -> Linker {
        let mut linker = Linker::default();
        linker.code_filler = emit::NOP_BYTE;
        linker
    }

    fn assemble_module(
        &self,
        text: &str,
        _: &Settings,
        output: Output,
        pass: &AssemblyPass,
    ) -> Result<Chunk, String> {
        emit::emit_assembly(text, output, pass)
    }
}

struct Hooks {
    lowering: Lowering,
    machine: Machine,
}

impl FunctionTarget for Hooks {
    fn lowering(&self) -> &dyn TargetLowering {
        &self.lowering
    }

    fn machine(&self) -> &dyn MachineTarget {
        &self.machine
    }

    fn instruction_facts(&self, opcode: Opcode) -> Vec<(&'static str, String)> {
        help::instruction_facts(opcode)
    }

    fn emit(&self, function: &Function, emission: &Emission) -> Result<Chunk, AssemblyError> {
        emit::emit_function(function, self.machine.subtarget, emission)
    }
}
