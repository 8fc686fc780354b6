//! Joins a module's definitions into sections, and resolves every reference that needs no linker.
//!
//! One pass gives each definition its place; a second, which knows all places, makes bytes and
//! relocations.

use rustc_hash::{FxHashMap, FxHashSet};
use seldag_base::{Align, IndexVec};

use crate::assembler::data::fits;
use crate::binary::Binary;
use crate::chunk::{Chunk, Code};
use crate::data::{Data, Piece, Reference};
use crate::elf::shrinking::Shrinking;
use crate::ids::{GlobalSymbol, Label, SectionId};
use crate::module::{Error, Module, ModuleItem, Placement};
use crate::module_layout::{ModuleLayout, ModulePlace};
use crate::relaxation::{InnerOperand, InnerRelocation};
use crate::section::{SectionFlags, SectionKind};
use crate::symbol::{Address, Binding, Modifier, Symbol, SymbolKind, is_temporary};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SectionOffset {
    pub section: SectionId,
    pub offset: u64,
}

#[derive(Clone, Copy, Debug)]
pub enum Definition {
    Undefined,
    At { place: SectionOffset, size: u64 },
    Common { size: u64, align: Align },
    Absolute(i64),
}

/// What a relocation is relative to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Anchor<'a> {
    Global(GlobalSymbol),
    Section(SectionId),
    /// A local symbol of its own, where a section and an offset will not do.
    Local(SectionOffset),
    /// A name that is no global of the module.
    External(&'a [u8]),
    /// The relocation has only its addend.
    Nothing,
}

#[derive(Clone, Copy, Debug)]
pub struct RelocationEntry<'a> {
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
    pub relocations: Vec<RelocationEntry<'a>>,
    shrinking: Shrinking,
}

/// A module whose definitions all have their places.
pub struct Linked<'a> {
    pub module: &'a Module<'a>,
    pub contents: IndexVec<SectionId, Contents<'a>>,
    pub definitions: IndexVec<GlobalSymbol, Definition>,
    pub(super) by_name: FxHashMap<&'a [u8], GlobalSymbol>,
    /// The names from assembly text whose relocations refer to another symbol.
    pub(super) redirections: FxHashMap<GlobalSymbol, Redirection>,
    /// The undefined symbols that are referred to only through `.weakref`.
    pub(super) weakened: FxHashSet<GlobalSymbol>,
    labels: FxHashMap<(GlobalSymbol, Label), SectionOffset>,
    block_addresses: FxHashMap<(GlobalSymbol, u32), SectionOffset>,
}

/// What a relocation refers to in the place of some name.
#[derive(Clone, Copy, Debug)]
pub struct Redirection {
    pub target: GlobalSymbol,
    pub offset: i64,
    /// It does not require a definition of the target.
    pub is_weak: bool,
}

/// Something to copy into a section.
enum Body<'a> {
    Code(&'a Binary),
    Data(&'a Data),
}

/// A body, the global that owns it, and its place.
type Placed<'a> = (Body<'a>, Option<GlobalSymbol>, SectionOffset);

impl Module<'_> {
    /// Where its symbols would lie in an object file. Its functions must be [`Code::Binary`].
    pub fn layout(&self) -> Result<ModuleLayout, Error> {
        let (linked, bodies) = Linked::place(self)?;
        let mut run_starts = FxHashMap::default();
        for (body, _, start) in bodies {
            let Body::Code(binary) = body else { continue };
            run_starts.extend(binary.names.iter().map(|(name, _)| (name.as_bytes(), start.offset)));
        }
        let mut layout = ModuleLayout::default();
        for (global, info) in self.symbols.enumerate() {
            let Definition::At { place, .. } = linked.definitions[global] else { continue };
            let place = ModulePlace {
                section: place.section,
                offset: place.offset as i64,
                run_start: *run_starts.get(&*info.name).unwrap_or(&place.offset) as i64,
                shrinkable_before: linked.contents[place.section]
                    .shrinking
                    .count_before(place.offset),
            };
            layout.places.insert(Symbol::Global(global), place);
            if linked.by_name.get(&*info.name) == Some(&global) {
                let name = String::from_utf8_lossy(&info.name).into_owned();
                layout.places.insert(Symbol::Named(name.into()), place);
            }
        }
        Ok(layout)
    }
}

