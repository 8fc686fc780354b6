//! Turns what LLVM 17 to 21 wrote into the forms of LLVM 22, for both readers.
//!
//! Some changes need nothing here. Names of intrinsics are matched without their type suffixes, any
//! operation may be a constant expression, and the old and the new attributes set the same flags.

use seldag_base::Align;

use crate::support::intrinsics::is_debug_intrinsic;
use crate::{
    Body, CallSite, DebugRecordKind, GlobalData, Intrinsic, IntrinsicName, Kind, Types, Value,
    Values,
};

/// The intrinsic that had this name, without `llvm.` and type suffixes.
pub(crate) fn renamed_intrinsic(name: &str) -> Option<Intrinsic> {
    Some(match name {
        "experimental.stepvector" => Intrinsic::StepVector,
        "experimental.vector.reverse" => Intrinsic::VectorReverse,
        "experimental.vector.splice" => Intrinsic::VectorSplice,
        "experimental.vector.insert" => Intrinsic::VectorInsert,
        "experimental.vector.extract" => Intrinsic::VectorExtract,
        "experimental.vector.interleave2" => Intrinsic::Interleave2,
        "experimental.vector.deinterleave2" => Intrinsic::Deinterleave2,
        "flt.rounds" => Intrinsic::GetRounding,
        _ => return None,
    })
}

/// Drops the size of a lifetime marker, and makes the alignment of a masked access an attribute of
/// its pointer.
pub(crate) fn upgrade_call(
    types: &Types,
    body: &Body,
    name: IntrinsicName,
    site: &mut CallSite,
    arguments: &mut Vec<Value>,
) {
    use Intrinsic::*;
    let IntrinsicName::Plain(intrinsic) = name else { return };
    let signature = types.signature(site.signature);
    let (dropped, accessed) = match (intrinsic, signature.parameters) {
        _ if signature.parameters.len() != arguments.len() => return,
        (LifetimeStart | LifetimeEnd, [_, _]) => (0, None),
        (MaskedLoad | MaskedGather, &[_, _, _, vector]) => (1, Some(vector)),
        (MaskedStore | MaskedScatter, &[vector, _, _, _]) => (2, Some(vector)),
        _ => return,
    };
    let Some(number) = body.as_u64(arguments[dropped]) else { return };
    if let Some(vector) = accessed {
        let align = if number == 0 {
            types.align(vector.scalar())
        } else {
            Align::of(1 << number.trailing_zeros())
        };
        site.arguments[dropped - 1].align = Some(align);
    }
    let mut parameters = signature.parameters.to_vec();
    parameters.remove(dropped);
    arguments.remove(dropped);
    site.arguments.remove(dropped);
    site.signature = types.function(signature.result, &parameters, false);
}

/// Whether `global` declares an intrinsic in a form that the readers have replaced in every call.
pub(crate) fn is_outdated(types: &Types, global: &GlobalData) -> bool {
    use Intrinsic::*;
    match (
        IntrinsicName::resolve(&global.name),
        types.signature(global.value_type).parameters.len(),
    ) {
        (Some(IntrinsicName::Plain(LifetimeStart | LifetimeEnd)), count) => count == 2,
        (
            Some(IntrinsicName::Plain(MaskedLoad | MaskedGather | MaskedStore | MaskedScatter)),
            count,
        ) => count == 4,
        _ => is_debug_intrinsic(&global.name),
    }
}

/// Finds the splat in a shuffle of an insertion, which is how bitcode and older text spell a
/// scalable one.
pub(crate) fn upgrade_constant(values: &mut Values, constant: Value) -> Value {
    if let (Kind::ShuffleVector, &[inserted, _, mask]) =
        (values.kind(constant), values.operands(constant))
        && let (Kind::InsertElement, &[_, lane, index]) =
            (values.kind(inserted), values.operands(inserted))
        && (values.kind(mask), values.kind(index)) == (Kind::Zero, Kind::Int(0))
    {
        return values.constant(Kind::Splat, values.ty(constant), &[lane]);
    }
    constant
}

impl DebugRecordKind {
    /// By the name of a record, or of the intrinsic that did its job until LLVM 19.
    pub(crate) fn from_name(name: &[u8]) -> Option<Self> {
        match name.strip_prefix(b"llvm.dbg.").or(name.strip_prefix(b"dbg_"))? {
            b"declare" => Some(Self::Declare),
            b"value" | b"assign" => Some(Self::Value),
            _ => None,
        }
    }
}
