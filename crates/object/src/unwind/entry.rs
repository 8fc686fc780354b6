//! Wraps call frame instructions in a common entry (CIE) and a frame entry (FDE), for `.eh_frame`
//! or for `.debug_frame`.

use gimli::constants::*;

use crate::data::{Data, Reference};
use crate::symbol::Symbol;
use crate::target::Target;
use crate::unwind::directive::{EncodedPointer, FrameDirective, PlacedDirective};
use crate::unwind::encoding::{DATA_FACTOR, distance, signed};

/// The encoding of an address as its distance from its own place, in four bytes.
pub(super) const RELATIVE: u8 = DW_EH_PE_pcrel.0 | DW_EH_PE_sdata4.0;

const VERSION: u8 = 1;
/// Distances in the code count in bytes.
const CODE_FACTOR: u8 = 1;

/// All that the two entries of a function say.
pub(super) struct FrameEntry<'a> {
    target: &'a Target,
    /// The ends of the code.
    code: [Symbol; 2],
    /// The register and the offset that give the CFA at the start, unless the instructions define
    /// that too. An offset is the size of the return address, which the call has pushed.
    first_cfa: Option<(u8, u8)>,
    return_address: u8,
    is_signal_frame: bool,
    pub personality: Option<EncodedPointer>,
    pub exception_table: Option<EncodedPointer>,
    instructions: Data,
}

impl<'a> FrameEntry<'a> {
    pub fn new(
        target: &'a Target,
        code: [Symbol; 2],
        first_cfa: Option<(u8, u8)>,
        return_address: u8,
        instructions: Data,
    ) -> Self {
        Self {
            target,
            code,
            first_cfa,
            return_address,
            is_signal_frame: false,
            personality: None,
            exception_table: None,
            instructions,
        }
    }

    /// Follows a directive that is about the entry as a whole.
    pub fn follow(&mut self, placed: &PlacedDirective) {
        match &placed.directive {
            FrameDirective::SignalFrame => self.is_signal_frame = true,
            FrameDirective::ReturnColumn(register) => self.return_address = *register,
            FrameDirective::Personality(routine) => self.personality = routine.clone(),
            FrameDirective::ExceptionTable(table) => self.exception_table = table.clone(),
            _ => {}
        }
    }

    /// Both entries as `.eh_frame` has them. `start` will mark their first byte.
    pub fn for_unwinder(&self, start: &Symbol) -> Data {
        let mut augmentation = b"z".to_vec();
        let mut extra_size = 1;
        if let Some(routine) = &self.personality {
            augmentation.push(b'P');
            extra_size += 1 + self.size_of(routine);
        }
        if self.exception_table.is_some() {
            augmentation.push(b'L');
            extra_size += 1;
        }
        augmentation.push(b'R');
        if self.is_signal_frame {
            augmentation.push(b'S');
        }

        let mut data = Data::default();
        let header = self.common_header(0, &augmentation);
        let rules = self.rules_at_start();
        let common_end =
            self.open(&mut data, (header.len() + 1 + rules.len()) as u64 + u64::from(extra_size));
        data.push_bytes(&header);
        data.push_bytes(&[extra_size]);
        if let Some(routine) = &self.personality {
            data.push_bytes(&[routine.encoding]);
            self.push_pointer(&mut data, start, routine);
        }
        if let Some(table) = &self.exception_table {
            data.push_bytes(&[table.encoding]);
        }
        data.push_bytes(&[RELATIVE]);
        data.push_bytes(&rules);
        data.push_zeros(common_end - data.size());

        let [first, last] = self.code.clone();
        let extra_size = self.exception_table.as_ref().map_or(0, |table| self.size_of(table));
        // Three words and a byte come before the extra data.
        let end = self.open(&mut data, 13 + u64::from(extra_size) + self.instructions.size());
        // The distance back to the common entry.
        self.push_word(&mut data, common_end + 4);
        let code = EncodedPointer { encoding: RELATIVE, address: first.clone().into() };
        self.push_pointer(&mut data, start, &code);
        data.push_reference(distance(first, last, 0));
        data.push_bytes(&[extra_size]);
        if let Some(table) = &self.exception_table {
            self.push_pointer(&mut data, start, table);
        }
        data.append(self.instructions.clone());
        data.push_zeros(end - data.size());
        data
    }

    /// Both entries as `.debug_frame` has them. `start` will mark their first byte.
    pub fn for_debugger(&self, start: &Symbol) -> Data {
        let mut data = Data::default();
        let common = [self.common_header(0xff, b""), self.rules_at_start()].concat();
        let common_end = self.open(&mut data, common.len() as u64);
        data.push_bytes(&common);
        data.push_zeros(common_end - data.size());

        let [first, last] = self.code.clone();
        let size = self.target.pointer_size();
        let end = self.open(&mut data, 4 + 2 * u64::from(size) + self.instructions.size());
        data.push_reference(Reference { size: 4, address: start.clone().into(), minus: None });
        data.push_reference(Reference { size, address: first.clone().into(), minus: None });
        data.push_reference(Reference { size, ..distance(first, last, 0) });
        data.append(self.instructions.clone());
        data.push_zeros(end - data.size());
        data
    }

    /// Writes the length of an entry with `size` more bytes, and gives where it ends once padded.
    fn open(&self, data: &mut Data, size: u64) -> u64 {
        let padded = (4 + size).next_multiple_of(self.target.pointer_size().into());
        let end = data.size() + padded;
        self.push_word(data, padded - 4);
        end
    }

    /// Four bytes of `mark` tell a common entry from the other kind.
    fn common_header(&self, mark: u8, augmentation: &[u8]) -> Vec<u8> {
        let mut header = vec![mark, mark, mark, mark, VERSION];
        header.extend(augmentation);
        header.extend([0, CODE_FACTOR]);
        header.extend(signed(DATA_FACTOR));
        header.push(self.return_address);
        header
    }

    fn rules_at_start(&self) -> Vec<u8> {
        match self.first_cfa {
            Some((register, 0)) => vec![DW_CFA_def_cfa.0, register, 0],
            Some((register, pushed)) => {
                let slot = (-i64::from(pushed) / DATA_FACTOR) as u8;
                let saved = DW_CFA_offset_extended.0;
                vec![DW_CFA_def_cfa.0, register, pushed, saved, self.return_address, slot]
            }
            None => Vec::new(),
        }
    }

    fn push_word(&self, data: &mut Data, number: u64) {
        data.push_bytes(&self.target.bytes(number, 4).collect::<Vec<u8>>());
    }

    fn size_of(&self, pointer: &EncodedPointer) -> u8 {
        match DwEhPe(pointer.encoding).format() {
            gimli::DW_EH_PE_udata2 | gimli::DW_EH_PE_sdata2 => 2,
            gimli::DW_EH_PE_udata4 | gimli::DW_EH_PE_sdata4 => 4,
            gimli::DW_EH_PE_udata8 | gimli::DW_EH_PE_sdata8 => 8,
            _ => self.target.pointer_size(),
        }
    }

    fn push_pointer(&self, data: &mut Data, start: &Symbol, pointer: &EncodedPointer) {
        let size = self.size_of(pointer);
        let mut reference = Reference { size, address: pointer.address.clone(), minus: None };
        if DwEhPe(pointer.encoding).application() == DW_EH_PE_pcrel {
            reference.minus = Some(start.clone());
            reference.address.offset = reference.address.offset.wrapping_sub(data.size() as i64);
        }
        data.push_reference(reference);
    }
}