impl<'a> Linked<'a> {
    /// Gives each definition its place, and copies nothing yet.
    fn place(module: &'a Module<'a>) -> Result<(Self, Vec<Placed<'a>>), Error> {
        let public = module
            .symbols
            .enumerate()
            .filter(|(_, info)| info.binding != Binding::Private || is_temporary(&info.name));
        let mut linked = Self {
            module,
            contents: IndexVec::filled(Contents::default(), module.sections.len()),
            definitions: IndexVec::filled(Definition::Undefined, module.symbols.len()),
            by_name: public.map(|(symbol, info)| (&*info.name, symbol)).collect(),
            redirections: FxHashMap::default(),
            weakened: FxHashSet::default(),
            labels: FxHashMap::default(),
            block_addresses: FxHashMap::default(),
        };
        let mut bodies = Vec::new();
        for item in module.items.iter().chain(module.subsections.values().flatten()) {
            linked.place_item(item, &mut bodies);
        }
        linked.check_sizes()?;
        linked.place_aliases()?;
        linked.place_names(&bodies).map_err(|message| Error { symbol: None, message })?;
        Ok((linked, bodies))
    }

    pub fn new(module: &'a Module<'a>) -> Result<Self, Error> {
        let (mut linked, bodies) = Self::place(module)?;
        for (body, owner, place) in bodies {
            let outcome = match body {
                Body::Code(binary) => linked.copy_code(binary, owner, place),
                Body::Data(data) => linked.copy_data(data, owner, place),
            };
            outcome.map_err(|message| Error { symbol: owner, message })?;
        }
        linked.finish_shrinkable_sections();
        linked.apply_directives().map_err(|message| Error { symbol: None, message })?;
        Ok(linked)
    }

