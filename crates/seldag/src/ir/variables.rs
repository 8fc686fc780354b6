//! Mutable variables, which become SSA values and phis without the user writing either.
//!
//! ```text
//! entry:  set n, 0                          entry:
//! loop:   %0 = get n                        loop:   %n = phi [0, %entry], [%1, %loop]
//!         %1 = add %0, 1;  set n, %1                %1 = add %n, 1
//! ```
//!
//! This is the algorithm of Braun and others, "Simple and Efficient Construction of Static Single
//! Assignment Form" (2013), with every block sealed at the end, so that the user need not say when
//! all the edges into a block are known. A read that its own block cannot answer gives a phi at
//! once. Finishing finds the inputs of the phis, and drops those that merge only one value.
//!
//! A variable costs time in each block between a read and the writes that reach it.

use rustc_hash::FxHashMap;
use seldag_base::{Cfg, IndexVec, Lists};
use seldag_ir::{Body, DebugValue, Kind, Type};

use super::build::Builder;
use super::debug::SourceVariable;
use super::handles::{Block, Global, Value};
use super::module::{Module, Result};

/// A mutable variable of some function. It has no address, and starts as zero.
///
/// ```
/// use seldag::ir::{BinaryOp, IntPredicate, Module, Position, Type};
///
/// let mut module = Module::new("double", &seldag::Options::new().with_triple("hexagon"))?;
/// let function = module.add_function("above", module.function_type(Type::I32, &[Type::I32])?)?;
/// let entry = module.add_block(function)?;
/// let limit = module.parameters(function)[0];
/// let mut b = module.builder(Position::End(entry))?;
/// let [again, done] = [b.add_block("again")?, b.add_block("done")?];
///
/// let power = b.declare_variable("power", Type::I32)?;
/// let one = b.integer(Type::I32, 1)?;
/// b.set(power, one)?;
/// b.jump(again)?;
///
/// b.move_to(Position::End(again))?;
/// let old = b.get(power)?;
/// let new = b.binary(BinaryOp::Add, old, old)?;
/// b.set(power, new)?;
/// let is_above = b.compare(IntPredicate::Ugt, new, limit)?;
/// b.branch(is_above, done, again)?;
///
/// b.move_to(Position::End(done))?;
/// let result = b.get(power)?;
/// b.ret(Some(result))?;
/// module.finish_variables(function)?;
/// assert!(module.print()?.contains("%power = phi i32 [ 1, %1 ], [ %2, %again ]"));
/// # Ok::<(), seldag::Diagnostic>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Variable {
    function: Global,
    /// Unique in the module, so that one that has been finished is never taken for a newer one.
    number: usize,
}

#[derive(Clone)]
struct VariableData {
    name: Box<str>,
    ty: Type,
    source: Option<SourceVariable>,
}

/// A phi that stands for a variable at the start of a block, and is not in that block yet.
#[derive(Clone, Copy)]
struct PendingPhi {
    phi: seldag_ir::Value,
    variable: usize,
    block: seldag_ir::Block,
}

/// The variables of a function that is being built.
#[derive(Clone, Default)]
pub(super) struct Variables {
    declared: FxHashMap<usize, VariableData>,
    /// The value of a variable at the end of a block, as far as that has been built.
    latest: FxHashMap<(usize, seldag_ir::Block), seldag_ir::Value>,
    phis: Vec<PendingPhi>,
}

