//! Copies constants and instructions, within a body or from one to another. Each copy is linear in
//! the size of what is copied.

use super::body::Body;
use super::instruction::{Call, Kind};
use super::values::{Value, Values};
use crate::types::ty::Type;

impl Values {
    /// Makes the same constant as one of `source`. The readers bound how deep constants nest.
    pub fn copy_constant(&mut self, source: &Self, constant: Value) -> Value {
        let mut kind = source.kind(constant);
        match &mut kind {
            Kind::Wide(bytes) | Kind::Data(bytes) | Kind::Metadata(Some(bytes)) => {
                *bytes = self.add_bytes(source.bytes(*bytes));
            }
            Kind::InlineAsm { text, constraints, .. } => {
                *text = self.add_bytes(source.bytes(*text));
                *constraints = self.add_bytes(source.bytes(*constraints));
            }
            _ => {}
        }
        let mut operands = Vec::new();
        for &operand in source.operands(constant) {
            operands.push(self.copy_constant(source, operand));
        }
        let copy = self.constant(kind, source.ty(constant), &operands);
        self.set_flags(copy, source.flags(constant));
        copy
    }
}

impl Body {
    /// Like [`Values::copy_constant`], but a metadata argument keeps its node.
    pub fn copy_operand(&mut self, source: &Self, constant: Value) -> Value {
        let copy = self.copy_constant(source, constant);
        if source.ty(constant) != Type::METADATA {
            return copy;
        }
        let argument = self.create(self.kind(copy), Type::METADATA, &[]);
        self.data[argument].is_constant = true;
        if let Some(&node) = source.metadata_arguments.get(&constant) {
            self.metadata_arguments.insert(argument, node);
        }
        argument
    }

    /// Makes an instruction like one of `source`, with other operands. It is in no block yet, and
    /// has no [`targets`](Self::targets).
    pub fn copy_instruction(
        &mut self,
        source: &Self,
        original: Value,
        operands: &[Value],
    ) -> Value {
        let mut kind = source.kind(original);
        if let Some(call) = call_mut(&mut kind) {
            let mut site = source.call_site(*call).clone();
            site.name = site.name.map(|name| self.add_bytes(source.bytes(name)));
            *call = self.add_call_site(site);
        }
        let copy = self.create(kind, source.ty(original), operands);
        self.set_flags(copy, source.flags(original));
        self.set_origin(copy, source.origin(original));
        self.set_indices(copy, source.indices(original));
        if source.details[original].aliasing.is_some() {
            self.set_aliasing(copy, source.aliasing(original));
        }
        if kind.is_terminator()
            && let Some(&hints) = source.loop_hints.get(&original)
        {
            self.loop_hints.insert(copy, hints);
        }
        copy
    }

    /// The same for an instruction of this body.
    pub fn duplicate(&mut self, original: Value, operands: &[Value]) -> Value {
        let mut kind = self.kind(original);
        if let Some(call) = call_mut(&mut kind) {
            *call = self.add_call_site(self.call_site(*call).clone());
        }
        let flags = self.flags(original);
        let indices = self.indices(original).to_vec();
        let copy = self.create(kind, self.ty(original), operands);
        self.set_flags(copy, flags);
        self.set_origin(copy, self.origin(original));
        self.set_indices(copy, &indices);
        self.details[copy].aliasing = self.details[original].aliasing;
        copy
    }

    /// Gives a branch the `!llvm.loop` of another, if that has one.
    pub fn copy_loop_hints(&mut self, from: Value, to: Value) {
        if let Some(&hints) = self.loop_hints.get(&from) {
            self.loop_hints.insert(to, hints);
        }
    }
}

fn call_mut(kind: &mut Kind) -> Option<&mut Call> {
    match kind {
        Kind::Call(call) | Kind::Invoke(call) | Kind::CallBr(call) => Some(call),
        Kind::Intrinsic(_, call) | Kind::Constrained(_, call) | Kind::Predicated(_, call) => {
            Some(call)
        }
        _ => None,
    }
}
