//! Decodes the records that define types.

use seldag_base::Diagnostic;

use super::block;
use super::error::Result;
use super::outline::ModuleOutline;
use super::record::RecordOperands;
use super::tables::BitcodeTables;
use super::type_table::{undefined_type, value_type};
use crate::limits::MAX_NESTING;
use crate::types::check;
use crate::types::table::Types;
use crate::types::target::target_type;
use crate::types::ty::{FloatFormat, Type};

const COUNT: u64 = 1;
const VOID: u64 = 2;
const FLOAT: u64 = 3;
const DOUBLE: u64 = 4;
const LABEL: u64 = 5;
const OPAQUE: u64 = 6;
const INTEGER: u64 = 7;
const TYPED_POINTER: u64 = 8;
const HALF: u64 = 10;
const ARRAY: u64 = 11;
const VECTOR: u64 = 12;
const X87: u64 = 13;
const QUAD: u64 = 14;
const DOUBLE_DOUBLE: u64 = 15;
const METADATA: u64 = 16;
const STRUCT: u64 = 18;
const NAME: u64 = 19;
const NAMED_STRUCT: u64 = 20;
const FUNCTION: u64 = 21;
const TOKEN: u64 = 22;
const BFLOAT: u64 = 23;
const POINTER: u64 = 25;
const TARGET: u64 = 26;

struct TypeRecord {
    code: u64,
    operands: Vec<u64>,
    name: Vec<u8>,
}

/// Builds each type when it is first needed, since a struct may be defined after its uses.
struct TypeResolver<'a> {
    types: &'a Types,
    definitions: &'a [TypeRecord],
    known: Vec<Option<Result<Type>>>,
}

impl BitcodeTables {
    pub(super) fn read_types(
        &mut self,
        input: &[u8],
        outline: &ModuleOutline,
        types: &Types,
    ) -> Result<()> {
        let mut definitions = Vec::new();
        let mut name = Vec::new();
        for place in outline.blocks(block::TYPES) {
            self.visit_records(input, place, |record| {
                let code = record.code();
                let operands = record.operands();
                match code {
                    COUNT => {}
                    NAME => name = operands.bytes(),
                    TYPED_POINTER => return Err(Diagnostic::new(check::TYPED_POINTERS)),
                    _ => definitions.push(TypeRecord {
                        code,
                        operands: operands.0.to_vec(),
                        name: std::mem::take(&mut name),
                    }),
                }
                Ok(())
            })?;
        }
        let mut resolver =
            TypeResolver { types, definitions: &definitions, known: vec![None; definitions.len()] };
        for number in 0..definitions.len() as u64 {
            self.types.0.push(resolver.resolve(number, 0));
        }
        Ok(())
    }
}

impl TypeResolver<'_> {
    fn resolve(&mut self, number: u64, depth: u32) -> Result<Type> {
        let definition = self.definitions.get(number as usize).ok_or_else(undefined_type)?;
        if let Some(known) = &self.known[number as usize] {
            return known.clone();
        }
        if depth > MAX_NESTING {
            return Err(Diagnostic::new(check::too_deep()));
        }
        let ty = self.build(definition, depth + 1);
        self.known[number as usize] = Some(ty.clone());
        ty
    }

    fn build(&mut self, definition: &TypeRecord, depth: u32) -> Result<Type> {
        let types = self.types;
        let mut operands = RecordOperands(&definition.operands);
        let mut member =
            |number| check::member(types, self.resolve(number, depth)?).map_err(Diagnostic::new);
        let checked = match definition.code {
            VOID => Ok(Type::VOID),
            LABEL => Ok(Type::LABEL),
            METADATA => Ok(Type::METADATA),
            TOKEN => Ok(Type::TOKEN),
            HALF => Ok(Type::float(FloatFormat::Half)),
            BFLOAT => Ok(Type::float(FloatFormat::BFloat)),
            FLOAT => Ok(Type::F32),
            DOUBLE => Ok(Type::F64),
            X87 => Ok(Type::float(FloatFormat::X87)),
            QUAD => Ok(Type::float(FloatFormat::Quad)),
            DOUBLE_DOUBLE => Ok(Type::float(FloatFormat::DoubleDouble)),
            INTEGER => check::integer(operands.next()?),
            POINTER => Ok(Type::pointer(operands.next()? as u32)),
            OPAQUE => Ok(types.opaque(&definition.name)),
            ARRAY => {
                let length = operands.next()?;
                check::depth(types, types.array(member(operands.next()?)?, length))
            }
            VECTOR => check::vector(
                types,
                operands.next()?,
                member(operands.next()?)?,
                operands.optional() != 0,
            ),
            STRUCT | NAMED_STRUCT => {
                let is_packed = operands.next()? != 0;
                let name = Some(&definition.name[..]).filter(|name| !name.is_empty());
                let mut fields = Vec::new();
                for &field in operands.0 {
                    fields.push(member(field)?);
                }
                check::depth(types, types.structure(&fields, is_packed, name))
            }
            FUNCTION => {
                let is_variadic = operands.next()? != 0;
                let result = self.resolve(operands.next()?, depth)?;
                let mut parameters = Vec::new();
                for &parameter in operands.0 {
                    parameters.push(value_type(self.resolve(parameter, depth)?)?);
                }
                check::function(types, result, &parameters, is_variadic)
            }
            TARGET => {
                let mut members = Vec::new();
                for _ in 0..operands.next()? {
                    members.push(self.resolve(operands.next()?, depth)?);
                }
                target_type(types, &definition.name, &members, operands.0)
            }
            _ => Err(check::FOREIGN.into()),
        };
        checked.map_err(Diagnostic::new)
    }
}
