//! RISC-V as the compiler's driver and the writers of its output see it.

use seldag_base::Align;
use seldag_dag::TargetLowering;
use seldag_machine::{Function, MachineTarget, Opcode};
use seldag_object::assembler::AssemblyPass;
use seldag_object::relaxation::ShrinkablePadding;
use seldag_object::{Attribute, Attributes, Chunk};
use seldag_target::{
    AssemblyError, CConvention, Emission, FunctionTarget, Linker, ObjectFormat, Output, Settings,
    Target,
};

use crate::emit;
use crate::help;
use crate::isa::relocation::*;
use crate::isa::subtarget::{Features, Subtarget};
use crate::lower::hooks::Lowering;
use crate::passes::hooks::Machine;

const EM_RISCV: u16 = 243;
const EF_RISCV_RVC: u32 = 1;
const EF_RISCV_RVE: u32 = 8;
const EF_RISCV_TSO: u32 = 0x10;
const STACK_ALIGN_TAG: u8 = 4;
const ARCHITECTURE_TAG: u8 = 5;

/// A RISC-V architecture.
pub struct RiscV {
    is_64_bit: bool,
}

/// RV32.
pub static RISCV32: RiscV = RiscV { is_64_bit: false };
/// RV64.
pub static RISCV64: RiscV = RiscV { is_64_bit: true };

impl Target for RiscV {
    fn architecture(&self) -> &str {
        if self.is_64_bit { "riscv64" } else { "riscv32" }
    }

    fn data_layout(&self) -> &str {
        if self.is_64_bit {
            "e-m:e-p:64:64-i64:64-i128:128-n32:64-S128"
        } else {
            "e-m:e-p:32:32-i64:64-n32-S128"
        }
    }

    fn c_convention(&self, module: &Settings) -> Result<Box<dyn CConvention>, String> {
        Ok(Box::new(Subtarget::new(self.is_64_bit, module, &mut Vec::new())?))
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
        let subtarget = Subtarget::new(self.is_64_bit, settings, warnings)?;
        Ok(Box::new(Hooks { lowering: Lowering::new(subtarget), machine: Machine { subtarget } }))
    }

    /// The object file announces all that the module's functions may use, and their one ABI.
    fn object_format(
        &self,
        module: &Settings,
        functions: &[Settings],
    ) -> Result<ObjectFormat, String> {
        let subtarget = |settings| Subtarget::new(self.is_64_bit, settings, &mut Vec::new());
        let mut union = subtarget(functions.first().unwrap_or(module))?;
        let abi = |it: Subtarget| (it.float_argument_bytes, it.has(Features::EMBEDDED_ABI));
        // The object is for 16 registers only if all of its functions are.
        let mut is_embedded = union.has(Features::E);
        for function in functions {
            let own = subtarget(function)?;
            if abi(own) != abi(union) {
                let message = "the features of the functions suggest different ABIs; \
                               choose one with -target-abi";
                return Err(message.into());
            }
            union.features |= own.features;
            is_embedded &= own.has(Features::E);
        }
        union.features |= subtarget(module)?.features - Features::EMBEDDED_ABI;
        union.features.set(Features::E, is_embedded);
        Ok(union.object_format())
    }

    fn may_have_scalable_vectors(&self) -> bool {
        true
    }

    fn linker(&self) -> Linker {
        let mut linker = Linker::default();
        linker.relaxes_code = true;
        linker.difference_relocations = &[
            (1, [R_RISCV_ADD8 as u32, R_RISCV_SUB8 as u32]),
            (2, [R_RISCV_ADD16 as u32, R_RISCV_SUB16 as u32]),
            (4, [R_RISCV_ADD32 as u32, R_RISCV_SUB32 as u32]),
            (8, [R_RISCV_ADD64 as u32, R_RISCV_SUB64 as u32]),
        ];
        linker.padding = Some(ShrinkablePadding {
            relocation: R_RISCV_ALIGN.into(),
            step: |flags| Align::of(if flags & EF_RISCV_RVC != 0 { 2 } else { 4 }),
            push_nops: emit::pad_code,
        });
        linker
    }

    /// The functions may have more extensions than the command line names, and the text may use
    /// those.
    fn assemble_module(
        &self,
        text: &str,
        settings: &Settings,
        output: Output,
        pass: &AssemblyPass,
    ) -> Result<Chunk, String> {
        let mut subtarget = Subtarget::new(self.is_64_bit, settings, &mut Vec::new())?;
        let has_float_registers = !subtarget.has(Features::ZFINX);
        subtarget.add(if has_float_registers {
            Features::GENERAL
        } else {
            Features::M | Features::A
        });
        emit::emit_assembly(text, subtarget, output, pass)
    }
}

impl Subtarget {
    pub fn object_format(self) -> ObjectFormat {
        let entries = vec![
            (STACK_ALIGN_TAG, Attribute::Number(self.stack_alignment().bytes() as u8)),
            (ARCHITECTURE_TAG, Attribute::Text(self.architecture())),
        ];
        ObjectFormat {
            machine: EM_RISCV,
            flags: if self.has(Features::ZCA) { EF_RISCV_RVC } else { 0 }
                | (self.float_argument_bytes / 2)
                | if self.has(Features::EMBEDDED_ABI) { EF_RISCV_RVE } else { 0 }
                | if self.has(Features::ZTSO) { EF_RISCV_TSO } else { 0 },
            is_64_bit: self.is_64_bit(),
            is_big_endian: false,
            absolute_relocations: &[(4, R_RISCV_32 as u32), (8, R_RISCV_64 as u32)],
            relative_relocations: &[(4, R_RISCV_32_PCREL as u32)],
            thread_local_offset: None,
            attributes: Some(Attributes { section: ".riscv.attributes", vendor: "riscv", entries }),
            is_reserved_word: emit::is_reserved_word,
        }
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
