//! What the text of an instruction may get wrong: its flags, the order of its words, the attributes
//! of a call, and its attachments.

use rustc_hash::FxHashMap;
use seldag_base::Ordering;

use super::attributes::{FunctionList, Groups};
use crate::code::attributes::{Convention, ParameterFlags};
use crate::code::body::Body;
use crate::code::call_site::CallSite;
use crate::code::instruction::Kind;
use crate::code::values::Value;
use crate::ids::Node;
use crate::module::data::Module;
use crate::text::cursor::{Cursor, Result};
use crate::text::parser::ModuleParser;
use crate::types::ty::Type;

pub(super) struct InstructionLint<'a> {
    pub(super) module: &'a Module,
    pub(super) groups: &'a Groups,
    pub(super) body: &'a Body,
    pub(super) value: Value,
}

impl InstructionLint<'_> {
    /// `parser` is at the start of the instruction, and the next one starts at `end`.
    pub(super) fn check(&self, parser: &mut ModuleParser, end: usize) -> Result<()> {
        if parser.peek() == b'%' {
            parser.name(b'%')?;
            parser.expect(b'=')?;
        }
        let is_marked = matches!(parser.word(), b"tail" | b"musttail" | b"notail");
        let is_required_tail = parser.word() == b"musttail";
        if is_marked {
            parser.skip()?;
        }
        parser.skip()?;
        self.check_flag_words(parser)?;
        match self.body.kind(self.value) {
            kind if kind.call().is_some() => self.check_call(parser, is_required_tail)?,
            Kind::LandingPad { .. } => check_clauses(parser)?,
            Kind::Alloca { .. } => check_alloca(parser)?,
            _ => {}
        }
        let start = parser.offset();
        let mut has_alignment = false;
        let mut attachments = FxHashMap::default();
        while parser.offset() < end && parser.peek() != b'}' && !parser.rest().starts_with(b"#dbg_")
        {
            // The call of a debug intrinsic is no instruction to the reader.
            if parser.rest().starts_with(b"@llvm.dbg.") {
                break;
            }
            has_alignment |= parser.word() == b"align";
            if !parser.eat(b',') {
                parser.skip()?;
            } else if parser.peek() == b'!' {
                // Of two with one name, the later counts.
                let start = parser.offset();
                let (name, node) = parser.named_attachment()?;
                attachments.insert(name, (start, node));
            }
        }
        for (name, (start, node)) in attachments {
            self.check_attachment(parser, start, name, node)?;
        }
        if let Kind::Load(access) | Kind::Store(access) = self.body.kind(self.value)
            && access.ordering != Ordering::NotAtomic
            && !has_alignment
        {
            return Err(parser.error_at(start, "an atomic load or store must state its alignment"));
        }
        Ok(())
    }

    /// The reader takes any flags in any order, and `nusw` for `nsw`.
    fn check_flag_words(&self, parser: &mut ModuleParser) -> Result<()> {
        let is_address = matches!(self.body.kind(self.value), Kind::GetElementPtr(_));
        let mut words = parser.cursor;
        parser.flags();
        let mut seen = Vec::new();
        while words.offset() < parser.offset() {
            let word = words.word();
            let may_repeat = is_address || !is_integer_flag(word);
            if word == if is_address { &b"nsw"[..] } else { b"nusw" }
                || seen.contains(&word) && !may_repeat
            {
                return Err(words.error(format!("`{}` cannot stand here", word.escape_ascii())));
            }
            seen.push(word);
            words.skip()?;
        }
        Ok(())
    }

    fn check_call(&self, parser: &mut ModuleParser, is_required_tail: bool) -> Result<()> {
        let ty = self.body.ty(self.value);
        parser.convention()?;
        let start = parser.offset();
        let result = parser.value_attributes()?;
        parser.check_value(start, &result, ty, true)?;
        parser.address_space()?;
        parser.ty()?;
        let is_assembly = parser.word() == b"asm";
        if matches!(parser.peek(), b'@' | b'%') || is_assembly {
            while parser.peek() != b'(' {
                parser.skip()?;
            }
        } else {
            parser.constant(&mut Default::default(), Type::PTR)?;
        }

        let start = parser.offset();
        let mut after = parser.cursor;
        after.skip()?;
        let list = parser.text()[start..after.offset()].trim_ascii_end();
        let call = self.body.kind(self.value).call().expect("it is a call");
        let is_variadic = parser.types.signature(self.body.call_site(call).signature).is_variadic;
        if list.ends_with(b"...)") != (is_required_tail && is_variadic) && list.ends_with(b")") {
            let message = "just a variadic `musttail` call has `...` among its arguments";
            return Err(parser.error_at(start, message));
        }
        let names = parser.check_parameter_list(ty)?;
        let is_intrinsic = self.body.callee(self.value).is_none();
        if is_required_tail && !is_intrinsic && !states_passing(self.body.call_site(call), &names) {
            let message = "a `musttail` call must itself say how it passes each argument";
            return Err(parser.error_at(start, message));
        }
        if !is_intrinsic && names.contains(&"immarg") {
            return Err(parser.error_at(start, "only an intrinsic has `immarg`"));
        }
        if !is_intrinsic && !is_assembly && names.contains(&"elementtype") {
            return Err(parser.error_at(start, "only intrinsics and assembly have `elementtype`"));
        }
        let start = parser.offset();
        let mut list = FunctionList::default();
        parser.function_attributes(Some(self.groups), &mut list)?;
        if !is_intrinsic && list.names.contains(&"jumptable") {
            return Err(parser.error_at(start, "a call cannot be `jumptable`"));
        }
        parser.check_function_list(start, &list, self.body.call_site(call).signature)
    }

    fn check_attachment(
        &self,
        parser: &ModuleParser,
        start: usize,
        name: &[u8],
        node: Node,
    ) -> Result<()> {
        let verdict = self.module.check_attachment(self.body, self.value, name, node);
        verdict.map_err(|error| parser.error_at(start, error.message()))?;
        let expected = match name {
            b"range" => self.body.ty(self.value).scalar(),
            b"align" | b"dereferenceable" | b"dereferenceable_or_null" => Type::I64,
            b"fpmath" => Type::F32,
            _ => return Ok(()),
        };
        if !has_only_items_of(parser, node, expected)? {
            let message = format!(
                "the numbers of `!{}` must be `{expected:?}`, and in range",
                name.escape_ascii()
            );
            return Err(parser.error_at(start, message));
        }
        Ok(())
    }
}