/// Variables. They are read and written at the end of a block, or just before its terminator.
impl Builder<'_> {
    /// A new variable, whose phis get its name. The function then needs
    /// [`finish_variables`](Module::finish_variables).
    pub fn declare_variable(&mut self, name: &str, ty: Type) -> Result<Variable> {
        let function = self.function();
        self.module.check_name(function, name)?;
        let ty = self.module.sized(ty).map_err(|error| self.blame(error))?;
        // The names that its phis have for now are not to count as taken.
        self.module.taken_names(function);
        let number = self.module.variable_count;
        self.module.variable_count += 1;
        let variables = self.module.variables.entry(function).or_default();
        variables.declared.insert(number, VariableData { name: name.into(), ty, source: None });
        Ok(Variable { function, number })
    }

    /// Shows a variable to a debugger as `source`, from its next [`set`](Self::set) on.
    pub fn describe_variable(&mut self, variable: Variable, source: SourceVariable) -> Result {
        self.variable(variable)?;
        self.check_source_variable(source)?;
        self.variables().declared.entry(variable.number).and_modify(|it| it.source = Some(source));
        Ok(())
    }

    /// The value that a variable has here. It is for use until the variables are finished.
    pub fn get(&mut self, variable: Variable) -> Result<Value> {
        self.variable(variable)?;
        let Block { function, block } = self.block();
        self.module.surveys[function.0].take();
        let variables = self.module.variables.get_mut(&function).expect("it has one");
        let body = self.module.ir.held_body_mut(function.0).expect("it has a block");
        let value = match variables.latest.get(&(variable.number, block)) {
            Some(&value) => value,
            None => variables.add_phi(body, variable.number, block),
        };
        Ok(Value { function, value })
    }

    /// Gives a variable a new value.
    pub fn set(&mut self, variable: Variable, value: Value) -> Result {
        let &VariableData { ty, source, .. } = self.variable(variable)?;
        self.check_operand((value, ty))?;
        if let Some(source) = source {
            self.describe_value(source, value)?;
        }
        let block = self.block().block;
        self.variables().latest.insert((variable.number, block), value.value);
        Ok(())
    }

    /// Checks that it can be used here.
    fn variable(&self, variable: Variable) -> Result<&VariableData> {
        if !self.is_at_end() && !self.is_before_terminator() {
            return Err(self.error("a variable can only be used at the end of a block"));
        }
        let variables = self.module.variables.get(&self.function());
        variables.and_then(|it| it.declared.get(&variable.number)).ok_or_else(|| {
            let home = self.module.global_name(variable.function);
            self.error(format!("this variable of `@{home}` is finished, or is not this function's"))
        })
    }

    fn variables(&mut self) -> &mut Variables {
        self.module.variables.entry(self.function()).or_default()
    }
}

/// Variables.
impl Module {
    /// Makes the phis for the variables of a function, all of whose blocks have ended. The
    /// variables cannot be used afterwards.
    pub fn finish_variables(&mut self, function: Global) -> Result {
        if let Some(open) = self.blocks(function).find(|&block| !self.has_ended(block)) {
            let error = self.error(function, "a block must end in its one terminator");
            return Err(error.in_block(self.block_name(open)));
        }
        let Some(mut variables) = self.variables.remove(&function) else { return Ok(()) };
        let body = self.body_mut(function);
        let cfg = body.cfg();
        variables.find_inputs(body, &cfg);
        let replacements = variables.find_trivial_phis(body, &cfg);
        variables.place_phis(body);
        replace_values(body, &replacements);

        let mut records = Vec::new();
        for &PendingPhi { phi, variable, block } in &variables.phis {
            let data = &variables.declared[&variable];
            self.set_name(Value { function, value: phi }, &data.name)?;
            if let Some(source) = data.source {
                let body = self.body(function);
                let first = body.instructions(block)[body.phis(block).len()];
                records.push(source.value_record(DebugValue::Local(phi), first));
            }
        }
        // Any other record at the start of a block says what happens later.
        self.body_mut(function).debug_records_mut().splice(..0, records);
        Ok(())
    }

    /// An error if a function still has variables.
    pub(super) fn check_finished(&self) -> Result {
        match self.variables.keys().min_by_key(|function| function.0) {
            Some(&function) => {
                Err(self.error(function, "its variables need `finish_variables` first"))
            }
            None => Ok(()),
        }
    }
}

/// For each phi that is dropped, the value that takes its place.
type Replacements = IndexVec<seldag_ir::Value, Option<seldag_ir::Value>>;

impl Variables {
    fn add_phi(
        &mut self,
        body: &mut Body,
        variable: usize,
        block: seldag_ir::Block,
    ) -> seldag_ir::Value {
        let phi = body.create(Kind::Phi, self.declared[&variable].ty, &[]);
        body.reserve_block(phi, block);
        // This is for errors. One that is kept gets a name of its own.
        body.name_value(phi, self.declared[&variable].name.as_bytes().into());
        self.phis.push(PendingPhi { phi, variable, block });
        self.latest.insert((variable, block), phi);
        phi
    }

