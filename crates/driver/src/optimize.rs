//! Takes a module through the IR optimiser, for `-optimize-ir`.
//!
//! 1. Read and simplify every body.
//! 2. Inline and simplify from the leaves of the call graph up, one level at a time.
//! 3. Finish the functions that are still needed.
//!
//! The functions of a batch do not depend on one another, and are taken in by the order of the
//! input. So the module, the dumps and the first error are the same for any number of threads.

use std::io::Write;
use std::sync::{Mutex, PoisonError};
use std::thread;

use seldag_base::{Diagnostic, Remarks};
use seldag_ir::{Body, FunctionFlags, Global, Module};
use seldag_opt::{Compacted, Outcome, Pass, PassRunner, Program, Stage, is_optimizable};

use crate::config::{Config, OptLevel};
use crate::passes::{OPTIMIZER_PASSES, REMOVE_DEAD_GLOBALS};
use crate::plan::bisect;
use crate::record::{Recording, ir_text};
use crate::remarks::RemarkPrinter;
use crate::trace::{DumpForm, Trace};
use crate::workers::{STACK_BYTES, thread_count};

/// Optimises `module`. If `trace` has a recording, that gains the stages of `recorded`.
///
/// Gives the number of passes that `-opt-bisect-limit` has counted.
pub(crate) fn optimize_module<'c>(
    module: &mut Module,
    config: &'c Config,
    recorded: Option<Global>,
    trace: &mut Trace<'c>,
    log: &mut dyn Write,
) -> Result<u32, Diagnostic> {
    if config.opt_level == OptLevel::None {
        return Ok(0);
    }
    let has_body =
        |&global: &Global| module.globals[global].as_function().is_some_and(|it| it.has_body());
    let functions: Vec<Global> = module.globals.indices().filter(has_body).collect();
    let program = Program::new(module);
    let printer = RemarkPrinter::default();
    let mut run = Run { module, program, config, recorded, trace, log, printer, bisect_count: 0 };
    run.batch(Stage::Early, &functions)?;
    run.trace.enter("call graph");
    for level in run.program.levels(run.module) {
        run.batch(Stage::BottomUp, &level)?;
    }
    run.program.return_personalities(run.module);
    run.remove_dead_globals();
    run.batch(Stage::Late, &run.program.remaining(run.module))?;
    run.remove_dead_globals();
    run.trace.pause();
    Ok(run.bisect_count)
}

struct Run<'a, 'config> {
    module: &'a mut Module,
    program: Program,
    config: &'config Config,
    recorded: Option<Global>,
    trace: &'a mut Trace<'config>,
    log: &'a mut dyn Write,
    printer: RemarkPrinter,
    /// Counts passes for `-opt-bisect-limit`.
    bisect_count: u32,
}

/// One function's way through one stage.
struct Task<'a> {
    function: Global,
    /// The early stage reads it.
    body: Option<Body>,
    passes: Vec<Pass>,
    trace: Trace<'a>,
    outcome: Option<Result<Outcome, Diagnostic>>,
}

impl<'config> Run<'_, 'config> {
    fn remove_dead_globals(&mut self) {
        // The function that is being shown must stay, though it has been inlined everywhere.
        let is_disabled =
            self.config.disabled_passes.iter().any(|name| name == REMOVE_DEAD_GLOBALS);
        if self.recorded.is_none() && !is_disabled {
            self.trace.enter(REMOVE_DEAD_GLOBALS);
            self.program.remove_dead_globals(self.module);
        }
    }

    fn batch(&mut self, stage: Stage, functions: &[Global]) -> Result<(), Diagnostic> {
        self.trace.pause();
        let bytes = functions.iter().map(|&it| self.module.function(it).size_estimate()).sum();
        let threads = thread_count(self.config, functions.len(), bytes);
        let mut tasks: Vec<Task> = functions.iter().map(|&it| self.task(stage, it)).collect();
        let worker =
            Worker { module: self.module, program: &self.program, config: self.config, stage };
        worker.share(&mut tasks, threads);
        for Task { trace, outcome, .. } in tasks {
            let _ = self.log.write_all(trace.dumps.text.as_bytes());
            self.printer.print(self.module, &trace.dumps.remarks, self.log);
            for (pass, time) in trace.times {
                self.trace.add_time(pass, time);
            }
            if trace.recording.is_some() {
                self.trace.recording = trace.recording;
            }
            self.program.accept(self.module, outcome.expect("every task has been done")?)?;
        }
        Ok(())
    }

    fn task(&mut self, stage: Stage, function: Global) -> Task<'config> {
        let mut trace = Trace::new(self.config);
        trace.begin_function(function, &self.module.globals[function].name);
        if self.recorded == Some(function) {
            trace.recording = self.trace.recording.take();
        }
        let passes = self.plan(stage, function, &mut trace);
        let held = self.module.held_body_mut(function).filter(|_| stage != Stage::Early);
        let body = held.map(|body| std::mem::replace(body, Body::new(&[])));
        Task { function, body, passes, trace, outcome: None }
    }

    fn plan(&mut self, stage: Stage, function: Global, trace: &mut Trace) -> Vec<Pass> {
        let config = self.config;
        let flags = self.module.function(function).attributes.flags;
        let is_for_size = flags.intersects(FunctionFlags::OPT_SIZE | FunctionFlags::MIN_SIZE);
        let name = &self.module.globals[function].name;
        let is_last = |row: &(Stage, Pass)| config.last_pass.as_deref() == Some(row.1.name());
        let end = OPTIMIZER_PASSES.iter().rposition(is_last).unwrap_or(OPTIMIZER_PASSES.len() - 1);
        let mut passes = Vec::new();
        for &(own_stage, pass) in &OPTIMIZER_PASSES[..=end] {
            if own_stage == stage
                // Even `optnone` must inline what has `alwaysinline`, which may have no definition.
                && (pass == Pass::Inline || !flags.contains(FunctionFlags::OPT_NONE))
                && !(is_for_size && pass.grows_code())
                && !config.disabled_passes.iter().any(|name| name == pass.name())
                && bisect(config, pass.name(), name, &mut self.bisect_count, &mut trace.dumps.text)
            {
                passes.push(pass);
            }
        }
        passes
    }
}

