//! The attributes that are keywords, and their one decoder.
//!
//! A row has the attribute's number in bitcode, its name in text, and what is kept of it. Each
//! reader finds the row and gives it the argument in bitcode's form. The printer reads the same
//! rows.

use seldag_base::Align;

use super::construct::{Category, Construct, Support, refusal};
use crate::code::attributes::{
    FunctionAttributes, FunctionFlags, ParameterAttributes, ParameterFlags,
};
use crate::types::ty::Type;

/// One row.
pub(crate) struct Keyword<Effect> {
    code: u64,
    pub(crate) name: &'static str,
    support: Support,
    /// What is kept of it.
    pub(crate) effect: Option<Effect>,
}

#[derive(Clone, Copy)]
pub(crate) enum FunctionEffect {
    Sets(FunctionFlags),
    /// The same, for an older spelling that is never printed.
    Implies(FunctionFlags),
    /// The number is in bytes.
    StackAlign,
    /// The number is [`SYNCHRONOUS`], or else the table is asynchronous.
    UnwindTable,
    /// The number has the lower bound in its high half.
    VScaleRange,
    /// The number has two bits for each kind of memory: one for reading, and one for writing.
    /// Arguments and inaccessible memory come first, and the top byte is a version.
    Memory,
}

pub(crate) const SYNCHRONOUS: u64 = 1;

#[derive(Clone, Copy)]
pub(crate) enum ParameterEffect {
    Sets(ParameterFlags),
    /// The same, for another spelling that is never printed.
    Implies(ParameterFlags),
    /// It has a type, and sets these flags.
    Pointee(ParameterFlags),
    /// The number is in bytes.
    Alignment,
    /// The number is in bytes.
    Dereferenceable,
    /// The number is zero if nothing is captured.
    Captures,
}

macro_rules! rows {
    ($effect:ident {
        $($support:ident { $($code:literal $name:literal $(=> $kept:expr)?,)* })*
    }) => {
        impl Keyword<$effect> {
            pub(crate) const ALL: &[Self] =
                &[$($(rows!(@row $effect $support $code $name $($kept)?),)*)*];

            pub(crate) fn from_name(word: &[u8]) -> Option<&'static Self> {
                $($(if word == $name.as_bytes() {
                    return Some(&const { rows!(@row $effect $support $code $name $($kept)?) });
                })*)*
                None
            }

            pub(crate) fn from_code(code: u64) -> Result<&'static Self, String> {
                let row = Self::ALL.iter().find(|row| row.code == code);
                row.ok_or_else(|| format!(
                    "the attribute with the number {code} is unknown, or is in the wrong place"
                ))
            }
        }
    };
    (@row $effect:ident $support:ident $code:literal $name:literal) => {
        Keyword { code: $code, name: $name, support: Support::$support, effect: None }
    };
    (@row $effect:ident $support:ident $code:literal $name:literal $kept:expr) => {{
        use $effect::*;
        Keyword { code: $code, name: $name, support: Support::$support, effect: Some($kept) }
    }};
}

