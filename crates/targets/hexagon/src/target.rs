//! Hexagon as the compiler's driver sees it.

use seldag_dag::TargetLowering;
use seldag_machine::{Function, MachineTarget, Opcode};
use seldag_object::Chunk;
use seldag_object::assembler::AssemblyPass;
use seldag_target::{
    AssemblyError, CConvention, Emission, FunctionTarget, ObjectFormat, Output, PacketListing,
    Settings, SmallData, Target,
};

use crate::emit::{emit_assembly, emit_function};
use crate::help;
use crate::isa::subtarget::{Environment, Subtarget};
use crate::lower::c_abi::HexagonConvention;
use crate::lower::hooks::Lowering;
use crate::passes::hooks::Machine;

/// What `+small-data` means without a threshold.
const SMALL_DATA_BYTES: u32 = 8;

/// The Hexagon architecture.
pub struct Hexagon;

impl Target for Hexagon {
    fn architecture(&self) -> &str {
        "hexagon"
    }

    fn data_layout(&self) -> &str {
        "e-m:e-p:32:32:32-a:0-n16:32-i64:64:64"
    }

    fn c_convention(&self, module: &Settings) -> Result<Box<dyn CConvention>, String> {
        Ok(Box::new(HexagonConvention { environment: environment(module) }))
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
        let subtarget = subtarget(settings, warnings)?;
        Ok(Box::new(Hooks { lowering: Lowering::new(subtarget), machine: Machine { subtarget } }))
    }

    /// It is off unless the command line asks for it, since `ld.lld` cannot link it.
    fn small_data(&self, module: &Settings) -> SmallData {
        // Position-independent code cannot count on the global pointer.
        if module.is_position_independent {
            return SmallData::default();
        }
        let threshold = module.small_data_threshold;
        let [_, requested] = module.features;
        let max_bytes = match requested.split(',').rfind(|name| name.ends_with("small-data")) {
            Some("-small-data") => 0,
            Some(_) => threshold.unwrap_or(SMALL_DATA_BYTES),
            None => threshold.unwrap_or(0),
        };
        // Other compilers' objects must agree about each variable, so these are llc's choices.
        SmallData { max_bytes, takes_arrays: false, takes_local_variables: false }
    }

    /// The object file announces all that the module's functions may use.
    fn object_format(
        &self,
        module: &Settings,
        functions: &[Settings],
    ) -> Result<ObjectFormat, String> {
        let default = subtarget(module, &mut Vec::new())?;
        // The default processor must not raise the version of functions that name an older one.
        let mut union = if module.cpu.is_empty() { None } else { Some(default) };
        for function in functions {
            let own = subtarget(function, &mut Vec::new())?;
            let union = union.get_or_insert(own);
            union.version = union.version.max(own.version);
            union.hvx_version = union.hvx_version.max(own.hvx_version);
            union.features |= own.features;
        }
        Ok(union.unwrap_or(default).object_target())
    }

    fn assemble_module(
        &self,
        text: &str,
        settings: &Settings,
        output: Output,
        pass: &AssemblyPass,
    ) -> Result<Chunk, String> {
        emit_assembly(text, subtarget(settings, &mut Vec::new())?, output, pass)
    }
}

fn environment(settings: &Settings) -> Environment {
    if settings.system.contains("musl") { Environment::LinuxMusl } else { Environment::Elf }
}

fn subtarget(settings: &Settings, warnings: &mut Vec<String>) -> Result<Subtarget, String> {
    let mut subtarget =
        Subtarget::new(settings.cpu, environment(settings)).map_err(|error| error.to_string())?;
    for list in settings.features {
        warnings.extend(subtarget.apply_features(list));
    }
    Ok(subtarget)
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

    fn list_packets(&self, function: &Function, emission: &Emission) -> Vec<PacketListing> {
        crate::emit::listing::list_packets(function, self.machine.subtarget, emission)
    }

    fn instruction_facts(&self, opcode: Opcode) -> Vec<(&'static str, String)> {
        help::instruction_facts(opcode, self.machine.subtarget)
    }

    fn emit(&self, function: &Function, emission: &Emission) -> Result<Chunk, AssemblyError> {
        emit_function(function, self.machine.subtarget, emission)
    }
}
