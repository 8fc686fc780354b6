//! Attributes, calling conventions, and the flags of instructions.
//!
//! A direct call holds its callee's attributes as well as its own. So changing a function that is
//! already in use searches the module for its calls, and changing a new one takes constant time.

use std::sync::Arc;

use seldag_ir::{
    CallSite, Convention, Flags, FunctionAttributes, GlobalKind, Kind, ParameterAttributes,
    TailCall, Type,
};

use super::handles::{Global, Value};
use super::module::{Module, Result};

/// What attributes are given to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Subject {
    /// A function as a whole, or a variable.
    Global(Global),
    /// The result of a function.
    Result(Global),
    /// The parameter of a function at this position.
    Parameter(Global, usize),
    /// A call as a whole.
    Call(Value),
    /// The result of a call.
    CallResult(Value),
    /// The argument of a call at this position.
    Argument(Value, usize),
}

impl Subject {
    fn is_result(self) -> bool {
        matches!(self, Self::Result(_) | Self::CallResult(_))
    }
}

/// Attributes.
impl Module {
    /// Adds attributes, which are spelt as in IR. As when IR is read, those that only an optimiser
    /// heeds are dropped.
    ///
    /// ```
    /// # use seldag::{Options, ir::{Module, Subject, Type}};
    /// let mut module = Module::new("a", &Options::new().with_triple("hexagon"))?;
    /// let f = module.add_function("f", module.function_type(Type::VOID, &[Type::PTR])?)?;
    /// module.add_attributes(Subject::Global(f), r#"nounwind "frame-pointer"="all""#)?;
    /// module.add_attributes(Subject::Parameter(f, 0), "noalias align 8")?;
    /// assert!(module.add_attributes(Subject::Parameter(f, 0), "signext").is_err());
    /// # Ok::<(), seldag::Diagnostic>(())
    /// ```
    pub fn add_attributes(&mut self, subject: Subject, text: &str) -> Result {
        let types = &self.ir.types;
        match subject {
            Subject::Global(global) => self.add_global_attributes(global, text),
            Subject::Call(call) => {
                let added = FunctionAttributes::default().with_text(types, text)?;
                let signature = self.call_site_mut(call)?.signature;
                FunctionAttributes::check_text(&self.ir.types, text, signature)?;
                let site = self.call_site_mut(call)?;
                site.flags |= added.flags;
                if !added.strings.is_empty() {
                    let strings = Arc::make_mut(site.strings.get_or_insert_default());
                    strings.extend_from_slice(&added.strings);
                }
                Ok(())
            }
            _ => {
                let ty = self.subject_type(subject)?;
                let added = ParameterAttributes::from_text(types, text, ty, subject.is_result())?;
                self.add_to_value(subject, added)
            }
        }
    }

    /// Adds `byval`, `sret`, `byref` or `elementtype`, with its type.
    pub fn add_type_attribute(&mut self, subject: Subject, name: &str, ty: Type) -> Result {
        let added = ParameterAttributes::with_type(name, self.checked(ty)?);
        self.add_to_value(subject, added.map_err(|message| self.ir.error_at(0, message))?)
    }

    /// Sets the calling convention of a function, and of its direct calls.
    pub fn set_convention(&mut self, function: Global, convention: Convention) -> Result {
        self.function_mut(function)?.convention = convention;
        self.update_calls(function, |site| site.convention = convention);
        Ok(())
    }

    /// Sets the calling convention of one call, such as one through a pointer.
    pub fn set_call_convention(&mut self, call: Value, convention: Convention) -> Result {
        self.call_site_mut(call)?.convention = convention;
        Ok(())
    }

    /// Says whether a call may, must or must not reuse its caller's frame.
    pub fn set_tail_call(&mut self, call: Value, tail: TailCall) -> Result {
        if self.body(call.function).kind(call.value).is_terminator() {
            let message = format!("`{}` is not a plain call", self.text(call));
            return Err(self.error(call.function, message));
        }
        self.call_site_mut(call)?.tail = tail;
        Ok(())
    }

    /// Sets what an instruction promises, such as `nsw`, `inbounds` or `fast`.
    pub fn set_flags(&mut self, instruction: Value, mut flags: Flags) -> Result {
        let Value { function, value } = instruction;
        let body = self.body(function);
        let allowed = self.ir.types.allowed_flags(body, value);
        if self.block_of(instruction).is_none() || !allowed.contains(flags) {
            let message = format!("`{}` cannot have {flags:?}", self.text(instruction));
            return Err(self.error(function, message));
        }
        if flags.contains(Flags::IN_BOUNDS) {
            flags |= Flags::NO_SIGNED_WRAP;
        }
        self.body_mut(function).set_flags(value, flags);
        Ok(())
    }

