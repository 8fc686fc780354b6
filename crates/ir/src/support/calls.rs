//! Calling conventions and operand bundles.

use super::construct::{Category, Construct, NameLists, Support, refusal};
use crate::code::attributes::Convention;

/// `anyregcc` is only for patch points, and a name of a target's own convention only for that.
const HONOURED_CONVENTIONS: &[(u16, &str)] = &[
    (0, "ccc"),
    (8, "fastcc"),
    (9, "coldcc"),
    (13, "anyregcc"),
    (14, "preserve_mostcc"),
    (15, "preserve_allcc"),
    (78, "x86_64_sysvcc"),
    (110, "riscv_vector_cc"),
];

#[rustfmt::skip]
const REFUSED_CONVENTIONS: &[(u16, &str)] = &[
    (10, "ghccc"), (11, "cc11"), (16, "swiftcc"), (17, "cxx_fast_tlscc"), (18, "tailcc"),
    (19, "cfguard_checkcc"), (20, "swifttailcc"), (21, "preserve_nonecc"), (64, "x86_stdcallcc"),
    (65, "x86_fastcallcc"), (66, "arm_apcscc"), (67, "arm_aapcscc"), (68, "arm_aapcs_vfpcc"),
    (69, "msp430_intrcc"), (70, "x86_thiscallcc"), (71, "ptx_kernel"), (72, "ptx_device"),
    (75, "spir_func"), (76, "spir_kernel"), (77, "intel_ocl_bicc"),
    (79, "win64cc"), (80, "x86_vectorcallcc"), (81, "hhvmcc"), (82, "hhvm_ccc"), (83, "x86_intrcc"),
    (84, "avr_intrcc"), (85, "avr_signalcc"), (86, "cc86"), (87, "amdgpu_vs"), (88, "amdgpu_gs"),
    (89, "amdgpu_ps"), (90, "amdgpu_cs"), (91, "amdgpu_kernel"), (92, "x86_regcallcc"),
    (93, "amdgpu_hs"), (94, "cc94"), (95, "amdgpu_ls"), (96, "amdgpu_es"),
    (97, "aarch64_vector_pcs"), (98, "aarch64_sve_vector_pcs"), (99, "cc99"), (100, "amdgpu_gfx"),
    (101, "cc101"), (102, "aarch64_sme_preservemost_from_x0"),
    (103, "aarch64_sme_preservemost_from_x2"), (104, "amdgpu_cs_chain"),
    (105, "amdgpu_cs_chain_preserve"), (106, "m68k_rtdcc"), (107, "graalcc"), (108, "cc108"),
    (109, "cc109"), (111, "aarch64_sme_preservemost_from_x1"),
    (112, "riscv_vls_cc(32)"), (113, "riscv_vls_cc(64)"), (114, "riscv_vls_cc(128)"),
    (115, "riscv_vls_cc(256)"), (116, "riscv_vls_cc(512)"), (117, "riscv_vls_cc(1024)"),
    (118, "riscv_vls_cc(2048)"), (119, "riscv_vls_cc(4096)"), (120, "riscv_vls_cc(8192)"),
    (121, "riscv_vls_cc(16384)"), (122, "riscv_vls_cc(32768)"), (123, "riscv_vls_cc(65536)"),
    (124, "amdgpu_gfx_whole_wave"), (125, "cheriot_compartmentcallcc"),
    (126, "cheriot_compartmentcalleecc"), (127, "cheriot_librarycallcc"),
];

/// On `llvm.assume` and the other intrinsics that need no code, every bundle is a hint. Elsewhere
/// each is refused.
#[rustfmt::skip]
pub(super) const BUNDLES: NameLists = NameLists {
    honoured: &[],
    hints: &["align"],
    refused: &[
        "cfguardtarget", "clang.arc.attachedcall", "convergencectrl", "deactivation-symbol",
        "deopt", "funclet", "gc-live", "gc-transition", "kcfi", "preallocated", "ptrauth",
    ],
};

pub(crate) fn bundle_refusal(tag: &[u8]) -> String {
    refusal("operand bundle", tag)
}

pub(super) fn conventions() -> Vec<Construct> {
    let mut constructs = Vec::new();
    for (rows, support) in
        [(HONOURED_CONVENTIONS, Support::Honoured), (REFUSED_CONVENTIONS, Support::Refused)]
    {
        for &(code, name) in rows {
            constructs.push(Construct {
                category: Category::Convention,
                name: name.into(),
                support,
                code: Some(code.into()),
            });
        }
    }
    constructs
}

impl Convention {
    /// The convention that text spells as `name`.
    pub(crate) fn from_name(name: &[u8]) -> Option<Self> {
        let mut rows = HONOURED_CONVENTIONS.iter().chain(REFUSED_CONVENTIONS);
        rows.find(|row| row.1.as_bytes() == name).map(|row| Self(row.0))
    }

    /// How text spells it.
    pub fn name(self) -> String {
        let mut rows = HONOURED_CONVENTIONS.iter().chain(REFUSED_CONVENTIONS);
        rows.find(|row| row.0 == self.0).map_or_else(|| format!("cc{}", self.0), |row| row.1.into())
    }

    /// Refuses a convention that no target has.
    pub(crate) fn check(self) -> Result<(), String> {
        if HONOURED_CONVENTIONS.iter().any(|row| row.0 == self.0) {
            return Ok(());
        }
        Err(refusal("calling convention", self.name().as_bytes()))
    }
}
