//! Attributes and calling conventions in text.
//!
//! Nothing marks the end of a list of attributes, so even those that are dropped have to be known by name.

use std::sync::Arc;

use super::cursor::decimal;
use super::{Parser, Result};
use crate::{Convention, FunctionAttributes, FunctionFlags, ParameterAttributes, ParameterFlags, StringAttribute};

impl Parser<'_> {
    pub(super) fn convention(&mut self) -> Result<Convention> {
        if self.eat_word("cc") {
            return self.number().map(Convention);
        }
        let convention = match self.word() {
            b"ccc" => Convention::C,
            b"fastcc" => Convention::FAST,
            b"coldcc" => Convention::COLD,
            b"ghccc" => Convention::GHC,
            b"anyregcc" => Convention::ANY_REGISTER,
            b"preserve_mostcc" => Convention::PRESERVE_MOST,
            b"preserve_allcc" => Convention::PRESERVE_ALL,
            b"preserve_nonecc" => Convention::PRESERVE_NONE,
            b"swiftcc" => Convention::SWIFT,
            b"swifttailcc" => Convention::SWIFT_TAIL,
            b"cxx_fast_tlscc" => Convention::FAST_TLS,
            b"tailcc" => Convention::TAIL,
            [b'c', b'c', digits @ ..] if let Some(number @ ..1024) = decimal(digits) => Convention(number as u16),
            word @ [.., b'c', b'c'] => {
                return Err(self.error(format!("the calling convention `{}` is not supported", word.escape_ascii())));
            }
            _ => return Ok(Convention::C),
        };
        self.skip()?;
        Ok(convention)
    }

    /// The attributes of a parameter, an argument or a result.
    #[inline]
    pub(super) fn parameter_attributes(&mut self) -> Result<ParameterAttributes> {
        let mut attributes = ParameterAttributes::default();
        while matches!(self.peek(), b'a'..=b'z' | b'"') && self.parameter_attribute(&mut attributes)? {}
        Ok(attributes)
    }

    fn parameter_attribute(&mut self, attributes: &mut ParameterAttributes) -> Result<bool> {
        if self.peek() == b'"' {
            return self.string_attribute().map(|_| true);
        }
        let word = self.word();
        if matches!(word, b"inalloca" | b"preallocated" | b"swifterror") {
            return Err(self.error(format!("the attribute `{}` is not supported", word.escape_ascii())));
        }
        let Some(flags) = parameter_flags(word) else { return Ok(false) };
        self.advance(word.len());
        attributes.flags |= flags;
        match word {
            b"align" if self.peek() != b'(' => attributes.align = Some(self.alignment()?),
            _ if self.peek() != b'(' => {}
            b"align" => attributes.align = Some(self.parenthesized(|parser| parser.alignment())?),
            b"byval" | b"sret" | b"byref" | b"elementtype" => attributes.pointee = Some(self.parenthesized(Self::ty)?),
            b"dereferenceable" => {
                let bytes: u64 = self.parenthesized(|parser| parser.number())?;
                attributes.dereferenceable = u32::try_from(bytes).unwrap_or(u32::MAX);
            }
            b"captures" if self.rest().starts_with(b"(none)") => {
                attributes.flags |= ParameterFlags::NO_CAPTURE;
                self.skip()?;
            }
            _ => self.skip()?,
        }
        Ok(true)
    }

    /// `"key"` or `"key"="value"`.
    pub(super) fn string_attribute(&mut self) -> Result<(Box<str>, Box<str>)> {
        let key = self.utf8_string()?;
        let value = if self.eat(b'=') { self.utf8_string()? } else { String::new() };
        Ok((key.into(), value.into()))
    }

    /// `attributes #n = { ... }`.
    pub(super) fn attribute_group(&mut self) -> Result<(u32, FunctionAttributes)> {
        self.expect_word("attributes")?;
        let number = self.numbered(b'#')?;
        self.expect(b'=')?;
        self.expect(b'{')?;
        let mut attributes = FunctionAttributes::default();
        while self.function_attribute(&mut attributes)? {}
        if self.eat(b'}') { Ok((number, attributes)) } else { Err(self.expected("an attribute")) }
    }

    /// Takes one attribute of a function, or a reference to a group of them, if that comes next.
    pub(super) fn function_attribute(&mut self, attributes: &mut FunctionAttributes) -> Result<bool> {
        if let Some(group) = self.group_reference()? {
            attributes.flags |= group.flags;
            attributes.stack_align = attributes.stack_align.or(group.stack_align);
            attributes.min_vscale = attributes.min_vscale.or(group.min_vscale);
            if attributes.strings.is_empty() {
                attributes.strings = Arc::clone(&group.strings);
            } else {
                Arc::make_mut(&mut attributes.strings).extend_from_slice(&group.strings);
            }
        } else if self.peek() == b'"' {
            Arc::make_mut(&mut attributes.strings).push(self.string_attribute()?);
        } else if self.eat_word("alignstack") {
            let align = if self.eat(b'=') { self.alignment() } else { self.parenthesized(|parser| parser.alignment()) };
            attributes.stack_align = Some(align?);
        } else if self.eat_word("vscale_range") {
            self.expect(b'(')?;
            attributes.min_vscale = Some(self.number()?);
            if self.eat(b',') {
                self.number::<u32>()?;
            }
            self.expect(b')')?;
        } else if let Some(flags) = self.function_flag()? {
            attributes.flags |= flags;
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    /// The attributes after the arguments of a call.
    pub(super) fn call_attributes(&mut self) -> Result<(FunctionFlags, Option<Arc<Vec<StringAttribute>>>)> {
        let mut flags = FunctionFlags::empty();
        let mut strings: Option<Arc<Vec<StringAttribute>>> = None;
        loop {
            if let Some(group) = self.group_reference()? {
                flags |= group.flags;
                match &mut strings {
                    Some(strings) => Arc::make_mut(strings).extend_from_slice(&group.strings),
                    None => strings = group.shared_strings(),
                }
            } else if self.peek() == b'"' && !self.is_at_label() {
                Arc::make_mut(strings.get_or_insert_default()).push(self.string_attribute()?);
            } else if let Some(flag) = self.function_flag()? {
                flags |= flag;
            } else {
                return Ok((flags, strings));
            }
        }
    }

    fn function_flag(&mut self) -> Result<Option<FunctionFlags>> {
        if self.eat_word("memory") {
            return self.memory_effects().map(Some);
        }
        let mut flags = self.keyword(function_flags);
        if self.rest().starts_with(b"(sync)") {
            flags = flags.map(|flags| flags - FunctionFlags::ASYNC_UNWIND_TABLE);
        }
        if flags.is_some() && self.peek() == b'(' {
            self.skip()?;
        }
        Ok(flags)
    }

    /// The list after `memory`: a default access, then those of particular kinds of memory.
    fn memory_effects(&mut self) -> Result<FunctionFlags> {
        let mut flags = FunctionFlags::NEVER_READS | FunctionFlags::NEVER_WRITES | FunctionFlags::ONLY_ARGUMENT_MEMORY;
        self.expect(b'(')?;
        self.list(b')', |parser| {
            let place = if parser.word().is_empty() { Some(parser.bare_name()?) } else { None };
            if place.is_some() {
                parser.expect(b':')?;
            }
            let mut lost = match parser.word() {
                b"none" => FunctionFlags::empty(),
                b"read" => FunctionFlags::NEVER_READS,
                b"write" => FunctionFlags::NEVER_WRITES,
                b"readwrite" => FunctionFlags::NEVER_READS | FunctionFlags::NEVER_WRITES,
                _ => return Err(parser.expected("`none`, `read`, `write` or `readwrite`")),
            };
            if !lost.is_empty() && !place.is_some_and(|place| matches!(place.text(), b"argmem" | b"inaccessiblemem")) {
                lost |= FunctionFlags::ONLY_ARGUMENT_MEMORY;
            }
            flags -= lost;
            parser.skip()
        })?;
        Ok(flags)
    }
}

impl<'a> Parser<'a> {
    /// Takes `#n`. As in LLVM, a group that is not defined is empty.
    fn group_reference(&mut self) -> Result<Option<&'a FunctionAttributes>> {
        while self.peek() == b'#' && self.ahead(1).is_ascii_digit() {
            if let group @ Some(_) = self.tables.attribute_groups.get(&self.numbered(b'#')?) {
                return Ok(group);
            }
        }
        Ok(None)
    }
}

