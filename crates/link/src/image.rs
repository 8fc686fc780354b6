//! Links in two steps: first the size of the image is found, and then, given its address, its
//! bytes.

use object::LittleEndian as Little;
use object::elf::{Rela64, SectionHeader64};

use crate::input::{Home, Input, Result, shown};
use crate::layout::{Layout, Part, Shape};
use crate::symbols::{Definition, Environment, Resolver, Symbols};
use crate::table::{ENTRY_BYTES, Entry, Referent, Table};
use crate::x86_64::{self, Formula, Origin, Subject};

/// Objects whose sections are placed and whose symbols are resolved.
pub struct Link<'a> {
    inputs: Vec<Input<'a>>,
    layout: Layout<'a>,
    symbols: Symbols<'a>,
    table: Table,
}

/// What a loader has to know about the bytes that [`Link::write`] gives.
#[derive(Default)]
pub struct Image {
    /// The symbols that it adds to the process.
    pub exports: Vec<(Box<[u8]>, Definition)>,
    /// Their addresses, in the order that they are to run.
    pub constructors: Vec<u64>,
    /// Their addresses. The last is to run first.
    pub destructors: Vec<u64>,
    /// The address of each `.eh_frame`, which ends in a zero.
    pub unwind_tables: Vec<u64>,
    /// These are to be resolved before anything else runs.
    pub indirect_functions: Vec<IndirectFunction>,
    /// The objects, with the address of each section filled in, as a debugger reads them.
    pub debug_objects: Vec<Vec<u8>>,
}

/// An `ifunc`.
pub struct IndirectFunction {
    /// The address of the function that gives its address.
    pub resolver: u64,
    /// The offset in the image at which that answer belongs.
    pub slot: u64,
}

/// A relocation of a loaded section.
struct Patch<'a> {
    /// In the image.
    offset: u64,
    formula: Formula,
    referent: Referent,
    addend: i64,
    name: &'a [u8],
}

/// Where an image is loaded.
#[derive(Clone, Copy)]
struct Site {
    base: u64,
    thread_area: u64,
}

impl<'a> Link<'a> {
    /// Reads objects, which may use each other's symbols and those of `environment`.
    pub fn new(objects: &'a [Vec<u8>], environment: &mut dyn Environment) -> Result<Self> {
        let inputs = objects.iter().map(|bytes| Input::read(bytes)).collect::<Result<Vec<_>>>()?;
        let mut layout = Layout::new(&inputs)?;
        let mut table = Table::new(layout.reserve(0, ENTRY_BYTES)?);
        let symbols =
            Resolver { layout: &layout, table: &mut table, environment }.resolve(&inputs)?;
        let mut link = Self { inputs, layout, symbols, table };
        for patch in link.patches()? {
            if let Some(entry) = link.entry_for(&patch) {
                link.table.add(entry);
            }
        }
        // Even an empty image takes a byte, so that its address is its own.
        link.layout.reserve(link.table.size().max(1), 1)?;
        Ok(link)
    }

    /// The memory that the image needs.
    pub fn shape(&self) -> &Shape {
        &self.layout.shape
    }

    /// Fills in `memory`, which has that shape and holds zeros, to run where it lies.
    /// `__tls_get_addr` will know its thread-local variables by `thread_area`.
    pub fn write(&self, memory: &mut [u8], thread_area: u64) -> Result<Image> {
        let site = Site { base: memory.as_ptr().expose_provenance() as u64, thread_area };
        let mut image = Image::default();
        for (input, offsets) in self.inputs.iter().zip(&self.layout.offsets) {
            for (section, offset) in input.sections.iter().zip(offsets) {
                if let Some(offset) = *offset {
                    put(memory, offset, section.contents);
                }
            }
            image.debug_objects.push(with_addresses(input, offsets, site.base));
        }
        self.write_table(memory, site, &mut image);
        for patch in self.patches()? {
            let value = self.value_of(&patch, site)?;
            put(memory, patch.offset, &value.to_le_bytes()[..patch.formula.bytes]);
        }
        self.list_sections(memory, site, &mut image);
        for export in &self.symbols.exports {
            let definition = match export.referent {
                referent if export.is_thread_local => {
                    let [area, offset] = self.thread_index(referent, site);
                    Definition::ThreadLocal { area, offset }
                }
                referent => Definition::Address(address(referent, site)),
            };
            image.exports.push((export.name.into(), definition));
        }
        Ok(image)
    }

