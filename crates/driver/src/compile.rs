//! Takes a module from its input to its output.
//!
//! 1. Read all but the function bodies, and choose the target. Optimise the IR, if that is asked.
//! 2. Compile the functions in parallel, outline from the smallest, and add any built-in routines
//!    that they call.
//! 3. Join them with the variables and the debug information, and write the result.
//!
//! Functions join in the order of the input, so the output, the dumps and the first error are the
//! same for any number of threads.

use std::borrow::Cow;
use std::io::{self, Write};

use seldag_base::{Diagnostic, Topic, Verdict};
use seldag_ir::{Global, Module};
use seldag_lower::globals::symbol_table;
use seldag_object::assembler::AssemblyPass;
use seldag_object::{Code, Module as Object, ModuleLayout, SymbolTable};
use seldag_target::{ObjectFormat, Target};

use crate::config::{Config, FileType, OptLevel, RelocationModel};
use crate::in_process::withdraw_promises;
use crate::optimize::optimize_module;
use crate::outline::{add_outlined, outline_functions};
use crate::output::{self, CompiledModule, Products};
use crate::pipeline::{self, Progress};
use crate::record::Recording;
use crate::routines::add_routines;
use crate::targets::{self, ModuleTarget};
use crate::trace::Trace;
use crate::unit::Unit;
use crate::workers::{compile_functions, resume_functions};
use crate::{passes, plan};

/// Compiles the LLVM IR in `input`, which errors call `file_name`.
pub fn compile(
    file_name: &str,
    input: Vec<u8>,
    config: &Config,
    log: &mut dyn Write,
) -> Result<Products, Diagnostic> {
    compile_with(file_name, config, log, || {
        read(file_name, input, config).map(|(module, target)| (Cow::Owned(module), target))
    })
}

/// Reads all but the bodies of a module, with the layout of its target.
pub fn read(
    file_name: &str,
    input: Vec<u8>,
    config: &Config,
) -> Result<(Module, &'static dyn Target), Diagnostic> {
    let mut target = None;
    let module = seldag_ir::read(file_name, input, |triple, stated| {
        let chosen = targets::choose(triple, config)?;
        target = Some(chosen);
        targets::check_layout(chosen, stated.as_ref())
    })?;
    Ok((module, target.expect("reading a module chooses its layout")))
}

/// Compiles the module that `read` gives. One that is borrowed is copied only if it needs built-in
/// routines or is to be optimised.
pub fn compile_with<'a>(
    file_name: &str,
    config: &Config,
    log: &mut dyn Write,
    read: impl FnOnce() -> Result<(Cow<'a, Module>, &'static dyn Target), Diagnostic>,
) -> Result<Products, Diagnostic> {
    let mut trace = Trace::new(config);
    let output = trace.guard(|trace| {
        trace.enter("read module");
        let (module, target) = read()?;
        compile_module(module, target, config, trace, log)
    });
    if config.times_phases {
        let _ = write!(log, "{}", trace.time_report());
    }
    output.map_err(|error| error.in_file(file_name))
}