    /// Gives each phi a value for each edge. That may add phis, which are reached in their turn.
    fn find_inputs(&mut self, body: &mut Body, cfg: &Cfg<seldag_ir::Block>) {
        let mut edges = Vec::new();
        for from in body.blocks() {
            edges.extend(body.successors(from).iter().map(|&to| (to, from)));
        }
        let predecessors = Lists::group(body.block_count(), &edges);
        let mut next = 0;
        while let Some(&PendingPhi { phi, variable, block }) = self.phis.get(next) {
            next += 1;
            let mut inputs = Vec::new();
            for &from in &predecessors[block] {
                inputs.push(self.value_after(body, cfg, variable, from));
            }
            body.rewrite(phi, Kind::Phi, &inputs);
            body.set_targets(phi, &predecessors[block]);
        }
    }

    /// The value of a variable at the end of a block.
    fn value_after(
        &mut self,
        body: &mut Body,
        cfg: &Cfg<seldag_ir::Block>,
        variable: usize,
        mut block: seldag_ir::Block,
    ) -> seldag_ir::Value {
        let mut passed = Vec::new();
        let value = loop {
            if let Some(&value) = self.latest.get(&(variable, block)) {
                break value;
            }
            match *cfg.predecessors(block) {
                // Such blocks may form a circle that nothing enters.
                _ if !cfg.is_reachable(block) => break body.zero(self.declared[&variable].ty),
                [only] => passed.push(std::mem::replace(&mut block, only)),
                _ => break self.add_phi(body, variable, block),
            }
        };
        self.latest.extend(passed.into_iter().map(|block| ((variable, block), value)));
        value
    }

    /// Finds the phis that merge at most one value besides their own. Dropping one can make others
    /// so. In reverse postorder that takes about one round for each level of loops.
    fn find_trivial_phis(&mut self, body: &mut Body, cfg: &Cfg<seldag_ir::Block>) -> Replacements {
        let position = |block| if cfg.is_reachable(block) { cfg.position(block) } else { 0 };
        self.phis.sort_by_key(|pending| position(pending.block));
        let mut replacements = IndexVec::filled(None, body.value_count());
        loop {
            let count = self.phis.len();
            for PendingPhi { phi, variable, block } in std::mem::take(&mut self.phis) {
                let mut inputs = body
                    .incoming(phi)
                    .filter(|&(from, _)| cfg.is_reachable(from))
                    .map(|(_, input)| resolve(&replacements, input))
                    .filter(|&input| input != phi);
                let first = inputs.next();
                if inputs.any(|input| Some(input) != first) {
                    self.phis.push(PendingPhi { phi, variable, block });
                    continue;
                }
                drop(inputs);
                let ty = body.ty(phi);
                replacements[phi] = Some(first.unwrap_or_else(|| body.zero(ty)));
                body.leave_block(phi);
            }
            if self.phis.len() == count {
                return replacements;
            }
        }
    }

    fn place_phis(&self, body: &mut Body) {
        let pairs: Vec<_> = self.phis.iter().map(|pending| (pending.block, pending.phi)).collect();
        let phis = Lists::group(body.block_count(), &pairs);
        for block in body.blocks().filter(|&block| !phis[block].is_empty()) {
            let instructions = [&phis[block], body.instructions(block)].concat();
            body.set_instructions(block, instructions);
        }
    }
}

fn resolve(replacements: &Replacements, mut value: seldag_ir::Value) -> seldag_ir::Value {
    while let Some(&Some(replacement)) = replacements.get(value) {
        value = replacement;
    }
    value
}

fn replace_values(body: &mut Body, replacements: &Replacements) {
    for block in body.blocks() {
        for position in 0..body.instructions(block).len() {
            let instruction = body.instructions(block)[position];
            for operand in body.operands_mut(instruction) {
                *operand = resolve(replacements, *operand);
            }
        }
    }
    let mut records = std::mem::take(body.debug_records_mut());
    for operand in records.iter_mut().flat_map(|record| &mut record.values) {
        if let DebugValue::Local(value) = *operand {
            *operand = super::debug::debug_value(body, resolve(replacements, value));
        }
    }
    *body.debug_records_mut() = records;
}
