//! `call`, `invoke` and `callbr` in text.

use smallvec::SmallVec;

use super::body::BodyParser;
use super::cursor::Result;
use crate::code::attributes::{ParameterAttributes, TailCall};
use crate::code::call_site::CallSite;
use crate::code::instruction::{Call, Kind, KindAndType};
use crate::code::intrinsic_name::IntrinsicName;
use crate::module::calls::Callee;
use crate::support::calls::bundle_refusal;
use crate::support::intrinsics::is_debug_intrinsic;
use crate::types::ty::{Type, TypeKind};

impl BodyParser<'_> {
    pub(super) fn call(&mut self, tail: TailCall) -> Result<Option<KindAndType>> {
        Ok(self.call_site(tail)?.map(|(callee, call, ty)| (callee.kind(call), ty)))
    }

    pub(super) fn invoke(&mut self) -> Result<KindAndType> {
        let (call, ty) = self.branching_call()?;
        self.expect_word("unwind")?;
        self.label()?;
        Ok((Kind::Invoke(call), ty))
    }

    pub(super) fn call_branch(&mut self) -> Result<KindAndType> {
        let (call, ty) = self.branching_call()?;
        self.labels()?;
        Ok((Kind::CallBr(call), ty))
    }

    /// A call that ends a block, up to its first successor.
    fn branching_call(&mut self) -> Result<(Call, Type)> {
        let start = self.offset();
        let Some((Callee::Value(_), call, ty)) = self.call_site(TailCall::Unmarked)? else {
            return Err(self.error_at(start, "an intrinsic can only be the callee of a `call`"));
        };
        self.expect_word("to")?;
        self.label()?;
        Ok((call, ty))
    }

    fn call_site(&mut self, tail: TailCall) -> Result<Option<(Callee, Call, Type)>> {
        self.flags = self.flags();
        let convention = self.convention()?;
        let result = self.parameter_attributes()?;
        let space = self.address_space()?;
        let start = self.offset();
        let stated = self.ty()?;
        if self.rest().starts_with(b"@llvm.dbg.")
            && is_debug_intrinsic(&self.rest()[1..=self.word_length(1)])
        {
            self.pending_records.push(self.parser.cursor);
            self.name(b'@')?;
            self.skip()?;
            self.call_attributes()?;
            return Ok(None);
        }
        let callee = self.callee(Type::pointer(space))?;
        let arguments = self.arguments()?;
        let (flags, strings) = self.call_attributes()?;
        if self.peek() == b'[' {
            if !callee.ignores_bundles() {
                let bundle = self.offset();
                self.expect(b'[')?;
                let tag = self.string()?;
                return Err(self.error_at(bundle, bundle_refusal(&tag)));
            }
            self.skip()?;
        }
        let declared = callee.declaration(&self.body).map(|global| &self.module.globals[global]);
        let declared = declared
            .filter(|global| global.as_function().is_some())
            .map(|global| global.value_type);
        let signature = self.call_signature(start, stated, declared)?;
        let site = CallSite {
            signature,
            convention,
            tail,
            flags,
            result,
            arguments,
            name: None,
            strings,
            source_location: None,
        };
        let call = self.module.finish_call(&mut self.body, callee, site, &mut self.operands);
        Ok(Some((callee, call, self.types.signature(signature).result)))
    }

    /// The function type of a call that may state only its result. Matching the callee's saves
    /// interning it.
    fn call_signature(&self, start: usize, stated: Type, declared: Option<Type>) -> Result<Type> {
        if stated.kind() == TypeKind::Function {
            return Ok(stated);
        }
        let arguments: SmallVec<[Type; 8]> =
            self.operands.iter().map(|&argument| self.body.ty(argument)).collect();
        let fits = |&declared: &Type| {
            let signature = self.types.signature(declared);
            signature.result == stated
                && !signature.is_variadic
                && *signature.parameters == *arguments
        };
        match declared.filter(fits) {
            Some(declared) => Ok(declared),
            None => self.signature(start, stated, &arguments, false),
        }
    }

    fn callee(&mut self, pointer: Type) -> Result<Callee> {
        if self.rest().starts_with(b"@llvm.") || self.rest().starts_with(b"@\"llvm.") {
            let name = self.name(b'@')?;
            let declaration = self.tables.globals.get(&name);
            let known = declaration.and_then(|global| self.tables.intrinsics[global]);
            let intrinsic = known
                .or_else(|| IntrinsicName::resolve(name.text()))
                .expect("the name starts with llvm.");
            return Ok(Callee::Intrinsic(intrinsic, self.body.add_bytes(name.text()), declaration));
        }
        if !self.eat_word("asm") {
            return self.value(pointer).map(Callee::Value);
        }
        let has_side_effects = self.eat_word("sideeffect");
        let aligns_stack = self.eat_word("alignstack");
        let is_intel = self.eat_word("inteldialect");
        let can_unwind = self.eat_word("unwind");
        let text = self.string()?;
        self.expect(b',')?;
        let constraints = self.string()?;
        let text = self.body.add_bytes(&text);
        let constraints = self.body.add_bytes(&constraints);
        let kind = Kind::InlineAsm {
            text,
            constraints,
            has_side_effects,
            aligns_stack,
            is_intel,
            can_unwind,
        };
        Ok(Callee::Value(self.body.constant(kind, pointer, &[])))
    }

    fn arguments(&mut self) -> Result<Vec<ParameterAttributes>> {
        let mut attributes = Vec::new();
        self.expect(b'(')?;
        self.list(b')', |reader| {
            if reader.eat_ellipsis()? {
                return Ok(());
            }
            let ty = reader.value_type()?;
            attributes.push(reader.parameter_attributes()?);
            if ty == Type::METADATA {
                reader.metadata_argument()
            } else {
                reader.untyped_operand(ty)
            }
        })?;
        Ok(attributes)
    }

    fn metadata_argument(&mut self) -> Result<()> {
        let field = self.tables.field(&mut self.parser.cursor)?;
        let argument = self.module.metadata_argument(&mut self.body, field)?;
        self.operands.push(argument);
        Ok(())
    }
}
