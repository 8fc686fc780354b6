//! Joins a module's definitions into sections, and resolves every reference that needs no linker.
//!
//! One pass gives each definition its place; a second, which knows all places, makes bytes and relocations.

use rustc_hash::FxHashMap;
use seldag_base::{Align, IndexVec};

use crate::assembler::{Declaration, is_temporary};
use crate::data::Piece;
use crate::module::Item;
use crate::{
    Address, Binary, Binding, Chunk, Code, Data, Error, GlobalSymbol, Label, Modifier, Module, Placement, Reference,
    SectionFlags, SectionId, SectionKind, Symbol,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub section: SectionId,
    pub offset: u64,
}

#[derive(Clone, Copy, Debug)]
pub enum Definition {
    Undefined,
    At { place: Place, size: u64 },
    Common { size: u64, align: Align },
}

/// What a relocation is relative to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Anchor<'a> {
    Global(GlobalSymbol),
    Section(SectionId),
    /// A symbol of its own, for a relocation that takes no addend.
    Place(Place),
    /// A name that is no global of the module.
    External(&'a [u8]),
}

#[derive(Clone, Copy, Debug)]
pub struct Entry<'a> {
    pub offset: u64,
    pub kind: u32,
    pub anchor: Anchor<'a>,
    pub addend: i64,
}

#[derive(Clone, Debug, Default)]
pub struct Contents<'a> {
    /// Empty in a section of zeros.
    pub bytes: Vec<u8>,
    pub size: u64,
    pub align: Align,
    pub relocations: Vec<Entry<'a>>,
}

/// A module whose definitions all have their places.
pub struct Linked<'a> {
    pub module: &'a Module<'a>,
    pub contents: IndexVec<SectionId, Contents<'a>>,
    pub definitions: IndexVec<GlobalSymbol, Definition>,
    by_name: FxHashMap<&'a [u8], GlobalSymbol>,
    labels: FxHashMap<(GlobalSymbol, Label), Place>,
    block_addresses: FxHashMap<(GlobalSymbol, u32), Place>,
}

/// Something to copy into a section.
enum Body<'a> {
    Code(&'a Binary),
    Data(&'a Data),
}

/// A body, the global that owns it, and its place.
type Placed<'a> = (Body<'a>, Option<GlobalSymbol>, Place);

impl<'a> Linked<'a> {
    pub fn new(module: &'a Module<'a>) -> Result<Self, Error> {
        let public =
            module.symbols.enumerate().filter(|(_, info)| info.binding != Binding::Private || is_temporary(&info.name));
        let mut linked = Self {
            module,
            contents: IndexVec::filled(Contents::default(), module.sections.len()),
            definitions: IndexVec::filled(Definition::Undefined, module.symbols.len()),
            by_name: public.map(|(symbol, info)| (&*info.name, symbol)).collect(),
            labels: FxHashMap::default(),
            block_addresses: FxHashMap::default(),
        };
        let mut bodies = Vec::new();
        module.items.iter().for_each(|item| linked.place_item(item, &mut bodies));
        linked.check_sizes()?;
        linked.place_names(&bodies).map_err(|message| Error { symbol: None, message })?;
        linked.place_aliases()?;
        for (body, owner, place) in bodies {
            let outcome = match body {
                Body::Code(binary) => linked.copy_code(binary, owner, place),
                Body::Data(data) => linked.copy_data(data, owner, place),
            };
            outcome.map_err(|message| Error { symbol: owner, message })?;
        }
        Ok(linked)
    }

