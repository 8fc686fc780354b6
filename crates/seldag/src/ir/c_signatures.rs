//! Turns a C prototype into the function type and the attributes that the target's ABI asks for.
//!
//! ```text
//! struct big f(struct { float x, y; } p, char c)
//!     x86-64:  void @f(ptr sret(%big), double, i8 signext)
//!     RV64:    void @f(ptr sret(%big), float, float, i8 zeroext)
//! ```

use std::sync::Arc;

use seldag_base::Align;
use seldag_ir::{ParameterAttributes, ParameterFlags, Type};
use seldag_target::{CPassing, CScalar};

use super::c_prototypes::{CSignature, CType};
use super::c_types::{PlacedType, extension, scalar_type};
use super::handles::Global;
use super::module::{Module, Result};

/// An argument or a result, and how it travels.
pub(super) struct PassedValue {
    pub(super) placed: PlacedType,
    pub(super) passing: CPassing,
}

/// A C call as IR has it.
pub(super) struct LoweredSignature {
    pub(super) result: Option<PassedValue>,
    pub(super) arguments: Vec<PassedValue>,
    pub(super) function_type: Type,
    pub(super) result_attributes: ParameterAttributes,
    /// One for each argument of the IR.
    pub(super) attributes: Vec<ParameterAttributes>,
}

/// C functions.
impl Module {
    /// Declares a function that is written in C, or is to be called from C. Call it with
    /// [`call_c`](super::Builder::call_c). To define it, give it a block, and use
    /// [`c_parameters`](super::Builder::c_parameters) and [`c_return`](super::Builder::c_return).
    ///
    /// ```
    /// use seldag::ir::{CSignature, CType, Module};
    ///
    /// let mut module = Module::new("c", &seldag::Options::new().with_triple("x86_64"))?;
    /// let point = CType::Struct(vec![CType::Double, CType::Int]);
    /// module.add_c_function("plot", &CSignature::new(CType::Bool, [point, CType::Char]))?;
    /// assert!(module.print()?.contains("declare zeroext i1 @plot(double, i64, i8 signext)"));
    /// # Ok::<(), seldag::Diagnostic>(())
    /// ```
    pub fn add_c_function(&mut self, name: &str, signature: &CSignature) -> Result<Global> {
        let lowered = self.lower_signature(signature, &[])?;
        let global = self.add_function(name, lowered.function_type)?;
        let function = self.function_mut(global)?;
        function.result = lowered.result_attributes;
        function.parameters = lowered.attributes;
        self.c_signatures.insert(global, Arc::new(signature.clone()));
        Ok(global)
    }

    pub(super) fn c_signature(&self, function: Global) -> Result<Arc<CSignature>> {
        self.c_signatures.get(&function).cloned().ok_or_else(|| {
            let name = self.global_name(function);
            self.ir.error_at(0, format!("`@{name}` was not added by `add_c_function`"))
        })
    }

    /// `extra` has the promoted types of the arguments that match a `...`.
    pub(super) fn lower_signature(
        &mut self,
        signature: &CSignature,
        extra: &[CType],
    ) -> Result<LoweredSignature> {
        let result = match &signature.result {
            CType::Void => None,
            result => Some(self.place_passed(result)?),
        };
        let all = signature.parameters.iter().chain(extra);
        let placed = all.map(|c_type| self.place_passed(c_type)).collect::<Result<Vec<_>>>()?;
        let layouts: Vec<_> = placed.iter().map(|placed| placed.layout.clone()).collect();
        let named = signature.parameters.len();
        let result_layout = result.as_ref().map(|placed| &placed.layout);
        let plan = self.c_convention()?.classify(result_layout, &layouts, named);
        self.has_c_signatures = true;

        let passed = |(placed, passing)| PassedValue { placed, passing };
        let result = result.zip(plan.result).map(passed);
        let arguments: Vec<_> = placed.into_iter().zip(plan.arguments).map(passed).collect();
        let mut parameters = Vec::new();
        let (result_type, result_attributes) = match &result {
            None => (Type::VOID, ParameterAttributes::default()),
            Some(result) if result.passing == CPassing::ByReference => {
                let align = result.placed.layout.align;
                parameters.push(result.in_memory(ParameterFlags::STRUCT_RETURN, align));
                (Type::VOID, ParameterAttributes::default())
            }
            Some(result) => match &result.operands()[..] {
                &[only] => only,
                pieces => {
                    let types: Vec<_> = pieces.iter().map(|piece| piece.0).collect();
                    (self.struct_type(&types)?, ParameterAttributes::default())
                }
            },
        };
        parameters.extend(arguments[..named].iter().flat_map(PassedValue::operands));
        let types: Vec<_> = parameters.iter().map(|parameter| parameter.0).collect();
        let function_type = self.signature(result_type, &types, signature.is_variadic)?;
        parameters.extend(arguments[named..].iter().flat_map(PassedValue::operands));
        let attributes = parameters.into_iter().map(|parameter| parameter.1).collect();
        Ok(LoweredSignature { result, arguments, function_type, result_attributes, attributes })
    }

    fn place_passed(&self, c_type: &CType) -> Result<PlacedType> {
        if let CType::Array(..) = c_type {
            return Err(self.ir.error_at(0, "C passes no arrays; use a `Pointer`, or a struct"));
        }
        self.place(c_type, 0)
    }
}

impl PassedValue {
    /// The arguments of the IR that stand for it.
    pub(super) fn operands(&self) -> Vec<(Type, ParameterAttributes)> {
        let plain = ParameterAttributes::default();
        match &self.passing {
            CPassing::Pieces(pieces) => pieces.iter().map(|it| (piece_type(it.1), plain)).collect(),
            &CPassing::OnStack(align) => vec![self.in_memory(ParameterFlags::BY_VALUE, align)],
            CPassing::ByReference => vec![(Type::PTR, plain)],
            scalar => {
                vec![(self.placed.ty, ParameterAttributes { flags: extension(scalar), ..plain })]
            }
        }
    }

    fn in_memory(&self, flags: ParameterFlags, align: u64) -> (Type, ParameterAttributes) {
        let pointee = Some(self.placed.ty);
        let align = Some(Align::of(align));
        (Type::PTR, ParameterAttributes { flags, align, pointee, ..Default::default() })
    }
}

/// A piece is read from memory, where a `bool` is a byte.
pub(super) fn piece_type(scalar: CScalar) -> Type {
    if scalar == CScalar::Bool { Type::I8 } else { scalar_type(scalar) }
}
