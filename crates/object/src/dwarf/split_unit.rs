//! Writes units for a `.dwo` file, which `gimli` cannot do.
//!
//! The linker never sees that file, so it has no relocations. An entry names a string, an address
//! or a list by its position in a table, and only the table of addresses stays in the object.
//! Version 4 has GNU's forms for this, and keeps its lists of ranges in the object too. All the
//! units of a module share the tables. Linear.

use std::hash::BuildHasher;

use gimli::constants::*;
use gimli::write::{
    Address, AttributeValue, EndianVec, Error, Expression, FileId, Location, LocationList, Range,
    RangeList, Result, StringId, StringTable, Unit, UnitEntryId, Writer,
};
use gimli::{Encoding, RunTimeEndian, SectionId};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::operands::Operands;

type Bytes = EndianVec<RunTimeEndian>;

/// The attributes of a unit that go to its skeleton.
const OF_SKELETON: [DwAt; 3] = [DW_AT_low_pc, DW_AT_ranges, DW_AT_comp_dir];

/// The shape of an entry.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Abbreviation {
    pub tag: DwTag,
    pub has_children: bool,
    pub attributes: Vec<(DwAt, DwForm)>,
}

impl Abbreviation {
    pub fn write(&self, code: u64, out: &mut impl Writer) -> Result<()> {
        out.write_uleb128(code)?;
        out.write_uleb128(self.tag.0.into())?;
        out.write_u8(self.has_children.into())?;
        for (name, form) in &self.attributes {
            out.write_uleb128(name.0.into())?;
            out.write_uleb128(form.0.into())?;
        }
        out.write(&[0, 0])
    }
}

/// Writes the header of a unit or a table, up to the version. Gives the place for [`end_table`].
pub(super) fn begin_table(out: &mut impl Writer, encoding: Encoding) -> Result<usize> {
    let start = out.len();
    out.write_u32(0)?;
    out.write_u16(encoding.version)?;
    Ok(start)
}

/// Fills in the length of the unit or the table that starts at `start`.
pub(super) fn end_table(out: &mut impl Writer, start: usize) -> Result<()> {
    out.write_udata_at(start, (out.len() - start - size_of::<u32>()) as u64, 4)
}

/// Strings or lists, end to end, and where each starts.
struct Items {
    bytes: Bytes,
    starts: Vec<u64>,
}

impl Items {
    fn new(endian: RunTimeEndian) -> Self {
        Self { bytes: Bytes::new(endian), starts: Vec::new() }
    }

    /// Starts an item, and gives its position.
    fn open(&mut self) -> u64 {
        self.starts.push(self.bytes.len() as u64);
        self.starts.len() as u64 - 1
    }

    /// The section of version 5 for these lists.
    fn as_lists(&self, encoding: Encoding) -> Result<Bytes> {
        let mut out = Bytes::new(self.bytes.endian());
        if self.starts.is_empty() {
            return Ok(out);
        }
        let start = begin_table(&mut out, encoding)?;
        out.write(&[encoding.address_size, 0])?;
        out.write_udata(self.starts.len() as u64, 4)?;
        for &list in &self.starts {
            out.write_udata(4 * self.starts.len() as u64 + list, 4)?;
        }
        out.write(self.bytes.slice())?;
        end_table(&mut out, start)?;
        Ok(out)
    }
}

/// The sections of a `.dwo` file, under construction.
pub(super) struct SplitWriter<'a> {
    encoding: Encoding,
    operands: &'a mut Operands,
    string_table: &'a StringTable,
    info: Bytes,
    abbreviations: Bytes,
    codes: FxHashMap<Abbreviation, u64>,
    strings: Items,
    string_positions: FxHashMap<StringId, u64>,
    locations: Items,
    ranges: Items,
    /// Under version 4: the lists for the start of the object's `.debug_ranges`, and their size.
    pub ranges_in_object: Vec<RangeList>,
    range_bytes: u64,
}

/// What is known of the unit that is being written.
struct OpenUnit<'a> {
    unit: &'a Unit,
    /// That of its header in the section.
    start: usize,
    file_numbers: FxHashMap<FileId, u64>,
    offsets: FxHashMap<UnitEntryId, usize>,
    /// The places in the section that refer to entries.
    references: Vec<(usize, UnitEntryId)>,
    /// Where its identifier goes.
    id_at: usize,
    dwo_name: &'a [u8],
}

impl<'a> SplitWriter<'a> {
    pub fn new(
        encoding: Encoding,
        endian: RunTimeEndian,
        operands: &'a mut Operands,
        string_table: &'a StringTable,
    ) -> Self {
        Self {
            encoding,
            operands,
            string_table,
            info: Bytes::new(endian),
            abbreviations: Bytes::new(endian),
            codes: FxHashMap::default(),
            strings: Items::new(endian),
            string_positions: FxHashMap::default(),
            locations: Items::new(endian),
            ranges: Items::new(endian),
            ranges_in_object: Vec::new(),
            range_bytes: 0,
        }
    }

    fn is_standard(&self) -> bool {
        self.encoding.version >= 5
    }

