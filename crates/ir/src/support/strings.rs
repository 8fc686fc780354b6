//! The string attributes that LLVM's code generator acts on.

use super::construct::{NameLists, refusal};
use crate::code::attributes::StringAttribute;

#[rustfmt::skip]
pub(super) const STRING_ATTRIBUTES: NameLists = NameLists {
    honoured: &[
        "bss-section", "data-section", "disable-tail-calls", "dontcall-error", "dontcall-warn",
        "frame-pointer", "implicit-section-name", "instrument-function-entry",
        "instrument-function-entry-inlined", "instrument-function-exit",
        "instrument-function-exit-inlined", "interrupt", "no-jump-tables", "nooutline",
        "patchable-function-entry", "patchable-function-entry-section",
        "patchable-function-prefix", "probe-stack", "relro-section", "rodata-section",
        "stack-probe-size", "stack-protector-buffer-size", "stackrealign", "target-cpu",
        "target-features", "trap-func-name", "warn-stack-size",
    ],
    hints: &[
        // An object always gets the alignment that it states, no target needs probes that nobody
        // asks for, and every `musttail` call forwards the unnamed arguments.
        "no-realign-stack", "no-stack-arg-probe", "thunk",
        // Permission to compute floats less exactly, and what the hardware is assumed to do with
        // denormals.
        "approx-func-fp-math", "denormal-fp-math", "denormal-fp-math-f32", "less-precise-fpmad",
        "no-infs-fp-math", "no-nans-fp-math", "no-signed-zeros-fp-math", "no-trapping-math",
        "reciprocal-estimates", "unsafe-fp-math",
        // Tuning.
        "min-legal-vector-width", "no-builtins", "no-inline-line-tables",
        "prefer-vector-width", "profile-sample-accurate", "tune-cpu", "use-sample-profile",
        // The features and the ABI decide it, but x86-64 refuses it.
        "use-soft-float",
        // Details of what is refused.
        "sign-return-address-key", "xray-ignore-loops", "xray-log-args", "xray-skip-entry",
        "xray-skip-exit",
        // For other object formats.
        "allow_direct_access_in_hot_patch_function", "toc-data",
    ],
    refused: &[
        "branch-protection-pauth-lr", "branch-target-enforcement", "fentry-call",
        "function-instrument", "guarded-control-stack", "hw-shadow-stack",
        "loader-replaceable", "marked_for_windows_hot_patching", "no_callee_saved_registers",
        "no_caller_saved_registers", "patchable-function", "sign-return-address", "split-stack",
        "xray-instruction-threshold", "zero-call-used-regs",
    ],
};

/// The values with which a refused attribute asks for nothing.
const TURNED_OFF: [&str; 4] = ["false", "none", "skip", "xray-never"];

pub(super) fn check(attributes: &[StringAttribute]) -> Result<(), String> {
    for (key, value) in attributes {
        if STRING_ATTRIBUTES.refuses(key.as_bytes()) && !TURNED_OFF.contains(&&**value) {
            return Err(refusal("attribute", key.as_bytes()));
        }
    }
    Ok(())
}