/// What the threads of one batch share.
#[derive(Clone, Copy)]
struct Worker<'a> {
    module: &'a Module,
    program: &'a Program,
    config: &'a Config,
    stage: Stage,
}

impl Worker<'_> {
    /// Each thread takes the next task that no other has.
    fn share(self, tasks: &mut [Task], threads: usize) {
        let queue = Mutex::new(tasks.iter_mut());
        let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
        let work = || {
            while let Some(Task { function, body, passes, trace, outcome }) = next() {
                let result =
                    trace.guard(|trace| self.optimize(*function, body.take(), passes, trace));
                *outcome =
                    Some(result.map_err(|it| it.in_function(&self.module.globals[*function].name)));
            }
        };
        thread::scope(|scope| {
            for _ in 1..threads {
                // This thread works too, so it does no harm if the system refuses more.
                let _ = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
            }
            work();
        });
    }

    fn optimize(
        self,
        function: Global,
        body: Option<Body>,
        passes: &[Pass],
        trace: &mut Trace,
    ) -> Result<Outcome, Diagnostic> {
        let module = self.module;
        trace.enter("read and verify bodies");
        let body = body.map_or_else(|| module.unscaled_body(function), Ok)?;
        if self.stage == Stage::Early && !is_optimizable(module, function, &body) {
            return Ok(Outcome::untouched(module, function, &body));
        }
        if let Some(recording) = &mut trace.recording {
            recording.ir("IR", module, function, &body);
        }
        if trace.compares_dumps() {
            trace.start_from(ir_text(module, &body));
        }
        trace.enter("begin and end stages");
        let mut runner = self.program.begin(module, function, self.stage, body);
        if self.config.remarks.wants_any() {
            *runner.remarks() = Remarks::wanted();
        }
        let mut shown = None;
        for &pass in passes {
            trace.enter(pass.name());
            runner.run(pass);
            if self.config.verifies || trace.is_dumping() || trace.recording.is_some() {
                shown = Some(self.inspect(function, &runner, pass, shown, trace)?);
            }
        }
        for remark in runner.remarks().take() {
            trace.remark(module, function, remark);
        }
        trace.enter("begin and end stages");
        Ok(runner.finish())
    }

    /// Verifies, dumps and records a function after `pass`. `before` is what this gave last time.
    fn inspect(
        self,
        function: Global,
        runner: &PassRunner,
        pass: Pass,
        before: Option<Compacted>,
        trace: &mut Trace,
    ) -> Result<Compacted, Diagnostic> {
        let now = runner.editor.compact();
        if self.config.verifies {
            self.module
                .verify(function, &now.body)
                .map_err(|error| trace.fault(error.message()))?;
        }
        if trace.is_dumping() {
            trace.after_pass(DumpForm::Ir, ir_text(self.module, &now.body));
        }
        if let Some(recording) = &mut trace.recording {
            renumber(recording, before.as_ref(), &now);
            recording.ir(&format!("IR: {}", pass.name()), self.module, function, &now.body);
        }
        Ok(now)
    }
}

/// Tells a recording the new number of each value that it last saw.
fn renumber(recording: &mut Recording, before: Option<&Compacted>, now: &Compacted) {
    let pairs = now.values.enumerate().filter_map(|(value, &new)| {
        let old = before.map_or(Some(value), |before| *before.values.get(value)?)?;
        Some((old.index(), new?.index()))
    });
    recording.renumber(pairs);
}
