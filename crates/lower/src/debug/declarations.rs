//! The attributes of functions, variables, namespaces and imports.

use gimli::constants::*;
use gimli::write::AttributeValue;
use rustc_hash::FxHashMap;
use seldag_ir::{DebugFlags, Field, Global, Node, NodeData, NodeKind, SubprogramFlags};
use seldag_object::dwarf::Bytecode;

use super::entries::{Entry, UnitBuilder};
use super::formula::Formula;
use super::metadata::{Detail, Result, flags, nodes_in, text};
use super::piece::{LocationBase, LocationPiece};

impl UnitBuilder<'_> {
    /// The optimiser may have split a variable among several globals, or left only its value.
    pub(super) fn add_globals(
        &mut self,
        unit: &NodeData,
        globals: &FxHashMap<Node, Global>,
    ) -> Result {
        let mut order = Vec::new();
        let mut pieces = FxHashMap::<Node, Vec<LocationPiece>>::default();
        for node in nodes_in(self.module, unit, "globals")? {
            let data = self.module.node(node)?;
            let Some(variable) = data.node("var") else { continue };
            let base = globals
                .get(&node)
                .map_or(LocationBase::Nothing, |&global| LocationBase::Global(global));
            order.push(variable);
            let expression = data.node("expr").map(|node| self.module.node(node)).transpose()?;
            let formula = expression.as_ref().map(Formula::new).unwrap_or_default();
            let piece = LocationPiece { base, formula };
            pieces.entry(variable).or_default().push(piece);
        }
        for variable in order {
            if let Some(entry) = self.entry(variable)?
                && let Some(mut pieces) = pieces.remove(&variable)
            {
                pieces.retain(LocationPiece::says_anything);
                self.set_location(entry, &pieces, self.module.node(variable)?.node("type"))?;
            }
        }
        Ok(())
    }

    /// What the unit wants described although nothing may refer to it.
    pub(super) fn add_retained(&mut self, unit: &NodeData) -> Result {
        for field in ["enums", "retainedTypes", "imports"] {
            for node in nodes_in(self.module, unit, field)? {
                self.entry(node)?;
            }
        }
        Ok(())
    }

    pub(super) fn fill_subprogram(&mut self, entry: Entry, node: Node, data: &NodeData) -> Result {
        if self.inlined.contains(&node) {
            self.set(entry, DW_AT_inline, AttributeValue::Inline(DW_INL_inlined));
        }
        if self.detail == Detail::Lines {
            self.set_string(entry, DW_AT_name, text(data, "name"));
            self.set_linkage_name(entry, data);
            return self.set_place(entry, data);
        }
        let own = SubprogramFlags::from_bits_retain(data.number("spFlags"));
        let is_definition =
            own.contains(SubprogramFlags::Definition) || data.node("unit").is_some();
        let signature = match data.node("type") {
            Some(ty) => self.module.list(&self.module.node(ty)?, "types")?,
            None => Vec::new(),
        };
        if let Some(declaration) =
            data.node("declaration").filter(|&declaration| declaration != node)
        {
            self.set_link(entry, DW_AT_specification, Some(declaration))?;
            self.set_linkage_name(entry, data);
            self.set_place(entry, data)?;
            self.add_template_parameters(entry, data, "templateParams")?;
        } else {
            self.set_common(entry, data)?;
            self.set_flag(entry, DW_AT_declaration, !is_definition);
            self.set_flag(entry, DW_AT_external, !own.contains(SubprogramFlags::LocalToUnit));
            self.set_flag(entry, DW_AT_deleted, own.contains(SubprogramFlags::Deleted));
            self.set_flag(
                entry,
                DW_AT_main_subprogram,
                own.contains(SubprogramFlags::MainSubprogram),
            );
            self.set_virtuality(entry, data, own)?;
        }
        for retained in nodes_in(self.module, data, "retainedNodes")? {
            if self.module.node(retained)?.kind != NodeKind::LocalVariable {
                self.entry(retained)?;
            }
        }
        // The parameters of a definition are among its variables.
        self.add_signature(entry, &signature, !is_definition)
    }

    fn set_virtuality(&mut self, entry: Entry, data: &NodeData, own: SubprogramFlags) -> Result {
        // The two flags have the values that DWARF gives them.
        let virtuality = own & (SubprogramFlags::Virtual | SubprogramFlags::PureVirtual);
        if !virtuality.is_empty() {
            self.set_number(entry, DW_AT_virtuality, virtuality.bits());
            let mut slot = Bytecode::default();
            slot.push_unsigned(data.number("virtualIndex"));
            self.set_code(entry, DW_AT_vtable_elem_location, slot);
        }
        self.set_type(entry, DW_AT_containing_type, data.node("containingType"))
    }

    /// `signature` is the result and then the parameters, with a null for `void` and for `...`.
    pub(super) fn add_signature(
        &mut self,
        entry: Entry,
        signature: &[Field],
        lists_parameters: bool,
    ) -> Result {
        let Some((result, parameters)) = signature.split_first() else { return Ok(()) };
        self.set_type(entry, DW_AT_type, result.as_node())?;
        for parameter in parameters {
            match parameter.as_node() {
                None => _ = self.add(entry, DW_TAG_unspecified_parameters),
                Some(ty) if lists_parameters => {
                    let child = self.add(entry, DW_TAG_formal_parameter);
                    self.set_type(child, DW_AT_type, Some(ty))?;
                    let is_artificial =
                        flags(&self.module.node(ty)?).contains(DebugFlags::Artificial);
                    self.set_flag(child, DW_AT_artificial, is_artificial);
                }
                Some(_) => {}
            }
        }
        Ok(())
    }

    pub(super) fn fill_variable(&mut self, entry: Entry, data: &NodeData) -> Result {
        self.set_common(entry, data)?;
        self.set_type(entry, DW_AT_type, data.node("type"))?;
        if data.kind == NodeKind::GlobalVariable {
            self.set_link(entry, DW_AT_specification, data.node("declaration"))?;
            self.set_flag(entry, DW_AT_external, data.number("isLocal") == 0);
            self.set_flag(entry, DW_AT_declaration, data.number("isDefinition") == 0);
        } else if let Some(function) = self.unit.get(entry).parent()
            && flags(data).contains(DebugFlags::ObjectPointer)
            && self.unit.get(function).tag() == DW_TAG_subprogram
        {
            self.set(function, DW_AT_object_pointer, AttributeValue::UnitRef(entry));
        }
        Ok(())
    }

    pub(super) fn fill_namespace(&mut self, entry: Entry, data: &NodeData) {
        self.set_string(entry, DW_AT_name, text(data, "name"));
        self.set_flag(entry, DW_AT_export_symbols, data.number("exportSymbols") != 0);
    }

    pub(super) fn fill_import(&mut self, entry: Entry, data: &NodeData) -> Result {
        self.set_common(entry, data)?;
        self.set_link(entry, DW_AT_import, data.node("entity"))
    }
}