    /// Adds a unit, and gives the number by which a debugger matches it with its skeleton.
    pub fn add_unit(&mut self, unit: &Unit, dwo_name: &[u8]) -> Result<u64> {
        let start = begin_table(&mut self.info, self.encoding)?;
        let mut id_at = 0;
        if self.is_standard() {
            self.info.write(&[DW_UT_split_compile.0, self.encoding.address_size])?;
            self.info.write_u32(0)?;
            id_at = self.info.len();
            self.info.write_u64(0)?;
        } else {
            self.info.write_u32(0)?;
            self.info.write_u8(self.encoding.address_size)?;
        }
        // The files are those of the skeleton's line table, which version 4 counts from one.
        let files = unit.line_program.files().map(|(file, ..)| file);
        let mut open = OpenUnit {
            unit,
            start,
            file_numbers: files.zip(u64::from(!self.is_standard())..).collect(),
            offsets: FxHashMap::default(),
            references: Vec::new(),
            id_at,
            dwo_name,
        };
        self.add_entry(&mut open, unit.root())?;
        for (at, entry) in open.references {
            self.info.write_udata_at(at, open.offsets[&entry] as u64, 4)?;
        }
        end_table(&mut self.info, start)?;
        let contents = [&self.info, &self.strings.bytes, &self.locations.bytes].map(Bytes::slice);
        let id = FxBuildHasher.hash_one((&contents[0][start..], contents[1], contents[2]));
        self.info.write_udata_at(open.id_at, id, 8)?;
        Ok(id)
    }

    /// Whoever builds the unit bounds its depth, as `gimli` needs too.
    fn add_entry(&mut self, open: &mut OpenUnit, id: UnitEntryId) -> Result<()> {
        let entry = open.unit.get(id);
        let is_root = id == open.unit.root();
        let has_children = entry.children().len() > 0;
        let mut shape = Abbreviation { tag: entry.tag(), has_children, attributes: Vec::new() };
        let mut values = Bytes::new(self.info.endian());
        let first_reference = open.references.len();
        for attribute in entry.attrs() {
            if !(is_root && OF_SKELETON.contains(&attribute.name())) {
                let form = self.write_value(open, attribute.get(), &mut values)?;
                shape.attributes.push((attribute.name(), form));
            }
        }
        if is_root {
            let name = if self.is_standard() { DW_AT_dwo_name } else { DW_AT_GNU_dwo_name };
            shape.attributes.push((name, DW_FORM_string));
            values.write(open.dwo_name)?;
            values.write_u8(0)?;
        }
        let ends_in_id = is_root && !self.is_standard();
        if ends_in_id {
            shape.attributes.push((DW_AT_GNU_dwo_id, DW_FORM_data8));
            values.write_u64(0)?;
        }

        open.offsets.insert(id, self.info.len() - open.start);
        let code = self.code_of(shape)?;
        self.info.write_uleb128(code)?;
        for (at, _) in &mut open.references[first_reference..] {
            *at += self.info.len();
        }
        self.info.write(values.slice())?;
        if ends_in_id {
            open.id_at = self.info.len() - size_of::<u64>();
        }
        for &child in entry.children() {
            self.add_entry(open, child)?;
        }
        if has_children { self.info.write_u8(0) } else { Ok(()) }
    }

    fn code_of(&mut self, shape: Abbreviation) -> Result<u64> {
        if let Some(&known) = self.codes.get(&shape) {
            return Ok(known);
        }
        let code = self.codes.len() as u64 + 1;
        shape.write(code, &mut self.abbreviations)?;
        self.codes.insert(shape, code);
        Ok(code)
    }

    /// Appends `value` to `out`, and gives its form.
    fn write_value(
        &mut self,
        open: &mut OpenUnit,
        value: &AttributeValue,
        out: &mut Bytes,
    ) -> Result<DwForm> {
        use AttributeValue::*;
        let is_standard = self.is_standard();
        let either = |standard, of_gnu| if is_standard { standard } else { of_gnu };
        let (form, number) = match *value {
            FlagPresent => return Ok(DW_FORM_flag_present),
            Sdata(number) => return out.write_sleb128(number).map(|()| DW_FORM_sdata),
            Block(ref bytes) => return write_counted(bytes, out).map(|()| DW_FORM_block),
            Exprloc(ref code) => return write_counted(raw(code)?, out).map(|()| DW_FORM_exprloc),
            UnitRef(entry) => {
                open.references.push((out.len(), entry));
                (DW_FORM_ref4, 0)
            }
            Address(address) => {
                (either(DW_FORM_addrx, DW_FORM_GNU_addr_index), self.operands.position(address)?)
            }
            StringRef(id) => (either(DW_FORM_strx, DW_FORM_GNU_str_index), self.add_string(id)?),
            RangeListRef(id) => {
                let number = self.add_ranges(open.unit.ranges.get(id))?;
                (either(DW_FORM_rnglistx, DW_FORM_sec_offset), number)
            }
            LocationListRef(id) => {
                let number = self.add_locations(open.unit.locations.get(id))?;
                (either(DW_FORM_loclistx, DW_FORM_sec_offset), number)
            }
            FileIndex(Some(file)) => (DW_FORM_udata, open.file_numbers[&file]),
            Udata(number) => (DW_FORM_udata, number),
            Data2(number) => (DW_FORM_udata, number.into()),
            Encoding(DwAte(number))
            | Virtuality(DwVirtuality(number))
            | CallingConvention(DwCc(number))
            | Inline(DwInl(number)) => (DW_FORM_udata, number.into()),
            _ => return Err(Error::InvalidAttributeValue),
        };
        if [DW_FORM_ref4, DW_FORM_sec_offset].contains(&form) {
            out.write_udata(number, 4)?;
        } else {
            out.write_uleb128(number)?;
        }
        Ok(form)
    }

