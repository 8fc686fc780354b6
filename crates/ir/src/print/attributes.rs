//! Attributes and calling conventions.

use super::printer::Printer;
use crate::code::attributes::{
    Convention, FunctionAttributes, FunctionFlags, ParameterAttributes, ParameterFlags,
    StringAttribute,
};
use crate::spelling::quoted;
use crate::support::keywords::{
    FunctionEffect, FunctionKeyword, ParameterEffect, ParameterKeyword,
};

impl Printer<'_> {
    /// What comes before the result's type, each with a space after it.
    pub(super) fn convention_and_result(
        &mut self,
        convention: Convention,
        result: ParameterAttributes,
    ) {
        self.out.pop();
        if convention != Convention::C {
            write!(self, " {}", convention.name());
        }
        self.parameter_attributes(result, false);
        write!(self, " ");
    }

    /// Only intrinsics and inline assembly have element types.
    pub(super) fn parameter_attributes(
        &mut self,
        attributes: ParameterAttributes,
        has_element_type: bool,
    ) {
        let ParameterAttributes { flags, align, dereferenceable, pointee } = attributes;
        for keyword in ParameterKeyword::ALL {
            if let Some(ParameterEffect::Sets(flag)) = keyword.effect
                && flags.contains(flag)
            {
                write!(self, " {}", keyword.name);
            }
        }
        self.word(flags.contains(ParameterFlags::NO_CAPTURE), " captures(none)");
        if let Some(pointee) = pointee {
            let word = if flags.contains(ParameterFlags::BY_VALUE) {
                "byval"
            } else if flags.contains(ParameterFlags::STRUCT_RETURN) {
                "sret"
            } else if has_element_type {
                "elementtype"
            } else {
                "byref"
            };
            write!(self, " {word}({})", self.module.types.display(pointee));
        }
        if let Some(align) = align {
            write!(self, " align {}", align.bytes());
        }
        if dereferenceable > 0 {
            write!(self, " dereferenceable({dereferenceable})");
        }
    }

    pub(super) fn function_flags(&mut self, flags: FunctionFlags, implied: FunctionFlags) {
        let mut stated = flags - implied;
        // LLVM accepts `optnone` only with this.
        if stated.contains(FunctionFlags::OPT_NONE) {
            stated |= FunctionFlags::NO_INLINE;
        }
        for keyword in FunctionKeyword::ALL {
            if let Some(FunctionEffect::Sets(flag)) = keyword.effect
                && stated.contains(flag)
            {
                write!(self, " {}", keyword.name);
            }
        }
        if stated.contains(FunctionFlags::ASYNC_UNWIND_TABLE) {
            write!(self, " uwtable");
        } else if stated.contains(FunctionFlags::UNWIND_TABLE) {
            write!(self, " uwtable(sync)");
        }
        if stated.intersects(FunctionFlags::NO_MEMORY) {
            self.memory_effects(flags);
        }
    }

    fn memory_effects(&mut self, flags: FunctionFlags) {
        let reads = !flags.contains(FunctionFlags::NEVER_READS);
        let writes = !flags.contains(FunctionFlags::NEVER_WRITES);
        let access = match (reads, writes) {
            (false, false) => return write!(self, " memory(none)"),
            (false, true) => "write",
            (true, false) => "read",
            (true, true) => "readwrite",
        };
        if flags.contains(FunctionFlags::ONLY_ARGUMENT_MEMORY) {
            write!(self, " memory(argmem: {access}, inaccessiblemem: {access})");
        } else {
            write!(self, " memory({access})");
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
        if let Some(align) = attributes.stack_align {
            write!(self, " alignstack={}", align.bytes());
        }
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
