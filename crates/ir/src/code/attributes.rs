//! What a function, a call, a parameter or a result promises or asks for.
//!
//! Only attributes that can change generated code are kept.

use std::sync::Arc;

use seldag_base::Align;

use crate::types::ty::Type;

bitflags::bitflags! {
    /// The attributes of a function or a call that need no argument.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct FunctionFlags: u64 {
        /// `nounwind`.
        const NO_UNWIND = 1;
        /// `noreturn`.
        const NO_RETURN = 1 << 1;
        /// `willreturn`.
        const WILL_RETURN = 1 << 2;
        /// `returns_twice`.
        const RETURNS_TWICE = 1 << 3;
        /// `cold`.
        const COLD = 1 << 4;
        /// `hot`.
        const HOT = 1 << 5;
        /// `naked`.
        const NAKED = 1 << 6;
        /// `optnone`.
        const OPT_NONE = 1 << 7;
        /// `optsize`.
        const OPT_SIZE = 1 << 8;
        /// `minsize`.
        const MIN_SIZE = 1 << 9;
        /// `uwtable` of either kind.
        const UNWIND_TABLE = 1 << 10;
        /// `nobuiltin`.
        const NO_BUILTIN = 1 << 11;
        /// `nomerge`.
        const NO_MERGE = 1 << 12;
        /// `noduplicate`.
        const NO_DUPLICATE = 1 << 13;
        /// `convergent`.
        const CONVERGENT = 1 << 14;
        /// `strictfp`.
        const STRICT_FP = 1 << 15;
        /// `noimplicitfloat`.
        const NO_IMPLICIT_FLOAT = 1 << 16;
        /// `noredzone`.
        const NO_RED_ZONE = 1 << 17;
        /// `null_pointer_is_valid`.
        const NULL_POINTER_IS_VALID = 1 << 18;
        /// `ssp`.
        const STACK_PROTECT = 1 << 19;
        /// `sspstrong`.
        const STACK_PROTECT_STRONG = 1 << 20;
        /// `sspreq`.
        const STACK_PROTECT_REQUIRED = 1 << 21;
        /// `speculatable`.
        const SPECULATABLE = 1 << 22;
        /// From `memory(...)`, like the next two.
        const NEVER_READS = 1 << 23;
        /// It changes no memory.
        const NEVER_WRITES = 1 << 24;
        /// It touches no memory that the module can name, except through its pointer arguments.
        const ONLY_ARGUMENT_MEMORY = 1 << 25;
        /// `uwtable` or `uwtable(async)`: the table is exact at every instruction, and not only at
        /// calls.
        const ASYNC_UNWIND_TABLE = 1 << 26;
        /// `shadowcallstack`.
        const SHADOW_CALL_STACK = 1 << 27;
        /// `safestack`. It and the next four are kept only to be printed or refused.
        const SAFE_STACK = 1 << 28;
        /// `speculative_load_hardening`.
        const LOAD_HARDENING = 1 << 29;
        /// `sanitize_memtag`.
        const MEMORY_TAGS = 1 << 30;
        /// `fn_ret_thunk_extern`.
        const EXTERNAL_RETURN_THUNK = 1 << 31;
        /// `hybrid_patchable`.
        const HYBRID_PATCHABLE = 1 << 32;
        /// `nonlazybind`.
        const NON_LAZY_BIND = 1 << 33;
        /// `nocf_check`.
        const NO_BRANCH_CHECK = 1 << 34;
        /// `noinline`.
        const NO_INLINE = 1 << 40;
        /// `alwaysinline`.
        const ALWAYS_INLINE = 1 << 41;
        /// `inlinehint`.
        const INLINE_HINT = 1 << 42;
        /// `presplitcoroutine`.
        const UNSPLIT_COROUTINE = 1 << 43;
    }
}

impl FunctionFlags {
    /// `memory(none)`.
    pub const NO_MEMORY: Self =
        Self::NEVER_READS.union(Self::NEVER_WRITES).union(Self::ONLY_ARGUMENT_MEMORY);
}

/// A `"key"="value"` attribute.
pub type StringAttribute = (Box<str>, Box<str>);

/// The value of the last attribute with this key. It is empty if only the key is given.
pub(crate) fn find_string<'a>(strings: &'a [StringAttribute], key: &str) -> Option<&'a str> {
    strings.iter().rev().find(|attribute| &*attribute.0 == key).map(|attribute| &*attribute.1)
}

