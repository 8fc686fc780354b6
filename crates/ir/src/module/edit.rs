//! Changing a module after it has been read: its bodies in place, and new globals and calls.

use std::borrow::Cow;

use seldag_base::Diagnostic;

use super::calls::Callee;
use super::data::Module;
use super::global::{BodySource, Function, GlobalData, GlobalKind};
use super::linkage::{Linkage, Visibility};
use crate::code::attributes::{FunctionAttributes, ParameterAttributes};
use crate::code::body::Body;
use crate::code::call_site::CallSite;
use crate::code::instruction::Kind;
use crate::code::intrinsic_name::IntrinsicName;
use crate::code::operators::{BinaryOp, CastOp};
use crate::code::values::{Value, Values};
use crate::ids::Global;
use crate::spelling::identifier;
use crate::types::ty::Type;
use crate::verify::body::check_instruction;
use crate::verify::globals::verify_module;
use crate::verify::operations::check_operation;

impl Module {
    /// Like [`body`](Self::body), but with the names of its values and blocks. One that is being
    /// edited is not verified.
    pub fn body_with_names(&self, function: Global) -> Result<Cow<'_, Body>, Diagnostic> {
        match self.held_body(function) {
            Some(body) => Ok(Cow::Borrowed(body)),
            None => self.read_body(function, true).map(Cow::Owned),
        }
    }

    /// Reads every body, and keeps it for editing.
    pub fn hold_bodies(&mut self) -> Result<(), Diagnostic> {
        for global in self.globals.indices() {
            if self.globals[global].body_source().is_some() {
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

    /// Like [`set_body`](Self::set_body), for a new form of the function's own code. It keeps its
    /// debug information, which bitcode has with the code.
    pub fn replace_body(&mut self, function: Global, body: Body) -> Result<(), Diagnostic> {
        if !self.compile_units().is_empty() {
            self.globals[function].attachments = self.attachments(function)?;
        }
        self.set_body(function, body);
        Ok(())
    }

    /// Turns a function or a variable into a declaration that has nothing but its name and type.
    pub fn discard_definition(&mut self, global: Global) {
        let data = &mut self.globals[global];
        let kind = match &mut data.kind {
            GlobalKind::Function(function) => GlobalKind::Function(Function {
                parameters: std::mem::take(&mut function.parameters),
                ..Function::default()
            }),
            _ => GlobalKind::Variable { initializer: None, is_constant: false },
        };
        *data = GlobalData {
            name: std::mem::take(&mut data.name),
            kind,
            value_type: data.value_type,
            address_space: data.address_space,
            ..GlobalData::new(Linkage::External, Visibility::Default, false)
        };
    }

    /// The body that was set or held.
    pub fn held_body(&self, function: Global) -> Option<&Body> {
        let BodySource::Built(body) = self.globals[function].body_source()? else {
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

    /// Adds an external global, whose name may be empty. A function gets parameters with no attributes.
    pub fn add_global(
        &mut self,
        name: &[u8],
        value_type: Type,
        mut kind: GlobalKind,
    ) -> Result<Global, String> {
        if name.contains(&0) || self.global_named(name).is_some() {
            return Err(format!("the name `@{}` holds a null byte or is taken", identifier(name)));
        }
        if let GlobalKind::Function(function) = &mut kind {
            let count = self.types.signature(value_type).parameters.len();
            function.parameters = vec![ParameterAttributes::default(); count];
        }
        let plain = GlobalData::new(Linkage::External, Visibility::Default, false);
        let global = self.globals.push(GlobalData { name: name.into(), kind, value_type, ..plain });
        if !name.is_empty() {
            self.added_names.insert(name.into(), global);
        }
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
        // The body is taken out for a while, because finishing the call reads the module.
        let mut body = std::mem::replace(self.held_body_mut(caller)?, Body::new(&[]));
        let declaration = body.as_global(callee);
        let declared = declaration.map(|global| &self.globals[global]);
        let callee = if let Some(global) = declared
            && let Some(intrinsic) = IntrinsicName::resolve(&global.name)
        {
            Callee::Intrinsic(intrinsic, body.add_bytes(&global.name), declaration)
        } else {
            Callee::Value(callee)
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
        check_instruction(self, function, body, instruction)
    }

    /// Checks a constant expression, which must be one that LLVM 22 has.
    pub fn check_expression(&self, values: &Values, value: Value) -> Result<(), String> {
        use BinaryOp::{Add, Sub, Xor};
        use CastOp::{AddrSpaceCast, BitCast, IntToPtr, PtrToAddr, PtrToInt, Trunc};
        match values.kind(value) {
            Kind::Binary(Add | Sub | Xor)
            | Kind::Cast(Trunc | PtrToInt | PtrToAddr | IntToPtr | BitCast | AddrSpaceCast)
            | Kind::GetElementPtr(_)
            | Kind::Splat => check_operation(&self.types, values, value),
            kind => Err(format!("`{}` cannot be a constant expression", kind.keyword())),
        }
    }

    /// Checks all but the bodies.
    pub fn verify_globals(&self) -> Result<(), Diagnostic> {
        verify_module(self)
    }

    /// Copies in a function of another module, with more attributes. Its signature and code must
    /// have only scalar types, and name no global.
    pub fn adopt_function(
        &mut self,
        home: &Self,
        name: &[u8],
        attributes: FunctionAttributes,
    ) -> Result<Global, Diagnostic> {
        if self.global_named(name).is_some() {
            return Err(self.error_at(0, format!("the name `{}` is reserved", name.escape_ascii())));
        }
        let original =
            home.global_named(name).ok_or_else(|| home.error_at(0, "the function is not there"))?;
        let own_signature = |ty| {
            let signature = home.types.signature(ty);
            self.types.function(signature.result, signature.parameters, signature.is_variadic)
        };
        let mut function = home.function(original).clone();
        let mut body = home.body(original)?;
        for site in body.calls.iter_mut() {
            site.signature = own_signature(site.signature);
        }
        function.attributes.flags |= attributes.flags;
        function.attributes.strings = attributes.strings;
        function.source = Some(BodySource::Built(Box::new(body)));
        let value_type = own_signature(home.globals[original].value_type);
        let kind = GlobalKind::Function(function);
        let global = self.globals.push(GlobalData {
            kind,
            value_type,
            offset: 0,
            ..home.globals[original].clone()
        });
        Ok(global)
    }
}