fn parameter_flags(word: &[u8]) -> Option<ParameterFlags> {
    Some(match word {
        b"noundef" => ParameterFlags::NO_UNDEF,
        b"signext" => ParameterFlags::SIGN_EXTEND,
        b"zeroext" => ParameterFlags::ZERO_EXTEND,
        b"inreg" => ParameterFlags::IN_REGISTER,
        b"noalias" => ParameterFlags::NO_ALIAS,
        b"nest" => ParameterFlags::NEST,
        b"byval" => ParameterFlags::BY_VALUE,
        b"sret" => ParameterFlags::STRUCT_RETURN,
        b"returned" => ParameterFlags::RETURNED,
        b"nonnull" => ParameterFlags::NON_NULL,
        b"readonly" | b"readnone" => ParameterFlags::READ_ONLY,
        b"nocapture" => ParameterFlags::NO_CAPTURE,
        b"align"
        | b"alignstack"
        | b"allocalign"
        | b"allocptr"
        | b"byref"
        | b"captures"
        | b"dead_on_return"
        | b"dead_on_unwind"
        | b"dereferenceable"
        | b"dereferenceable_or_null"
        | b"elementtype"
        | b"immarg"
        | b"initializes"
        | b"noext"
        | b"nofpclass"
        | b"nofree"
        | b"range"
        | b"swiftasync"
        | b"swiftself"
        | b"writable"
        | b"writeonly" => ParameterFlags::empty(),
        _ => return None,
    })
}

