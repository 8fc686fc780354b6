//! Joins the compiled functions of a module with the rest of it, and writes the result.

use std::io::Write;

use seldag_base::Diagnostic;
use seldag_ir::Global;
use seldag_lower::debug::{FunctionInfo, describe_module};
use seldag_lower::globals::{ModuleDefinitions, blame};
use seldag_object::assembler::declare_symbols;
use seldag_object::unwind::PersonalityPointers;
use seldag_object::{Chunk, GlobalSymbol, SymbolTable};
use seldag_target::ObjectFormat;

use crate::config::{Config, FileType};
use crate::files;
use crate::pipeline::Progress;
use crate::remarks::RemarkPrinter;
use crate::trace::Dumps;
use crate::unit::Unit;
use crate::workers::FunctionOutcome;

/// All that a compilation makes.
pub struct Products {
    /// The object, or the assembly text.
    pub bytes: Vec<u8>,
    /// A line for each function, if the options ask for that.
    pub stack_usage: String,
    /// The `.dwo` file, if the options ask for one beside an object.
    pub split_dwarf: Option<Vec<u8>>,
}

impl Products {
    /// Writes the `.dwo` file, if there is one.
    pub fn write_split_dwarf(&self, config: &Config) -> Result<(), Diagnostic> {
        match config.split_dwarf_output.as_ref().zip(self.split_dwarf.as_ref()) {
            Some((path, bytes)) => files::write(path, bytes),
            None => Ok(()),
        }
    }
}

/// Adds the symbols that the code has brought: those that assembly text declares, and one pointer
/// for each personality routine.
pub(crate) fn complete_symbols(
    symbols: &mut SymbolTable,
    assembly: Option<&Chunk>,
    outcomes: &mut [FunctionOutcome],
) -> PersonalityPointers {
    let chunks = outcomes.iter().filter_map(|outcome| Some(&outcome.code()?.chunk));
    declare_symbols(symbols, assembly.into_iter().chain(chunks));
    let mut personalities = PersonalityPointers::default();
    for outcome in outcomes {
        if let Ok(Progress::Compiled(compiled)) = &mut outcome.progress {
            personalities.share(symbols, &mut compiled.chunk);
        }
    }
    personalities
}

/// A module whose functions have been compiled.
pub(crate) struct CompiledModule {
    pub(crate) symbols: SymbolTable,
    /// Its own assembly text.
    pub(crate) assembly: Option<Chunk>,
    pub(crate) outcomes: Vec<FunctionOutcome>,
    /// How many passes `-opt-bisect-limit` has counted.
    pub(crate) bisect_count: u32,
}

impl CompiledModule {
    /// Whether its assembly text rests on a guess about where its functions lie.
    pub(crate) fn needs_layout(&self) -> bool {
        let functions = self.outcomes.iter().filter_map(|outcome| Some(&outcome.code()?.chunk));
        self.assembly.iter().chain(functions).any(|chunk| chunk.assembled.needs_module_layout())
    }
}

