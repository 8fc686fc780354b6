//! What passes know of the functions other than their own. Finding each summary is linear.

use seldag_base::IndexVec;
use seldag_ir::{Body, FunctionFlags, Global, GlobalKind, Intrinsic, Kind, Module};
use seldag_ir::{ParameterFlags, TailCall, Type, Value};

use crate::analysis::initializers::is_definitive;
use crate::analysis::pointers::fixed_object;
use crate::analysis::size::cost;

/// What a callee may cost beyond its call, and be inlined anywhere.
pub(crate) const SMALL: u32 = 40;

/// What the calls of a function pass for one parameter.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Argument {
    /// A constant that has no parts.
    Always(Kind),
    Varies,
}

#[derive(Clone, Default)]
pub(crate) struct FunctionFacts {
    /// How often live code and data named it, and what it cost, before any inlining.
    pub(crate) mentions: u32,
    pub(crate) cost: u32,
    /// Whether it lies on a cycle of references.
    pub(crate) is_recursive: bool,
    /// Empty unless all its calls are known.
    pub(crate) arguments: Vec<Argument>,
    /// The passes that have run since it last changed, a bit for each.
    pub(crate) settled: u32,
    /// It has one once its own calls have been inlined.
    pub(crate) summary: Option<Summary>,
}

#[derive(Default)]
pub(crate) struct Knowledge {
    pub(crate) functions: IndexVec<Global, FunctionFacts>,
}

/// What a caller needs to know of a finished function.
#[derive(Clone, Default)]
pub(crate) struct Summary {
    pub(crate) cost: u32,
    pub(crate) can_be_inlined: bool,
    pub(crate) has_pads: bool,
    /// Whether it has an `llvm.is.constant` or an `llvm.objectsize` that inlining may yet answer.
    pub(crate) has_open_queries: bool,
    pub(crate) passes_vectors: bool,
    pub(crate) frame_bytes: u64,
    pub(crate) has_dynamic_frame: bool,
    pub(crate) inline_depth: u32,
    /// The inferred attributes: its own, and those of each parameter.
    pub(crate) flags: FunctionFlags,
    pub(crate) parameters: Vec<ParameterFlags>,
    pub(crate) unused_parameters: Vec<usize>,
}

impl Summary {
    /// Fills in what the inliner asks about.
    pub(super) fn measure(&mut self, module: &Module, function: Global, body: &Body) {
        let flags = module.function(function).attributes.flags;
        self.can_be_inlined =
            is_definitive(module, function) && !flags.contains(FunctionFlags::OPT_NONE);
        for block in body.blocks() {
            self.can_be_inlined &= body.address_number(block).is_none();
            for &instruction in body.instructions(block) {
                self.add(module, body, instruction);
                // A copy of a recursive function would still call it.
                self.can_be_inlined &=
                    body.callee(instruction).and_then(|it| body.as_global(it)) != Some(function);
            }
        }
    }

    fn add(&mut self, module: &Module, body: &Body, instruction: Value) {
        self.cost += cost(body, instruction);
        self.can_be_inlined &= !pins_function(body, instruction);
        match body.kind(instruction) {
            Kind::LandingPad { .. } | Kind::Resume => self.has_pads = true,
            Kind::Intrinsic(Intrinsic::IsConstant | Intrinsic::ObjectSize, _) => {
                self.has_open_queries = true
            }
            Kind::Alloca { .. } => {
                let fixed = fixed_object(body, &module.types, instruction);
                self.has_dynamic_frame |= fixed.is_none();
                self.frame_bytes = self.frame_bytes.saturating_add(fixed.map_or(1, |it| it.0));
            }
            Kind::Call(_) | Kind::Invoke(_) => {
                let mut values = body.arguments(instruction).iter().chain([&instruction]);
                self.passes_vectors |= values.any(|&it| may_hold_vector(module, body.ty(it)));
            }
            _ => {}
        }
    }
}

fn may_hold_vector(module: &Module, ty: Type) -> bool {
    let is_scalar = |ty: &Type| !ty.is_vector() && !ty.is_aggregate();
    match module.types.fields(ty) {
        [] => !is_scalar(&ty),
        fields => !fields.iter().all(is_scalar),
    }
}

/// Whether an instruction ties a body to a frame or an address of its own.
fn pins_function(body: &Body, instruction: Value) -> bool {
    use Intrinsic::*;
    match body.kind(instruction) {
        Kind::IndirectBr | Kind::CallBr(_) => true,
        Kind::Intrinsic(intrinsic, _) => matches!(
            intrinsic,
            VaStart
                | ReturnAddress
                | FrameAddress
                | AddressOfReturnAddress
                | StackAddress
                | EhReturn
                | EhDwarfCfa
                | EhUnwindInit
                | StackProtector
                | StackMap
                | PatchPoint
                | PatchPointVoid
                | DynamicAreaOffset
        ),
        Kind::Call(call) | Kind::Invoke(call) => {
            let site = body.call_site(call);
            site.tail == TailCall::Required
                || site.flags.intersects(FunctionFlags::RETURNS_TWICE | FunctionFlags::NO_DUPLICATE)
        }
        _ => false,
    }
}

/// The function that a call or an invoke is certain to reach, if the two agree on how it is called.
pub(crate) fn direct_callee(module: &Module, body: &Body, call: Value) -> Option<Global> {
    let (Kind::Call(site) | Kind::Invoke(site)) = body.kind(call) else { return None };
    let mut callee = body.as_global(body.callee(call)?)?;
    // C++ names one constructor by another.
    if let GlobalKind::Alias { aliasee } = module.globals[callee].kind
        && is_definitive(module, callee)
    {
        callee = module.constants.as_global(aliasee)?;
    }
    let function = module.globals[callee].as_function()?;
    let site = body.call_site(site);
    let is_copy = |it: &seldag_ir::ParameterAttributes| it.flags.contains(ParameterFlags::BY_VALUE);
    let agrees = site.signature == module.globals[callee].value_type
        && site.convention == function.convention
        && site
            .arguments
            .iter()
            .zip(&function.parameters)
            .all(|(one, other)| is_copy(one) == is_copy(other));
    if agrees { Some(callee) } else { None }
}

/// Whether the optimiser may touch a function at all. It knows neither the size of a scalable
/// vector nor the hidden edges of coroutines and `__builtin_setjmp`.
pub fn is_optimizable(module: &Module, function: Global, body: &Body) -> bool {
    let hands_off = FunctionFlags::NAKED | FunctionFlags::UNSPLIT_COROUTINE;
    let is_unusual = |value: Value| {
        body.ty(value).is_scalable()
            || match body.kind(value) {
                Kind::Intrinsic(intrinsic, _) => {
                    matches!(intrinsic, Intrinsic::VScale | Intrinsic::EhSetjmp)
                }
                Kind::GetElementPtr(ty) | Kind::Alloca { element: ty, .. } => ty.is_scalable(),
                _ => false,
            }
    };
    !module.function(function).attributes.flags.intersects(hands_off)
        && !(0..body.value_count()).map(Value::new).any(is_unusual)
}
