//! Reads the variables of a stopped program through its DWARF, as a debugger does.

use std::collections::HashMap;
use std::ops::Range;

use gimli::constants::*;
use gimli::{
    AttributeValue, Encoding, EvaluationResult, Expression, LittleEndian, Location, Operation,
    UnitOffset, Value,
};
use object::{Object, ObjectSection};

use crate::trace::State;

type Slice<'a> = gimli::EndianSlice<'a, LittleEndian>;
type Unit<'a, 'b> = gimli::UnitRef<'b, Slice<'a>>;
type Entry<'a> = gimli::DebuggingInformationEntry<Slice<'a>>;

/// Of a longer variable, only so many bytes are read.
const MAX_BYTES: u64 = 64;

/// The bytes of a variable, as far as they are known.
pub type Bytes = Vec<Option<u8>>;

enum Place<'a> {
    Constant(u64),
    Expression(Expression<Slice<'a>>),
}

/// One copy of a variable.
pub struct Variable<'a> {
    /// As `function:name:line`, which is the same in every build.
    pub name: String,
    size: u64,
    scope: Vec<Range<u64>>,
    places: Vec<(Range<u64>, Place<'a>)>,
    encoding: Encoding,
}

/// A function that has code of its own.
pub struct Function {
    pub name: String,
    pub code: Range<u64>,
    frame_base: Option<u16>,
}

pub struct Reader<'a> {
    pub variables: Vec<Variable<'a>>,
    /// In the order of their addresses.
    functions: Vec<Function>,
    rows: Vec<(u64, u64)>,
    /// For each address that has been asked about: each variable there, and which of its places
    /// holds.
    visible: HashMap<u64, Vec<(usize, usize)>>,
}

/// An attribute of `entry`, or of the entry that it is a copy or the definition of.
fn inherited<'a>(
    unit: Unit<'a, '_>,
    entry: &Entry<'a>,
    name: DwAt,
) -> Option<AttributeValue<Slice<'a>>> {
    entry.attr_value(name).or_else(|| {
        let origin =
            entry.attr_value(DW_AT_abstract_origin).or(entry.attr_value(DW_AT_specification));
        inherited(unit, &unit.entry(offset_of(origin?)).unwrap(), name)
    })
}

fn offset_of(reference: AttributeValue<Slice>) -> UnitOffset {
    let AttributeValue::UnitRef(offset) = reference else { panic!("{reference:?}") };
    offset
}

fn name_of<'a>(unit: Unit<'a, '_>, entry: &Entry<'a>) -> String {
    let name = inherited(unit, entry, DW_AT_name).map(|name| unit.attr_string(name).unwrap());
    name.map_or(String::new(), |name| name.to_string_lossy().into())
}

/// The size of the type of `entry`. That of an array is not worked out.
fn size_of<'a>(unit: Unit<'a, '_>, entry: &Entry<'a>) -> Option<u64> {
    let ty = unit.entry(offset_of(inherited(unit, entry, DW_AT_type)?)).unwrap();
    match ty.tag() {
        gimli::DW_TAG_pointer_type
        | gimli::DW_TAG_reference_type
        | gimli::DW_TAG_rvalue_reference_type => Some(unit.encoding().address_size.into()),
        gimli::DW_TAG_array_type => None,
        _ => ty
            .attr_value(DW_AT_byte_size)
            .map_or_else(|| size_of(unit, &ty), |size| size.udata_value()),
    }
}

fn places_of<'a>(unit: Unit<'a, '_>, entry: &Entry<'a>) -> Vec<(Range<u64>, Place<'a>)> {
    let everywhere = |place| vec![(0..u64::MAX, place)];
    match entry.attr_value(DW_AT_location).or(entry.attr_value(DW_AT_const_value)) {
        Some(AttributeValue::Exprloc(code)) => everywhere(Place::Expression(code)),
        Some(AttributeValue::Udata(number)) => everywhere(Place::Constant(number)),
        Some(AttributeValue::Sdata(number)) => everywhere(Place::Constant(number as u64)),
        Some(other) if let Some(mut list) = unit.attr_locations(other).unwrap() => {
            let mut places = Vec::new();
            while let Some(next) = list.next().unwrap() {
                places.push((next.range.begin..next.range.end, Place::Expression(next.data)));
            }
            places
        }
        _ => Vec::new(),
    }
}

impl<'a> Reader<'a> {
    pub fn new(program: &'a [u8]) -> Self {
        let file = object::File::parse(program).unwrap();
        let section = |id: gimli::SectionId| {
            let bytes = file.section_by_name(id.name()).map(|section| section.data().unwrap());
            Ok::<_, ()>(Slice::new(bytes.unwrap_or_default(), LittleEndian))
        };
        let dwarf = gimli::Dwarf::load(section).unwrap();
        let mut reader = Self {
            variables: Vec::new(),
            functions: Vec::new(),
            rows: Vec::new(),
            visible: HashMap::new(),
        };
        let mut headers = dwarf.units();
        while let Some(header) = headers.next().unwrap() {
            let unit = dwarf.unit(header).unwrap();
            // The C library has debug information too, and was built from another folder.
            if unit.name.is_none_or(|name| name.contains(&b'/')) {
                continue;
            }
            let mut tree = unit.entries_tree(None).unwrap();
            reader.add_entry(unit.unit_ref(&dwarf), tree.root().unwrap(), "", &[]);
            let mut rows = unit.line_program.clone().unwrap().rows();
            while let Some((_, row)) = rows.next_row().unwrap() {
                if !row.end_sequence() {
                    reader.rows.push((row.address(), row.line().map_or(0, u64::from)));
                }
            }
        }
        reader.functions.sort_by_key(|function| function.code.start);
        reader.rows.sort_by_key(|&(address, _)| address);
        reader
    }

