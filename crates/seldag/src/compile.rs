//! Takes a module from text to output. Functions compile in parallel and join in the order of the input, so the
//! output, the dumps and the first error are the same for any number of threads.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::io::Write;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;

use seldag_base::Diagnostic;
use seldag_dag::{Addressing, Relocation};
use seldag_emit::assembler::declare_symbols;
use seldag_emit::unwind::PersonalityPointers;
use seldag_emit::{Chunk, SymbolTable};
use seldag_ir::{Global, Module};
use seldag_target::{Output, Target};

use crate::globals::{Definitions, symbol_table};
use crate::pipeline::{self, Compiled, Outcome};
use crate::targets::{self, ModuleTarget};
use crate::trace::Trace;
use crate::{FileType, OptLevel, Options};

/// The least input that a thread is started for, if threads were asked for and if not. A second thread costs a fifth
/// more processor time, which a build of many small files can put to better use.
const BYTES_PER_ASKED_THREAD: usize = 16 << 10;
const BYTES_PER_THREAD: usize = 1 << 20;
/// The most input that goes through a phase together. The phases of `-O0` have less code to keep in the caches, and
/// lose more by fetching their tables again.
const BYTES_PER_BATCH: usize = 64 << 10;
const BYTES_PER_UNOPTIMIZED_BATCH: usize = 16 << 10;
const SMALL_DATA_BYTES: u32 = 8;
const STACK_BYTES: usize = 16 << 20;

/// What the functions of a module share while they compile.
pub(crate) struct Unit<'a> {
    pub(crate) module: &'a Module,
    pub(crate) options: &'a Options,
    pub(crate) target: ModuleTarget<'a>,
    pub(crate) symbols: &'a SymbolTable,
}

impl<'a> Unit<'a> {
    pub(crate) fn new(
        module: &'a Module,
        options: &'a Options,
        target: &'a dyn Target,
        symbols: &'a SymbolTable,
    ) -> Self {
        Self { module, options, target: ModuleTarget::new(target, module, options), symbols }
    }

    pub(crate) fn output(&self) -> Output<'a> {
        let is_text = self.options.file_type == FileType::Assembly || !self.target.target.writes_objects();
        if is_text { Output::Text(self.symbols) } else { Output::Binary }
    }

    /// The module's own assembly text, if it has any.
    fn assemble_module(&self) -> Result<Option<Chunk>, Diagnostic> {
        let text = String::from_utf8_lossy(&self.module.assembly);
        if text.trim().is_empty() {
            return Ok(None);
        }
        let chunk = self.target.target.assemble_module(&text, &self.target.settings, self.output());
        chunk.map(Some).map_err(|message| Diagnostic::new(format!("in `module asm`: {message}")))
    }

    pub(crate) fn addressing(&self) -> Addressing {
        let moves = self.target.settings.is_position_independent;
        let feature = self.options.features.split(',').rfind(|feature| feature.ends_with("small-data"));
        let small_data_bytes = match feature {
            _ if moves => 0,
            Some("-small-data") => 0,
            _ => self.options.small_data_threshold.unwrap_or(feature.map_or(0, |_| SMALL_DATA_BYTES)),
        };
        Addressing {
            relocation: if moves { Relocation::PositionIndependent } else { Relocation::Static },
            small_data_bytes,
        }
    }
}

/// Compiles the LLVM IR in `input`, which errors call `file_name`.
///
/// Warnings, dumps and timings go to `log`. A failure to write them does not fail the compilation.
pub fn compile(file_name: &str, input: Vec<u8>, options: &Options, log: &mut dyn Write) -> Result<Vec<u8>, Diagnostic> {
    Ok(compile_fully(file_name, input, options, log)?.bytes)
}

/// All that a compilation makes.
pub(crate) struct Products {
    pub(crate) bytes: Vec<u8>,
    /// A line for each function, if the options ask for that.
    pub(crate) stack_usage: String,
}

pub(crate) fn compile_fully(
    file_name: &str,
    input: Vec<u8>,
    options: &Options,
    log: &mut dyn Write,
) -> Result<Products, Diagnostic> {
    compile_with(file_name, options, log, || {
        read(file_name, input, options).map(|(module, target)| (Cow::Owned(module), target))
    })
}

