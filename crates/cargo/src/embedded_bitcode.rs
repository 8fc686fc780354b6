//! Adds a module's bitcode to its object, in the section `.llvmbc`.
//!
//! rustc looks for it there when one library serves both a link with link-time optimisation and one
//! without. The bitcode, longer section names and a longer section table go to the end of the file,
//! so nothing else moves.

use std::io;

const SHT_PROGBITS: usize = 1;
/// Keeps the section out of the linker's output.
const SHF_EXCLUDE: usize = 0x8000_0000;
/// From here on, the count of sections and the index of their names are in section 0's header.
const SHN_LORESERVE: usize = 0xff00;

/// The offset and the size of a little-endian number.
#[derive(Clone, Copy)]
struct Field(usize, usize);

impl Field {
    fn get(self, header: &[u8]) -> usize {
        let mut bytes = [0; 8];
        bytes[..self.1].copy_from_slice(&header[self.0..][..self.1]);
        u64::from_le_bytes(bytes) as usize
    }

    fn set(self, header: &mut [u8], value: usize) {
        header[self.0..][..self.1].copy_from_slice(&(value as u64).to_le_bytes()[..self.1]);
    }
}

/// `object` is one that seldag has written.
pub fn add(object: &mut Vec<u8>, bitcode: &[u8]) -> io::Result<()> {
    let word = match object.get(..6) {
        Some(b"\x7fELF\x01\x01") => 4,
        Some(b"\x7fELF\x02\x01") => 8,
        _ => return Err(io::Error::other("only a little-endian ELF object can embed bitcode")),
    };
    let e_shoff = Field(24 + 2 * word, word);
    let e_shnum = Field(36 + 3 * word, 2);
    let e_shstrndx = Field(38 + 3 * word, 2);
    let sh_name = Field(0, 4);
    let sh_type = Field(4, 4);
    let sh_flags = Field(8, word);
    let sh_offset = Field(8 + 2 * word, word);
    let sh_size = Field(8 + 3 * word, word);
    let sh_link = Field(8 + 4 * word, 4);
    let header_size = 16 + 6 * word;

    let old_table = &object[e_shoff.get(object)..];
    let count = match e_shnum.get(object) {
        0 => sh_size.get(old_table),
        count => count,
    };
    let names_index = match e_shstrndx.get(object) {
        SHN_LORESERVE.. => sh_link.get(old_table),
        index => index,
    };
    let mut table = old_table[..count * header_size].to_vec();

    let names_header = &mut table[names_index * header_size..];
    let mut names = object[sh_offset.get(names_header)..][..sh_size.get(names_header)].to_vec();
    let name = names.len();
    names.extend(b".llvmbc\0");
    sh_offset.set(names_header, append(object, &names));
    sh_size.set(names_header, names.len());

    let mut header = vec![0; header_size];
    sh_name.set(&mut header, name);
    sh_type.set(&mut header, SHT_PROGBITS);
    sh_flags.set(&mut header, SHF_EXCLUDE);
    sh_offset.set(&mut header, append(object, bitcode));
    sh_size.set(&mut header, bitcode.len());
    table.extend(header);

    if count + 1 < SHN_LORESERVE {
        e_shnum.set(object, count + 1);
    } else {
        e_shnum.set(object, 0);
        sh_size.set(&mut table, count + 1);
    }
    let table_offset = append(object, &table);
    e_shoff.set(object, table_offset);
    Ok(())
}

/// Gives the offset of `bytes`.
fn append(object: &mut Vec<u8>, bytes: &[u8]) -> usize {
    let offset = object.len().next_multiple_of(8);
    object.resize(offset, 0);
    object.extend(bytes);
    offset
}