fn is_integer_flag(word: &[u8]) -> bool {
    matches!(word, b"nsw" | b"nuw" | b"exact" | b"disjoint" | b"nneg" | b"samesign")
}

/// A decoded node has lost the types of its numbers.
fn has_only_items_of(parser: &ModuleParser, tuple: Node, ty: Type) -> Result<bool> {
    let mut items = ModuleParser::new(parser.text(), tuple.index(), parser.types, parser.tables);
    let mut agree = true;
    items.expect(b'!')?;
    items.expect(b'{')?;
    items.list(b'}', |item| {
        agree &= item.ty()? == ty;
        // The one float is the accuracy in `!fpmath`.
        if agree && ty == Type::F32 {
            let bits = item.literal(ty)?.words()[0] as u32;
            agree = f32::from_bits(bits) > 0.0 && f32::from_bits(bits).is_finite();
        }
        item.skip_operand()
    })?;
    Ok(agree)
}

fn check_clauses(parser: &mut ModuleParser) -> Result<()> {
    parser.ty()?;
    parser.eat_word("cleanup");
    while let word @ (b"catch" | b"filter") = parser.word() {
        parser.skip()?;
        if (parser.peek() == b'[') != (word == b"filter") {
            return Err(parser.error("a `filter` takes an array, and a `catch` a pointer"));
        }
        parser.typed_constant(&mut Default::default())?;
    }
    Ok(())
}

/// The count, the alignment and the address space come in that order.
fn check_alloca(parser: &mut ModuleParser) -> Result<()> {
    parser.ty()?;
    let rank = |cursor: &Cursor| match cursor.word() {
        b"addrspace" => 3,
        b"align" => 2,
        _ => 1,
    };
    let mut last = 0;
    while parser.eat_operand_comma() {
        let own = rank(parser);
        if own <= last {
            return Err(parser.error("this is out of its place in the `alloca`"));
        }
        last = own;
        if own == 1 {
            parser.ty()?;
            if parser.peek() != b'%' {
                // A constant may be an expression, which the next comma ends.
                return Ok(());
            }
            parser.name(b'%')?;
        } else {
            parser.skip()?;
            parser.skip()?;
        }
    }
    Ok(())
}

/// Whether the `names` in the text of a call have all that decides how it passes its arguments. The
/// reader adds those of the callee, which LLVM does not count for `musttail`.
fn states_passing(site: &CallSite, names: &[&str]) -> bool {
    let stated = names.iter().filter(|name| matches!(**name, "byval" | "sret" | "byref" | "inreg"));
    let in_memory = site.arguments.iter().filter(|it| it.pointee.is_some());
    let marked = site.arguments.iter().filter(|it| it.flags.contains(ParameterFlags::IN_REGISTER));
    matches!(site.convention, Convention::TAIL | Convention::SWIFT_TAIL)
        || stated.count() >= in_memory.count() + marked.count()
}
