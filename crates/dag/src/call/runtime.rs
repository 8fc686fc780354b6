//! The calls that a target's lowering or a legalizer's rule can make, above all of the runtime.

use seldag_object::{Modifier, Symbol};

use crate::call::Call;
use crate::call::lowerer::CallLowering;
use crate::graph::dag::{Value, Values};
use crate::graph::fields::Extension;
use crate::graph::memory::Place;
use crate::graph::value_type::ValueType;
use crate::lowering::convention::{Attributes, Field};
use crate::lowering::hooks::Builder;

impl Builder<'_> {
    /// Makes a call. Gives the chain after it, and the value of each field of the result and of
    /// each other register.
    pub fn lower_call(&self, chain: Value, call: &Call) -> (Value, Values) {
        CallLowering::new(self).call(chain, call)
    }

    /// Calls a runtime routine that only computes a value. `extension` applies to its narrow
    /// integers.
    ///
    /// The call starts a chain of its own, so it vanishes if the value is not used.
    pub fn call_function(
        &self,
        name: &'static str,
        result: ValueType,
        arguments: &[Value],
        extension: Extension,
    ) -> Value {
        self.call_runtime(Value::ENTRY, name, Some(result), arguments, extension).1[0]
    }

    /// Calls a runtime routine for its effect on memory, and gives the chain after it.
    pub fn call_procedure(&self, chain: Value, name: &'static str, arguments: &[Value]) -> Value {
        self.call_runtime(chain, name, None, arguments, Extension::Sign).0
    }

    /// Copies the bytes of `from` to `to`, inline or by calling `memcpy`.
    pub fn copy(&self, chain: Value, to: Place, from: Place) -> Value {
        self.copy_inline(chain, to, from).unwrap_or_else(|| {
            let size = self.constant(self.pointer_type(), from.access.size.into());
            self.call_procedure(chain, "memcpy", &[to.address, from.address, size])
        })
    }

    /// Calls a runtime routine, known by its name in libgcc or the C library.
    pub fn call_runtime(
        &self,
        chain: Value,
        name: &'static str,
        result: Option<ValueType>,
        arguments: &[Value],
        extension: Extension,
    ) -> (Value, Values) {
        let argument = |(&value, position)| {
            let extension = if self.target.keeps_sign_extended(self.ty(value)) {
                Extension::Sign
            } else {
                extension
            };
            let attributes = Attributes { extension, ..Attributes::default() };
            (Field { attributes, ..Field::plain(self.ty(value), position) }, value)
        };
        let arguments: Vec<_> = arguments.iter().zip(0..).map(argument).collect();
        let routine = Symbol::Named(self.target.runtime_name(name).into());
        let callee = if self.target.runtime_bypasses_plt() {
            self.global_address(routine, Modifier::Got)
        } else {
            self.target_address(routine.into())
        };
        let result = result.map(|ty| Field::plain(ty, 0));
        self.lower_call(chain, &Call::new(callee, &arguments, result.as_slice()))
    }
}
