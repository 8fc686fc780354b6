//! Whether the code of one function still means the same inside another.

use seldag_ir::{Function, FunctionFlags, Global, Module, StringAttribute};

use crate::analysis::initializers::is_definitive;
use crate::program::summary::Summary;

/// The flags that change what the code generator may do with all of a function.
const MODES: FunctionFlags = FunctionFlags::STRICT_FP
    .union(FunctionFlags::NULL_POINTER_IS_VALID)
    .union(FunctionFlags::NO_IMPLICIT_FLOAT)
    .union(FunctionFlags::SHADOW_CALL_STACK);

/// Whether a string attribute of a callee may be lost. Any other must be the caller's too.
fn is_dispensable(key: &str) -> bool {
    matches!(
        key,
        "target-features"
            | "tune-cpu"
            | "min-legal-vector-width"
            | "frame-pointer"
            | "alloc-family"
            | "no-trapping-math"
            | "stack-protector-buffer-size"
            | "alloc-variant-zeroed"
    )
}

/// Why it does not, if so. `alwaysinline` gives up the callee's hardening and tuning, but never the
/// meaning of its code.
pub(super) fn obstacle(
    module: &Module,
    caller: Global,
    callee: Global,
    summary: &Summary,
    is_forced: bool,
) -> Option<&'static str> {
    let outer = module.function(caller);
    let inner = module.function(callee);
    let routine = |function: &Function| module.constants.as_global(function.personality?);
    let agrees_on_exceptions =
        !summary.has_pads || (routine(inner).is_some() && routine(inner) == routine(outer));
    let is_protected = summary.frame_bytes == 0 || protection(inner) <= protection(outer);
    Some(if !summary.can_be_inlined && !is_definitive(module, callee) {
        "the linker may choose another definition"
    } else if !summary.can_be_inlined {
        "it calls itself, or needs a frame or an address of its own, as for `va_start`"
    } else if !agrees_on_exceptions {
        "the caller has another personality routine"
    } else if outer.attributes.flags & MODES != inner.attributes.flags & MODES {
        "the two differ in an attribute such as `strictfp`"
    } else if !has_features(outer, inner, summary.passes_vectors && !is_forced) {
        "the two have other target features"
    } else if !is_forced && !is_protected {
        "it has a stronger stack protector than the caller"
    } else if !is_forced && !keeps_attributes(outer, inner) {
        "the caller lacks one of its attributes, or assumes more of floats"
    } else {
        return None;
    })
}

fn protection(function: &Function) -> [bool; 3] {
    [
        FunctionFlags::STACK_PROTECT_REQUIRED,
        FunctionFlags::STACK_PROTECT_STRONG,
        FunctionFlags::STACK_PROTECT,
    ]
    .map(|level| function.attributes.flags.contains(level))
}

fn keeps_attributes(caller: &Function, callee: &Function) -> bool {
    let outer = &caller.attributes;
    let inner = &callee.attributes;
    // A call of a hook at each entry is lost even if the caller has one too.
    let is_kept = |(key, value): &StringAttribute| {
        is_dispensable(key)
            || (outer.string(key) == Some(value)
                && !matches!(&**key, "instrument-function-entry" | "instrument-function-exit"))
    };
    // What the caller assumes of floats must hold for the callee's too.
    let is_granted = |(key, value): &StringAttribute| {
        !key.contains("fp-math") || inner.string(key) == Some(value)
    };
    inner.stack_align.is_none()
        && inner.strings.iter().all(is_kept)
        && outer.strings.iter().all(is_granted)
}

/// More features may change the registers in which a call passes vectors, so a callee that makes
/// such calls `needs_same` ones.
fn has_features(caller: &Function, callee: &Function, needs_same: bool) -> bool {
    let [own, needed] =
        [caller, callee].map(|it| it.attributes.string("target-features").unwrap_or_default());
    if own == needed
        && caller.attributes.string("target-cpu") == callee.attributes.string("target-cpu")
    {
        return true;
    }
    let has = |list: &str, feature| list.split(',').any(|other| other == feature);
    !needs_same
        && needed.split(',').all(|feature| !feature.starts_with('+') || has(own, feature))
        && own.split(',').all(|feature| !feature.starts_with('-') || has(needed, feature))
}