    /// Says how often each successor of a terminator, or each side of a select, is taken.
    pub fn set_branch_weights(&mut self, instruction: Value, weights: &[u32]) -> Result {
        let Value { function, value } = instruction;
        let ways = match self.body(function).kind(value) {
            Kind::Select if self.block_of(instruction).is_some() => 2,
            kind if kind.is_terminator() => self.targets(instruction).len(),
            _ => 0,
        };
        if ways < 2 || ways != weights.len() {
            let text = self.text(instruction);
            let message = format!("`{text}` does not choose among {} ways", weights.len());
            return Err(self.error(function, message));
        }
        self.body_mut(function).set_branch_weights(value, weights);
        Ok(())
    }

    fn add_global_attributes(&mut self, global: Global, text: &str) -> Result {
        let data = &self.ir.globals[global.0];
        if let GlobalKind::Variable { .. } = data.kind {
            let strings = data.strings.clone().unwrap_or_default();
            let old = FunctionAttributes { strings, ..Default::default() };
            let new = old.with_text(&self.ir.types, text)?;
            if !new.flags.is_empty() {
                return Err(self.ir.error_at(0, "a variable takes only string attributes"));
            }
            self.ir.globals[global.0].strings = Some(new.strings);
            return Ok(());
        }
        let old = self.function_mut(global)?.attributes.clone();
        let new = old.with_text(&self.ir.types, text)?;
        FunctionAttributes::check_text(&self.ir.types, text, self.global_type(global))?;
        let flags = new.flags;
        self.function_mut(global)?.attributes = new;
        self.update_calls(global, |site| site.flags |= flags);
        Ok(())
    }

    pub(super) fn add_to_value(&mut self, subject: Subject, added: ParameterAttributes) -> Result {
        let ty = self.subject_type(subject)?;
        let merged = added.union(*self.attributes_mut(subject)?);
        let verdict = self.ir.types.check_attributes(merged, ty, subject.is_result());
        verdict.map_err(|message| self.ir.error_at(0, message))?;
        *self.attributes_mut(subject)? = merged;
        match subject {
            Subject::Result(function) => {
                self.update_calls(function, |site| site.result = site.result.union(merged));
            }
            Subject::Parameter(function, position) => self.update_calls(function, |site| {
                site.arguments[position] = site.arguments[position].union(merged);
            }),
            _ => {}
        }
        Ok(())
    }

    /// The type of a parameter, an argument or a result.
    fn subject_type(&self, subject: Subject) -> Result<Type> {
        let ty = match subject {
            Subject::Result(function) => Some(self.signature_of(self.global_type(function))?.0),
            Subject::Parameter(function, position) => {
                self.signature_of(self.global_type(function))?.1.get(position).copied()
            }
            Subject::CallResult(call) => Some(self.ty(call)),
            Subject::Argument(call, position) => {
                self.arguments(call).get(position).map(|&argument| self.ty(argument))
            }
            Subject::Global(_) | Subject::Call(_) => None,
        };
        let missing = "there is no such parameter, argument or result";
        ty.filter(|&ty| ty != Type::VOID).ok_or_else(|| self.ir.error_at(0, missing))
    }

    /// `subject` has a [type](Self::subject_type).
    fn attributes_mut(&mut self, subject: Subject) -> Result<&mut ParameterAttributes> {
        Ok(match subject {
            Subject::Result(function) => &mut self.function_mut(function)?.result,
            Subject::Parameter(function, at) => &mut self.function_mut(function)?.parameters[at],
            Subject::CallResult(call) => &mut self.call_site_mut(call)?.result,
            Subject::Argument(call, at) => &mut self.call_site_mut(call)?.arguments[at],
            Subject::Global(_) | Subject::Call(_) => unreachable!("neither has a type"),
        })
    }

    pub(super) fn call_site_mut(&mut self, call: Value) -> Result<&mut CallSite> {
        match self.body(call.function).kind(call.value).call() {
            Some(site) => Ok(self.body_mut(call.function).call_site_mut(site)),
            None => Err(self.error(call.function, format!("`{}` is not a call", self.text(call)))),
        }
    }

    /// Changes each direct call that has the function's own type.
    fn update_calls(&mut self, callee: Global, update: impl Fn(&mut CallSite)) {
        if self.unused_globals.contains(&callee) {
            return;
        }
        let signature = self.global_type(callee);
        let code = self.functions().flat_map(|function| self.code(function));
        let calls: Vec<_> = code.filter(|&value| self.callee(value) == Some(callee)).collect();
        for call in calls {
            let site = self.call_site_mut(call).expect("it has a callee");
            if site.signature == signature {
                update(site);
            }
        }
    }
}
