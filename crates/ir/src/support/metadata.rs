//! Attached metadata, named metadata and module flags.

use super::construct::{NameLists, refusal};
use crate::metadata::node::Attachment;
use crate::module::data::{Module, ModuleFlag};

#[rustfmt::skip]
pub(super) const ATTACHMENTS: NameLists = NameLists {
    honoured: &["associated", "dbg", "func_sanitize"],
    hints: &[
        "DIAssignID", "absolute_symbol", "alias.scope", "align", "alloc_token", "annotation",
        "callback", "callee_type", "callees", "callsite", "captures", "coro.outside.frame",
        "dereferenceable", "dereferenceable_or_null", "fpmath", "invariant.group", "invariant.load",
        "irr_loop", "llvm.access.group", "llvm.loop", "llvm.mem.parallel_loop_access",
        "llvm.preserve.access.index", "make.implicit", "memprof", "mmra", "noalias",
        "noalias.addrspace", "nofree", "nonnull", "nontemporal", "nosanitize", "noundef", "prof",
        "range", "riscv-nontemporal-domain", "section_prefix", "srcloc", "tbaa", "tbaa.struct",
        "type", "unpredictable", "vcall_visibility",
    ],
    refused: &["exclude", "implicit.ref", "kcfi_type", "pcsections"],
};

/// A refused list may be there if it is empty.
#[rustfmt::skip]
pub(super) const NAMED_METADATA: NameLists = NameLists {
    honoured: &[
        "llvm.commandline", "llvm.dbg.cu", "llvm.dependent-libraries", "llvm.ident",
        "llvm.linker.options", "llvm.module.flags",
    ],
    hints: &["llvm.errno.tbaa", "llvm.gcov"],
    refused: &["llvm.pseudo_probe_desc", "llvm.stats"],
};

/// A refused flag may be there if it is zero.
#[rustfmt::skip]
pub(super) const MODULE_FLAGS: NameLists = NameLists {
    honoured: &[
        "Code Model", "Debug Info Version", "Dwarf Version", "PIC Level", "PIE Level",
        "SmallDataLimit", "override-stack-alignment", "stack-protector-guard",
        "stack-protector-guard-offset", "stack-protector-guard-reg", "stack-protector-guard-symbol",
        "target-abi", "cf-protection-branch", "cf-protection-return", "RtLibUseGOT",
    ],
    hints: &[
        // Where to put things, and how to reach them.
        "CG Profile", "Large Data Threshold", "MaxTLSAlign", "ProfileSummary",
        "SemanticInterposition", "direct-access-external-data",
        // Each function says the same in its attributes.
        "frame-pointer", "probe-stack", "riscv-isa", "stack-probe-size", "uwtable",
        // Details of what is refused.
        "cf-branch-label-scheme", "kcfi-arity", "kcfi-offset",
        // For the optimiser, or for other object formats.
        "CodeView", "debug-info-assignment-tracking", "wchar_size",
    ],
    refused: &[
        "DWARF64", "branch-protection-pauth-lr", "branch-target-enforcement",
        "cfguard", "eh-asynch", "ehcontguard",
        "function_return_thunk_extern", "guarded-control-stack", "kcfi", "ptrauth-elf-got",
        "ptrauth-sign-personality", "sign-return-address",
    ],
};

/// What a reader does with metadata that is attached under `name`: keep it as that kind, drop it or
/// refuse it.
pub(crate) fn decode_attachment(name: &[u8]) -> Result<Option<Attachment>, String> {
    let kind = Attachment::from_keyword(name);
    if kind.is_none() && ATTACHMENTS.refuses(name) {
        return Err(refusal("metadata", &[b"!", name].concat()));
    }
    Ok(kind)
}

pub(super) fn check_module(module: &Module) -> Result<(), String> {
    for (name, value) in &module.flags {
        if MODULE_FLAGS.refuses(name) && *value != ModuleFlag::Int(0) {
            return Err(refusal("module flag", name));
        }
    }
    for name in NAMED_METADATA.refused {
        if !module.named_metadata(name).is_empty() {
            return Err(refusal("metadata", format!("!{name}").as_bytes()));
        }
    }
    Ok(())
}
