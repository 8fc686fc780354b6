//! Debug information for a front end: files, functions, lines, types and variables. Each is a
//! metadata node, so what is not here can be added through [`Module::set_field`] and its relatives.
//!
//! A debugger is told that the language is C.

use std::path::Path;

use seldag_ir::{
    DebugFlags, DebugRecord, DebugRecordKind, GlobalKind, NodeKind, SubprogramFlags, Type,
};

use super::build::Builder;
use super::debug_handles::{
    CompileUnit, Scope, SourceFile, SourceType, SourceVariable, debug_value,
};
use super::handles::{Global, Node, Value};
use super::metadata::Metadata;
use super::module::{Module, Result};

// The constants of DWARF 5, chapter 7.
const DW_LANG_C99: u32 = 0x0c;
const DW_TAG_ARRAY_TYPE: u32 = 0x01;
const DW_TAG_ENUMERATION_TYPE: u32 = 0x04;
const DW_TAG_MEMBER: u32 = 0x0d;
const DW_TAG_POINTER_TYPE: u32 = 0x0f;
const DW_TAG_STRUCTURE_TYPE: u32 = 0x13;
const DW_TAG_TYPEDEF: u32 = 0x16;
const DW_TAG_BASE_TYPE: u32 = 0x24;
const FULL_DEBUG: u32 = 1;

/// How a debugger reads the bits of a basic type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Encoding {
    /// True or false.
    Boolean = 0x02,
    /// A float.
    Float = 0x04,
    /// A signed integer.
    Signed = 0x05,
    /// An unsigned integer.
    Unsigned = 0x07,
    /// A byte of text.
    Character = 0x08,
}

/// Debug information: files, functions and variables.
impl Module {
    /// Names a file, whose path may be relative to the folder that a debugger is started in. The
    /// first turns debug information on.
    pub fn add_source_file(&mut self, path: impl AsRef<Path>) -> Result<SourceFile> {
        let name = Metadata::String(path.as_ref().as_os_str().as_encoded_bytes().into());
        let file = self.described(NodeKind::File, &[("filename", name), ("directory", "".into())]);
        if self.compile_unit.is_none() {
            let globals = self.add_tuple(&[]);
            let fields = [
                ("language", DW_LANG_C99.into()),
                ("file", file.into()),
                ("emissionKind", FULL_DEBUG.into()),
                ("globals", globals.into()),
            ];
            let node = self.described(NodeKind::CompileUnit, &fields);
            self.add_named_metadata("llvm.dbg.cu", node)?;
            self.set_module_flag("Debug Info Version", 3.into())?;
            if self.ir.flag("Dwarf Version").is_none() {
                self.set_module_flag("Dwarf Version", 5.into())?;
            }
            self.compile_unit = Some(CompileUnit { node, globals });
        }
        Ok(SourceFile(file))
    }

    /// Says where in the source a function that has a block is, and gives its scope. The result is
    /// nothing for `void`.
    pub fn describe_function(
        &mut self,
        function: Global,
        (file, line): (SourceFile, u32),
        result: Option<SourceType>,
        parameters: &[SourceType],
    ) -> Result<Scope> {
        if self.held(function).is_none() {
            return Err(self.error(function, "only a function that has a block can be described"));
        }
        let mut types = vec![result.map_or(Metadata::Null, Metadata::from)];
        types.extend(parameters.iter().map(|&parameter| Metadata::from(parameter)));
        let types = self.add_tuple(&types);
        let signature = self.described(NodeKind::SubroutineType, &[("types", types.into())]);
        let mut flags = SubprogramFlags::Definition;
        flags.set(SubprogramFlags::LocalToUnit, self.linkage(function).is_local());
        let fields = [
            ("name", self.global_name(function).as_ref().into()),
            ("scope", file.into()),
            ("file", file.into()),
            ("line", line.into()),
            ("type", signature.into()),
            ("scopeLine", line.into()),
            ("flags", DebugFlags::Prototyped.bits().into()),
            ("spFlags", flags.bits().into()),
            ("unit", self.unit().node.into()),
        ];
        let node = self.distinct(NodeKind::Subprogram, &fields)?;
        self.attach_to_global(function, "dbg", node)?;
        Ok(Scope { node, file, function })
    }