/// Reads all but the bodies of a module, with the layout of its target.
pub(crate) fn read(
    file_name: &str,
    input: Vec<u8>,
    options: &Options,
) -> Result<(Module, &'static dyn Target), Diagnostic> {
    let mut target = None;
    let module = seldag_ir::read(file_name, input, |triple, stated| {
        targets::check_layout(*target.insert(targets::choose(triple, options)?), stated.as_ref())
    })?;
    Ok((module, target.expect("reading a module chooses its layout")))
}

/// Compiles the module that `read` gives. One that is borrowed is copied only if it needs built-in routines.
pub(crate) fn compile_with<'a>(
    file_name: &str,
    options: &Options,
    log: &mut dyn Write,
    read: impl FnOnce() -> Result<(Cow<'a, Module>, &'static dyn Target), Diagnostic>,
) -> Result<Products, Diagnostic> {
    let mut trace = Trace::new(options);
    let output = trace.guard(|trace| {
        trace.enter("read module");
        let (module, target) = read()?;
        compile_module(module, target, options, trace, log)
    });
    if options.times_phases {
        let _ = write!(log, "{}", trace.time_report());
    }
    output.map_err(|error| error.in_file(file_name))
}

fn compile_module<'a>(
    mut module: Cow<Module>,
    target: &dyn Target,
    options: &'a Options,
    trace: &mut Trace<'a>,
    log: &mut dyn Write,
) -> Result<Products, Diagnostic> {
    module.check_support()?;
    let (format, warnings) = ModuleTarget::new(target, &module, options).object_format()?;
    if options.file_type == FileType::Object && !target.writes_objects() {
        let name = target.architecture();
        return Err(Diagnostic::new(format!("the target `{name}` writes only assembly text; use `-filetype=asm`")));
    }
    for warning in warnings {
        let _ = writeln!(log, "warning: {warning}");
    }
    trace.pause();
    let mut symbols = symbol_table(&module, options);
    let unit = Unit::new(&module, options, target, &symbols);
    let mut outcomes = compile_functions(&unit, module.defined_functions().collect(), options, trace);
    let routines = add_routines(&mut module, &outcomes, target)?;
    if !routines.is_empty() {
        symbols = symbol_table(&module, options);
    }
    let unit = Unit::new(&module, options, target, &symbols);
    outcomes.extend(compile_functions(&unit, routines, options, trace));

    trace.enter("write");
    let assembly = unit.assemble_module()?;
    let chunks = outcomes.iter().filter_map(|outcome| Some(&outcome.compiled.as_ref().ok()?.chunk));
    declare_symbols(&mut symbols, assembly.iter().chain(chunks));
    let mut personalities = PersonalityPointers::default();
    for compiled in outcomes.iter_mut().filter_map(|outcome| outcome.compiled.as_mut().ok()) {
        personalities.share(&mut symbols, &mut compiled.chunk);
    }
    let unit = Unit::new(&module, options, target, &symbols);
    let mut definitions = Definitions::new(&unit, format)?;
    assembly.into_iter().for_each(|chunk| definitions.define_assembly(chunk));
    definitions.define_variables()?;
    let mut described = Vec::new();
    let mut stack_usage = String::new();
    for Outcome { function, compiled, trace } in outcomes {
        trace.dumps.write(log)?;
        let Compiled { chunk, debug_info, stack_use, warnings, .. } = compiled?;
        for warning in warnings {
            let _ = writeln!(log, "{warning}");
        }
        if options.reports_stack_usage {
            stack_usage += &stack_use.line(&module, function)?;
        }
        let mut annexes = Vec::new();
        if options.stack_size_section {
            annexes.extend(stack_use.record(&module, function));
        }
        definitions.define_function(function, chunk, annexes)?;
        described.extend(debug_info);
    }
    let mut object = definitions.finish()?;
    personalities.define(&mut object);
    object.define_stack_maps();
    crate::debug::describe_module(&module, &described, &mut object)?;
    let written = match options.file_type {
        FileType::Assembly => Ok(object.write_assembly()),
        FileType::Object => object.write_elf(),
        FileType::Null => Ok(Vec::new()),
    };
    let bytes = written.map_err(|error| match error.symbol {
        Some(symbol) => crate::globals::blame(&module, Global::new(symbol.index()), &error.message),
        None => Diagnostic::new(error.message),
    })?;
    Ok(Products { bytes, stack_usage })
}