    /// The module's global of that name, or else an external symbol.
    pub fn named(&self, name: &'a [u8]) -> Anchor<'a> {
        self.by_name.get(name).map_or(Anchor::External(name), |&global| Anchor::Global(global))
    }

    fn reserve(&mut self, Placement { section, align }: Placement, size: u64) -> SectionOffset {
        let contents = &mut self.contents[section];
        let offset = match self.module.linker.padding {
            // A section that is too large is refused later.
            Some(padding) if contents.shrinking.may_shrink() && contents.size < 1 << 32 => {
                let step = (padding.step)(self.module.target.flags);
                contents.shrinking.align(contents.size, align, step)
            }
            _ => contents.size.checked_next_multiple_of(align.bytes()).unwrap_or(u64::MAX),
        };
        contents.size = offset.saturating_add(size);
        contents.align = contents.align.max(align);
        SectionOffset { section, offset }
    }

    fn reserve_code(&mut self, placement: Placement, binary: &Binary) -> SectionOffset {
        let place = self.reserve(placement, binary.bytes.len() as u64);
        let shrinking = &mut self.contents[place.section].shrinking;
        shrinking.add_code(place.offset, &binary.relaxation.shrinkable);
        place
    }

    /// Fills in the padding that the linker trims, and puts the relocations in order: it walks
    /// through them as it deletes bytes.
    fn finish_shrinkable_sections(&mut self) {
        let Some(padding) = self.module.linker.padding else { return };
        for contents in self.contents.iter_mut() {
            if !contents.shrinking.may_shrink() || contents.bytes.is_empty() {
                continue;
            }
            for &(offset, size) in &contents.shrinking.paddings {
                let mut nops = Vec::new();
                (padding.push_nops)(&mut nops, size as usize);
                contents.bytes[offset as usize..][..nops.len()].copy_from_slice(&nops);
                contents.relocations.push(RelocationEntry {
                    offset,
                    kind: padding.relocation,
                    anchor: Anchor::Nothing,
                    addend: size as i64,
                });
            }
            if !contents.relocations.is_sorted_by_key(|entry| entry.offset) {
                contents.relocations.sort_by_key(|entry| entry.offset);
            }
        }
    }

    fn place_item(&mut self, item: &'a ModuleItem, bodies: &mut Vec<Placed<'a>>) {
        match *item {
            ModuleItem::Data { symbol, placement, ref data } => {
                let place = self.reserve(placement, data.size());
                if let Some(symbol) = symbol {
                    self.definitions[symbol] = Definition::At { place, size: data.size() };
                }
                bodies.push((Body::Data(data), symbol, place));
            }
            ModuleItem::Function { symbol, placement, ref data_sections, ref chunk } => {
                bodies.push(self.place_code(symbol, placement, chunk));
                for (local, &section) in chunk.data.iter().zip(data_sections) {
                    let place =
                        self.reserve(Placement { section, align: local.align }, local.data.size());
                    self.labels.insert((symbol, local.label), place);
                    bodies.push((Body::Data(&local.data), Some(symbol), place));
                }
            }
            ModuleItem::Annex { function, placement, ref data } => {
                bodies.push((
                    Body::Data(data),
                    Some(function),
                    self.reserve(placement, data.size()),
                ));
            }
            ModuleItem::Comment { placement, ref data, .. } => {
                bodies.push((Body::Data(data), None, self.reserve(placement, data.size())));
            }
            ModuleItem::Common { symbol, size, align } => {
                self.definitions[symbol] = Definition::Common { size, align }
            }
            ModuleItem::Fragment { owner, placement, ref binary } => {
                bodies.push((Body::Code(binary), owner, self.reserve_code(placement, binary)));
            }
            ModuleItem::Alias { .. } | ModuleItem::Text(_) => {}
        }
    }

    fn place_code(
        &mut self,
        symbol: GlobalSymbol,
        placement: Placement,
        chunk: &'a Chunk,
    ) -> Placed<'a> {
        let Code::Binary(binary) = &chunk.code else {
            panic!("a function was compiled for assembly text")
        };
        let size = binary.bytes.len() as u64;
        let place = self.reserve_code(placement, binary);
        self.definitions[symbol] = Definition::At { place, size };
        let inside =
            |offset: u32| SectionOffset { offset: place.offset + u64::from(offset), ..place };
        self.labels
            .extend(binary.labels.iter().map(|&(label, offset)| ((symbol, label), inside(offset))));
        let blocks = binary.block_addresses.iter();
        self.block_addresses
            .extend(blocks.map(|&(block, offset)| ((symbol, block), inside(offset))));
        (Body::Code(binary), Some(symbol), place)
    }

