//! The tree of entries of one compile unit.
//!
//! Asking for a node's entry only gives it a place in the tree. Its attributes and children come
//! later, from a queue, so that types may refer to each other to any depth without recursion.

use std::collections::VecDeque;

use gimli::write::{AttributeValue, FileId, Unit, UnitEntryId};
use gimli::{DwAt, DwTag, constants::*};
use rustc_hash::{FxHashMap, FxHashSet};
use seldag_ir::{DebugFlags, Module, Node, NodeData, NodeKind};
use seldag_object::dwarf::Dwarf;

use super::files::line_program;
use super::metadata::{Detail, MAX_DEPTH, Result, SHORT_PATH, cycle, flags, text};

pub(super) type Entry = UnitEntryId;

/// The flags that become an attribute of the same meaning, on any node.
const PLAIN_FLAGS: [(DebugFlags, DwAt); 9] = [
    (DebugFlags::Artificial, DW_AT_artificial),
    (DebugFlags::Explicit, DW_AT_explicit),
    (DebugFlags::Prototyped, DW_AT_prototyped),
    (DebugFlags::Vector, DW_AT_GNU_vector),
    (DebugFlags::LValueReference, DW_AT_reference),
    (DebugFlags::RValueReference, DW_AT_rvalue_reference),
    (DebugFlags::ExportSymbols, DW_AT_export_symbols),
    (DebugFlags::NoReturn, DW_AT_noreturn),
    (DebugFlags::EnumClass, DW_AT_enum_class),
];

pub(super) struct UnitBuilder<'a> {
    pub(super) module: &'a Module,
    pub(super) dwarf: &'a mut Dwarf,
    pub(super) unit: Unit,
    pub(super) detail: Detail,
    pub(super) is_big_endian: bool,
    pub(super) files: FxHashMap<Node, FileId>,
    pub(super) files_with_checksum: FxHashSet<FileId>,
    /// The subprograms that have an abstract entry, to which each copy of their code refers.
    pub(super) inlined: FxHashSet<Node>,
    /// The base type of all array bounds, once there is an array.
    pub(super) index_type: Option<Entry>,
    /// `None` for a node of a kind that has no entry.
    pub(super) entries: FxHashMap<Node, Option<Entry>>,
    depths: FxHashMap<Entry, usize>,
    unfilled: VecDeque<(Entry, Node)>,
}

/// The tag of a node's entry.
fn tag(node: &NodeData) -> Option<DwTag> {
    Some(match node.kind {
        NodeKind::Subprogram => DW_TAG_subprogram,
        NodeKind::LexicalBlock => DW_TAG_lexical_block,
        NodeKind::Namespace => DW_TAG_namespace,
        NodeKind::Module => DW_TAG_module,
        NodeKind::LocalVariable if node.number("arg") != 0 => DW_TAG_formal_parameter,
        NodeKind::LocalVariable | NodeKind::GlobalVariable => DW_TAG_variable,
        NodeKind::SubroutineType => DW_TAG_subroutine_type,
        NodeKind::Subrange => DW_TAG_subrange_type,
        NodeKind::Enumerator => DW_TAG_enumerator,
        NodeKind::TemplateTypeParameter => DW_TAG_template_type_parameter,
        NodeKind::BasicType
        | NodeKind::DerivedType
        | NodeKind::CompositeType
        | NodeKind::TemplateValueParameter
        | NodeKind::ImportedEntity => {
            return Some(DwTag(node.number("tag") as u16)).filter(|&tag| tag != DW_TAG_null);
        }
        _ => return None,
    })
}

impl<'a> UnitBuilder<'a> {
    pub(super) fn new(
        module: &'a Module,
        dwarf: &'a mut Dwarf,
        node: &NodeData,
        detail: Detail,
        is_big_endian: bool,
    ) -> Result<Self> {
        let file = match node.node("file") {
            Some(file) => module.node(file)?,
            None => node.clone(),
        };
        let mut builder = Self {
            unit: Unit::new(dwarf.encoding, line_program(dwarf, &file)),
            module,
            dwarf,
            detail,
            is_big_endian,
            files: FxHashMap::default(),
            files_with_checksum: FxHashSet::default(),
            inlined: FxHashSet::default(),
            index_type: None,
            entries: FxHashMap::default(),
            depths: FxHashMap::default(),
            unfilled: VecDeque::new(),
        };
        let root = builder.unit.root();
        builder.set_string(root, DW_AT_producer, text(node, "producer"));
        builder.set(root, DW_AT_language, AttributeValue::Data2(node.number("language") as u16));
        builder.set_string(root, DW_AT_name, text(&file, "filename"));
        builder.set_string(root, DW_AT_comp_dir, text(&file, "directory"));
        builder.file(node.node("file"))?;
        Ok(builder)
    }

    pub(super) fn finish(mut self) -> Result {
        while let Some((entry, node)) = self.unfilled.pop_front() {
            self.fill(entry, node)?;
        }
        // DWARF gives checksums for all files or for none.
        self.unit.line_program.file_has_md5 =
            self.unit.line_program.files().count() == self.files_with_checksum.len();
        self.dwarf.tables.units.add(self.unit);
        Ok(())
    }

    /// Gives the entry of `node` its attributes and children.
    fn fill(&mut self, entry: Entry, node: Node) -> Result {
        let data = self.module.node(node)?;
        match data.kind {
            NodeKind::Subprogram => self.fill_subprogram(entry, node, &data)?,
            NodeKind::LocalVariable | NodeKind::GlobalVariable => {
                self.fill_variable(entry, &data)?
            }
            NodeKind::ImportedEntity => self.fill_import(entry, &data)?,
            NodeKind::Namespace | NodeKind::Module => self.fill_namespace(entry, &data),
            NodeKind::LexicalBlock => {}
            _ => self.fill_type(entry, &data)?,
        }
        Ok(())
    }

