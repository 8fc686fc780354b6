//! What split DWARF leaves in the object: for each unit its line table, and one entry that has its
//! addresses and names the `.dwo` file.

use gimli::constants::*;
use gimli::write::{
    Address, AttributeValue, RangeList, Result, Sections, StringTable, Unit, Writer,
};
use gimli::{Encoding, SectionId};

use super::split_unit::{Abbreviation, begin_table, end_table, ends};

/// The size of the header of `.debug_addr`, which only version 5 has.
const ADDRESS_HEADER_BYTES: usize = 8;

/// The unit in the object that stands for a split one.
pub(super) struct Skeleton<'a> {
    pub unit: &'a Unit,
    pub id: u64,
    pub dwo_name: &'a [u8],
    /// The offset of its line table.
    pub lines: usize,
}

impl Skeleton<'_> {
    pub fn write<W: Writer>(
        &self,
        strings: &StringTable,
        sections: &mut Sections<W>,
    ) -> Result<()> {
        let encoding = self.unit.encoding();
        let is_standard = encoding.version >= 5;
        let root = self.unit.get(self.unit.root());
        let directory = match root.get(DW_AT_comp_dir) {
            Some(&AttributeValue::StringRef(id)) => strings.get(id),
            _ => b".",
        };
        let mut offsets = vec![(DW_AT_stmt_list, SectionId::DebugLine, self.lines)];
        if is_standard {
            offsets.push((DW_AT_addr_base, SectionId::DebugAddr, ADDRESS_HEADER_BYTES));
        } else {
            offsets.push((DW_AT_GNU_addr_base, SectionId::DebugAddr, 0));
            offsets.push((DW_AT_GNU_ranges_base, SectionId::DebugRanges, 0));
        }
        if let Some(&AttributeValue::RangeListRef(id)) = root.get(DW_AT_ranges) {
            let (section, offset) = write_ranges(self.unit.ranges.get(id), encoding, sections)?;
            offsets.push((DW_AT_ranges, section, offset));
        }

        let info = &mut sections.debug_info.0;
        let abbreviations = &mut sections.debug_abbrev.0;
        let start = begin_table(info, encoding)?;
        if is_standard {
            info.write(&[DW_UT_skeleton.0, encoding.address_size])?;
            info.write_offset(abbreviations.len(), SectionId::DebugAbbrev, 4)?;
            info.write_u64(self.id)?;
        } else {
            info.write_offset(abbreviations.len(), SectionId::DebugAbbrev, 4)?;
            info.write_u8(encoding.address_size)?;
        }
        // The unit has an abbreviation table of its own, with one shape.
        let code = 1;
        info.write_uleb128(code)?;
        let mut attributes = Vec::new();
        let dwo_name = if is_standard { DW_AT_dwo_name } else { DW_AT_GNU_dwo_name };
        for (name, string) in [(dwo_name, self.dwo_name), (DW_AT_comp_dir, directory)] {
            attributes.push((name, DW_FORM_string));
            info.write(string)?;
            info.write_u8(0)?;
        }
        attributes.push((DW_AT_low_pc, DW_FORM_addr));
        info.write_udata(0, encoding.address_size)?;
        for (name, section, offset) in offsets {
            attributes.push((name, DW_FORM_sec_offset));
            info.write_offset(offset, section, 4)?;
        }
        if !is_standard {
            attributes.push((DW_AT_GNU_dwo_id, DW_FORM_data8));
            info.write_u64(self.id)?;
        }
        end_table(info, start)?;

        let tag = if is_standard { DW_TAG_skeleton_unit } else { DW_TAG_compile_unit };
        Abbreviation { tag, has_children: false, attributes }.write(code, abbreviations)?;
        abbreviations.write_u8(0)
    }
}

/// Adds a list of ranges to the object, and tells where it is.
pub(super) fn write_ranges<W: Writer>(
    list: &RangeList,
    encoding: Encoding,
    sections: &mut Sections<W>,
) -> Result<(SectionId, usize)> {
    let size = encoding.address_size;
    if encoding.version < 5 {
        let out = &mut sections.debug_ranges.0;
        let offset = out.len();
        for range in &list.0 {
            for address in ends(range)? {
                out.write_address(address, size)?;
            }
        }
        out.write(&vec![0; 2 * usize::from(size)])?;
        return Ok((SectionId::DebugRanges, offset));
    }
    let out = &mut sections.debug_rnglists.0;
    let start = begin_table(out, encoding)?;
    out.write(&[size, 0])?;
    out.write_u32(0)?;
    let offset = out.len();
    for range in &list.0 {
        out.write_u8(DW_RLE_start_end.0)?;
        for address in ends(range)? {
            out.write_address(address, size)?;
        }
    }
    out.write_u8(DW_RLE_end_of_list.0)?;
    end_table(out, start)?;
    Ok((SectionId::DebugRngLists, offset))
}

/// Writes `.debug_addr`.
pub(super) fn write_addresses(
    table: &[Address],
    encoding: Encoding,
    out: &mut impl Writer,
) -> Result<()> {
    let has_header = encoding.version >= 5;
    if has_header {
        begin_table(out, encoding)?;
        out.write(&[encoding.address_size, 0])?;
    }
    for &address in table {
        out.write_address(address, encoding.address_size)?;
    }
    if has_header { end_table(out, 0) } else { Ok(()) }
}
