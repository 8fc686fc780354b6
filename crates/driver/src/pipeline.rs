//! Takes one function through its passes, and dumps and checks it after each as the options ask.

use std::cell::RefCell;

use seldag_base::{Diagnostic, Remarks, Topic, Verdict};
use seldag_dag::{self as dag, Builder, Legality, RuleLog};
use seldag_ir::{Body, FunctionFlags, Global};
use seldag_lower::debug::{self, FinishedFunction, FunctionInfo, Subject};
use seldag_lower::{self as lower, Homes, IrContext, LoopFacts, TranslateOptions};
use seldag_machine::{self as machine, Function, Goal, Pass};
use seldag_object::{Chunk, Code, GlobalSymbol, Symbol};
use seldag_target::{Emission, FunctionTarget, Output};

use crate::config::{FramePointer, OptLevel};
use crate::passes::{self, Work};
use crate::plan::{self, PassPlan};
use crate::record::ir_text;
use crate::stack_use::StackUse;
use crate::trace::{DumpForm, Trace};
use crate::unit::Unit;
use crate::{listing, remarks, warnings};

pub(crate) struct Compiled {
    pub(crate) chunk: Chunk,
    /// The built-in routines that it calls.
    pub(crate) routines: Vec<&'static str>,
    pub(crate) debug_info: Option<FunctionInfo>,
    pub(crate) stack_use: StackUse,
    pub(crate) warnings: Vec<Diagnostic>,
}

/// How far a function has come.
pub(crate) enum Progress {
    Compiled(Box<Compiled>),
    /// `-stop-after` has ended it early.
    Stopped,
    Suspended(Box<Suspended>),
}

/// A function that waits for the rest of its module, at the pass `outline`.
pub(crate) struct Suspended {
    pub(crate) function: Function,
    /// The passes from that one on.
    pub(crate) plan: PassPlan,
    pub(crate) body: Body,
    pub(crate) subject: Option<Subject>,
    pub(crate) homes: Homes,
    pub(crate) stack_use: StackUse,
}

/// Compiles the function `global`, whose code `read` gives.
///
/// `bisect_count` counts passes for `-opt-bisect-limit`. A panic becomes an error that names the
/// pass.
pub(crate) fn compile_function(
    unit: &Unit,
    global: Global,
    trace: &mut Trace,
    bisect_count: &mut u32,
    read: impl FnOnce() -> Result<Body, Diagnostic>,
) -> Result<Progress, Diagnostic> {
    let name = &unit.module.globals[global].name;
    trace.begin_function(global, name);
    let outcome = trace.guard(|trace| {
        let target = unit.target.for_function(global)?;
        let goal = goal(unit, global);
        let plan = PassPlan::new(target.machine(), goal, unit.config, name, bisect_count);
        trace.log(&plan.report);
        trace.enter("read and verify bodies");
        let mut body = read()?;
        if target.lowering().has_scalable_vectors() {
            unit.module.multiply_in_vscale(&mut body);
        } else {
            unit.module.multiply_out_vscale(global, &mut body)?;
        }
        let mut log = RuleLog::default();
        if trace.watches_dag() {
            log.keep_steps();
        }
        if unit.config.lists_firings {
            log.keep_firings();
        }
        let function = RefCell::new(Function::new(target.lowering().tables(), goal));
        // A built-in routine is not the user's code.
        if unit.config.remarks.wants_any()
            && !lower::ROUTINES.iter().any(|routine| routine.name.as_bytes() == &**name)
        {
            function.borrow_mut().remarks = Remarks::wanted();
        }
        let mut pipeline = Pipeline {
            unit,
            global,
            goal,
            target: &*target,
            plan: &plan,
            log: &log,
            function: &function,
            trace,
            subject: Subject::new(unit.module, global, &body)?,
            body,
            facts: LoopFacts::default(),
            homes: Homes::default(),
            legality: Legality::Nothing,
            stack_use: StackUse::default(),
        };
        pipeline.record_ir("IR");
        let progress = pipeline.run(FunctionState::Ir);
        trace.firings(log.take_firings());
        progress
    });
    outcome.map_err(|error| error.in_function(name))
}

