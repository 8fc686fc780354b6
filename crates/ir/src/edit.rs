//! Changing a module after it has been read: its bodies in place, and new globals and calls.

use std::borrow::Cow;

use seldag_base::Diagnostic;

use crate::calls::Callee;
use crate::module::BodySource;
use crate::verify::{self, types as check};
use crate::{
    Block, Body, CallSite, DebugValue, Function, Global, GlobalData, GlobalKind, IntrinsicName,
    Linkage, Module, ParameterAttributes, Type, TypeKind, Types, Value, Visibility,
};

impl Module {
    /// Like [`body`](Self::body), but with the names of its values and blocks. One that is being
    /// edited is not verified.
    pub fn body_with_names(&self, function: Global) -> Result<Cow<'_, Body>, Diagnostic> {
        self.held_body(function).map_or_else(
            || self.read_body(function, true).map(Cow::Owned),
            |body| Ok(Cow::Borrowed(body)),
        )
    }

    /// Reads every body, and keeps it for editing.
    pub fn hold_bodies(&mut self) -> Result<(), Diagnostic> {
        for global in self.globals.indices() {
            if self.globals[global].as_function().is_some_and(|function| function.source.is_some())
            {
                self.globals[global].attachments = self.attachments(global)?;
                self.set_body(global, self.read_body(global, true)?);
            }
        }
        Ok(())
    }

    /// Defines a function, or defines it anew.
    pub fn set_body(&mut self, function: Global, body: Body) {
        if let GlobalKind::Function(function) = &mut self.globals[function].kind {
            function.source = Some(BodySource::Built(Box::new(body)));
        }
    }

    /// The body that was set or held.
    pub fn held_body(&self, function: Global) -> Option<&Body> {
        let BodySource::Built(body) = self.globals[function].as_function()?.source.as_ref()? else {
            return None;
        };
        Some(body)
    }

    /// The same, for editing.
    pub fn held_body_mut(&mut self, function: Global) -> Option<&mut Body> {
        match &mut self.globals[function].kind {
            GlobalKind::Function(Function { source: Some(BodySource::Built(body)), .. }) => {
                Some(body)
            }
            _ => None,
        }
    }

    /// Adds an external global. A function gets parameters with no attributes.
    pub fn add_global(
        &mut self,
        name: &[u8],
        value_type: Type,
        mut kind: GlobalKind,
    ) -> Result<Global, String> {
        if name.is_empty() || name.contains(&0) || self.global_named(name).is_some() {
            return Err(format!(
                "the name `@{}` is empty, holds a null byte or is taken",
                crate::print::identifier(name)
            ));
        }
        if let GlobalKind::Function(function) = &mut kind {
            function.parameters = vec![
                ParameterAttributes::default();
                self.types.signature(value_type).parameters.len()
            ];
        }
        let plain = GlobalData::new(Linkage::External, Visibility::Default, false);
        let global = self.globals.push(GlobalData { name: name.into(), kind, value_type, ..plain });
        self.added_names.insert(name.into(), global);
        Ok(global)
    }

    /// Makes a call, in no block yet, in the held body of `caller`. A global callee lends it its
    /// attributes.
    pub fn create_call(
        &mut self,
        caller: Global,
        callee: Value,
        signature: Type,
        arguments: &[Value],
    ) -> Option<Value> {
        let mut body = std::mem::replace(self.held_body_mut(caller)?, Body::new(&[]));
        let declaration = body.as_global(callee);
        let declared = declaration.map(|global| &self.globals[global]);
        let callee = match declared
            .and_then(|global| Some((IntrinsicName::resolve(&global.name)?, &global.name)))
        {
            Some((intrinsic, name)) => {
                Callee::Intrinsic(intrinsic, body.add_bytes(name), declaration)
            }
            None => Callee::Value(callee),
        };
        let site = CallSite {
            signature,
            convention: declared
                .and_then(GlobalData::as_function)
                .map(|function| function.convention)
                .unwrap_or_default(),
            tail: Default::default(),
            flags: Default::default(),
            result: Default::default(),
            arguments: vec![ParameterAttributes::default(); arguments.len()],
            name: None,
            strings: None,
            source_location: None,
        };
        let mut operands = arguments.to_vec();
        let call = self.finish_call(&mut body, callee, site, &mut operands);
        let value =
            body.create(callee.kind(call), self.types.signature(signature).result, &operands);
        *self.held_body_mut(caller)? = body;
        Some(value)
    }

    /// Checks the types of one instruction, wherever it stands.
    pub fn check_instruction(
        &self,
        function: Global,
        body: &Body,
        instruction: Value,
    ) -> Result<(), String> {
        verify::check_instruction(self, function, body, instruction)
    }

    /// Checks all but the bodies.
    pub fn verify_globals(&self) -> Result<(), Diagnostic> {
        verify::verify_module(self)
    }
}