/// The attributes of a function.
#[derive(Clone, Debug, Default)]
pub struct FunctionAttributes {
    /// Those that need no argument.
    pub flags: FunctionFlags,
    /// From `alignstack`.
    pub stack_align: Option<Align>,
    /// The lower bound of `vscale_range`.
    pub min_vscale: Option<u32>,
    /// Shared by the functions of one attribute group.
    pub strings: Arc<Vec<StringAttribute>>,
}

impl FunctionAttributes {
    /// The value of a string attribute such as `target-cpu`. It is empty if only the key is given.
    pub fn string(&self, key: &str) -> Option<&str> {
        find_string(&self.strings, key)
    }

    /// The string attributes, unless there are none.
    pub(crate) fn shared_strings(&self) -> Option<Arc<Vec<StringAttribute>>> {
        if self.strings.is_empty() { None } else { Some(Arc::clone(&self.strings)) }
    }
}

bitflags::bitflags! {
    /// The attributes of a parameter, an argument or a result, without their own arguments.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct ParameterFlags: u16 {
        /// `signext`.
        const SIGN_EXTEND = 1;
        /// `zeroext`.
        const ZERO_EXTEND = 1 << 1;
        /// `inreg`.
        const IN_REGISTER = 1 << 2;
        /// `noalias`.
        const NO_ALIAS = 1 << 3;
        /// `nest`.
        const NEST = 1 << 4;
        /// `byval`.
        const BY_VALUE = 1 << 5;
        /// `sret`.
        const STRUCT_RETURN = 1 << 6;
        /// `returned`.
        const RETURNED = 1 << 7;
        /// `nonnull`.
        const NON_NULL = 1 << 8;
        /// `noundef`.
        const NO_UNDEF = 1 << 9;
        /// From `readonly` or `readnone`.
        const READ_ONLY = 1 << 10;
        /// From `captures(none)`.
        const NO_CAPTURE = 1 << 11;
    }
}

/// The attributes of a parameter, an argument or a result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct ParameterAttributes {
    /// Those that need no argument.
    pub flags: ParameterFlags,
    /// What a pointer is aligned to.
    pub align: Option<Align>,
    /// How many bytes can be read through the pointer.
    pub dereferenceable: u32,
    /// The type in `byval`, `sret`, `byref` or `elementtype`.
    pub pointee: Option<Type>,
}

impl ParameterAttributes {
    /// These attributes of an argument, with those that the callee declares for the parameter.
    pub fn union(self, declared: Self) -> Self {
        Self {
            flags: self.flags | declared.flags,
            align: self.align.or(declared.align),
            dereferenceable: self.dereferenceable.max(declared.dereferenceable),
            pointee: self.pointee.or(declared.pointee),
        }
    }
}

/// A calling convention, by LLVM's number for it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Convention(pub u16);

impl Convention {
    /// `ccc`.
    pub const C: Self = Self(0);
    /// `fastcc`.
    pub const FAST: Self = Self(8);
    /// `coldcc`.
    pub const COLD: Self = Self(9);
    /// `ghccc`.
    pub const GHC: Self = Self(10);
    /// `anyregcc`.
    pub const ANY_REGISTER: Self = Self(13);
    /// `preserve_mostcc`.
    pub const PRESERVE_MOST: Self = Self(14);
    /// `preserve_allcc`.
    pub const PRESERVE_ALL: Self = Self(15);
    /// `swiftcc`.
    pub const SWIFT: Self = Self(16);
    /// `cxx_fast_tlscc`.
    pub const FAST_TLS: Self = Self(17);
    /// `tailcc`.
    pub const TAIL: Self = Self(18);
    /// `swifttailcc`.
    pub const SWIFT_TAIL: Self = Self(20);
    /// `preserve_nonecc`.
    pub const PRESERVE_NONE: Self = Self(21);
    /// `riscv_vector_cc`.
    pub const VECTOR: Self = Self(110);
}

/// What a call says about reusing its caller's frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum TailCall {
    /// Nothing.
    #[default]
    Unmarked,
    /// `tail`: the callee does not use the caller's stack objects.
    Allowed,
    /// `musttail`.
    Required,
    /// `notail`.
    Forbidden,
}