fn compile_module<'c>(
    mut module: Cow<Module>,
    target: &dyn Target,
    config: &'c Config,
    trace: &mut Trace<'c>,
    log: &mut dyn Write,
) -> Result<Products, Diagnostic> {
    if config.relocation_model == RelocationModel::InProcess {
        withdraw_promises(&mut module)?;
    }
    let format = check_request(&module, target, config, log)?;
    trace.pause();
    let mut optimizer_passes = 0;
    if config.optimizes_ir {
        optimizer_passes = optimize_module(module.to_mut(), config, None, trace, log)?;
    }
    if config.remarks.wants(Topic::Inline, Verdict::Missed) {
        explain_no_inlining(&module, config, log);
    }

    let mut job = Job { target, config, optimizer_passes };
    let first_pass = config.first_assembly_pass();
    let mut compiled = job.compile(&module, &first_pass, trace)?;
    // All functions must agree on `vscale`, so if one cannot leave it open, none does.
    let fixed_config;
    if let Some(reason) = job.scalable_refusal(&module, &compiled) {
        fixed_config = Config { avoids_scalable_registers: true, ..config.clone() };
        let fixed_job = Job { config: &fixed_config, ..job };
        let again = fixed_job.compile(&module, &first_pass, trace)?;
        if again.outcomes.iter().all(|outcome| outcome.progress.is_ok()) {
            let _ = writeln!(log, "warning: this module leaves the vector unit alone: {reason}");
            job = fixed_job;
            compiled = again;
        }
    }
    let config = job.config;
    if compiled.needs_layout() && config.last_pass.is_none() {
        // Only an object has a layout, whatever the output is to be.
        let config = &Config { file_type: FileType::Object, ..config.clone() };
        let final_pass = first_pass
            .settle_module(|pass| Job { config, ..job }.lay_out(&module, &format, pass, trace))?;
        compiled = job.compile(&module, &final_pass, trace)?;
    }
    job.add_functions(&mut module, &mut compiled, trace)?;
    if config.last_pass.is_some() {
        return output::stopped_functions(compiled.outcomes, log);
    }

    trace.enter("write");
    let write = |object: &Object| match config.file_type {
        FileType::Assembly => Ok(object.write_assembly()),
        FileType::Object => object.write_elf(),
        FileType::Null => Ok(Vec::new()),
    };
    let (bytes, others) = job.join(&module, format, compiled, log, write)?;
    Ok(Products { bytes, ..others })
}

fn explain_no_inlining(module: &Module, config: &Config, log: &mut dyn Write) {
    let has_run = config.optimizes_ir
        && config.opt_level != OptLevel::None
        && !config.disabled_passes.iter().any(|pass| pass == "inline");
    if !has_run && !config.remarks.follows_llvm {
        let reason = "the pass runs only with -optimize-ir, above -O0";
        let _ =
            writeln!(log, "{}: remark: no call is inlined: {reason} [inline]", module.file_name);
    }
}

/// The steps of a compilation. They are repeated for assembly text that depends on where the
/// functions lie.
#[derive(Clone, Copy)]
struct Job<'a> {
    target: &'a dyn Target,
    config: &'a Config,
    /// How many passes `-opt-bisect-limit` has counted already.
    optimizer_passes: u32,
}

impl Job<'_> {
    fn symbols(self, module: &Module) -> SymbolTable {
        let mut symbols =
            symbol_table(module, targets::is_position_independent(module, self.config));
        ModuleTarget::new(self.target, module, self.config).mark_vector_functions(&mut symbols);
        symbols
    }

    /// Compiles the module's own assembly text and functions.
    fn compile(
        self,
        module: &Module,
        pass: &AssemblyPass,
        trace: &mut Trace,
    ) -> Result<CompiledModule, Diagnostic> {
        let symbols = self.symbols(module);
        let mut unit = Unit::new(module, self.config, self.target, &symbols);
        unit.assembly = pass.clone();
        let assembly = unit.assemble_module()?;
        let mut bisect_count = self.optimizer_passes;
        let functions = module.defined_functions().collect();
        let outcomes = compile_functions(&mut unit, functions, &mut bisect_count, trace);
        Ok(CompiledModule { symbols, assembly, outcomes, bisect_count })
    }

    /// Why a function that may use scalable registers has failed, if one has.
    fn scalable_refusal(self, module: &Module, compiled: &CompiledModule) -> Option<String> {
        let last = compiled.outcomes.last()?;
        let error = last.progress.as_ref().err()?;
        let target = ModuleTarget::new(self.target, module, self.config);
        let target = target.for_function(last.function).ok()?;
        target.lowering().has_scalable_vectors().then(|| error.message().to_owned())
    }

    /// Adds the functions that outlining makes, and the built-in routines that the code calls.
    fn add_functions(
        self,
        module: &mut Cow<Module>,
        compiled: &mut CompiledModule,
        trace: &mut Trace,
    ) -> Result<(), Diagnostic> {
        let Self { target, config, .. } = self;
        let CompiledModule { symbols, outcomes, bisect_count, .. } = compiled;
        if outcomes.iter().any(|outcome| matches!(outcome.progress, Ok(Progress::Suspended(_)))) {
            trace.enter(passes::OUTLINE);
            let outlined =
                outline_functions(&Unit::new(module, config, target, symbols), outcomes)?;
            outcomes.extend(add_outlined(module, outlined, target)?);
            *symbols = self.symbols(module);
            trace.pause();
            resume_functions(&Unit::new(module, config, target, symbols), outcomes, trace);
        }
        if config.last_pass.is_some() {
            return Ok(());
        }
        let routines = add_routines(module, outcomes, target)?;
        if !routines.is_empty() {
            *symbols = self.symbols(module);
            let mut unit = Unit::new(module, config, target, symbols);
            outcomes.extend(compile_functions(&mut unit, routines, bisect_count, trace));
        }
        Ok(())
    }

    /// Completes the symbols, and goes on as [`output::write_module`].
    fn join<T>(
        self,
        module: &Module,
        format: ObjectFormat,
        CompiledModule { mut symbols, assembly, mut outcomes, .. }: CompiledModule,
        log: &mut dyn Write,
        write: impl FnOnce(&Object) -> Result<T, seldag_object::Error>,
    ) -> Result<(T, Products), Diagnostic> {
        let personalities =
            output::complete_symbols(&mut symbols, assembly.as_ref(), &mut outcomes);
        let unit = Unit::new(module, self.config, self.target, &symbols);
        output::write_module(&unit, format, assembly, outcomes, personalities, log, write)
    }

    /// Takes all steps on trial, and leaves `module` as it is.
    fn lay_out(
        self,
        module: &Module,
        format: &ObjectFormat,
        pass: &AssemblyPass,
        trace: &mut Trace,
    ) -> Result<ModuleLayout, Diagnostic> {
        let mut compiled = self.compile(module, pass, trace)?;
        let mut module = Cow::Borrowed(module);
        self.add_functions(&mut module, &mut compiled, trace)?;
        let joined =
            self.join(&module, format.clone(), compiled, &mut io::sink(), |it| it.layout());
        joined.map(|(layout, _)| layout)
    }
}