/// Joins the module and has `write` turn it into a result, or gives its first error. The other
/// products come with that, and have no bytes yet. Each function's dumps and warnings go to `log`.
pub(crate) fn write_module<T>(
    unit: &Unit,
    format: ObjectFormat,
    assembly: Option<Chunk>,
    outcomes: Vec<FunctionOutcome>,
    personalities: PersonalityPointers,
    log: &mut dyn Write,
    write: impl FnOnce(&seldag_object::Module) -> Result<T, seldag_object::Error>,
) -> Result<(T, Products), Diagnostic> {
    let module = unit.module;
    let mut definitions =
        ModuleDefinitions::new(module, unit.symbols, unit.layout_options(), format)?;
    if let Some(chunk) = assembly {
        for warning in chunk.assembled.warnings() {
            warn_of_assembly(format!("in `module asm`: {warning}"), unit.config, log)?;
        }
        definitions.define_assembly(chunk);
    }
    definitions.define_variables()?;

    let mut described = Vec::new();
    let mut stack_usage = String::new();
    let mut printer = RemarkPrinter::default();
    for FunctionOutcome { function, progress, dumps, .. } in outcomes {
        show(&dumps, log)?;
        printer.print(module, &dumps.remarks, log);
        let Progress::Compiled(compiled) = progress? else { unreachable!("all passes have run") };
        for warning in compiled.warnings {
            let _ = writeln!(log, "{warning}");
        }
        for warning in compiled.chunk.assembled.warnings() {
            let name = &unit.symbols[GlobalSymbol::new(function.index())].name;
            let name = String::from_utf8_lossy(name);
            let message = format!("in function `{name}`: in inline assembly: {warning}");
            warn_of_assembly(message, unit.config, log)?;
        }
        if unit.config.reports_stack_usage {
            stack_usage += &compiled.stack_use.line(module, function)?;
        }
        let mut annexes = Vec::new();
        if unit.config.stack_size_section {
            annexes.extend(compiled.stack_use.record(module, function));
        }
        definitions.define_function(function, compiled.chunk, annexes)?;
        described.extend(compiled.debug_info);
    }

    let mut object = definitions.finish()?;
    personalities.define(&mut object);
    object.define_stack_maps();
    if let Some(note) = unit.target.protection_note()? {
        object.add_property_notes(&note);
    }
    let split_dwarf = add_debug_info(unit, &described, &mut object)?;
    let written = write(&object).map_err(|error| match error.symbol {
        Some(symbol) => blame(module, Global::new(symbol.index()), &error.message),
        None => Diagnostic::new(error.message),
    })?;
    Ok((written, Products { bytes: Vec::new(), stack_usage, split_dwarf }))
}

fn warn_of_assembly(
    message: String,
    config: &Config,
    log: &mut dyn Write,
) -> Result<(), Diagnostic> {
    if config.warning_flags.assembler_is_silent {
        return Ok(());
    }
    if config.warning_flags.assembler_is_fatal {
        return Err(Diagnostic::new(message));
    }
    let _ = writeln!(log, "warning: {message}");
    Ok(())
}

/// Describes the module in `object`, and gives the `.dwo` file if there is to be one.
fn add_debug_info(
    unit: &Unit,
    functions: &[FunctionInfo],
    object: &mut seldag_object::Module,
) -> Result<Option<Vec<u8>>, Diagnostic> {
    let config = unit.config;
    let name = config.split_dwarf_file.as_ref().map(|name| name.as_os_str().as_encoded_bytes());
    let split = describe_module(unit.module, functions, name, object)?;
    // Text keeps the sections, for the assembler to split off.
    if config.split_dwarf_output.is_none() || config.file_type != FileType::Object {
        split.define(object);
        return Ok(None);
    }
    let symbols = SymbolTable::new();
    let mut file = seldag_object::Module::new(object.target.clone(), &symbols);
    split.define(&mut file);
    file.write_elf().map(Some).map_err(|error| Diagnostic::new(error.message))
}

fn show(dumps: &Dumps, log: &mut dyn Write) -> Result<(), Diagnostic> {
    let _ = log.write_all(dumps.text.as_bytes());
    for (path, contents) in &dumps.files {
        let _ = writeln!(log, "Writing `{}`", path.display());
        files::write(path, contents.as_bytes())?;
    }
    Ok(())
}

/// The output under `-stop-after`.
pub(crate) fn stopped_functions(
    outcomes: Vec<FunctionOutcome>,
    log: &mut dyn Write,
) -> Result<Products, Diagnostic> {
    let mut text = String::new();
    for FunctionOutcome { progress, dumps, .. } in outcomes {
        show(&dumps, log)?;
        progress?;
        text += &dumps.last;
    }
    Ok(Products { bytes: text.into(), stack_usage: String::new(), split_dwarf: None })
}