    /// Says where in the source a global variable is, and what type it has there.
    pub fn describe_global(
        &mut self,
        variable: Global,
        (file, line): (SourceFile, u32),
        ty: SourceType,
    ) -> Result {
        if !matches!(self.ir.globals[variable.0].kind, GlobalKind::Variable { .. }) {
            let message = format!("`@{}` is not a variable", self.global_name(variable));
            return Err(self.ir.error_at(0, message));
        }
        let fields = [
            ("name", self.global_name(variable).as_ref().into()),
            ("scope", self.unit().node.into()),
            ("file", file.into()),
            ("line", line.into()),
            ("type", ty.into()),
            ("isLocal", self.linkage(variable).is_local().into()),
            ("isDefinition", true.into()),
        ];
        let declared = self.distinct(NodeKind::GlobalVariable, &fields)?;
        let fields = [("var", declared.into()), ("expr", self.add_expression(&[]).into())];
        let located = self.described(NodeKind::GlobalVariableExpression, &fields);
        self.push_item(self.unit().globals, located.into())?;
        self.attach_to_global(variable, "dbg", located)
    }

    /// A block of the source, whose variables hide those of `parent`.
    pub fn add_scope(&mut self, parent: Scope, line: u32) -> Result<Scope> {
        let fields =
            [("scope", parent.into()), ("file", parent.file.into()), ("line", line.into())];
        Ok(Scope { node: self.distinct(NodeKind::LexicalBlock, &fields)?, ..parent })
    }

    /// A variable of a scope. A parameter has its position, from zero.
    pub fn add_source_variable(
        &mut self,
        name: &str,
        (scope, line): (Scope, u32),
        ty: SourceType,
        position: Option<u16>,
    ) -> SourceVariable {
        let fields = [
            ("name", name.into()),
            ("arg", position.map_or(0, |position| u32::from(position) + 1).into()),
            ("scope", scope.into()),
            ("file", scope.file.into()),
            ("line", line.into()),
            ("type", ty.into()),
        ];
        SourceVariable {
            node: self.described(NodeKind::LocalVariable, &fields),
            function: scope.function,
            location: self.location(scope, line, 0),
            expression: self.add_expression(&[]),
        }
    }

    fn location(&mut self, scope: Scope, line: u32, column: u32) -> Node {
        // A column has 16 bits, and zero stands for one that is unknown.
        let column = if column <= u16::MAX.into() { column } else { 0 };
        let fields = [("line", line.into()), ("column", column.into()), ("scope", scope.into())];
        self.described(NodeKind::Location, &fields)
    }

    fn unit(&self) -> CompileUnit {
        self.compile_unit.expect("the module has given a source file")
    }

    fn described(&mut self, kind: NodeKind, fields: &[(&str, Metadata)]) -> Node {
        self.build_node(kind, fields, &[])
    }

    fn distinct(&mut self, kind: NodeKind, fields: &[(&str, Metadata)]) -> Result<Node> {
        let node = self.described(kind, fields);
        self.set_distinct(node)?;
        Ok(node)
    }
}

/// Debug information: types.
impl Module {
    /// A type of the source that is one number, as large as `ty`.
    pub fn describe_basic(
        &mut self,
        name: &str,
        ty: Type,
        encoding: Encoding,
    ) -> Result<SourceType> {
        let fields = [("name", name.into()), ("encoding", (encoding as u32).into())];
        Ok(self.source_type(NodeKind::BasicType, DW_TAG_BASE_TYPE, self.bit_size(ty)?, &fields))
    }

    /// A pointer, to nothing for `void *`.
    pub fn describe_pointer(&mut self, pointee: Option<SourceType>) -> SourceType {
        let fields = [("baseType", pointee.map_or(Metadata::Null, Metadata::from))];
        let bits = self.ir.types.bits(Type::PTR);
        self.source_type(NodeKind::DerivedType, DW_TAG_POINTER_TYPE, bits, &fields)
    }

    /// Another name for a type.
    pub fn describe_typedef(&mut self, name: &str, ty: SourceType) -> SourceType {
        let fields = [("name", name.into()), ("baseType", ty.into())];
        let alias = self.source_type(NodeKind::DerivedType, DW_TAG_TYPEDEF, 0, &fields);
        SourceType { bits: ty.bits, ..alias }
    }

    /// An array.
    pub fn describe_array(&mut self, element: SourceType, length: u64) -> SourceType {
        let range = self.described(NodeKind::Subrange, &[("count", length.into())]);
        let ranges = self.add_tuple(&[range.into()]);
        let fields = [("baseType", element.into()), ("elements", ranges.into())];
        let bits = element.bits.saturating_mul(length);
        self.source_type(NodeKind::CompositeType, DW_TAG_ARRAY_TYPE, bits, &fields)
    }

    /// An integer type whose values have names.
    pub fn describe_enum(
        &mut self,
        name: &str,
        base: SourceType,
        values: &[(&str, i64)],
    ) -> SourceType {
        let mut items = Vec::new();
        for &(name, value) in values {
            let fields = [("name", name.into()), ("value", value.into())];
            items.push(self.described(NodeKind::Enumerator, &fields).into());
        }
        let items = self.add_tuple(&items);
        let fields = [("name", name.into()), ("baseType", base.into()), ("elements", items.into())];
        self.source_type(NodeKind::CompositeType, DW_TAG_ENUMERATION_TYPE, base.bits, &fields)
    }