/// Runs the remaining passes of the function `global`.
pub(crate) fn resume_function(
    unit: &Unit,
    global: Global,
    trace: &mut Trace,
    suspended: Suspended,
) -> Result<Progress, Diagnostic> {
    let Suspended { function, plan, body, subject, homes, stack_use } = suspended;
    let name = &unit.module.globals[global].name;
    trace.begin_function(global, name);
    let outcome = trace.guard(|trace| {
        let pipeline = Pipeline {
            unit,
            global,
            goal: function.goal,
            target: &*unit.target.for_function(global)?,
            plan: &plan,
            log: &RuleLog::default(),
            function: &RefCell::new(Function::new(function.tables, function.goal)),
            trace,
            body,
            subject,
            facts: LoopFacts::default(),
            homes,
            legality: Legality::Nothing,
            stack_use,
        };
        pipeline.run(FunctionState::Machine(Box::new(function)))
    });
    outcome.map_err(|error| error.in_function(name))
}

fn goal(unit: &Unit, global: Global) -> Goal {
    let flags = unit.module.function(global).attributes.flags;
    if unit.config.opt_level == OptLevel::None || flags.contains(FunctionFlags::OPT_NONE) {
        Goal::CompileTime
    } else if flags.intersects(FunctionFlags::OPT_SIZE | FunctionFlags::MIN_SIZE) {
        Goal::Size
    } else {
        Goal::Speed
    }
}

/// The form that the function has between two passes.
enum FunctionState<'a> {
    /// It is [`Pipeline::body`].
    Ir,
    Dag(Box<Builder<'a>>),
    Machine(Box<Function>),
    Emitted(Box<Function>, Box<Compiled>),
}

struct Pipeline<'a, 'config> {
    unit: &'a Unit<'a>,
    global: Global,
    goal: Goal,
    target: &'a dyn FunctionTarget,
    plan: &'a PassPlan,
    log: &'a RuleLog,
    /// The machine function until selection has filled it. The DAG names its blocks and slots.
    function: &'a RefCell<Function>,
    trace: &'a mut Trace<'config>,
    /// It stays to the end, for diagnostics and debug information.
    body: Body,
    /// Given if the function has debug information.
    subject: Option<Subject>,
    facts: LoopFacts,
    homes: Homes,
    /// How much of the DAG is legal by now.
    legality: Legality,
    /// Known once the frame is built.
    stack_use: StackUse,
}

