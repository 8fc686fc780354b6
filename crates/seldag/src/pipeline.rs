//! The steps that take one function from IR to code.

use seldag_base::Diagnostic;
use seldag_dag::{self as dag, Builder, Legality, Stage};
use seldag_emit::{Chunk, GlobalSymbol, Symbol};
use seldag_ir::{Body, FunctionFlags, Global};
use seldag_machine::{self as machine, Function, Goal};
use seldag_target::Emission;

use crate::compile::Unit;
use crate::debug::{self, FunctionInfo};
use crate::trace::Trace;
use crate::{FramePointer, OptLevel};

pub(crate) struct Compiled {
    pub(crate) chunk: Chunk,
    /// The built-in routines that it calls.
    pub(crate) routines: Vec<&'static str>,
    pub(crate) debug_info: Option<FunctionInfo>,
}

pub(crate) fn compile_function(
    unit: &Unit,
    global: Global,
    mut body: Body,
    trace: &mut Trace,
) -> Result<Compiled, Diagnostic> {
    let target = unit.target.for_function(global)?;
    let mut steps = Steps { unit, global, trace };
    let goal = steps.goal();
    let optimizes = goal != Goal::CompileTime;

    steps.record_ir("IR", &body);
    steps.trace.enter("prepare");
    let facts = dag::prepare(unit.module, target.lowering(), goal, &mut body);
    let builder = Builder::new(target.lowering(), goal, unit.addressing(), 3 * body.value_count());
    steps.record_ir("IR: prepared", &body);
    if steps.trace.watches_dag() {
        builder.note_rules();
    }
    steps.trace.enter("build DAG");
    let homes = dag::translate(&builder, unit.module, global, &body, &facts)?;
    steps.inspect_dag(&builder, Legality::Nothing)?;
    if optimizes {
        steps.on_dag("combine", &builder, Legality::Nothing, |builder| {
            dag::combine(builder, Stage::BeforeLegalization)
        })?;
        steps.on_dag("legalize types", &builder, Legality::Types, dag::legalize_types)?;
    }
    steps.on_dag("legalize operations", &builder, Legality::Operations, dag::legalize_operations)?;
    if optimizes {
        steps.on_dag("combine again", &builder, Legality::Operations, |builder| {
            dag::combine(builder, Stage::AfterLegalization)
        })?;
    }
    let function = &mut steps.select(builder)?;
    function.debugging = debug::request(unit.module, global, &body)?;

    for &(name, pass) in target.machine().early_passes().iter().chain(machine::PASSES).filter(|_| optimizes) {
        steps.on_ssa(name, function, |function| pass(function, target.machine(), &unit.module.alias_tables))?;
    }
    steps.on_ssa("expand pseudo-instructions", function, |function| {
        machine::insert_custom(function, target.machine())
    })?;
    steps.on_code("allocate registers", function, |function| {
        machine::allocate(function, target.machine(), unit.options.verifies)
    })?;
    steps.on_code("build frame", function, |function| machine::frame(function, target.machine()))?;
    steps.on_code("lay out blocks", function, |function| {
        machine::layout(function, target.machine());
        Ok(())
    })?;
    for &(name, pass) in target.machine().late_passes().iter().filter(|_| optimizes) {
        steps.on_code(name, function, |function| {
            pass(function, target.machine(), &unit.module.alias_tables);
            Ok(())
        })?;
    }
    steps.trace.enter("packetize and emit");
    let mut emission = Emission::new(unit.output(), GlobalSymbol::new(global.index()), &unit.module.alias_tables);
    (emission.is_position_independent, emission.verifies) =
        (unit.target.settings.is_position_independent, unit.options.verifies);
    let chunk = target.emit(function, &emission).map_err(|error| {
        let offset = error.origin.map_or(0, |origin| body.origin(seldag_ir::Value::new(origin.index())).offset);
        unit.module.error_at(offset, format!("in inline assembly: {}", error.message))
    })?;
    if let Some(recording) = &mut steps.trace.recording {
        recording.machine_code("packetize and emit", function, &names(unit));
        recording.packets(target.list_packets(function, &emission));
    }
    let debug_info = debug::describe_function(unit.module, global, &body, &homes, function, &chunk)?;
    Ok(Compiled { chunk, routines: called_routines(function), debug_info })
}

fn called_routines(function: &Function) -> Vec<&'static str> {
    let is_named =
        |&name: &&'static str| function.addresses.iter().any(|address| address.symbol == Symbol::Named(name.into()));
    dag::ROUTINES.iter().map(|routine| routine.name).filter(is_named).collect()
}

/// Runs each step under its name, then dumps and checks its result as the options ask.
struct Steps<'a, 'b> {
    unit: &'a Unit<'a>,
    global: Global,
    trace: &'a mut Trace<'b>,
}

impl Steps<'_, '_> {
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
        phase: fn(&Builder) -> Result<(), String>,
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

    fn select(&mut self, builder: Builder) -> Result<Function, Diagnostic> {
        self.trace.enter("select");
        self.trace.before_dag_phase(&builder, &names(self.unit));
        let (mut patterns, is_watched) = (Vec::new(), self.trace.watches_dag());
        let mut note = |node, pattern| patterns.extend(is_watched.then_some((node, pattern)));
        let mut function = dag::select(builder, &mut note).map_err(|message| self.error(message))?;
        function.frame.keeps_frame_pointer |= self.keeps_frame_pointer(&function);
        self.trace.patterns(&patterns);
        self.on_ssa("select", &mut function, |_| ())?;
        Ok(function)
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