// The sanitizers and the splitting of coroutines are passes of the optimiser, which have run by
// now.
rows! {
    FunctionEffect {
        Honoured {
            25 "alignstack" => StackAlign,
            7 "naked" => Sets(FunctionFlags::NAKED),
            13 "noimplicitfloat" => Sets(FunctionFlags::NO_IMPLICIT_FLOAT),
            66 "nomerge" => Sets(FunctionFlags::NO_MERGE),
            56 "nocf_check" => Sets(FunctionFlags::NO_BRANCH_CHECK),
            15 "nonlazybind" => Sets(FunctionFlags::NON_LAZY_BIND),
            16 "noredzone" => Sets(FunctionFlags::NO_RED_ZONE),
            67 "null_pointer_is_valid" => Sets(FunctionFlags::NULL_POINTER_IS_VALID),
            37 "optnone" => Sets(FunctionFlags::OPT_NONE),
            23 "returns_twice" => Sets(FunctionFlags::RETURNS_TWICE),
            58 "shadowcallstack" => Sets(FunctionFlags::SHADOW_CALL_STACK),
            26 "ssp" => Sets(FunctionFlags::STACK_PROTECT),
            27 "sspreq" => Sets(FunctionFlags::STACK_PROTECT_REQUIRED),
            28 "sspstrong" => Sets(FunctionFlags::STACK_PROTECT_STRONG),
            54 "strictfp" => Sets(FunctionFlags::STRICT_FP),
            33 "uwtable" => UnwindTable,
            74 "vscale_range" => VScaleRange,
        }
        Hint {
            36 "cold" => Sets(FunctionFlags::COLD),
            43 "convergent" => Sets(FunctionFlags::CONVERGENT),
            72 "hot" => Sets(FunctionFlags::HOT),
            6 "minsize" => Sets(FunctionFlags::MIN_SIZE),
            10 "nobuiltin" => Sets(FunctionFlags::NO_BUILTIN),
            12 "noduplicate" => Sets(FunctionFlags::NO_DUPLICATE),
            17 "noreturn" => Sets(FunctionFlags::NO_RETURN),
            18 "nounwind" => Sets(FunctionFlags::NO_UNWIND),
            19 "optsize" => Sets(FunctionFlags::OPT_SIZE),
            53 "speculatable" => Sets(FunctionFlags::SPECULATABLE),
            61 "willreturn" => Sets(FunctionFlags::WILL_RETURN),
            2 "alwaysinline" => Sets(FunctionFlags::ALWAYS_INLINE),
            4 "inlinehint" => Sets(FunctionFlags::INLINE_HINT),
            14 "noinline" => Sets(FunctionFlags::NO_INLINE),
            83 "presplitcoroutine" => Sets(FunctionFlags::UNSPLIT_COROUTINE),
            86 "memory" => Memory,
            45 "argmemonly" => Implies(FunctionFlags::ONLY_ARGUMENT_MEMORY),
            49 "inaccessiblememonly" => Implies(FunctionFlags::ONLY_ARGUMENT_MEMORY),
            50 "inaccessiblemem_or_argmemonly" => Implies(FunctionFlags::ONLY_ARGUMENT_MEMORY),
            20 "readnone" => Implies(FunctionFlags::NO_MEMORY),
            21 "readonly" => Implies(FunctionFlags::NEVER_WRITES),
            52 "writeonly" => Implies(FunctionFlags::NEVER_READS),
            82 "allockind", 51 "allocsize", 35 "builtin", 98 "coro_elide_safe",
            90 "coro_only_destroy_when_complete", 78 "disable_sanitizer_instrumentation",
            40 "jumptable", 70 "mustprogress", 71 "nocallback",
            105 "nocreateundeforpoison", 100 "nodivergencesource", 62 "nofree",
            73 "noprofile", 48 "norecurse", 79 "nosanitize_bounds",
            76 "nosanitize_coverage", 63 "nosync", 88 "optdebug", 57 "optforfuzzing",
            30 "sanitize_address", 104 "sanitize_alloc_token",
            55 "sanitize_hwaddress", 32 "sanitize_memory", 93 "sanitize_numerical_stability",
            96 "sanitize_realtime", 97 "sanitize_realtime_blocking", 31 "sanitize_thread",
            101 "sanitize_type", 85 "skipprofile",
        }
        Refused {
            84 "fn_ret_thunk_extern" => Sets(FunctionFlags::EXTERNAL_RETURN_THUNK),
            95 "hybrid_patchable" => Sets(FunctionFlags::HYBRID_PATCHABLE),
            44 "safestack" => Sets(FunctionFlags::SAFE_STACK),
            64 "sanitize_memtag" => Sets(FunctionFlags::MEMORY_TAGS),
            59 "speculative_load_hardening" => Sets(FunctionFlags::LOAD_HARDENING),
            65 "preallocated",
        }
    }
}

// No target here gives `inreg`, `alignstack` or Swift's context a place of its own.
rows! {
    ParameterEffect {
        Hint {
            5 "inreg" => Sets(ParameterFlags::IN_REGISTER),
            9 "noalias" => Sets(ParameterFlags::NO_ALIAS),
            68 "noundef" => Sets(ParameterFlags::NO_UNDEF),
            39 "nonnull" => Sets(ParameterFlags::NON_NULL),
            21 "readonly" => Sets(ParameterFlags::READ_ONLY),
            22 "returned" => Sets(ParameterFlags::RETURNED),
            20 "readnone" => Implies(ParameterFlags::READ_ONLY),
            11 "nocapture" => Implies(ParameterFlags::NO_CAPTURE),
            102 "captures" => Captures,
            41 "dereferenceable" => Dereferenceable,
            69 "byref" => Pointee(ParameterFlags::empty()),
            25 "alignstack", 80 "allocalign", 81 "allocptr", 103 "dead_on_return",
            91 "dead_on_unwind", 42 "dereferenceable_or_null", 60 "immarg", 94 "initializes",
            99 "noext", 87 "nofpclass", 62 "nofree", 92 "range", 75 "swiftasync", 46 "swiftself",
            89 "writable", 52 "writeonly",
        }
        Honoured {
            1 "align" => Alignment,
            3 "byval" => Pointee(ParameterFlags::BY_VALUE),
            77 "elementtype" => Pointee(ParameterFlags::empty()),
            8 "nest" => Sets(ParameterFlags::NEST),
            24 "signext" => Sets(ParameterFlags::SIGN_EXTEND),
            29 "sret" => Pointee(ParameterFlags::STRUCT_RETURN),
            34 "zeroext" => Sets(ParameterFlags::ZERO_EXTEND),
        }
        Refused {
            38 "inalloca", 65 "preallocated", 47 "swifterror",
        }
    }
}

