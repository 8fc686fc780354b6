//! The steps that take a function from IR to code.

use seldag_base::Diagnostic;
use seldag_dag::{self as dag, Builder, Homes, Legality, Stage};
use seldag_emit::{Chunk, GlobalSymbol, Symbol};
use seldag_ir::{Body, FunctionFlags, Global};
use seldag_machine::{self as machine, Function, Goal};
use seldag_target::{Emission, FunctionTarget};

use crate::batch::Batch;
use crate::compile::Unit;
use crate::debug::{self, FunctionInfo};
use crate::stack_use::StackUse;
use crate::trace::Trace;
use crate::{FramePointer, OptLevel, warnings};

pub(crate) struct Compiled {
    pub(crate) chunk: Chunk,
    /// The built-in routines that it calls.
    pub(crate) routines: Vec<&'static str>,
    pub(crate) debug_info: Option<FunctionInfo>,
    pub(crate) stack_use: StackUse,
    pub(crate) warnings: Vec<Diagnostic>,
}

pub(crate) struct Outcome<'options> {
    pub(crate) function: Global,
    pub(crate) compiled: Result<Compiled, Diagnostic>,
    pub(crate) trace: Trace<'options>,
}

/// What debug information is later made from.
struct Source {
    body: Body,
    homes: Homes,
}

/// Compiles `functions` together. The outcomes are in no particular order.
pub(crate) fn compile_batch<'options>(
    unit: &Unit,
    functions: impl Iterator<Item = (Global, Trace<'options>)>,
    read: impl Fn(Global) -> Result<Body, Diagnostic>,
) -> Vec<Outcome<'options>> {
    let (targets, traces): (Vec<_>, Vec<_>) =
        functions.map(|(global, trace)| (unit.target.for_function(global), (global, trace))).unzip();
    let (mut active, mut failed) = (Vec::with_capacity(targets.len()), Vec::new());
    for (target, (global, trace)) in targets.iter().zip(traces) {
        match target {
            Ok(target) => active.push((Steps::new(unit, global, &**target, trace), ())),
            Err(error) => failed.push(Outcome { function: global, compiled: Err(error.clone()), trace }),
        }
    }
    let mut batch = Batch::new(active, failed)
        .map(|steps, ()| {
            steps.trace.enter("read and verify bodies");
            read(steps.global)
        })
        .map(Steps::prepare)
        .map(Steps::translate);
    batch.run(&|steps, (_, builder)| steps.combine("combine", builder, Stage::BeforeLegalization));
    batch.run(&|steps, (_, builder)| steps.legalize(builder));
    batch.run(&|steps, (_, builder)| steps.combine("combine again", builder, Stage::AfterLegalization));

    let mut batch = batch.map(Steps::select);
    batch.run(&|steps, (_, function)| steps.optimize(steps.target.machine().early_passes(), function));
    for pass in machine::PASSES {
        batch.run(&|steps, (_, function)| steps.optimize(&[*pass], function));
    }
    batch.run(&|steps, (_, function)| steps.allocate(function));
    batch.run(&|steps, (_, function)| steps.lay_out(function));
    batch.map(Steps::emit).finish()
}

fn called_routines(function: &Function) -> Vec<&'static str> {
    let is_named =
        |&name: &&'static str| function.addresses.iter().any(|address| address.symbol == Symbol::Named(name.into()));
    dag::ROUTINES.iter().map(|routine| routine.name).filter(is_named).collect()
}

/// Runs each step under its name, then dumps and checks its result as the options ask.
pub(crate) struct Steps<'a, 'options> {
    unit: &'a Unit<'a>,
    global: Global,
    target: &'a dyn FunctionTarget,
    trace: Trace<'options>,
    /// Known once the frame is built.
    stack_use: StackUse,
}

