//! Attributes and calling conventions.

use super::{Printer, quoted};
use crate::{Convention, FunctionAttributes, FunctionFlags, ParameterAttributes, ParameterFlags, StringAttribute};

const PARAMETER_FLAGS: &[(ParameterFlags, &str)] = &[
    (ParameterFlags::IN_REGISTER, "inreg"),
    (ParameterFlags::NEST, "nest"),
    (ParameterFlags::NO_ALIAS, "noalias"),
    (ParameterFlags::NO_UNDEF, "noundef"),
    (ParameterFlags::NON_NULL, "nonnull"),
    (ParameterFlags::READ_ONLY, "readonly"),
    (ParameterFlags::RETURNED, "returned"),
    (ParameterFlags::SIGN_EXTEND, "signext"),
    (ParameterFlags::ZERO_EXTEND, "zeroext"),
    (ParameterFlags::NO_CAPTURE, "captures(none)"),
];

const FUNCTION_FLAGS: &[(FunctionFlags, &str)] = &[
    (FunctionFlags::COLD, "cold"),
    (FunctionFlags::CONVERGENT, "convergent"),
    (FunctionFlags::HOT, "hot"),
    (FunctionFlags::MIN_SIZE, "minsize"),
    (FunctionFlags::NAKED, "naked"),
    (FunctionFlags::NO_BUILTIN, "nobuiltin"),
    (FunctionFlags::NO_DUPLICATE, "noduplicate"),
    (FunctionFlags::NO_IMPLICIT_FLOAT, "noimplicitfloat"),
    (FunctionFlags::NO_MERGE, "nomerge"),
    (FunctionFlags::NO_RED_ZONE, "noredzone"),
    (FunctionFlags::NO_RETURN, "noreturn"),
    (FunctionFlags::NO_UNWIND, "nounwind"),
    (FunctionFlags::NULL_POINTER_IS_VALID, "null_pointer_is_valid"),
    // LLVM accepts the second only with the first.
    (FunctionFlags::OPT_NONE, "noinline optnone"),
    (FunctionFlags::OPT_SIZE, "optsize"),
    (FunctionFlags::RETURNS_TWICE, "returns_twice"),
    (FunctionFlags::SPECULATABLE, "speculatable"),
    (FunctionFlags::STACK_PROTECT, "ssp"),
    (FunctionFlags::STACK_PROTECT_REQUIRED, "sspreq"),
    (FunctionFlags::STACK_PROTECT_STRONG, "sspstrong"),
    (FunctionFlags::STRICT_FP, "strictfp"),
    (FunctionFlags::SHADOW_CALL_STACK, "shadowcallstack"),
    (FunctionFlags::WILL_RETURN, "willreturn"),
];

const MEMORY: FunctionFlags =
    FunctionFlags::NEVER_READS.union(FunctionFlags::NEVER_WRITES).union(FunctionFlags::ONLY_ARGUMENT_MEMORY);

impl Printer<'_> {
    /// What comes before the result's type, each with a space after it.
    pub(super) fn convention_and_result(&mut self, convention: Convention, result: ParameterAttributes) {
        self.out.pop();
        match convention {
            Convention::C => {}
            Convention::FAST => write!(self, " fastcc"),
            Convention::COLD => write!(self, " coldcc"),
            Convention(number) => write!(self, " cc {number}"),
        }
        self.parameter_attributes(result, false);
        write!(self, " ");
    }

    /// Only intrinsics and inline assembly have element types.
    pub(super) fn parameter_attributes(&mut self, attributes: ParameterAttributes, has_element_type: bool) {
        let ParameterAttributes { flags, align, dereferenceable, pointee } = attributes;
        PARAMETER_FLAGS.iter().filter(|flag| flags.contains(flag.0)).for_each(|flag| write!(self, " {}", flag.1));
        if let Some(pointee) = pointee {
            let word = match () {
                () if flags.contains(ParameterFlags::BY_VALUE) => "byval",
                () if flags.contains(ParameterFlags::STRUCT_RETURN) => "sret",
                () if has_element_type => "elementtype",
                () => "byref",
            };
            write!(self, " {word}({})", self.module.types.display(pointee));
        }
        align.into_iter().for_each(|align| write!(self, " align {}", align.bytes()));
        if dereferenceable > 0 {
            write!(self, " dereferenceable({dereferenceable})");
        }
    }

    pub(super) fn function_flags(&mut self, flags: FunctionFlags, implied: FunctionFlags) {
        let stated = flags - implied;
        FUNCTION_FLAGS.iter().filter(|flag| stated.contains(flag.0)).for_each(|flag| write!(self, " {}", flag.1));
        if stated.contains(FunctionFlags::ASYNC_UNWIND_TABLE) {
            write!(self, " uwtable");
        } else if stated.contains(FunctionFlags::UNWIND_TABLE) {
            write!(self, " uwtable(sync)");
        }
        let access = match [FunctionFlags::NEVER_READS, FunctionFlags::NEVER_WRITES].map(|flag| flags.contains(flag)) {
            _ if !stated.intersects(MEMORY) => return,
            [true, true] => return write!(self, " memory(none)"),
            [true, false] => "write",
            [false, true] => "read",
            [false, false] => "readwrite",
        };
        match flags.contains(FunctionFlags::ONLY_ARGUMENT_MEMORY) {
            true => write!(self, " memory(argmem: {access}, inaccessiblemem: {access})"),
            false => write!(self, " memory({access})"),
        }
    }

    pub(super) fn string_attributes(&mut self, strings: &[StringAttribute]) {
        for (key, value) in strings {
            write!(self, " {}", quoted(key.as_bytes()));
            if !value.is_empty() {
                write!(self, "={}", quoted(value.as_bytes()));
            }
        }
    }

    /// Refers to a group that has these attributes, unless there are none.
    pub(super) fn attribute_group(&mut self, attributes: &FunctionAttributes) {
        let start = self.out.len();
        self.function_flags(attributes.flags, FunctionFlags::empty());
        attributes.stack_align.into_iter().for_each(|align| write!(self, " alignstack={}", align.bytes()));
        if let Some(least) = attributes.min_vscale {
            write!(self, " vscale_range({least},0)");
        }
        self.string_attributes(&attributes.strings);
        let group = self.out.split_off(start);
        if !group.is_empty() {
            let number = *self.group_numbers.entry(group).or_insert_with_key(|group| {
                self.attribute_groups.push(group.clone());
                self.attribute_groups.len() - 1
            });
            write!(self, " #{number}");
        }
    }
}