    /// A struct that is as large as `ty`. Its fields are [described](Self::describe_field)
    /// afterwards, so that they may point to it.
    pub fn describe_struct(&mut self, name: &str, ty: Type) -> Result<SourceType> {
        let bits = self.bit_size(ty)?;
        let fields = [("name", name.into()), ("elements", self.add_tuple(&[]).into())];
        let structure =
            self.source_type(NodeKind::CompositeType, DW_TAG_STRUCTURE_TYPE, bits, &fields);
        self.set_distinct(structure.node)?;
        Ok(structure)
    }

    /// Adds a field to a struct, at an [offset](Self::offset_of) in bytes. The members of a union
    /// are fields that all have the offset zero.
    pub fn describe_field(
        &mut self,
        structure: SourceType,
        name: &str,
        ty: SourceType,
        offset: u64,
    ) -> Result {
        let owner = self.ir.node(structure.node.0)?;
        let is_struct = owner.number("tag") == u64::from(DW_TAG_STRUCTURE_TYPE);
        let fits = offset.saturating_mul(8).saturating_add(ty.bits) <= structure.bits;
        let Some(list) = owner.node("elements").filter(|_| is_struct && fits) else {
            return Err(self.ir.error_at(0, format!("the field `{name}` is not inside a struct")));
        };
        let fields = [
            ("name", name.into()),
            ("scope", structure.into()),
            ("baseType", ty.into()),
            ("offset", (8 * offset).into()),
        ];
        let member = self.source_type(NodeKind::DerivedType, DW_TAG_MEMBER, ty.bits, &fields);
        self.push_item(Node(list), member.into())
    }

    fn bit_size(&self, ty: Type) -> Result<u64> {
        Ok(self.size_of(ty)?.saturating_mul(8))
    }

    fn source_type(
        &mut self,
        kind: NodeKind,
        tag: u32,
        bits: u64,
        fields: &[(&str, Metadata)],
    ) -> SourceType {
        let fields = [&[("tag", tag.into()), ("size", bits.into())], fields].concat();
        SourceType { node: self.described(kind, &fields), bits }
    }
}

/// Debug information.
impl Builder<'_> {
    /// Says which place in the source the next instructions come from. Lines and columns count from
    /// one, and zero means that one is unknown.
    pub fn set_location(&mut self, scope: Scope, line: u32, column: u32) -> Result {
        self.check_home(scope.function)?;
        self.location = Some(self.module.location(scope, line, column).0);
        Ok(())
    }

    /// Says that a variable lives at `address` for all of its scope.
    pub fn describe_address(&mut self, variable: SourceVariable, address: Value) -> Result {
        self.check_source_variable(variable)?;
        let SourceVariable { node, expression, location, .. } = variable;
        self.debug_record(DebugRecordKind::Declare, &[address], [node, expression, location])
    }

    /// Says that a variable has `value` from here on. For a [`Variable`](super::Variable), see
    /// [`describe_variable`](Self::describe_variable).
    pub fn describe_value(&mut self, variable: SourceVariable, value: Value) -> Result {
        self.check_source_variable(variable)?;
        let SourceVariable { node, expression, location, .. } = variable;
        self.debug_record(DebugRecordKind::Value, &[value], [node, expression, location])
    }

    /// Any `#dbg_declare` or `#dbg_value`, from a `DILocalVariable`, a `DIExpression` and a
    /// `DILocation`.
    pub fn debug_record(
        &mut self,
        kind: DebugRecordKind,
        values: &[Value],
        [variable, expression, location]: [Node; 3],
    ) -> Result {
        for &value in values {
            let is_address = kind == DebugRecordKind::Declare;
            self.check_operand(if is_address {
                self.as_pointer(value)
            } else {
                self.as_it_is(value)
            })?;
        }
        let body = self.module.body(self.function());
        let record = DebugRecord {
            kind,
            // `add_record` finds the instruction.
            before: seldag_ir::Value::new(0),
            values: values.iter().map(|value| debug_value(body, value.value)).collect(),
            variable: variable.0,
            expression: expression.0,
            location: location.0,
            assignment: None,
        };
        self.add_record(record)
    }

    pub(super) fn check_source_variable(&self, variable: SourceVariable) -> Result {
        self.check_home(variable.function)
    }

    fn check_home(&self, function: Global) -> Result {
        if function == self.function() {
            return Ok(());
        }
        Err(self.error(format!("the scope belongs to `@{}`", self.module.global_name(function))))
    }
}