    fn patches(&self) -> Result<Vec<Patch<'a>>> {
        let mut patches = Vec::new();
        for (object, input) in self.inputs.iter().enumerate() {
            for (index, section) in input.sections.iter().enumerate() {
                let Some(start) = self.layout.offsets[object][index] else { continue };
                for relocation in section.relocations {
                    let mut patch = self.decode(object, relocation)?;
                    if patch.offset.saturating_add(patch.formula.bytes as u64) > section.size {
                        return Err("the object is damaged: a relocation is out of place".into());
                    }
                    patch.offset += start;
                    patches.push(patch);
                }
            }
        }
        Ok(patches)
    }

    /// Its offset is still that in its section.
    fn decode(&self, object: usize, relocation: &Rela64<Little>) -> Result<Patch<'a>> {
        let input = &self.inputs[object];
        let index = relocation.r_sym(Little, false) as usize;
        let Some(&Some(referent)) = self.symbols.referents[object].get(index) else {
            return Err("a relocation refers to something that is not loaded".into());
        };
        let symbol = &input.symbols[index];
        let name = match symbol.home {
            Home::Section(section) if symbol.name.is_empty() => input.sections[section].name,
            _ => symbol.name,
        };
        let formula = x86_64::formula(relocation.r_type(Little, false))
            .map_err(|problem| format!("{}: {problem}", shown(name)))?;
        let is_for_threads = formula.origin == Origin::ThreadImage
            || matches!(formula.subject, Subject::ThreadIndex | Subject::OwnThreadIndex);
        let agrees = match referent {
            Referent::Inside(_) => true,
            Referent::Outside(_) => !is_for_threads,
            Referent::OutsideThreadLocal { .. } => formula.subject == Subject::ThreadIndex,
        };
        if !agrees {
            return Err(format!("{} is thread-local in one place, but not in all", shown(name)));
        }
        let offset = relocation.r_offset.get(Little);
        Ok(Patch { offset, formula, referent, addend: relocation.r_addend.get(Little), name })
    }

    fn entry_for(&self, patch: &Patch) -> Option<Entry> {
        let own_variables = Referent::Inside(self.layout.shape.thread_image.start);
        match (patch.formula.subject, patch.referent) {
            (Subject::Callee, Referent::Outside(address)) => Some(Entry::Stub(address)),
            (Subject::Pointer, referent) => Some(Entry::Pointer(referent)),
            (Subject::ThreadIndex, referent) => Some(Entry::ThreadIndex(referent)),
            (Subject::OwnThreadIndex, _) => Some(Entry::ThreadIndex(own_variables)),
            (Subject::Symbol | Subject::Callee | Subject::Table, _) => None,
        }
    }

    fn value_of(&self, patch: &Patch, site: Site) -> Result<u64> {
        let formula = patch.formula;
        let origin = match formula.origin {
            Origin::Zero => 0,
            Origin::Place => site.base + patch.offset,
            Origin::Table => site.base + self.table.start,
            Origin::ThreadImage => site.base + self.layout.shape.thread_image.start,
        };
        let distance = |to: u64| to.wrapping_add_signed(patch.addend).wrapping_sub(origin);
        let direct = distance(address(patch.referent, site));
        let value = match (formula.subject, self.entry_for(patch)) {
            (Subject::Callee, _) if fits(direct, formula) => direct,
            (Subject::Table, _) => distance(site.base + self.table.start),
            (_, Some(entry)) => distance(site.base + self.table.offset(entry)),
            (_, None) => direct,
        };
        if !fits(value, formula) {
            return Err(format!(
                "{} is out of the reach of the code that refers to it; compile that for the JIT",
                shown(patch.name)
            ));
        }
        Ok(value)
    }

    fn thread_index(&self, referent: Referent, site: Site) -> [u64; 2] {
        match referent {
            Referent::OutsideThreadLocal { area, offset } => [area, offset],
            Referent::Inside(offset) | Referent::Outside(offset) => {
                [site.thread_area, offset.wrapping_sub(self.layout.shape.thread_image.start)]
            }
        }
    }

    fn write_table(&self, memory: &mut [u8], site: Site, image: &mut Image) {
        for (offset, entry) in self.table.entries() {
            match entry {
                Entry::Pointer(to) => put(memory, offset, &address(to, site).to_le_bytes()),
                Entry::Stub(address) => put(memory, offset, &x86_64::stub(address)),
                Entry::IndirectStub { resolver } => {
                    put(memory, offset, &x86_64::stub(0));
                    image.indirect_functions.push(IndirectFunction {
                        resolver: address(Referent::Inside(resolver), site),
                        slot: offset + x86_64::STUB_TARGET,
                    });
                }
                Entry::ThreadIndex(referent) => {
                    let words = self.thread_index(referent, site).map(u64::to_le_bytes);
                    put(memory, offset, words.as_flattened());
                }
                Entry::Forwarder { stub, argument } => {
                    put(memory, offset, &x86_64::forwarder(offset, stub, argument));
                }
            }
        }
    }

    fn list_sections(&self, memory: &[u8], site: Site, image: &mut Image) {
        for section in &self.layout.sections {
            let bytes = &memory[section.range.start as usize..section.range.end as usize];
            let pointers = bytes.as_chunks().0.iter().map(|&word| u64::from_le_bytes(word));
            match section.part {
                Part::Constructors => image.constructors.extend(pointers),
                Part::Destructors => image.destructors.extend(pointers),
                Part::UnwindTables => image.unwind_tables.push(site.base + section.range.start),
                _ => {}
            }
        }
    }
}

fn address(referent: Referent, site: Site) -> u64 {
    match referent {
        Referent::Inside(offset) => site.base.wrapping_add(offset),
        Referent::Outside(address) => address,
        // It has no one address, and `decode` lets nothing ask for it.
        Referent::OutsideThreadLocal { .. } => 0,
    }
}

fn fits(value: u64, formula: Formula) -> bool {
    let bits = 8 * formula.bytes as u32;
    match bits {
        0 | 64 => true,
        _ if formula.is_signed => matches!(value.cast_signed() >> (bits - 1), 0 | -1),
        _ => value >> bits == 0,
    }
}

fn put(memory: &mut [u8], offset: u64, bytes: &[u8]) {
    memory[offset as usize..][..bytes.len()].copy_from_slice(bytes);
}

/// A debugger applies the relocations of the debug sections itself.
fn with_addresses(input: &Input, offsets: &[Option<u64>], base: u64) -> Vec<u8> {
    type Header = SectionHeader64<Little>;
    let mut bytes = input.bytes.to_vec();
    for (index, offset) in offsets.iter().enumerate() {
        if let Some(offset) = offset {
            let header = input.headers + index * size_of::<Header>();
            let field = header + std::mem::offset_of!(Header, sh_addr);
            put(&mut bytes, field as u64, &(base + offset).to_le_bytes());
        }
    }
    bytes
}