/// Refuses a module, a setting or a flag that cannot be honoured, before any function is compiled.
/// Gives the format of the output.
fn check_request(
    module: &Module,
    target: &dyn Target,
    config: &Config,
    log: &mut dyn Write,
) -> Result<ObjectFormat, Diagnostic> {
    module.check_support()?;
    let module_target = ModuleTarget::new(target, module, config);
    module_target.protection_note()?;
    let (format, warnings) = module_target.object_format()?;
    if config.file_type == FileType::Object && !target.writes_objects() {
        let name = target.architecture();
        return Err(Diagnostic::new(format!(
            "the target `{name}` writes only assembly text; use `-filetype=asm`"
        )));
    }
    for warning in warnings {
        let _ = writeln!(log, "warning: {warning}");
    }
    let verdict = plan::check_names(module_target.by_default()?.machine(), config);
    // A function's own features may bring more passes.
    let has_named_passes = |function| {
        let own = module_target.for_function(function);
        own.is_ok_and(|own| plan::check_names(own.machine(), config).is_ok())
    };
    if verdict.is_err() && !module.defined_functions().any(has_named_passes) {
        verdict?;
    }
    Ok(format)
}

/// Compiles one function to text, and records how.
pub fn record(
    module: &Module,
    target: &dyn Target,
    function: Global,
    config: &Config,
) -> Result<Recording, Diagnostic> {
    let mut config = config.clone();
    config.file_type = FileType::Assembly;
    config.last_pass = None;
    let mut trace = Trace::new(&config);
    trace.recording = Some(Recording::default());
    let mut module = Cow::Borrowed(module);
    if config.optimizes_ir {
        optimize_module(module.to_mut(), &config, Some(function), &mut trace, &mut io::sink())?;
    }
    let module = &*module;
    let symbols = symbol_table(module, targets::is_position_independent(module, &config));
    let mut unit = Unit::new(module, &config, target, &symbols);
    unit.assemble_module().map_err(|error| error.in_file(&module.file_name))?;
    let read = || Ok(module.body_with_names(function)?.into_owned());
    let compiled = pipeline::compile_function(&unit, function, &mut trace, &mut 0, read);
    let compiled = compiled.map_err(|error| error.in_file(&module.file_name))?;
    let mut recording = trace.recording.unwrap_or_default();
    if let Progress::Compiled(compiled) = compiled
        && let Code::Text(text) = compiled.chunk.code
    {
        recording.assembly = String::from_utf8_lossy(&text).into_owned();
    }
    Ok(recording)
}