    /// A new last child of `parent`, or a sibling if that would be too deep.
    pub(super) fn add(&mut self, parent: Entry, tag: DwTag) -> Entry {
        let (parent, depth) = match self.depths.get(&parent) {
            Some(&MAX_DEPTH) => (self.unit.get(parent).parent().unwrap_or(parent), MAX_DEPTH),
            depth => (parent, depth.map_or(1, |depth| depth + 1)),
        };
        let entry = self.unit.add(parent, tag);
        self.depths.insert(entry, depth);
        entry
    }

    /// A new entry for a node, such as an enumerator, that each of its owners has a copy of.
    pub(super) fn add_copy(&mut self, parent: Entry, node: Node, data: &NodeData) -> Option<Entry> {
        let entry = self.add(parent, tag(data)?);
        self.unfilled.push_back((entry, node));
        Some(entry)
    }

    /// The one entry of a node, which goes under `parent` if it is new.
    pub(super) fn adopt(&mut self, parent: Entry, node: Node, data: &NodeData) -> Option<Entry> {
        if !self.entries.contains_key(&node) {
            let entry = self.add_copy(parent, node, data);
            self.entries.insert(node, entry);
        }
        self.entries[&node]
    }

    /// The one entry of a node, which goes in its scope if it is new.
    ///
    /// Only the variables of an abstract function get their lexical blocks here, since those need
    /// no addresses.
    pub(super) fn entry(&mut self, node: Node) -> Result<Option<Entry>> {
        if let Some(&known) = self.entries.get(&node) {
            return Ok(known);
        }
        // Walk outwards to the first scope that has an entry, then make the missing ones inwards.
        let mut path = Vec::new();
        let mut steps = 0;
        let mut seen = FxHashSet::default();
        let mut parent = self.unit.root();
        let mut next = Some(node);
        let mut keeps_blocks = false;
        while let Some(outer) = next {
            if let Some(&Some(known)) = self.entries.get(&outer) {
                parent = known;
                break;
            }
            steps += 1;
            if steps > SHORT_PATH && !seen.insert(outer) {
                return Err(cycle());
            }
            let data = self.module.node(outer)?;
            let is_at_top = self.detail == Detail::Lines
                || (data.kind == NodeKind::Subprogram && data.node("declaration").is_some());
            next = data.node("scope").filter(|_| !is_at_top);
            keeps_blocks |= data.kind == NodeKind::LocalVariable;
            if data.kind != NodeKind::LexicalBlock || keeps_blocks {
                path.push((outer, data));
            }
        }
        for (outer, data) in path.iter().rev() {
            parent = self.adopt(parent, *outer, data).unwrap_or(parent);
        }
        Ok(self.entries.get(&node).copied().flatten())
    }

    pub(super) fn set(&mut self, entry: Entry, name: DwAt, value: AttributeValue) {
        self.unit.get_mut(entry).set(name, value);
    }

    pub(super) fn set_flag(&mut self, entry: Entry, name: DwAt, is_set: bool) {
        if is_set {
            self.set(entry, name, AttributeValue::FlagPresent);
        }
    }

    /// Zero is left out.
    pub(super) fn set_number(&mut self, entry: Entry, name: DwAt, number: u64) {
        if number != 0 {
            self.set(entry, name, AttributeValue::Udata(number));
        }
    }

    /// The empty string is left out.
    pub(super) fn set_string(&mut self, entry: Entry, name: DwAt, string: &[u8]) {
        if !string.is_empty() {
            let string = self.dwarf.tables.strings.add(string);
            self.set(entry, name, AttributeValue::StringRef(string));
        }
    }

    pub(super) fn set_link(&mut self, entry: Entry, name: DwAt, node: Option<Node>) -> Result {
        if let Some(node) = node
            && let Some(target) = self.entry(node)?
        {
            self.set(entry, name, AttributeValue::UnitRef(target));
        }
        Ok(())
    }

    /// Where `node` is declared, if it says.
    pub(super) fn set_place(&mut self, entry: Entry, node: &NodeData) -> Result {
        if node.number("line") != 0 {
            let file = self.file(node.node("file"))?;
            self.set(entry, DW_AT_decl_file, AttributeValue::FileIndex(Some(file)));
            self.set_number(entry, DW_AT_decl_line, node.number("line"));
        }
        Ok(())
    }

    /// What types, functions and variables all have: names, a place, an alignment, flags and
    /// template parameters.
    pub(super) fn set_common(&mut self, entry: Entry, node: &NodeData) -> Result {
        self.set_string(entry, DW_AT_name, text(node, "name"));
        self.set_linkage_name(entry, node);
        self.set_place(entry, node)?;
        self.set_number(entry, DW_AT_alignment, node.number("align") / 8);
        let flags = flags(node);
        for (flag, name) in PLAIN_FLAGS {
            self.set_flag(entry, name, flags.contains(flag));
        }
        let access = match flags & DebugFlags::Public {
            DebugFlags::Private => DW_ACCESS_private.0,
            DebugFlags::Protected => DW_ACCESS_protected.0,
            DebugFlags::Public => DW_ACCESS_public.0,
            _ => 0,
        };
        self.set_number(entry, DW_AT_accessibility, access.into());
        self.add_template_parameters(entry, node, "templateParams")
    }

    pub(super) fn set_linkage_name(&mut self, entry: Entry, node: &NodeData) {
        let name = text(node, "linkageName");
        self.set_string(entry, DW_AT_linkage_name, name.strip_prefix(b"\x01").unwrap_or(name));
    }
}