    /// Adds what `node` describes. It lies in the source function `owner`, and in `scope`.
    fn add_entry(
        &mut self,
        unit: Unit<'a, '_>,
        node: gimli::EntriesTreeNode<Slice<'a>>,
        owner: &str,
        scope: &[Range<u64>],
    ) {
        let entry = node.entry();
        let tag = entry.tag();
        let is_variable = tag == DW_TAG_variable || tag == DW_TAG_formal_parameter;
        if is_variable
            && !owner.is_empty()
            && let Some(size) = size_of(unit, entry)
        {
            let line = inherited(unit, entry, DW_AT_decl_line).and_then(|line| line.udata_value());
            self.variables.push(Variable {
                name: format!("{owner}:{}:{}", name_of(unit, entry), line.unwrap_or(0)),
                size: size.min(MAX_BYTES),
                scope: scope.to_vec(),
                places: places_of(unit, entry),
                encoding: unit.encoding(),
            });
        }
        let mut scope = Vec::new();
        let mut ranges = unit.die_ranges(entry).unwrap();
        while let Some(range) = ranges.next().unwrap() {
            scope.push(range.begin..range.end);
        }
        let is_function = tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine;
        let owner = if is_function { name_of(unit, entry) } else { owner.into() };
        if tag == DW_TAG_subprogram
            && let [code] = &scope[..]
        {
            let base = entry.attr_value(DW_AT_frame_base).and_then(|base| base.exprloc_value());
            let frame_base = match base.map(|base| base.operations(unit.encoding()).next()) {
                Some(Ok(Some(Operation::Register { register }))) => Some(register.0),
                _ => None,
            };
            self.functions.push(Function { name: owner.clone(), code: code.clone(), frame_base });
        }
        let mut children = node.children();
        while let Some(child) = children.next().unwrap() {
            self.add_entry(unit, child, &owner, &scope);
        }
    }

    pub fn function_at(&self, address: u64) -> Option<&Function> {
        let count = self.functions.partition_point(|function| function.code.start <= address);
        self.functions[..count].last().filter(|function| function.code.contains(&address))
    }

    pub fn line_at(&self, address: u64) -> u64 {
        self.rows[self.rows.partition_point(|&(start, _)| start <= address) - 1].1
    }

    /// Each variable that has a location at `address`, by its position, with its bytes. `cfa` is
    /// the canonical frame address there.
    pub fn read(&mut self, address: u64, state: &State, cfa: u64) -> Vec<(usize, Bytes)> {
        let frame_base = self.function_at(address).and_then(|function| function.frame_base);
        let visible = self.visible.entry(address).or_insert_with(|| {
            let mut visible = Vec::new();
            for (position, variable) in self.variables.iter().enumerate() {
                if variable.scope.iter().any(|range| range.contains(&address)) {
                    let place = variable.places.iter().position(|at| at.0.contains(&address));
                    visible.extend(place.map(|place| (position, place)));
                }
            }
            visible
        });
        let frame = Frame { state, frame_base, cfa };
        let mut values = Vec::new();
        for &(position, place) in visible.iter() {
            let variable = &self.variables[position];
            let mut bytes = match variable.places[place].1 {
                Place::Constant(number) => number.to_le_bytes().map(Some).into(),
                Place::Expression(code) => frame.evaluate(code, variable).unwrap_or_default(),
            };
            bytes.resize(variable.size as usize, None);
            values.push((position, bytes));
        }
        values
    }
}

struct Frame<'a> {
    state: &'a State<'a>,
    frame_base: Option<u16>,
    cfa: u64,
}

impl Frame<'_> {
    /// Gives nothing if it needs memory that the program has not touched.
    fn evaluate(&self, code: Expression<Slice>, variable: &Variable) -> Option<Bytes> {
        let register = |number: u16| self.state.registers.get(&number).copied();
        let mut evaluation = code.evaluation(variable.encoding);
        let mut progress = evaluation.evaluate();
        loop {
            progress = match progress.unwrap() {
                EvaluationResult::Complete => break,
                EvaluationResult::RequiresRegister { register: number, .. } => {
                    evaluation.resume_with_register(Value::Generic(register(number.0)?))
                }
                EvaluationResult::RequiresFrameBase => {
                    evaluation.resume_with_frame_base(register(self.frame_base?)?)
                }
                EvaluationResult::RequiresCallFrameCfa => {
                    evaluation.resume_with_call_frame_cfa(self.cfa)
                }
                EvaluationResult::RequiresMemory { address, size, .. } => evaluation
                    .resume_with_memory(Value::Generic((self.state.read)(address, size.into())?)),
                // A static variable is not followed.
                EvaluationResult::RequiresRelocatedAddress(_)
                | EvaluationResult::RequiresTls(_) => return None,
                other => panic!("{} needs {other:?}", variable.name),
            };
        }
        let mut bytes = Bytes::new();
        for piece in evaluation.result() {
            let size = piece.size_in_bits.map_or(variable.size, |bits| bits / 8).min(MAX_BYTES);
            let end = bytes.len() + size as usize;
            let word = match piece.location {
                Location::Register { register: number } => register(number.0),
                Location::Value { value } => value.to_u64(u64::MAX).ok(),
                Location::Address { address } => {
                    let byte =
                        |offset| (self.state.read)(address + offset, 1).map(|byte| byte as u8);
                    bytes.extend((0..size).map(byte));
                    None
                }
                Location::Bytes { value } => {
                    bytes.extend(value.iter().copied().map(Some));
                    None
                }
                _ => None,
            };
            bytes.extend(word.into_iter().flat_map(u64::to_le_bytes).map(Some));
            bytes.resize(end, None);
        }
        Some(bytes)
    }
}
