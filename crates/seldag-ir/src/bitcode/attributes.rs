//! Attributes in bitcode: groups that each belong to one position, and lists of those for a function or a call.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use seldag_base::{Align, Diagnostic};

use super::stream::Operands;
use super::{Outline, Result, Tables, block, malformed};
use crate::{FunctionAttributes, FunctionFlags, ParameterAttributes, ParameterFlags};

/// The position of a group that belongs to the function. The result is zero, and the parameters count from one.
const FUNCTION: u64 = u32::MAX as u64;

#[derive(Default)]
pub(super) struct AttributeList {
    pub(super) function: FunctionAttributes,
    positions: Vec<(u64, ParameterAttributes)>,
}

impl AttributeList {
    /// The attributes of the result, and of `count` parameters.
    pub(super) fn spread(&self, count: usize) -> (ParameterAttributes, Vec<ParameterAttributes>) {
        let (mut result, mut parameters) =
            (ParameterAttributes::default(), vec![ParameterAttributes::default(); count]);
        for &(position, attributes) in self.positions.iter().take(count + 1) {
            match position.checked_sub(1) {
                None => result = attributes,
                Some(at) if let Some(parameter) = parameters.get_mut(at as usize) => *parameter = attributes,
                Some(_) => {}
            }
        }
        (result, parameters)
    }
}

#[derive(Default)]
struct Group {
    position: u64,
    function: FunctionAttributes,
    parameter: ParameterAttributes,
}

impl Tables {
    /// The list that the next operand names.
    #[inline]
    pub(super) fn next_attributes(&self, operands: &mut Operands) -> Result<&AttributeList> {
        let list = self.attributes.get(operands.next()? as usize).ok_or_else(undefined)?;
        list.as_ref().map_err(Diagnostic::clone)
    }

    pub(super) fn read_attributes(&mut self, input: &[u8], outline: &Outline) -> Result<()> {
        let (mut groups, mut lists) = (FxHashMap::default(), vec![Ok(AttributeList::default())]);
        for place in outline.blocks(block::ATTRIBUTE_GROUPS) {
            self.for_each(input, place, |record| {
                let mut operands = record.operands();
                groups.insert(operands.next()?, self.group(operands));
                Ok(())
            })?;
        }
        let gather = |numbers: &[u64]| {
            let mut list = AttributeList::default();
            for number in numbers {
                match groups.get(number).ok_or_else(undefined)?.as_ref().map_err(Diagnostic::clone)? {
                    Group { position: FUNCTION, function, .. } => list.function = function.clone(),
                    group => list.positions.push((group.position, group.parameter)),
                }
            }
            Ok(list)
        };
        for place in outline.blocks(block::ATTRIBUTE_LISTS) {
            self.for_each(input, place, |record| {
                lists.push(gather(record.operands().0));
                Ok(())
            })?;
        }
        self.attributes = lists;
        Ok(())
    }

    fn group(&self, mut operands: Operands) -> Result<Group> {
        const WORD: u64 = 0;
        const NUMBER: u64 = 1;
        const KEY: u64 = 3;
        const KEY_AND_VALUE: u64 = 4;
        const NO_TYPE: u64 = 5;
        const TYPE: u64 = 6;
        const RANGE: u64 = 7;
        const RANGES: u64 = 8;

        let mut group = Group { position: operands.next()?, ..Group::default() };
        while !operands.is_empty() {
            match operands.next()? {
                WORD | NO_TYPE => group.add(operands.next()?, 0)?,
                NUMBER => group.add(operands.next()?, operands.next()?)?,
                form @ (KEY | KEY_AND_VALUE) => {
                    let key = string(&mut operands)?;
                    let value = if form == KEY { Box::default() } else { string(&mut operands)? };
                    Arc::make_mut(&mut group.function.strings).push((key, value));
                }
                TYPE => {
                    group.add(operands.next()?, 0)?;
                    group.parameter.pointee = Some(self.types.next(&mut operands)?);
                }
                form @ (RANGE | RANGES) => {
                    operands.next()?;
                    let (count, width) = (if form == RANGE { 1 } else { operands.next()? }, operands.next()?);
                    (0..count).try_for_each(|_| skip_range(&mut operands, width))?;
                }
                _ => return Err(malformed("an attribute has an unknown form")),
            }
        }
        Ok(group)
    }
}

fn undefined() -> Diagnostic {
    malformed("attributes are not defined")
}

fn string(operands: &mut Operands) -> Result<Box<str>> {
    let text = operands.take(operands.0.iter().take_while(|&&byte| byte != 0).count() as u64)?.text();
    operands.next().map(|_| text.into())
}