#[rustfmt::skip]
fn function_flags(word: &[u8]) -> Option<FunctionFlags> {
    Some(match word {
        b"nounwind" => FunctionFlags::NO_UNWIND,
        b"noreturn" => FunctionFlags::NO_RETURN,
        b"willreturn" => FunctionFlags::WILL_RETURN,
        b"returns_twice" => FunctionFlags::RETURNS_TWICE,
        b"cold" => FunctionFlags::COLD,
        b"hot" => FunctionFlags::HOT,
        b"naked" => FunctionFlags::NAKED,
        b"optnone" => FunctionFlags::OPT_NONE,
        b"optsize" => FunctionFlags::OPT_SIZE,
        b"minsize" => FunctionFlags::MIN_SIZE,
        b"uwtable" => FunctionFlags::UNWIND_TABLE | FunctionFlags::ASYNC_UNWIND_TABLE,
        b"shadowcallstack" => FunctionFlags::SHADOW_CALL_STACK,
        b"nobuiltin" => FunctionFlags::NO_BUILTIN,
        b"nomerge" => FunctionFlags::NO_MERGE,
        b"noduplicate" => FunctionFlags::NO_DUPLICATE,
        b"convergent" => FunctionFlags::CONVERGENT,
        b"strictfp" => FunctionFlags::STRICT_FP,
        b"noimplicitfloat" => FunctionFlags::NO_IMPLICIT_FLOAT,
        b"noredzone" => FunctionFlags::NO_RED_ZONE,
        b"null_pointer_is_valid" => FunctionFlags::NULL_POINTER_IS_VALID,
        b"ssp" => FunctionFlags::STACK_PROTECT,
        b"sspstrong" => FunctionFlags::STACK_PROTECT_STRONG,
        b"sspreq" => FunctionFlags::STACK_PROTECT_REQUIRED,
        b"speculatable" => FunctionFlags::SPECULATABLE,
        b"readnone" => FunctionFlags::NEVER_READS | FunctionFlags::NEVER_WRITES | FunctionFlags::ONLY_ARGUMENT_MEMORY,
        b"readonly" => FunctionFlags::NEVER_WRITES,
        b"writeonly" => FunctionFlags::NEVER_READS,
        b"argmemonly" | b"inaccessiblememonly" | b"inaccessiblemem_or_argmemonly" => {
            FunctionFlags::ONLY_ARGUMENT_MEMORY
        }
        b"alignstack" | b"allockind" | b"allocsize" | b"alwaysinline" | b"builtin" | b"coro_elide_safe"
        | b"coro_only_destroy_when_complete" | b"disable_sanitizer_instrumentation" | b"fn_ret_thunk_extern"
        | b"hybrid_patchable" | b"inlinehint" | b"jumptable" | b"mustprogress" | b"nocallback" | b"nocf_check"
        | b"nocreateundeforpoison" | b"nodivergencesource" | b"nofree" | b"noinline" | b"nonlazybind" | b"nooutline"
        | b"noprofile" | b"norecurse" | b"nosanitize_bounds" | b"nosanitize_coverage" | b"nosync" | b"optdebug"
        | b"optforfuzzing" | b"presplitcoroutine" | b"safestack" | b"sanitize_address" | b"sanitize_alloc_token"
        | b"sanitize_hwaddress" | b"sanitize_memory" | b"sanitize_memtag" | b"sanitize_numerical_stability"
        | b"sanitize_realtime" | b"sanitize_realtime_blocking" | b"sanitize_thread" | b"sanitize_type"
        | b"vscale_range" | b"skipprofile" | b"speculative_load_hardening" => {
            FunctionFlags::empty()
        }
        _ => return None,
    })
}