    /// The module's global of that name, or else an external symbol.
    pub fn named(&self, name: &'a [u8]) -> Anchor<'a> {
        self.by_name.get(name).map_or(Anchor::External(name), |&global| Anchor::Global(global))
    }

    fn reserve(&mut self, Placement { section, align }: Placement, size: u64) -> Place {
        let contents = &mut self.contents[section];
        let offset = contents.size.checked_next_multiple_of(align.bytes()).unwrap_or(u64::MAX);
        contents.size = offset.saturating_add(size);
        contents.align = contents.align.max(align);
        Place { section, offset }
    }

    fn place_item(&mut self, item: &'a Item, bodies: &mut Vec<Placed<'a>>) {
        match *item {
            Item::Data { symbol, placement, ref data } => {
                let place = self.reserve(placement, data.size());
                if let Some(symbol) = symbol {
                    self.definitions[symbol] = Definition::At { place, size: data.size() };
                }
                bodies.push((Body::Data(data), symbol, place));
            }
            Item::Function { symbol, placement, ref data_sections, ref chunk } => {
                bodies.push(self.place_code(symbol, placement, chunk));
                for (local, &section) in chunk.data.iter().zip(data_sections) {
                    let place = self.reserve(Placement { section, align: local.align }, local.data.size());
                    self.labels.insert((symbol, local.label), place);
                    bodies.push((Body::Data(&local.data), Some(symbol), place));
                }
            }
            Item::Common { symbol, size, align } => self.definitions[symbol] = Definition::Common { size, align },
            Item::Fragment { owner, placement, ref binary } => {
                bodies.push((Body::Code(binary), owner, self.reserve(placement, binary.bytes.len() as u64)));
            }
            Item::Alias { .. } | Item::Text(_) => {}
        }
    }

    fn place_code(&mut self, symbol: GlobalSymbol, placement: Placement, chunk: &'a Chunk) -> Placed<'a> {
        let Code::Binary(binary) = &chunk.code else { panic!("a function was compiled for assembly text") };
        let size = binary.bytes.len() as u64;
        let place = self.reserve(placement, size);
        self.definitions[symbol] = Definition::At { place, size };
        let inside = |offset: u32| Place { offset: place.offset + u64::from(offset), ..place };
        self.labels.extend(binary.labels.iter().map(|&(label, offset)| ((symbol, label), inside(offset))));
        let blocks = binary.block_addresses.iter();
        self.block_addresses.extend(blocks.map(|&(block, offset)| ((symbol, block), inside(offset))));
        (Body::Code(binary), Some(symbol), place)
    }

    /// Defines the labels of assembly text, and then what its directives say of them.
    fn place_names(&mut self, bodies: &[Placed<'a>]) -> Result<(), String> {
        for (body, _, start) in bodies {
            let Body::Code(binary) = body else { continue };
            for (name, offset) in &binary.names {
                self.define_name(name, Place { offset: start.offset + u64::from(*offset), ..*start })?;
            }
        }
        for (name, declaration) in &self.module.declarations {
            let place = |name: &String| {
                let found = self.place_of(&Symbol::Named(name.clone().into()), None);
                found.ok_or_else(|| format!("assembly text needs a definition of `{name}`"))
            };
            let size = match declaration {
                Declaration::Size(size) => *size,
                Declaration::End(end) => place(end)?.offset.wrapping_sub(place(name)?.offset),
                Declaration::Alias(target, offset) => {
                    let target = place(target)?;
                    self.define_name(name, Place { offset: target.offset.wrapping_add_signed(*offset), ..target })?;
                    continue;
                }
                Declaration::Binding(_) | Declaration::Visibility(_) | Declaration::Kind(_) => continue,
            };
            self.definitions[self.by_name[name.as_bytes()]] = Definition::At { place: place(name)?, size };
        }
        Ok(())
    }

    fn define_name(&mut self, name: &str, place: Place) -> Result<(), String> {
        match std::mem::replace(&mut self.definitions[self.by_name[name.as_bytes()]], Definition::At { place, size: 0 })
        {
            Definition::Undefined => Ok(()),
            _ => Err(format!("assembly text defines `{name}`, which is defined already")),
        }
    }

    fn check_sizes(&self) -> Result<(), Error> {
        let limit = if self.module.target.is_64_bit { i64::MAX as u64 } else { u32::MAX.into() };
        let mut stored = 0;
        for (section, contents) in self.module.sections.iter().zip(self.contents.iter()) {
            let problem = match section.kind {
                _ if contents.size > limit => "is larger than the target's address space",
                SectionKind::Zeros => continue,
                _ if stored + contents.size > u32::MAX.into() => "takes the object past the limit of 4 GiB",
                _ => {
                    stored += contents.size;
                    continue;
                }
            };
            let name = String::from_utf8_lossy(&section.name);
            return Err(Error { symbol: None, message: format!("section '{name}' {problem}") });
        }
        Ok(())
    }

    fn place_aliases(&mut self) -> Result<(), Error> {
        for item in &self.module.items {
            let &Item::Alias { symbol, target, offset, size } = item else { continue };
            let Definition::At { place, .. } = self.definitions[target] else {
                return Err(Error { symbol: Some(symbol), message: "an alias must point to a definition".into() });
            };
            let place = Place { offset: place.offset.wrapping_add_signed(offset), ..place };
            self.definitions[symbol] = Definition::At { place, size };
        }
        Ok(())
    }

    fn copy_code(&mut self, binary: &'a Binary, owner: Option<GlobalSymbol>, place: Place) -> Result<(), String> {
        if self.module.sections[place.section].kind == SectionKind::Zeros {
            let is_zero = binary.references.is_empty() && binary.bytes.iter().all(|&byte| byte == 0);
            return if is_zero { Ok(()) } else { Err("assembly text puts data in a section of zeros".into()) };
        }
        let bytes = &mut self.contents[place.section].bytes;
        bytes.resize(place.offset as usize, 0);
        bytes.extend_from_slice(&binary.bytes);
        for (offset, reference) in &binary.references {
            let here = Place { offset: place.offset + u64::from(*offset), ..place };
            let value = self.module.target.bytes(self.resolve(reference, owner, here)?, reference.size);
            self.contents[place.section].bytes[here.offset as usize..]
                .iter_mut()
                .zip(value)
                .for_each(|(byte, new)| *byte = new);
        }
        for relocation in &binary.relocations {
            let (address, offset) = (&relocation.address, place.offset + u64::from(relocation.offset));
            let (anchor, addend) = match address.modifier {
                Modifier::PairedLow => (Anchor::Place(self.partner(address, owner, Place { offset, ..place })?), 0),
                _ => self.anchor(address, owner)?,
            };
            self.contents[place.section].relocations.push(Entry { offset, kind: relocation.kind, anchor, addend });
        }
        Ok(())
    }

    fn copy_data(&mut self, data: &'a Data, owner: Option<GlobalSymbol>, place: Place) -> Result<(), String> {
        if self.module.sections[place.section].kind == SectionKind::Zeros {
            return if data.is_zero() { Ok(()) } else { Err("a section of zeros cannot hold this initializer".into()) };
        }
        self.contents[place.section].bytes.resize(place.offset as usize, 0);
        for piece in &data.pieces {
            let bytes = &mut self.contents[place.section].bytes;
            match piece {
                Piece::Bytes(piece) => bytes.extend_from_slice(piece),
                Piece::Zeros(count) => bytes.resize(bytes.len() + *count as usize, 0),
                Piece::Reference(reference) => {
                    let here = Place { offset: bytes.len() as u64, ..place };
                    let value = self.resolve(reference, owner, here)?;
                    self.contents[place.section].bytes.extend(self.module.target.bytes(value, reference.size));
                }
            }
        }
        Ok(())
    }

    /// The value to store for a reference, having added the relocation that it needs.
    fn resolve(&mut self, reference: &'a Reference, owner: Option<GlobalSymbol>, here: Place) -> Result<u64, String> {
        let Reference { size, address, minus } = reference;
        let (anchor, mut addend) = self.anchor(address, owner)?;
        if let Some((kind, _)) = self.module.thread_local_offset(&address.symbol, here.section) {
            self.contents[here.section].relocations.push(Entry { offset: here.offset, kind, anchor, addend });
            return Ok(0);
        }
        let mut kinds = self.module.target.absolute_relocations;
        if let Some(minus) = minus {
            match (self.place_of(&address.symbol, owner), self.place_of(minus, owner)) {
                (Some(to), Some(from)) if to.section == from.section => {
                    return Ok(to.offset.wrapping_sub(from.offset).wrapping_add_signed(address.offset));
                }
                (_, Some(from)) if from.section == here.section => {
                    addend = addend.wrapping_add(here.offset.wrapping_sub(from.offset) as i64);
                    kinds = self.module.target.relative_relocations;
                }
                _ => return Err("the distance between symbols of different sections is not a constant".into()),
            }
        }
        let Some(&(_, kind)) = kinds.iter().find(|kind| kind.0 == *size) else {
            return Err(format!("the target has no relocation for an address of {size} bytes"));
        };
        self.contents[here.section].relocations.push(Entry { offset: here.offset, kind, anchor, addend });
        Ok(0)
    }

    fn place_of(&self, symbol: &Symbol, owner: Option<GlobalSymbol>) -> Option<Place> {
        let global = match *symbol {
            Symbol::Global(global) => global,
            Symbol::Named(ref name) => *self.by_name.get(name.as_bytes())?,
            Symbol::Label(label) => return self.labels.get(&(owner?, label)).copied(),
            Symbol::LabelIn { function, label } => return self.labels.get(&(function, label)).copied(),
            Symbol::Section { id, .. } => return Some(Place { section: id, offset: 0 }),
            Symbol::BlockAddress { function, block } => return self.block_addresses.get(&(function, block)).copied(),
        };
        if let Definition::At { place, .. } = self.definitions[global] { Some(place) } else { None }
    }

    /// The instruction that the one `here` is paired with.
    fn partner(&self, address: &Address, owner: Option<GlobalSymbol>, here: Place) -> Result<Place, String> {
        let start = if address.symbol == Symbol::Named(".".into()) {
            Some(here)
        } else {
            self.place_of(&address.symbol, owner)
        };
        let start = start.filter(|start| start.section == here.section);
        let start = start.ok_or("the low part of a distance needs the label of its high part, in the same section")?;
        Ok(Place { offset: start.offset.wrapping_add_signed(address.offset), ..start })
    }

    /// What to relocate against, and the addend.
    fn anchor(&self, address: &'a Address, owner: Option<GlobalSymbol>) -> Result<(Anchor<'a>, i64), String> {
        let place = match address.symbol {
            Symbol::Named(ref name) if is_temporary(name.as_bytes()) => self
                .place_of(&address.symbol, owner)
                .ok_or_else(|| format!("assembly text does not define the label `{name}`"))?,
            Symbol::Named(ref name) => return Ok((self.named(name.as_bytes()), address.offset)),
            Symbol::Global(global) if self.needs_symbol(global, address.modifier) => {
                return Ok((Anchor::Global(global), address.offset));
            }
            _ => self.place_of(&address.symbol, owner).ok_or("an address refers to code that was not emitted")?,
        };
        Ok((Anchor::Section(place.section), address.offset.wrapping_add_unsigned(place.offset)))
    }

    /// Whether a section and an offset cannot stand for the global: the linker moves merged entries one by one,
    /// and keeps its tables by symbol.
    fn needs_symbol(&self, global: GlobalSymbol, modifier: Modifier) -> bool {
        let Definition::At { place, .. } = self.definitions[global] else { return true };
        self.module.symbols[global].binding != Binding::Private
            || !matches!(modifier, Modifier::None | Modifier::PcRelative)
            || self.module.sections[place.section]
                .flags
                .intersects(SectionFlags::MERGEABLE | SectionFlags::THREAD_LOCAL)
    }
}