/// Defines the built-in routines that the compiled functions call, as local functions of the module.
fn add_routines(
    module: &mut Cow<Module>,
    outcomes: &[Outcome],
    target: &dyn Target,
) -> Result<Vec<Global>, Diagnostic> {
    let calls = || outcomes.iter().filter_map(|outcome| outcome.compiled.as_ref().ok()).flat_map(|code| &code.routines);
    let mut added = Vec::new();
    for routine in seldag_dag::ROUTINES.iter().filter(|routine| calls().any(|&name| name == routine.name)) {
        let home = seldag_ir::read(routine.name, routine.text.into(), |_, _| targets::data_layout(target))?;
        let caller = outcomes.iter().find(|outcome| outcome.compiled.is_ok()).expect("a function calls it").function;
        let attributes = module.function(caller).attributes.strings.clone();
        added.push(module.to_mut().adopt_function(&home, routine.name.as_bytes(), attributes)?);
    }
    Ok(added)
}

/// In the order of the input. Those after the first failure may be missing.
fn compile_functions<'a>(
    unit: &Unit,
    mut queue: Vec<Global>,
    options: &'a Options,
    trace: &mut Trace<'a>,
) -> Vec<Outcome<'a>> {
    let size = |&function: &Global| unit.module.function(function).size_estimate();
    let threads = thread_count(options, queue.len(), queue.iter().map(size).sum());
    if threads > 1 {
        // A large function that started last would keep the other threads waiting.
        queue.sort_by_key(|function| Reverse(size(function)));
    }
    let most = if options.opt_level == OptLevel::None { BYTES_PER_UNOPTIMIZED_BATCH } else { BYTES_PER_BATCH };
    let batches = batches(&queue, most, size);
    let (next, first_failure) = (AtomicUsize::new(0), AtomicUsize::new(usize::MAX));
    let work = || {
        let mut outcomes = Vec::new();
        while let Some(batch) = batches.get(next.fetch_add(1, Relaxed)) {
            let wanted = batch.iter().filter(|function| function.index() < first_failure.load(Relaxed));
            let traced = wanted.map(|&function| (function, Trace::new(options)));
            for outcome in pipeline::compile_batch(unit, traced, |function| unit.module.body(function)) {
                if outcome.compiled.is_err() {
                    first_failure.fetch_min(outcome.function.index(), Relaxed);
                }
                outcomes.push(outcome);
            }
        }
        outcomes
    };
    let mut all = thread::scope(|scope| {
        // This thread works too, so it does no harm if the system refuses more.
        let spawn = |_| thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work).ok();
        let others: Vec<_> = (1..threads).map_while(spawn).collect();
        let mut all = work();
        others.into_iter().for_each(|other| all.extend(other.join().expect("a worker catches its panics")));
        all
    });
    all.sort_by_cached_key(|outcome| outcome.function);
    all.iter().for_each(|outcome| trace.absorb(&outcome.trace));
    all
}

/// Cuts `queue` into runs of at most `most` bytes, or of one function.
fn batches(queue: &[Global], most: usize, size: impl Fn(&Global) -> usize) -> Vec<&[Global]> {
    let mut bytes = 0;
    let joins = |last: &Global, next: &Global| {
        let has_room = bytes + size(last) + size(next) <= most;
        bytes = if has_room { bytes + size(last) } else { 0 };
        has_room
    };
    queue.chunk_by(joins).collect()
}

fn thread_count(options: &Options, functions: usize, bytes: usize) -> usize {
    let useful = functions.min(bytes / if options.threads == 0 { BYTES_PER_THREAD } else { BYTES_PER_ASKED_THREAD });
    match options.threads {
        _ if useful < 2 => 1,
        0 => thread::available_parallelism().map_or(1, usize::from).min(useful),
        asked => asked.min(useful),
    }
}