/// Steps over the two bounds of a range of integers.
pub(super) fn skip_range(operands: &mut Operands, width: u64) -> Result<()> {
    let words = if width <= 64 { 2 } else { operands.next().map(|counts| (counts >> 32) + (counts & 0xffff_ffff))? };
    operands.take(words).map(drop)
}

impl Group {
    fn add(&mut self, key: u64, number: u64) -> Result<()> {
        let (function, parameter) = (&mut self.function, &mut self.parameter);
        let align = || match number {
            0 => Ok(None),
            _ if number.is_power_of_two() && number <= 1 << 32 => Ok(Some(Align::of(number))),
            _ => Err(malformed("an alignment is invalid")),
        };
        let unsupported = |name| Err(Diagnostic::new(format!("the attribute `{name}` is not supported")));
        match key {
            1 => parameter.align = align()?,
            25 => function.stack_align = align()?,
            33 if number == 1 => function.flags |= FunctionFlags::UNWIND_TABLE,
            38 => return unsupported("inalloca"),
            41 => parameter.dereferenceable = u32::try_from(number).unwrap_or(u32::MAX),
            47 => return unsupported("swifterror"),
            65 => return unsupported("preallocated"),
            74 => function.min_vscale = Some((number >> 32) as u32),
            86 => function.flags |= memory_effects(number),
            102 => parameter.flags.set(ParameterFlags::NO_CAPTURE, number == 0),
            _ if self.position == FUNCTION => function.flags |= function_flags(key),
            _ => parameter.flags |= parameter_flags(key),
        }
        Ok(())
    }
}

/// Each kind of memory has a bit for reading and one for writing. Arguments and inaccessible memory come first, and
/// the top byte is a version.
fn memory_effects(bits: u64) -> FunctionFlags {
    const READS: u64 = 0x0055_5555_5555_5555;
    let mut flags = FunctionFlags::empty();
    flags.set(FunctionFlags::NEVER_READS, bits & READS == 0);
    flags.set(FunctionFlags::NEVER_WRITES, bits >> 1 & READS == 0);
    flags.set(FunctionFlags::ONLY_ARGUMENT_MEMORY, bits << 8 >> 12 == 0);
    flags
}

fn parameter_flags(key: u64) -> ParameterFlags {
    match key {
        3 => ParameterFlags::BY_VALUE,
        5 => ParameterFlags::IN_REGISTER,
        8 => ParameterFlags::NEST,
        9 => ParameterFlags::NO_ALIAS,
        11 => ParameterFlags::NO_CAPTURE,
        20 | 21 => ParameterFlags::READ_ONLY,
        22 => ParameterFlags::RETURNED,
        24 => ParameterFlags::SIGN_EXTEND,
        29 => ParameterFlags::STRUCT_RETURN,
        34 => ParameterFlags::ZERO_EXTEND,
        39 => ParameterFlags::NON_NULL,
        68 => ParameterFlags::NO_UNDEF,
        _ => ParameterFlags::empty(),
    }
}

fn function_flags(key: u64) -> FunctionFlags {
    match key {
        6 => FunctionFlags::MIN_SIZE,
        7 => FunctionFlags::NAKED,
        10 => FunctionFlags::NO_BUILTIN,
        12 => FunctionFlags::NO_DUPLICATE,
        13 => FunctionFlags::NO_IMPLICIT_FLOAT,
        16 => FunctionFlags::NO_RED_ZONE,
        17 => FunctionFlags::NO_RETURN,
        18 => FunctionFlags::NO_UNWIND,
        19 => FunctionFlags::OPT_SIZE,
        20 => memory_effects(0),
        21 => FunctionFlags::NEVER_WRITES,
        23 => FunctionFlags::RETURNS_TWICE,
        26 => FunctionFlags::STACK_PROTECT,
        27 => FunctionFlags::STACK_PROTECT_REQUIRED,
        28 => FunctionFlags::STACK_PROTECT_STRONG,
        33 => FunctionFlags::UNWIND_TABLE | FunctionFlags::ASYNC_UNWIND_TABLE,
        36 => FunctionFlags::COLD,
        37 => FunctionFlags::OPT_NONE,
        43 => FunctionFlags::CONVERGENT,
        53 => FunctionFlags::SPECULATABLE,
        54 => FunctionFlags::STRICT_FP,
        58 => FunctionFlags::SHADOW_CALL_STACK,
        61 => FunctionFlags::WILL_RETURN,
        66 => FunctionFlags::NO_MERGE,
        67 => FunctionFlags::NULL_POINTER_IS_VALID,
        72 => FunctionFlags::HOT,
        _ => FunctionFlags::empty(),
    }
}