    /// Defines the labels of assembly text, and then what its directives say of them.
    fn place_names(&mut self, bodies: &[Placed<'a>]) -> Result<(), String> {
        for (body, _, start) in bodies {
            let Body::Code(binary) = body else { continue };
            for (name, offset) in &binary.names {
                let place = SectionOffset { offset: start.offset + u64::from(*offset), ..*start };
                self.define_label(name, place)?;
            }
        }
        self.define_declared()
    }

    fn check_sizes(&self) -> Result<(), Error> {
        let limit = if self.module.target.is_64_bit { i64::MAX as u64 } else { u32::MAX.into() };
        let mut stored = 0;
        for (section, contents) in self.module.sections.iter().zip(self.contents.iter()) {
            let problem = match section.kind {
                _ if contents.size > limit => "is larger than the target's address space",
                SectionKind::Zeros => continue,
                _ if stored + contents.size > u32::MAX.into() => {
                    "takes the object past the limit of 4 GiB"
                }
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
            let &ModuleItem::Alias { symbol, target, offset, size } = item else { continue };
            let Definition::At { place, .. } = self.definitions[target] else {
                return Err(Error {
                    symbol: Some(symbol),
                    message: "an alias must point to a definition".into(),
                });
            };
            let place = SectionOffset { offset: place.offset.wrapping_add_signed(offset), ..place };
            self.definitions[symbol] = Definition::At { place, size };
        }
        Ok(())
    }

    fn copy_code(
        &mut self,
        binary: &'a Binary,
        owner: Option<GlobalSymbol>,
        place: SectionOffset,
    ) -> Result<(), String> {
        if self.module.sections[place.section].kind == SectionKind::Zeros {
            let is_zero =
                binary.references.is_empty() && binary.bytes.iter().all(|&byte| byte == 0);
            return if is_zero {
                Ok(())
            } else {
                Err("assembly text puts data in a section of zeros".into())
            };
        }
        let is_code = self.module.sections[place.section].flags.contains(SectionFlags::EXECUTABLE);
        let bytes = &mut self.contents[place.section].bytes;
        bytes.resize(
            place.offset as usize,
            if is_code { self.module.linker.code_filler } else { 0 },
        );
        bytes.extend_from_slice(&binary.bytes);
        for (offset, reference) in &binary.references {
            let here = SectionOffset { offset: place.offset + u64::from(*offset), ..place };
            let value = self.resolve(reference, owner, here)?;
            if !fits(value as i64, reference.size) {
                let size = reference.size;
                return Err(format!("a distance in assembly text does not fit {size} bytes"));
            }
            let value = self.module.target.bytes(value, reference.size);
            let field = &mut self.contents[place.section].bytes[here.offset as usize..];
            for (byte, new) in field.iter_mut().zip(value) {
                *byte = new;
            }
        }
        let mut inner = binary.relaxation.relocations.iter().peekable();
        for relocation in &binary.relocations {
            while let Some(earlier) = inner.next_if(|it| it.offset < relocation.offset) {
                self.add_inner_relocation(earlier, place);
            }
            let address = &relocation.address;
            let offset = place.offset + u64::from(relocation.offset);
            let (anchor, addend) = match address.modifier {
                Modifier::PairedLow => (
                    Anchor::Local(self.partner(
                        address,
                        owner,
                        SectionOffset { offset, ..place },
                    )?),
                    0,
                ),
                _ => self.direct_anchor(address, owner)?,
            };
            self.contents[place.section].relocations.push(RelocationEntry {
                offset,
                kind: relocation.kind,
                anchor,
                addend,
            });
        }
        for later in inner {
            self.add_inner_relocation(later, place);
        }
        Ok(())
    }

    /// Adds a relocation of the code that begins at `start`.
    fn add_inner_relocation(&mut self, relocation: &InnerRelocation, start: SectionOffset) {
        let inside =
            |offset: u32| SectionOffset { offset: start.offset + u64::from(offset), ..start };
        let (anchor, addend) = match relocation.operand {
            InnerOperand::Number(number) => (Anchor::Nothing, number.into()),
            InnerOperand::Place(offset) => (Anchor::Local(inside(offset)), 0),
        };
        self.relocate(inside(relocation.offset), relocation.kind, anchor, addend);
    }

    fn copy_data(
        &mut self,
        data: &'a Data,
        owner: Option<GlobalSymbol>,
        place: SectionOffset,
    ) -> Result<(), String> {
        if self.module.sections[place.section].kind == SectionKind::Zeros {
            return if data.is_zero() {
                Ok(())
            } else {
                Err("a section of zeros cannot hold this initializer".into())
            };
        }
        self.contents[place.section].bytes.resize(place.offset as usize, 0);
        for piece in data.pieces() {
            let bytes = &mut self.contents[place.section].bytes;
            match piece {
                Piece::Bytes(piece) => bytes.extend_from_slice(piece),
                Piece::Zeros(count) => bytes.resize(bytes.len() + count as usize, 0),
                Piece::Reference(reference) => {
                    let here = SectionOffset { offset: bytes.len() as u64, ..place };
                    let value = self.resolve(reference, owner, here)?;
                    self.contents[place.section]
                        .bytes
                        .extend(self.module.target.bytes(value, reference.size));
                }
            }
        }
        Ok(())
    }

    /// The value to store for a reference, having added the relocation that it needs.
    fn resolve(
        &mut self,
        reference: &'a Reference,
        owner: Option<GlobalSymbol>,
        here: SectionOffset,
    ) -> Result<u64, String> {
        let Reference { size, address, minus } = reference;
        if let Some(minus) = minus {
            return self.resolve_distance(*size, address, minus, owner, here);
        }
        let offset_kind =
            self.module.thread_local_offset(&address.symbol, here.section).map(|found| found.0);
        let kind = offset_kind.or_else(|| for_size(self.module.target.absolute_relocations, *size));
        let kind = kind.ok_or_else(|| {
            format!("the target has no relocation for an address of {size} bytes")
        })?;
        let (anchor, addend) = self.anchor(&address.symbol, address.modifier, owner)?;
        self.relocate(here, kind, anchor, addend.wrapping_add(address.offset));
        Ok(0)
    }

    fn resolve_distance(
        &mut self,
        size: u8,
        address: &'a Address,
        minus: &'a Symbol,
        owner: Option<GlobalSymbol>,
        here: SectionOffset,
    ) -> Result<u64, String> {
        let from = self.place_of(minus, owner);
        let relative = for_size(self.module.target.relative_relocations, size);
        let relative = relative.zip(from.filter(|&from| self.keeps_distance(from, here)));
        let pair = for_size(self.module.linker.difference_relocations, size);
        if let (Some(to), Some(from)) = (self.place_of(&address.symbol, owner), from)
            && to.section == from.section
            && (to == from
                || !self.may_move(&address.symbol, to)
                || (relative.is_none() && pair.is_none()))
        {
            if self.keeps_distance(from, to) {
                return Ok(to.offset.wrapping_sub(from.offset).wrapping_add_signed(address.offset));
            }
            let [add, subtract] = pair.ok_or_else(|| {
                format!("the linker may change this distance, and cannot store it in {size} bytes")
            })?;
            self.relocate(here, add, Anchor::Local(to), address.offset);
            self.relocate(here, subtract, Anchor::Local(from), 0);
            return Ok(0);
        }
        let (anchor, addend) = self.direct_anchor(address, owner)?;
        if let Some((kind, from)) = relative {
            self.relocate(
                here,
                kind,
                anchor,
                addend.wrapping_add(here.offset.wrapping_sub(from.offset) as i64),
            );
        } else if let Some([add, subtract]) = pair {
            self.relocate(here, add, anchor, addend);
            let (anchor, addend) = match self.local_alias(minus) {
                Some(place) => self.local_anchor(place),
                None => self.anchor(minus, Modifier::None, owner)?,
            };
            self.relocate(here, subtract, anchor, addend);
        } else {
            return Err(format!(
                "the target has no relocation for this distance between sections, in {size} bytes"
            ));
        }
        Ok(0)
    }

    /// Whether two places lie in one section, with nothing between them that may shrink.
    fn keeps_distance(&self, first: SectionOffset, second: SectionOffset) -> bool {
        first.section == second.section
            && self.contents[first.section].shrinking.keeps_distance(first.offset, second.offset)
    }

    /// Whether the linker may part a symbol from its neighbours, by taking another definition or an
    /// equal entry.
    fn may_move(&self, symbol: &Symbol, place: SectionOffset) -> bool {
        let &Symbol::Global(global) = symbol else { return false };
        self.module.symbols[global].binding == Binding::Weak
            || self.module.sections[place.section].flags.contains(SectionFlags::MERGEABLE)
    }

    fn relocate(&mut self, here: SectionOffset, kind: u32, anchor: Anchor<'a>, addend: i64) {
        self.contents[here.section].relocations.push(RelocationEntry {
            offset: here.offset,
            kind,
            anchor,
            addend,
        });
    }

    pub fn place_of(&self, symbol: &Symbol, owner: Option<GlobalSymbol>) -> Option<SectionOffset> {
        let global = match *symbol {
            Symbol::Global(global) | Symbol::Definition(global) => global,
            Symbol::Named(ref name) => *self.by_name.get(name.as_bytes())?,
            Symbol::Label(label) => return self.labels.get(&(owner?, label)).copied(),
            Symbol::LabelIn { function, label } => {
                return self.labels.get(&(function, label)).copied();
            }
            Symbol::Section { id, .. } => return Some(SectionOffset { section: id, offset: 0 }),
            Symbol::BlockAddress { function, block } => {
                return self.block_addresses.get(&(function, block)).copied();
            }
        };
        if let Definition::At { place, .. } = self.definitions[global] { Some(place) } else { None }
    }

    /// The instruction that the one `here` is paired with.
    fn partner(
        &self,
        address: &Address,
        owner: Option<GlobalSymbol>,
        here: SectionOffset,
    ) -> Result<SectionOffset, String> {
        let start = if address.symbol == Symbol::Named(".".into()) {
            Some(here)
        } else {
            self.place_of(&address.symbol, owner)
        };
        let start = start.filter(|start| start.section == here.section);
        let start = start.ok_or(
            "the low part of a distance needs the label of its high part, in the same section",
        )?;
        Ok(SectionOffset { offset: start.offset.wrapping_add_signed(address.offset), ..start })
    }

    /// What to relocate against in code or in a distance, which cannot follow an interposed symbol,
    /// and the addend.
    fn direct_anchor(
        &self,
        address: &'a Address,
        owner: Option<GlobalSymbol>,
    ) -> Result<(Anchor<'a>, i64), String> {
        let (anchor, addend) = match self.local_alias(&address.symbol) {
            Some(place) if !needs_table_entry(address.modifier) => self.local_anchor(place),
            _ => self.anchor(&address.symbol, address.modifier, owner)?,
        };
        Ok((anchor, addend.wrapping_add(address.offset)))
    }

    fn local_alias(&self, symbol: &Symbol) -> Option<SectionOffset> {
        match *symbol {
            Symbol::Global(global) if self.module.symbols[global].has_local_alias => {
                self.place_of(symbol, None)
            }
            _ => None,
        }
    }

    /// What stands for `symbol` in a relocation, and the addend.
    pub(super) fn anchor(
        &self,
        symbol: &'a Symbol,
        modifier: Modifier,
        owner: Option<GlobalSymbol>,
    ) -> Result<(Anchor<'a>, i64), String> {
        let place = match *symbol {
            Symbol::Named(ref name)
                if is_temporary(name.as_bytes()) && !self.is_redirected(name) =>
            {
                self.place_of(symbol, owner)
                    .ok_or_else(|| format!("assembly text does not define the label `{name}`"))?
            }
            Symbol::Named(ref name) => return Ok((self.named(name.as_bytes()), 0)),
            Symbol::Global(global) if self.needs_symbol(global, modifier) => {
                return Ok((Anchor::Global(global), 0));
            }
            _ => self
                .place_of(symbol, owner)
                .ok_or("an address refers to code that was not emitted")?,
        };
        if needs_table_entry(modifier) {
            return Ok((Anchor::Local(place), 0));
        }
        if matches!(symbol, Symbol::Section { .. }) {
            return Ok((Anchor::Section(place.section), 0));
        }
        Ok(self.local_anchor(place))
    }

    /// A section and an offset, unless the linker may move the place within its section.
    fn local_anchor(&self, place: SectionOffset) -> (Anchor<'a>, i64) {
        let flags = self.module.sections[place.section].flags;
        let is_relaxed =
            self.module.linker.relaxes_code && flags.contains(SectionFlags::EXECUTABLE);
        if is_relaxed || flags.contains(SectionFlags::MERGEABLE) {
            (Anchor::Local(place), 0)
        } else {
            (Anchor::Section(place.section), place.offset as i64)
        }
    }

    /// Whether its place cannot stand for the global.
    fn needs_symbol(&self, global: GlobalSymbol, modifier: Modifier) -> bool {
        let Definition::At { place, .. } = self.definitions[global] else { return true };
        let info = &self.module.symbols[global];
        info.binding != Binding::Private
            || info.kind == SymbolKind::IndirectFunction
            || needs_table_entry(modifier)
            || self.module.sections[place.section]
                .flags
                .intersects(SectionFlags::MERGEABLE | SectionFlags::THREAD_LOCAL)
    }
}

/// Whether the linker looks the symbol up in a table of its own, which has no room for an addend.
fn needs_table_entry(modifier: Modifier) -> bool {
    !matches!(modifier, Modifier::None | Modifier::Unrelaxed | Modifier::PcRelative | Modifier::Plt)
}

fn for_size<T: Copy>(relocations: &[(u8, T)], size: u8) -> Option<T> {
    relocations.iter().find(|entry| entry.0 == size).map(|entry| entry.1)
}
