//! Mutable variables, which become SSA values and phis without the user writing either.

use seldag_ir::{DebugValue, Type};

use super::build::Builder;
use super::debug_handles::SourceVariable;
use super::handles::{Block, Global, Value};
use super::module::{Module, Result};
use super::ssa::{PendingPhi, VariableData, Variables};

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
        variables.finish(self.body_mut(function));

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