pub(crate) type FunctionKeyword = Keyword<FunctionEffect>;
pub(crate) type ParameterKeyword = Keyword<ParameterEffect>;

impl<Effect> Keyword<Effect> {
    /// A refused attribute that is not kept has to be refused by the reader.
    fn ignore(&self) -> Result<(), String> {
        if self.support == Support::Refused {
            Err(refusal("attribute", self.name.as_bytes()))
        } else {
            Ok(())
        }
    }

    fn construct(&self, category: Category) -> Construct {
        Construct { category, name: self.name.into(), support: self.support, code: Some(self.code) }
    }
}

impl FunctionKeyword {
    /// Adds the attribute. `number` is zero if it has no argument.
    pub(crate) fn decode(
        &self,
        number: u64,
        attributes: &mut FunctionAttributes,
    ) -> Result<(), String> {
        let Some(effect) = self.effect else { return self.ignore() };
        match effect {
            FunctionEffect::Sets(flags) | FunctionEffect::Implies(flags) => {
                attributes.flags |= flags
            }
            FunctionEffect::StackAlign => attributes.stack_align = alignment(number)?,
            FunctionEffect::UnwindTable if number == SYNCHRONOUS => {
                attributes.flags |= FunctionFlags::UNWIND_TABLE
            }
            FunctionEffect::UnwindTable => {
                attributes.flags |= FunctionFlags::UNWIND_TABLE | FunctionFlags::ASYNC_UNWIND_TABLE
            }
            FunctionEffect::VScaleRange => attributes.min_vscale = Some(min_vscale(number)?),
            FunctionEffect::Memory => attributes.flags |= memory_flags(number),
        }
        Ok(())
    }
}

impl ParameterKeyword {
    /// Adds the attribute. `number` is zero if it has no argument, or has a type.
    pub(crate) fn decode(
        &self,
        number: u64,
        ty: Option<Type>,
        attributes: &mut ParameterAttributes,
    ) -> Result<(), String> {
        let Some(effect) = self.effect else { return self.ignore() };
        match effect {
            ParameterEffect::Sets(flags) | ParameterEffect::Implies(flags) => {
                attributes.flags |= flags
            }
            ParameterEffect::Pointee(flags) => {
                attributes.flags |= flags;
                attributes.pointee = ty;
            }
            ParameterEffect::Alignment => attributes.align = alignment(number)?,
            ParameterEffect::Dereferenceable => {
                attributes.dereferenceable = u32::try_from(number).unwrap_or(u32::MAX)
            }
            ParameterEffect::Captures => {
                attributes.flags.set(ParameterFlags::NO_CAPTURE, number == 0)
            }
        }
        Ok(())
    }
}

fn alignment(bytes: u64) -> Result<Option<Align>, String> {
    match bytes {
        0 => Ok(None),
        _ if bytes.is_power_of_two() && bytes <= 1 << 32 => Ok(Some(Align::of(bytes))),
        _ => Err(format!("the alignment {bytes} is not a power of two up to 4294967296")),
    }
}

fn min_vscale(bounds: u64) -> Result<u32, String> {
    let least = (bounds >> 32) as u32;
    if least.is_power_of_two() {
        Ok(least)
    } else {
        Err("`vscale_range` must start at a power of two".into())
    }
}

fn memory_flags(bits: u64) -> FunctionFlags {
    const READS: u64 = 0x0055_5555_5555_5555;
    let mut flags = FunctionFlags::empty();
    flags.set(FunctionFlags::NEVER_READS, bits & READS == 0);
    flags.set(FunctionFlags::NEVER_WRITES, bits >> 1 & READS == 0);
    // Without the version, and the two bits each of arguments and of inaccessible memory.
    let other_memory = (bits & (u64::MAX >> 8)) >> 4;
    flags.set(FunctionFlags::ONLY_ARGUMENT_MEMORY, other_memory == 0);
    flags
}

/// Refuses the flags of a definition that stand for a refused attribute.
pub(super) fn check(flags: FunctionFlags) -> Result<(), String> {
    for row in FunctionKeyword::ALL {
        if row.support == Support::Refused
            && let Some(FunctionEffect::Sets(flag)) = row.effect
            && flags.contains(flag)
        {
            return Err(refusal("attribute", row.name.as_bytes()));
        }
    }
    Ok(())
}

pub(super) fn constructs() -> Vec<Construct> {
    let functions =
        FunctionKeyword::ALL.iter().map(|row| row.construct(Category::FunctionAttribute));
    let parameters =
        ParameterKeyword::ALL.iter().map(|row| row.construct(Category::ParameterAttribute));
    functions.chain(parameters).collect()
}
