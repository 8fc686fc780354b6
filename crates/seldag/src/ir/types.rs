//! Making types, and asking how they lie in memory on the module's target.

use seldag_ir::{Type, TypeKind};

use super::module::{Module, Result};

/// Types.
impl Module {
    /// An array type.
    pub fn array_type(&self, element: Type, length: u64) -> Result<Type> {
        self.checked(self.ir.types.array(self.checked(element)?, length))
    }

    /// A struct type with no name, whose fields have their usual alignments.
    pub fn struct_type(&self, fields: &[Type]) -> Result<Type> {
        self.structure(fields, false, None)
    }

    /// A struct type with no name and no padding.
    pub fn packed_struct_type(&self, fields: &[Type]) -> Result<Type> {
        self.structure(fields, true, None)
    }

    /// The struct type `unnamed`, under a name such as `%point`.
    pub fn named_struct_type(&self, name: &str, unnamed: Type) -> Result<Type> {
        let types = &self.ir.types;
        if unnamed.kind() != TypeKind::Struct {
            return Err(self.complaint(unnamed, "is not a struct type"));
        }
        self.structure(
            types.fields(unnamed),
            types.is_packed(unnamed),
            Some(self.type_label(name)?),
        )
    }

    /// A named struct type whose fields and size are unknown.
    pub fn opaque_type(&self, name: &str) -> Result<Type> {
        Ok(self.ir.types.opaque(self.type_label(name)?.as_bytes()))
    }

    /// The type of a function with no `...`.
    pub fn function_type(&self, result: Type, parameters: &[Type]) -> Result<Type> {
        self.signature(result, parameters, false)
    }

    /// The type of a function that takes more arguments after these.
    pub fn variadic_function_type(&self, result: Type, parameters: &[Type]) -> Result<Type> {
        self.signature(result, parameters, true)
    }

    /// The integer type that is as wide as a pointer, like C's `size_t`.
    pub fn size_type(&self) -> Type {
        Type::int(self.ir.types.bits(Type::PTR) as u32)
    }

    /// A type as IR spells it.
    pub fn type_name(&self, ty: Type) -> String {
        self.ir.types.display(ty).to_string()
    }

    fn structure(&self, fields: &[Type], is_packed: bool, name: Option<&str>) -> Result<Type> {
        for &field in fields {
            self.checked(field)?;
        }
        self.checked(self.ir.types.structure(fields, is_packed, name.map(str::as_bytes)))
    }

    fn type_label<'a>(&self, name: &'a str) -> Result<&'a str> {
        if name.is_empty() || name.contains('\0') {
            return Err(self.ir.error_at(0, "a name cannot be empty or hold a null byte"));
        }
        Ok(name)
    }

    pub(super) fn signature(
        &self,
        result: Type,
        parameters: &[Type],
        is_variadic: bool,
    ) -> Result<Type> {
        for &ty in parameters.iter().chain([&result]) {
            self.checked(ty)?;
        }
        self.checked(self.ir.types.function(result, parameters, is_variadic))
    }
}

/// Layout.
///
/// ```
/// # use seldag::{Options, ir::{Module, Type}};
/// let module = Module::new("layout", &Options::new().with_triple("hexagon"))?;
/// let node = module.struct_type(&[Type::I8, Type::I64, Type::PTR])?;
/// assert_eq!((module.size_of(node)?, module.align_of(node)?), (24, 8));
/// assert_eq!((module.offset_of(node, 2)?, module.member_type(node, 2)?), (16, Type::PTR));
/// # Ok::<(), seldag::Diagnostic>(())
/// ```
impl Module {
    /// The bytes from one element of an array to the next, like C's `sizeof`.
    pub fn size_of(&self, ty: Type) -> Result<u64> {
        let size = self.ir.types.size(self.sized(ty)?);
        if ty.is_scalable() || size == u64::MAX {
            return Err(self.complaint(ty, "has no size that a constant can give"));
        }
        Ok(size)
    }

    /// The alignment in bytes that the ABI demands.
    pub fn align_of(&self, ty: Type) -> Result<u64> {
        Ok(self.ir.types.align(self.sized(ty)?).bytes())
    }

    /// How many bytes into a struct or an array a member starts.
    pub fn offset_of(&self, aggregate: Type, index: u64) -> Result<u64> {
        self.member_type(self.sized(aggregate)?, index)?;
        Ok(self.ir.types.member_offset(aggregate, index))
    }

    /// The type of one member of a struct or an array.
    pub fn member_type(&self, aggregate: Type, index: u64) -> Result<Type> {
        if !aggregate.is_aggregate() || index >= self.member_count(aggregate) {
            return Err(self.complaint(aggregate, &format!("has no member {index}")));
        }
        Ok(self.ir.types.member(aggregate, index))
    }

    /// How many fields, elements or lanes a type has. A scalar has none.
    pub fn member_count(&self, ty: Type) -> u64 {
        self.ir.types.member_count(ty)
    }

    /// The result and the parameters of a function type.
    pub fn signature_of(&self, ty: Type) -> Result<(Type, &[Type])> {
        if ty.kind() != TypeKind::Function {
            return Err(self.complaint(ty, "is not a function type"));
        }
        let signature = self.ir.types.signature(ty);
        Ok((signature.result, signature.parameters))
    }

    pub(super) fn sized(&self, ty: Type) -> Result<Type> {
        if self.ir.types.is_sized(self.checked(ty)?) {
            return Ok(ty);
        }
        Err(self.complaint(ty, "has no size"))
    }

    pub(super) fn complaint(&self, ty: Type, problem: &str) -> seldag_base::Diagnostic {
        self.ir.error_at(0, format!("`{}` {problem}", self.type_name(ty)))
    }
}