/// The phases.
impl<'a> Steps<'a, '_> {
    fn prepare(&mut self, mut body: Body) -> Result<(Body, dag::LoopFacts), Diagnostic> {
        self.record_ir("IR", &body);
        self.trace.enter("prepare");
        let facts = dag::prepare(self.unit.module, self.target.lowering(), self.goal(), &mut body);
        self.record_ir("IR: prepared", &body);
        Ok((body, facts))
    }

    fn translate(&mut self, (body, facts): (Body, dag::LoopFacts)) -> Result<(Source, Builder<'a>), Diagnostic> {
        self.trace.enter("build DAG");
        let mut builder =
            Builder::new(self.target.lowering(), self.goal(), self.unit.addressing(), 3 * body.value_count());
        builder.may_fuse = !self.unit.options.forbids_fusing;
        if self.trace.watches_dag() {
            builder.note_rules();
        }
        let homes = dag::translate(&builder, self.unit.module, self.global, &body, &facts)?;
        self.inspect_dag(&builder, Legality::Nothing)?;
        Ok((Source { body, homes }, builder))
    }

    fn combine(&mut self, name: &'static str, builder: &Builder, stage: Stage) -> Result<(), Diagnostic> {
        if builder.goal() == Goal::CompileTime {
            return Ok(());
        }
        let promise = if stage == Stage::BeforeLegalization { Legality::Nothing } else { Legality::Operations };
        self.on_dag(name, builder, promise, |builder| dag::combine(builder, stage))
    }

    fn legalize(&mut self, builder: &Builder) -> Result<(), Diagnostic> {
        if builder.goal() != Goal::CompileTime {
            self.on_dag("legalize types", builder, Legality::Types, dag::legalize_types)?;
        }
        self.on_dag("legalize operations", builder, Legality::Operations, dag::legalize_operations)
    }

    fn select(&mut self, (source, builder): (Source, Builder)) -> Result<(Source, Function), Diagnostic> {
        self.trace.enter("select");
        self.trace.before_dag_phase(&builder, &names(self.unit));
        let (mut patterns, is_watched) = (Vec::new(), self.trace.watches_dag());
        let mut note = |node, pattern| patterns.extend(is_watched.then_some((node, pattern)));
        let mut function = dag::select(builder, &mut note).map_err(|message| self.error(message))?;
        function.frame.keeps_frame_pointer |= self.keeps_frame_pointer(&function);
        self.trace.patterns(&patterns);
        self.on_ssa("select", &mut function, |_| ())?;
        function.debugging = debug::request(self.unit.module, self.global, &source.body)?;
        Ok((source, function))
    }

    fn optimize(
        &mut self,
        passes: &[(&'static str, machine::Pass)],
        function: &mut Function,
    ) -> Result<(), Diagnostic> {
        let (target, aliases, optimizes) =
            (self.target.machine(), &self.unit.module.alias_tables, function.goal != Goal::CompileTime);
        for &(name, pass) in passes.iter().filter(|_| optimizes) {
            self.on_ssa(name, function, |function| pass(function, target, aliases))?;
        }
        Ok(())
    }

    fn allocate(&mut self, function: &mut Function) -> Result<(), Diagnostic> {
        let (target, verifies) = (self.target.machine(), self.unit.options.verifies);
        self.on_ssa("expand pseudo-instructions", function, |function| machine::insert_custom(function, target))?;
        self.on_code("allocate registers", function, |function| machine::allocate(function, target, verifies))
    }

    fn lay_out(&mut self, function: &mut Function) -> Result<(), Diagnostic> {
        let (target, aliases, optimizes) =
            (self.target.machine(), &self.unit.module.alias_tables, function.goal != Goal::CompileTime);
        let verifies = self.unit.options.verifies;
        let frame = self.on_code("build frame", function, |function| machine::frame(function, target))?;
        self.stack_use = StackUse::new(function, &frame, target);
        self.on_code("lay out blocks", function, |function| {
            machine::layout(function, target);
            if verifies { machine::verify_frame_steps(function) } else { Ok(()) }
        })?;
        for &(name, pass) in target.late_passes().iter().filter(|_| optimizes) {
            self.on_code(name, function, |function| {
                pass(function, target, aliases);
                Ok(())
            })?;
        }
        Ok(())
    }

    fn emit(&mut self, (Source { body, homes }, mut function): (Source, Function)) -> Result<Compiled, Diagnostic> {
        let (unit, function) = (self.unit, &mut function);
        self.trace.enter("packetize and emit");
        let mut emission =
            Emission::new(unit.output(), GlobalSymbol::new(self.global.index()), &unit.module.alias_tables);
        (emission.is_position_independent, emission.verifies) =
            (unit.target.settings.is_position_independent, unit.options.verifies);
        let chunk = self.target.emit(function, &emission).map_err(|error| {
            let offset = error.origin.map_or(0, |origin| body.origin(seldag_ir::Value::new(origin.index())).offset);
            unit.module.error_at(offset, format!("in inline assembly: {}", error.message))
        })?;
        if let Some(recording) = &mut self.trace.recording {
            recording.machine_code("packetize and emit", function, &names(unit));
            recording.packets(self.target.list_packets(function, &emission));
        }
        let debug_info = debug::describe_function(unit.module, self.global, &body, &homes, function, &chunk)?;
        let warnings = warnings::check(unit, self.global, &body, function, self.stack_use.bytes)?;
        Ok(Compiled { chunk, routines: called_routines(function), debug_info, stack_use: self.stack_use, warnings })
    }
}

impl<'a, 'options> Steps<'a, 'options> {
    fn new(unit: &'a Unit<'a>, global: Global, target: &'a dyn FunctionTarget, mut trace: Trace<'options>) -> Self {
        trace.begin_function(global, &unit.module.globals[global].name);
        Self { unit, global, target, trace, stack_use: StackUse::default() }
    }

    /// Runs `work`, turning a panic into an error that names the phase.
    pub(crate) fn guard<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T, Diagnostic>) -> Result<T, Diagnostic> {
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| work(self)));
        self.trace.settle(outcome)
    }

    pub(crate) fn end(self, compiled: Result<Compiled, Diagnostic>) -> Outcome<'options> {
        let compiled = compiled.map_err(|error| error.in_function(&self.unit.module.globals[self.global].name));
        Outcome { function: self.global, compiled, trace: self.trace }
    }

    fn goal(&self) -> Goal {
        let flags = self.unit.module.function(self.global).attributes.flags;
        if self.unit.options.opt_level == OptLevel::None || flags.contains(FunctionFlags::OPT_NONE) {
            Goal::CompileTime
        } else if flags.intersects(FunctionFlags::OPT_SIZE | FunctionFlags::MIN_SIZE) {
            Goal::Size
        } else {
            Goal::Speed
        }
    }

    fn keeps_frame_pointer(&self, function: &Function) -> bool {
        let attributes = &self.unit.module.function(self.global).attributes;
        let calls = || function.all_instructions().into_iter().any(|at| function.has(at, machine::Properties::CALL));
        !attributes.flags.contains(FunctionFlags::NAKED)
            && match (attributes.string("frame-pointer"), self.unit.options.frame_pointer) {
                (Some("all"), _) | (None, FramePointer::All) => true,
                (Some("non-leaf" | "non-leaf-no-reserve"), _) | (None, FramePointer::NonLeaf) => calls(),
                _ => false,
            }
    }

    fn record_ir(&mut self, title: &str, body: &Body) {
        self.trace.recording.iter_mut().for_each(|recording| recording.ir(title, self.unit.module, self.global, body));
    }

    fn on_dag(
        &mut self,
        name: &'static str,
        builder: &Builder,
        promise: Legality,
        phase: impl FnOnce(&Builder) -> Result<(), String>,
    ) -> Result<(), Diagnostic> {
        self.trace.enter(name);
        self.trace.before_dag_phase(builder, &names(self.unit));
        phase(builder).map_err(|message| self.error(message))?;
        self.inspect_dag(builder, promise)
    }

    fn inspect_dag(&mut self, builder: &Builder, promise: Legality) -> Result<(), Diagnostic> {
        self.trace.after_dag_phase(builder, &names(self.unit));
        match self.unit.options.verifies {
            true => dag::verify(builder, promise).map_err(|fault| self.trace.fault(&fault)),
            false => Ok(()),
        }
    }

    fn on_ssa(
        &mut self,
        name: &'static str,
        function: &mut Function,
        pass: impl FnOnce(&mut Function),
    ) -> Result<(), Diagnostic> {
        let verifies = self.unit.options.verifies;
        self.on_code(name, function, |function| {
            pass(function);
            if verifies { machine::verify(function) } else { Ok(()) }
        })
    }

    fn on_code<T>(
        &mut self,
        name: &'static str,
        function: &mut Function,
        pass: impl FnOnce(&mut Function) -> Result<T, machine::Error>,
    ) -> Result<T, Diagnostic> {
        self.trace.enter(name);
        let outcome = pass(function);
        self.trace.after_machine_pass(function, &names(self.unit));
        outcome.map_err(|error| match error {
            machine::Error::Fault(fault) => self.trace.fault(&fault),
            _ => self.error(error.to_string()),
        })
    }

    fn error(&self, message: String) -> Diagnostic {
        self.unit.module.error_at(self.unit.module.globals[self.global].offset, message)
    }
}

fn names<'a>(unit: &'a Unit) -> impl Fn(GlobalSymbol) -> String + 'a {
    |symbol| unit.module.globals[Global::new(symbol.index())].name.escape_ascii().to_string()
}