impl<'a> Pipeline<'a, '_> {
    fn run(mut self, mut state: FunctionState<'a>) -> Result<Progress, Diagnostic> {
        if self.trace.compares_dumps() {
            self.trace.start_from(self.text(&state)?.1);
        }
        for (position, pass) in self.plan.passes.iter().enumerate() {
            if matches!(pass.work, Work::WithinNext) {
                continue;
            }
            if plan::stops_before(pass.name, self.target.machine(), self.unit.config) {
                break;
            }
            // A resumed function starts with this pass.
            if matches!(pass.work, Work::Outline) && position > 0 && self.may_outline(&state) {
                return Ok(self.suspend(state, position));
            }
            self.trace.enter(pass.name);
            state = self.run_pass(pass, state)?;
            self.dump(&state)?;
            self.verify(pass.work, &state).map_err(|fault| self.trace.fault(&fault))?;
        }
        if self.unit.config.last_pass.is_some() {
            self.trace.stop_with(&self.text(&state)?.1);
            return Ok(Progress::Stopped);
        }
        let FunctionState::Emitted(_, compiled) = state else {
            unreachable!("emission is required")
        };
        Ok(Progress::Compiled(compiled))
    }

    /// Outlined code lies in the ordinary section and is kept for all its callers. Inline assembly
    /// must be emitted in the order of the input, and a recording shows one function alone.
    fn may_outline(&self, state: &FunctionState) -> bool {
        let global = &self.unit.module.globals[self.global];
        let attributes = &self.unit.module.function(self.global).attributes;
        self.target.machine().outlining().is_some()
            && attributes.flags.contains(FunctionFlags::MIN_SIZE)
            && attributes.string("nooutline").is_none()
            && attributes.string("implicit-section-name").is_none()
            && global.section.is_none()
            && global.comdat.is_none()
            && global.partition.is_none()
            && matches!(state, FunctionState::Machine(function) if function.assemblies.is_empty())
            && self.trace.recording.is_none()
    }

    /// Stops before the pass at `position` of the plan.
    fn suspend(self, state: FunctionState, position: usize) -> Progress {
        let FunctionState::Machine(function) = state else { unreachable!("it has been selected") };
        Progress::Suspended(Box::new(Suspended {
            function: *function,
            plan: self.plan.from(position),
            body: self.body,
            subject: self.subject,
            homes: self.homes,
            stack_use: self.stack_use,
        }))
    }

    fn run_pass(
        &mut self,
        pass: &Pass<Work>,
        mut state: FunctionState<'a>,
    ) -> Result<FunctionState<'a>, Diagnostic> {
        let module = self.unit.module;
        let target = self.target.machine();
        let lowering = self.target.lowering();
        let context =
            IrContext { module, function: self.global, target: lowering, goal: self.goal };
        match (pass.work, &mut state) {
            (Work::Ir(reshape), FunctionState::Ir) => reshape(context, &mut self.body),
            (Work::PrepareLoops, FunctionState::Ir) => {
                let remarks = &mut self.function.borrow_mut().remarks;
                self.facts = lower::optimize_loops(context, &mut self.body, remarks);
            }
            (Work::Translate, FunctionState::Ir) => {
                return Ok(FunctionState::Dag(self.translate()?));
            }
            (Work::DagIf(pays, ..), FunctionState::Dag(builder)) if !pays(builder) => {
                self.trace.before_dag_pass(builder, &names(self.unit));
            }
            (
                Work::Dag(rebuild, legality) | Work::DagIf(_, rebuild, legality),
                FunctionState::Dag(builder),
            ) => {
                self.legality = legality;
                self.trace.before_dag_pass(builder, &names(self.unit));
                rebuild(builder, self.log).map_err(|message| self.error(message))?;
            }
            (
                Work::Ssa(transform) | Work::Allocated(transform),
                FunctionState::Machine(function),
            ) => {
                transform(function, target, &module.alias_tables);
            }
            (Work::Allocate, FunctionState::Machine(function)) => {
                if let Some(recording) = &mut self.trace.recording {
                    recording.machine_code("optimised", function, &names(self.unit));
                }
                let outcome = machine::allocate(function, target, self.unit.config.verifies);
                outcome.map_err(|error| self.machine_error(error))?;
                if function.remarks.are_wanted() {
                    self.keep_remarks(&mut function.remarks);
                }
            }
            (Work::Slots(rearrange), FunctionState::Machine(function)) => rearrange(function),
            (Work::BuildFrame, FunctionState::Machine(function)) => {
                function.frame.may_shrink_wrap = self.plan.has(passes::SHRINK_WRAP);
                let frame =
                    machine::frame(function, target).map_err(|error| self.machine_error(error))?;
                self.stack_use = StackUse::new(function, &frame, target);
            }
            (Work::Layout(rearrange), FunctionState::Machine(function)) => {
                // A single block has nothing to rearrange.
                if function.layout.len() > 1 {
                    rearrange(function, target);
                }
            }
            // The work is done for the whole module, in `outline.rs`.
            (Work::Outline, _) => {}
            _ => return self.consume(pass, state),
        }
        Ok(state)
    }

    /// Runs a pass that turns the function into its next form.
    fn consume(
        &mut self,
        pass: &Pass<Work>,
        state: FunctionState<'a>,
    ) -> Result<FunctionState<'a>, Diagnostic> {
        match (pass.work, state) {
            (Work::Select, FunctionState::Dag(builder)) => {
                Ok(FunctionState::Machine(Box::new(self.select(*builder)?)))
            }
            (Work::Emit, FunctionState::Machine(mut function)) => {
                let compiled = self.emit(&mut function)?;
                Ok(FunctionState::Emitted(function, Box::new(compiled)))
            }
            _ => unreachable!("the pass `{}` is out of place in the table", pass.name),
        }
    }

    fn translate(&mut self) -> Result<Box<Builder<'a>>, Diagnostic> {
        self.record_ir("IR: prepared");
        let byte_order = lower::byte_order(self.unit.module);
        let builder =
            Builder::new(self.target.lowering(), self.function, byte_order, self.unit.relocation());
        let options = TranslateOptions {
            small_data: self.unit.small_data(),
            may_fuse: !self.unit.config.forbids_fusing,
            may_share_slots: self.plan.has(passes::SHARE_SLOTS),
            will_combine: self.plan.has(passes::COMBINE),
        };
        self.homes = lower::translate(
            &builder,
            self.unit.module,
            self.global,
            &self.body,
            &self.facts,
            options,
        )?;
        Ok(Box::new(builder))
    }

    fn select(&mut self, builder: Builder) -> Result<Function, Diagnostic> {
        self.trace.before_dag_pass(&builder, &names(self.unit));
        dag::select(&builder, self.log).map_err(|message| self.error(message))?;
        let mut function = self.function.replace(Function::new(builder.target.tables(), self.goal));
        self.trace.patterns(self.log.take_coverings());
        function.frame.keeps_frame_pointer |= self.keeps_frame_pointer(&function);
        if let Some(subject) = &self.subject {
            debug::request(subject, &self.body, builder.take_watched(), &mut function);
        }
        if let Some(recording) = &mut self.trace.recording {
            recording.machine_code("selected", &mut function, &names(self.unit));
        }
        Ok(function)
    }

    /// Takes what the passes have said, and speaks for those that have not run.
    fn keep_remarks(&mut self, said: &mut Remarks<machine::Origin>) {
        let reason = match self.goal {
            Goal::CompileTime => "the function is not optimised",
            Goal::Size => "the function is optimised for size, or a pass is turned off",
            _ => "a pass is turned off",
        };
        if self.body.cfg().has_cycle() {
            if !self.plan.has("prepare") || !self.plan.has("hardware-loops") {
                let text = format!("no loop is a hardware loop: {reason}");
                said.add(Topic::HardwareLoops, Verdict::Missed, None, text);
            }
            if !self.plan.has("pipeline") {
                let text = format!("no loop is pipelined: {reason}");
                said.add(Topic::Pipeline, Verdict::Missed, None, text);
            }
        }
        if self.goal == Goal::CompileTime {
            let text = format!("values are spilled between blocks: {reason}");
            said.add(Topic::Regalloc, Verdict::Missed, None, text);
        }
        let module = self.unit.module;
        for remark in said.take() {
            let named = remarks::name_instructions(module, &self.body, remark);
            self.trace.remark(module, self.global, named);
        }
    }

    fn keeps_frame_pointer(&self, function: &Function) -> bool {
        let attributes = &self.unit.module.function(self.global).attributes;
        if attributes.flags.contains(FunctionFlags::NAKED) {
            return false;
        }
        match (attributes.string("frame-pointer"), self.unit.config.frame_pointer) {
            (Some("all"), _) | (None, FramePointer::All) => true,
            (Some("non-leaf" | "non-leaf-no-reserve"), _) | (None, FramePointer::NonLeaf) => {
                function
                    .all_instructions()
                    .into_iter()
                    .any(|at| function.has(at, machine::Properties::CALL))
            }
            _ => false,
        }
    }

    fn emission(&self, output: Output<'a>) -> Emission<'a> {
        let unit = self.unit;
        let mut emission = Emission::new(
            output,
            GlobalSymbol::new(self.global.index()),
            &unit.module.alias_tables,
        );
        emission.is_position_independent = unit.target.settings.is_position_independent;
        emission.packetizes = self.plan.has(passes::PACKETIZE);
        emission.verifies = unit.config.verifies;
        emission.assembly = Some(&unit.assembly);
        emission
    }

    fn chunk(&self, function: &Function, output: Output<'a>) -> Result<Chunk, Diagnostic> {
        self.target.emit(function, &self.emission(output)).map_err(|error| {
            let instruction = error.origin.map(|origin| seldag_ir::Value::new(origin.index()));
            let offset = instruction.map_or(0, |instruction| self.body.origin(instruction).offset);
            self.unit.module.error_at(offset, format!("in inline assembly: {}", error.message))
        })
    }

    fn emit(&mut self, function: &mut Function) -> Result<Compiled, Diagnostic> {
        let unit = self.unit;
        let chunk = self.chunk(function, unit.output())?;
        if self.trace.recording.is_some() {
            self.record_code(function)?;
        }
        let finished = self.subject.as_ref().map(|subject| FinishedFunction {
            global: self.global,
            body: &self.body,
            subject,
            homes: &self.homes,
            function,
            target: self.target.machine(),
            address_bits: self.target.lowering().pointer_type().bits(),
            chunk: &chunk,
        });
        let debug_info = match finished {
            Some(finished) => debug::describe_function(unit.module, finished)?,
            None => None,
        };
        let warnings =
            warnings::check(unit, self.global, &self.body, function, self.stack_use.bytes)?;
        Ok(Compiled {
            chunk,
            routines: called_routines(function),
            debug_info,
            stack_use: self.stack_use,
            warnings,
        })
    }

    /// Shows the function after the current pass, if anyone has asked.
    fn dump(&mut self, state: &FunctionState) -> Result<(), Diagnostic> {
        if let FunctionState::Dag(builder) = state {
            self.trace.after_dag_pass(builder, self.log, &names(self.unit));
        }
        if self.trace.is_dumping() {
            let (form, text) = self.text(state)?;
            self.trace.after_pass(form, text);
        }
        Ok(())
    }

    fn text(&self, state: &FunctionState) -> Result<(DumpForm, String), Diagnostic> {
        let names = names(self.unit);
        Ok(match state {
            FunctionState::Ir => (DumpForm::Ir, ir_text(self.unit.module, &self.body)),
            FunctionState::Dag(builder) => (DumpForm::Dag, builder.display(&names).to_string()),
            FunctionState::Machine(function) => {
                (DumpForm::Machine, function.display(&names).to_string())
            }
            FunctionState::Emitted(function, _) => {
                let chunk = self.chunk(function, Output::Text(self.unit.symbols))?;
                let Code::Text(text) = chunk.code else {
                    unreachable!("the target was asked for text")
                };
                (DumpForm::Assembly, String::from_utf8_lossy(&text).into_owned())
            }
        })
    }

    fn verify(&self, work: Work, state: &FunctionState) -> Result<(), String> {
        if !self.unit.config.verifies {
            return Ok(());
        }
        let outcome = match (work, state) {
            (_, FunctionState::Dag(builder)) => return dag::verify(builder, self.legality),
            (Work::Select | Work::Ssa(_), FunctionState::Machine(function)) => {
                machine::verify(function)
            }
            (
                Work::BuildFrame | Work::Layout(_) | Work::Allocated(_),
                FunctionState::Machine(function),
            ) => machine::verify_frame_steps(function),
            // The allocator and the emitter check their own work.
            _ => Ok(()),
        };
        outcome.map_err(|error| match error {
            machine::Error::Fault(fault) => fault,
            other => other.to_string(),
        })
    }

    fn record_code(&mut self, function: &mut Function) -> Result<(), Diagnostic> {
        let unit = self.unit;
        let emission = self.emission(unit.output());
        let packets = self.target.list_packets(function, &emission);
        let labelled = self.chunk(&listing::labelled(function), unit.output())?;
        let lines = listing::lines(function, &labelled, unit.symbols, emission.symbol);
        if let Some(recording) = &mut self.trace.recording {
            recording.machine_code("allocated", function, &names(unit));
            recording.final_code(packets, lines);
        }
        Ok(())
    }

    fn record_ir(&mut self, title: &str) {
        if let Some(recording) = &mut self.trace.recording {
            recording.ir(title, self.unit.module, self.global, &self.body);
        }
    }

    fn machine_error(&self, error: machine::Error) -> Diagnostic {
        match error {
            machine::Error::Fault(fault) => self.trace.fault(&fault),
            _ => self.error(error.to_string()),
        }
    }

    fn error(&self, message: String) -> Diagnostic {
        self.unit.module.error_at(self.unit.module.globals[self.global].offset, message)
    }
}

fn called_routines(function: &Function) -> Vec<&'static str> {
    let mut called = Vec::new();
    for routine in lower::ROUTINES {
        let symbol = Symbol::Named(routine.name.into());
        if function.addresses.iter().any(|address| address.symbol == symbol) {
            called.push(routine.name);
        }
    }
    called
}

fn names<'a>(unit: &'a Unit) -> impl Fn(GlobalSymbol) -> String + 'a {
    |symbol| unit.module.globals[Global::new(symbol.index())].name.escape_ascii().to_string()
}
