//! Whether the code of one function still means the same inside another.

use seldag_ir::{Function, FunctionFlags, Global, Module};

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

pub(super) fn can_inline(
    module: &Module,
    caller: Global,
    callee: Global,
    summary: &Summary,
) -> bool {
    let outer = module.function(caller);
    let inner = module.function(callee);
    let routine =
        |function: &Function| function.personality.map(|it| module.constants.as_global(it));
    let agrees_on_exceptions = !summary.has_pads
        || (routine(inner).flatten().is_some() && routine(inner) == routine(outer));
    let is_protected = summary.frame_bytes == 0 || protection(inner) <= protection(outer);
    summary.can_be_inlined
        && agrees_on_exceptions
        && is_protected
        && outer.attributes.flags & MODES == inner.attributes.flags & MODES
        && inner.attributes.stack_align.is_none()
        && inner.attributes.string("instrument-function-entry").is_none()
        && inner.attributes.string("instrument-function-exit").is_none()
        && have_compatible_strings(outer, inner, summary)
}

fn protection(function: &Function) -> [bool; 3] {
    [
        FunctionFlags::STACK_PROTECT_REQUIRED,
        FunctionFlags::STACK_PROTECT_STRONG,
        FunctionFlags::STACK_PROTECT,
    ]
    .map(|level| function.attributes.flags.contains(level))
}

fn have_compatible_strings(caller: &Function, callee: &Function, summary: &Summary) -> bool {
    let outer = &caller.attributes;
    let inner = &callee.attributes;
    if std::sync::Arc::ptr_eq(&outer.strings, &inner.strings) {
        return true;
    }
    let is_kept = |(key, value): &(Box<str>, Box<str>)| {
        is_dispensable(key) || outer.string(key) == Some(value)
    };
    // What the caller assumes of floats must hold for the callee's too.
    let is_granted = |(key, value): &(Box<str>, Box<str>)| {
        !key.contains("fp-math") || inner.string(key) == Some(value)
    };
    if !inner.strings.iter().all(is_kept) || !outer.strings.iter().all(is_granted) {
        return false;
    }
    let [own, needed] = [outer, inner].map(|it| it.string("target-features").unwrap_or_default());
    if own == needed && outer.string("target-cpu") == inner.string("target-cpu") {
        return true;
    }
    let has = |list: &str, feature| list.split(',').any(|other| other == feature);
    // More features may change the registers in which a call passes vectors.
    !summary.passes_vectors
        && needed.split(',').all(|feature| !feature.starts_with('+') || has(own, feature))
        && own.split(',').all(|feature| !feature.starts_with('-') || has(needed, feature))
}
