//! `call`, `invoke` and `callbr` in bitcode.

use seldag_base::Diagnostic;

use super::attribute_list::AttributeList;
use super::body::{BodyReader, NumberedValue, PendingRecord};
use super::constant::{ConstantForm, DecodedConstant};
use super::error::Result;
use super::operators::{FAST_MATH, flags};
use super::record::RecordOperands;
use crate::code::attributes::{Convention, TailCall};
use crate::code::call_site::CallSite;
use crate::code::debug_record::DebugRecordKind;
use crate::code::instruction::{Call, Kind, KindAndType};
use crate::module::calls::Callee;
use crate::support::calls::bundle_refusal;
use crate::support::intrinsics::is_debug_intrinsic;
use crate::types::ty::Type;

const TAIL: u64 = 1;
const MUST_TAIL: u64 = 1 << 14;
const NO_TAIL: u64 = 1 << 16;
const HAS_FLAGS: u64 = 1 << 17;

fn convention(bits: u64) -> Convention {
    Convention(bits as u16 & 0x3ff)
}

impl BodyReader<'_> {
    pub(super) fn call(&mut self, operands: &mut RecordOperands) -> Result<Option<KindAndType>> {
        let attributes = self.tables.next_attributes(operands)?;
        let bits = operands.next()?;
        if bits & HAS_FLAGS != 0 {
            self.flags = flags(operands.next()?, FAST_MATH);
        }
        let tail = match bits {
            _ if bits & MUST_TAIL != 0 => TailCall::Required,
            _ if bits & NO_TAIL != 0 => TailCall::Forbidden,
            _ if bits & TAIL != 0 => TailCall::Allowed,
            _ => TailCall::Unmarked,
        };
        let site = self.call_site(operands, attributes, convention(bits >> 1), tail)?;
        Ok(site.map(|(callee, call, ty)| (callee.kind(call), ty)))
    }

    pub(super) fn invoke(&mut self, operands: &mut RecordOperands) -> Result<KindAndType> {
        let attributes = self.tables.next_attributes(operands)?;
        let bits = operands.next()?;
        self.targets(operands.take(2)?)?;
        let (call, ty) = self.branching_call(operands, attributes, convention(bits))?;
        Ok((Kind::Invoke(call), ty))
    }

    pub(super) fn call_branch(&mut self, operands: &mut RecordOperands) -> Result<KindAndType> {
        let attributes = self.tables.next_attributes(operands)?;
        let bits = operands.next()?;
        self.target(operands)?;
        self.targets(operands.counted()?)?;
        let (call, ty) = self.branching_call(operands, attributes, convention(bits >> 1))?;
        Ok((Kind::CallBr(call), ty))
    }

    fn branching_call(
        &mut self,
        operands: &mut RecordOperands,
        attributes: &AttributeList,
        convention: Convention,
    ) -> Result<(Call, Type)> {
        match self.call_site(operands, attributes, convention, TailCall::Unmarked)? {
            Some((Callee::Value(_), call, ty)) => Ok((call, ty)),
            _ => Err(Diagnostic::new("an intrinsic can only be the callee of a `call`")),
        }
    }

    /// From the signature on.
    fn call_site(
        &mut self,
        operands: &mut RecordOperands,
        attributes: &AttributeList,
        convention: Convention,
        tail: TailCall,
    ) -> Result<Option<(Callee, Call, Type)>> {
        let module = self.module;
        let signature = self.tables.types.next_signature(operands)?;
        let callee = self.typed(operands)?;
        let parts = module.types.signature(signature);
        let name = self
            .tables
            .global(callee.number)
            .map_or(&[][..], |global| &module.globals[global].name);
        if is_debug_intrinsic(name) {
            self.debug_call(name, operands)?;
            return Ok(None);
        }
        let callee = self.callee(callee)?;
        if let Some(number) = self.bundle
            && !callee.ignores_bundles()
        {
            let tag = self.tables.bundle_tags.get(number as usize).map_or(&[][..], Vec::as_slice);
            return Err(Diagnostic::new(bundle_refusal(tag)));
        }
        for &ty in parts.parameters {
            if ty == Type::METADATA {
                let field = self.metadata.field(module, self.behind(operands.next()?))?;
                self.operands.push(module.metadata_argument(&mut self.body, field)?);
            } else {
                self.push_untyped(operands, ty)?;
            }
        }
        while !operands.is_empty() {
            self.push_typed(operands)?;
        }
        let flags = attributes.function.flags;
        let (result, arguments) = attributes.spread(self.operands.len());
        let strings = attributes.function.shared_strings();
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
        let call = module.finish_call(&mut self.body, callee, site, &mut self.operands);
        Ok(Some((callee, call, parts.result)))
    }

    fn callee(&mut self, callee: NumberedValue) -> Result<Callee> {
        if let Some(global) = self.tables.global(callee.number)
            && let Some(intrinsic) = self.tables.intrinsics[global]
        {
            return Ok(Callee::Intrinsic(
                intrinsic,
                self.body.add_bytes(&self.module.globals[global].name),
                Some(global),
            ));
        }
        let Some(DecodedConstant { form: ConstantForm::Assembly { flags, strings }, .. }) =
            self.constants.get(callee.number)
        else {
            return self.value(callee).map(Callee::Value);
        };
        let [text, constraints] = &**strings;
        let kind = Kind::InlineAsm {
            text: self.body.add_bytes(text),
            constraints: self.body.add_bytes(constraints),
            has_side_effects: flags & 1 != 0,
            aligns_stack: flags & 2 != 0,
            is_intel: flags & 4 != 0,
            can_unwind: flags & 8 != 0,
        };
        Ok(Callee::Value(self.body.constant(kind, callee.ty, &[])))
    }

    fn debug_call(&mut self, name: &[u8], operands: &mut RecordOperands) -> Result<()> {
        let Some(kind) = DebugRecordKind::from_name(name) else { return Ok(()) };
        let mut item = || operands.next().map(|distance| self.behind(distance));
        let values = self.debug_values(item()?)?;
        let variable = self.metadata.node(item()?)?;
        let expression = self.metadata.node(item()?)?;
        let is_assignment = name.ends_with(b"assign");
        let assignment = if is_assignment { Some(self.metadata.node(item()?)?) } else { None };
        let instruction = self.instructions.len();
        self.records.push(PendingRecord {
            kind,
            instruction,
            values,
            variable,
            expression,
            location: None,
            assignment,
        });
        Ok(())
    }
}