    fn add_string(&mut self, id: StringId) -> Result<u64> {
        if let Some(&known) = self.string_positions.get(&id) {
            return Ok(known);
        }
        let position = self.strings.open();
        self.strings.bytes.write(self.string_table.get(id))?;
        self.strings.bytes.write_u8(0)?;
        self.string_positions.insert(id, position);
        Ok(position)
    }

    /// Gives the number by which an entry names the list.
    fn add_ranges(&mut self, list: &RangeList) -> Result<u64> {
        if !self.is_standard() {
            let offset = self.range_bytes;
            // Each range is two addresses, and so is the end of the list.
            self.range_bytes +=
                2 * u64::from(self.encoding.address_size) * (list.0.len() as u64 + 1);
            self.ranges_in_object.push(list.clone());
            return Ok(offset);
        }
        let position = self.ranges.open();
        let out = &mut self.ranges.bytes;
        for range in &list.0 {
            out.write_u8(DW_RLE_startx_endx.0)?;
            for address in ends(range)? {
                out.write_uleb128(self.operands.position(address)?)?;
            }
        }
        out.write_u8(DW_RLE_end_of_list.0)?;
        Ok(position)
    }

    /// The same for locations. GNU's kinds of entry have the numbers of the standard ones.
    fn add_locations(&mut self, list: &LocationList) -> Result<u64> {
        let is_standard = self.is_standard();
        let offset = self.locations.bytes.len() as u64;
        let position = self.locations.open();
        let out = &mut self.locations.bytes;
        let mut index = |address: Address| self.operands.position(address);
        for location in &list.0 {
            let (kind, numbers, data) = match *location {
                Location::StartEnd { begin, end, ref data } => {
                    (DW_LLE_startx_endx, [index(begin)?, index(end)?], data)
                }
                Location::StartLength { begin, length, ref data } => {
                    (DW_LLE_startx_length, [index(begin)?, length], data)
                }
                _ => return Err(Error::InvalidRange),
            };
            out.write_u8(kind.0)?;
            out.write_uleb128(numbers[0])?;
            if !is_standard && kind == DW_LLE_startx_length {
                out.write_udata(numbers[1], 4)?;
            } else {
                out.write_uleb128(numbers[1])?;
            }
            let code = raw(data)?;
            if is_standard {
                write_counted(code, out)?;
            } else {
                out.write_udata(code.len() as u64, 2)?;
                out.write(code)?;
            }
        }
        out.write_u8(DW_LLE_end_of_list.0)?;
        Ok(if is_standard { position } else { offset })
    }

    /// The contents of each section.
    pub fn finish(mut self) -> Result<Vec<(SectionId, Vec<u8>)>> {
        self.abbreviations.write_u8(0)?;
        let mut offsets = Bytes::new(self.info.endian());
        if self.is_standard() {
            begin_table(&mut offsets, self.encoding)?;
            offsets.write_u16(0)?;
        }
        for &start in &self.strings.starts {
            offsets.write_udata(start, 4)?;
        }
        let mut sections = Vec::new();
        if self.is_standard() {
            end_table(&mut offsets, 0)?;
            sections.push((SectionId::DebugLocLists, self.locations.as_lists(self.encoding)?));
            sections.push((SectionId::DebugRngLists, self.ranges.as_lists(self.encoding)?));
        } else {
            sections.push((SectionId::DebugLoc, self.locations.bytes));
        }
        sections.extend([
            (SectionId::DebugInfo, self.info),
            (SectionId::DebugAbbrev, self.abbreviations),
            (SectionId::DebugStrOffsets, offsets),
            (SectionId::DebugStr, self.strings.bytes),
        ]);
        Ok(sections.into_iter().map(|(id, bytes)| (id, bytes.into_vec())).collect())
    }
}

/// The two addresses of a range, which must be given by those.
pub(super) fn ends(range: &Range) -> Result<[Address; 2]> {
    match *range {
        Range::StartEnd { begin, end } => Ok([begin, end]),
        _ => Err(Error::InvalidRange),
    }
}

/// An expression that needs no relocation.
fn raw(expression: &Expression) -> Result<&[u8]> {
    expression.as_raw().ok_or(Error::InvalidAddress)
}

fn write_counted(bytes: &[u8], out: &mut Bytes) -> Result<()> {
    out.write_uleb128(bytes.len() as u64)?;
    out.write(bytes)
}