impl Body {
    /// Takes an instruction out of its block. Its debug records pass to the next, and forget its
    /// value.
    pub fn remove(&mut self, block: Block, position: usize) {
        let instructions = &mut self.blocks[block].instructions;
        let (removed, next) = (instructions.remove(position), instructions.get(position).copied());
        self.leave_block(removed);
        self.debug_records.retain(|record| record.before != removed || next.is_some());
        for record in &mut self.debug_records {
            record.before = next.filter(|_| record.before == removed).unwrap_or(record.before);
            let stale =
                record.values.iter_mut().filter(|value| **value == DebugValue::Local(removed));
            stale.for_each(|value| *value = DebugValue::Unknown);
        }
    }

    /// The position of an instruction in its block.
    pub fn place_of(&self, instruction: Value) -> Option<(Block, usize)> {
        let block = self.block_of(instruction)?;
        Some((block, self.instructions(block).iter().rposition(|&other| other == instruction)?))
    }
}

impl Types {
    /// Checks a type that was put together by hand, and not by a reader. Its members have been
    /// checked.
    pub fn check(&self, ty: Type) -> Result<Type, String> {
        match ty.kind() {
            TypeKind::Int(bits) => check::integer(bits.into()),
            TypeKind::Vector { element, lanes, is_scalable } => {
                check::vector(self, lanes.into(), self.check(element)?, is_scalable)
            }
            TypeKind::Array => {
                check::member(self, self.member(ty, 0)).and_then(|_| check::depth(self, ty))
            }
            TypeKind::Struct => {
                self.fields(ty)
                    .iter()
                    .try_for_each(|&field| check::member(self, field).map(drop))?;
                check::depth(self, ty)
            }
            TypeKind::Function => {
                let signature = self.signature(ty);
                signature
                    .parameters
                    .iter()
                    .try_for_each(|&parameter| check::member(self, parameter).map(drop))?;
                check::function(self, signature.result, signature.parameters, signature.is_variadic)
            }
            _ => Ok(ty),
        }
    }

    /// What to say of a value of type `found` where `expected` is wanted, after naming it: the
    /// cast, if there is one.
    pub fn mismatch(&self, found: Type, expected: Type) -> String {
        use TypeKind::{Float, Int, Pointer};
        let same_shape = found.with_scalar(Type::I1) == expected.with_scalar(Type::I1);
        let order = self.bits(found).cmp(&self.bits(expected));
        let cast = match (found.scalar().kind(), expected.scalar().kind()) {
            (Int(_) | Float(_), Int(_) | Float(_)) if !same_shape => {
                order.is_eq().then_some("`bitcast`")
            }
            _ if !same_shape => None,
            (Int(_), Int(_)) => Some(if order.is_gt() { "`trunc`" } else { "`zext` or `sext`" }),
            (Float(_), Float(_)) if order.is_eq() => Some("`bitcast`"),
            (Float(_), Float(_)) => Some(if order.is_gt() { "`fptrunc`" } else { "`fpext`" }),
            (Int(_), Float(_)) => Some("`sitofp` or `uitofp`"),
            (Float(_), Int(_)) => Some("`fptosi` or `fptoui`"),
            (Pointer(_), Int(_)) => Some("`ptrtoint`"),
            (Int(_), Pointer(_)) => Some("`inttoptr`"),
            (Pointer(_), Pointer(_)) => Some("`addrspacecast`"),
            _ => None,
        };
        let advice = cast.map_or(String::new(), |cast| format!("; convert it with {cast}"));
        format!(
            "has type `{}`, but `{}` is expected{advice}",
            self.display(found),
            self.display(expected)
        )
    }
}
