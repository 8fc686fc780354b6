//! The attributes and children of types, and of their parts: members, enumerators, bounds and
//! template parameters.

use gimli::write::AttributeValue;
use gimli::{DwAt, DwAte, DwTag, constants::*};
use seldag_ir::{DebugFlags, Field, Node, NodeData, NodeKind};
use seldag_object::dwarf::Bytecode;

use super::entries::{Entry, UnitBuilder};
use super::metadata::{MAX_TYPEDEFS, Result, flags, nodes_in, text};

const TYPE_KINDS: [NodeKind; 4] =
    [NodeKind::BasicType, NodeKind::DerivedType, NodeKind::CompositeType, NodeKind::SubroutineType];

fn tag(data: &NodeData) -> DwTag {
    DwTag(data.number("tag") as u16)
}

fn is_template_parameter(data: &NodeData) -> bool {
    matches!(data.kind, NodeKind::TemplateTypeParameter | NodeKind::TemplateValueParameter)
}

impl UnitBuilder<'_> {
    /// Like [`Self::set_link`], but leaves out what is no type.
    pub(super) fn set_type(&mut self, entry: Entry, name: DwAt, ty: Option<Node>) -> Result {
        let Some(node) = ty else { return Ok(()) };
        if self.entries.contains_key(&node) || TYPE_KINDS.contains(&self.module.node(node)?.kind) {
            self.set_link(entry, name, ty)?;
        }
        Ok(())
    }

    fn set_byte_size(&mut self, entry: Entry, data: &NodeData) {
        self.set(entry, DW_AT_byte_size, AttributeValue::Udata(data.number("size").div_ceil(8)));
    }

    pub(super) fn fill_type(&mut self, entry: Entry, data: &NodeData) -> Result {
        self.set_common(entry, data)?;
        self.set_type(entry, DW_AT_type, data.node("baseType").or(data.node("type")))?;
        match data.kind {
            NodeKind::BasicType if tag(data) == DW_TAG_base_type => {
                let encoding = DwAte(data.number("encoding") as u8);
                self.set(entry, DW_AT_encoding, AttributeValue::Encoding(encoding));
                self.set_byte_size(entry, data);
            }
            NodeKind::DerivedType => self.fill_derived(entry, data)?,
            NodeKind::CompositeType => self.fill_composite(entry, data)?,
            NodeKind::SubroutineType => {
                self.add_signature(entry, &self.module.list(data, "types")?, true)?
            }
            NodeKind::Subrange => self.fill_subrange(entry, data)?,
            NodeKind::Enumerator => {
                let value = data.field("value").as_number().unwrap_or(0);
                let value = self.constant(value, 128, data.number("isUnsigned") == 0);
                self.set(entry, DW_AT_const_value, value);
            }
            NodeKind::TemplateTypeParameter | NodeKind::TemplateValueParameter => {
                self.fill_argument(entry, data)?
            }
            _ => {}
        }
        Ok(())
    }

    fn fill_derived(&mut self, entry: Entry, data: &NodeData) -> Result {
        let flags = flags(data);
        let offset = data.number("offset");
        let extra = data.field("extraData");
        match tag(data) {
            gimli::DW_TAG_member | gimli::DW_TAG_variable
                if flags.contains(DebugFlags::StaticMember) =>
            {
                self.set_flag(entry, DW_AT_external, true);
                self.set_flag(entry, DW_AT_declaration, true);
                if let Some(value) = extra.as_number() {
                    self.set_constant(entry, DW_AT_const_value, value, data.node("baseType"))?;
                }
            }
            gimli::DW_TAG_member if flags.contains(DebugFlags::BitField) => {
                self.set(entry, DW_AT_bit_size, AttributeValue::Udata(data.number("size")));
                self.set(entry, DW_AT_data_bit_offset, AttributeValue::Udata(offset));
            }
            gimli::DW_TAG_inheritance if flags.contains(DebugFlags::Virtual) => {
                // The distance to the base is `offset` bytes before where the object's table
                // pointer points.
                let mut base = Bytecode::default();
                base.op(DW_OP_dup);
                base.op(DW_OP_deref);
                base.push_unsigned(offset);
                base.op(DW_OP_minus);
                base.op(DW_OP_deref);
                base.op(DW_OP_plus);
                self.set_code(entry, DW_AT_data_member_location, base);
                self.set(
                    entry,
                    DW_AT_virtuality,
                    AttributeValue::Virtuality(DW_VIRTUALITY_virtual),
                );
            }
            gimli::DW_TAG_member | gimli::DW_TAG_inheritance => {
                self.set(entry, DW_AT_data_member_location, AttributeValue::Udata(offset / 8));
            }
            gimli::DW_TAG_ptr_to_member_type => {
                self.set_type(entry, DW_AT_containing_type, extra.as_node())?
            }
            gimli::DW_TAG_template_alias => {
                self.add_template_parameters(entry, data, "extraData")?
            }
            _ => {}
        }
        Ok(())
    }

    fn fill_composite(&mut self, entry: Entry, data: &NodeData) -> Result {
        let flags = flags(data);
        self.set_flag(entry, DW_AT_declaration, flags.contains(DebugFlags::FwdDecl));
        let has_size = match tag(data) {
            gimli::DW_TAG_variant_part => return self.fill_variant_part(entry, data),
            gimli::DW_TAG_array_type => flags.contains(DebugFlags::Vector),
            _ => !flags.contains(DebugFlags::FwdDecl),
        };
        if has_size {
            self.set_byte_size(entry, data);
        }
        for (flag, convention) in [
            (DebugFlags::TypePassByValue, DW_CC_pass_by_value),
            (DebugFlags::TypePassByReference, DW_CC_pass_by_reference),
        ] {
            if flags.contains(flag) {
                self.set(
                    entry,
                    DW_AT_calling_convention,
                    AttributeValue::CallingConvention(convention),
                );
            }
        }
        self.set_type(entry, DW_AT_containing_type, data.node("vtableHolder"))?;
        for node in nodes_in(self.module, data, "elements")? {
            let element = self.module.node(node)?;
            match element.kind {
                NodeKind::Subrange | NodeKind::Enumerator => self.add_copy(entry, node, &element),
                // Equal members of different types are one node, unless their scopes tell them
                // apart.
                NodeKind::DerivedType if element.node("scope").is_none() => {
                    self.add_copy(entry, node, &element)
                }
                NodeKind::DerivedType | NodeKind::CompositeType => {
                    self.adopt(entry, node, &element)
                }
                _ => self.entry(node)?,
            };
        }
        Ok(())
    }

    /// Rust's enums. Each member becomes a variant, which a value of the discriminator selects.
    fn fill_variant_part(&mut self, entry: Entry, data: &NodeData) -> Result {
        let mut selector_type = None;
        if let Some(node) = data.node("discriminator") {
            let selector = self.module.node(node)?;
            if selector.kind == NodeKind::DerivedType
                && let Some(member) = self.add_copy(entry, node, &selector)
            {
                self.set(entry, DW_AT_discr, AttributeValue::UnitRef(member));
                selector_type = selector.node("baseType");
            }
        }
        for node in nodes_in(self.module, data, "elements")? {
            let member = self.module.node(node)?;
            if member.kind == NodeKind::DerivedType {
                let variant = self.add(entry, DW_TAG_variant);
                self.add_copy(variant, node, &member);
                if let Some(value) = member.field("extraData").as_number() {
                    self.set_constant(variant, DW_AT_discr_value, value, selector_type)?;
                }
            }
        }
        Ok(())
    }

    fn fill_subrange(&mut self, entry: Entry, data: &NodeData) -> Result {
        let index_type = self.index_type();
        self.set(entry, DW_AT_type, AttributeValue::UnitRef(index_type));
        for (field, name) in [
            ("lowerBound", DW_AT_lower_bound),
            ("upperBound", DW_AT_upper_bound),
            ("count", DW_AT_count),
        ] {
            match *data.field(field) {
                Field::Number(-1) if name == DW_AT_count => {}
                Field::Number(bound) => self.set(entry, name, self.constant(bound, 64, bound < 0)),
                Field::Node(variable) => self.set_link(entry, name, Some(variable))?,
                _ => {}
            }
        }
        Ok(())
    }

    fn index_type(&mut self) -> Entry {
        if let Some(entry) = self.index_type {
            return entry;
        }
        let entry = self.add(self.unit.root(), DW_TAG_base_type);
        self.set_string(entry, DW_AT_name, b"__ARRAY_SIZE_TYPE__");
        self.set(entry, DW_AT_encoding, AttributeValue::Encoding(DW_ATE_unsigned));
        self.set_number(entry, DW_AT_byte_size, 8);
        self.index_type = Some(entry);
        entry
    }

    pub(super) fn add_template_parameters(
        &mut self,
        owner: Entry,
        data: &NodeData,
        field: &str,
    ) -> Result {
        // Only a pack has parameters of its own, and they are not packs.
        let is_nested = is_template_parameter(data);
        for node in nodes_in(self.module, data, field)? {
            let parameter = self.module.node(node)?;
            let is_plain = parameter.node("templateParams").is_none()
                && !(is_nested && tag(&parameter) == DW_TAG_GNU_template_parameter_pack);
            if is_plain && is_template_parameter(&parameter) {
                self.add_copy(owner, node, &parameter);
            }
        }
        Ok(())
    }

    /// A template parameter, with what it is in this instance.
    fn fill_argument(&mut self, entry: Entry, data: &NodeData) -> Result {
        self.set_flag(entry, DW_AT_default_value, data.number("defaulted") != 0);
        match *data.field("value") {
            Field::Number(value) => {
                self.set_constant(entry, DW_AT_const_value, value, data.node("type"))?
            }
            Field::String(_) => {
                self.set_string(entry, DW_AT_GNU_template_name, text(data, "value"))
            }
            Field::Node(_) if tag(data) == DW_TAG_GNU_template_parameter_pack => {
                self.add_template_parameters(entry, data, "value")?;
            }
            _ => {}
        }
        Ok(())
    }

    /// The metadata does not say whether `value` is signed, but its type does.
    pub(super) fn set_constant(
        &mut self,
        entry: Entry,
        name: DwAt,
        value: i128,
        mut ty: Option<Node>,
    ) -> Result {
        let mut bits = 64;
        let mut is_signed = true;
        for _ in 0..MAX_TYPEDEFS {
            let Some(node) = ty else { break };
            let data = self.module.node(node)?;
            let is_enumeration = tag(&data) == DW_TAG_enumeration_type;
            ty = data.node("baseType");
            if data.number("size") != 0 && !(is_enumeration && ty.is_some()) {
                let encoding = DwAte(data.number("encoding") as u8);
                is_signed =
                    is_enumeration || [DW_ATE_signed, DW_ATE_signed_char].contains(&encoding);
                bits = data.number("size").min(128) as u32;
                break;
            }
        }
        self.set(entry, name, self.constant(value, bits, is_signed));
        Ok(())
    }

    /// The low `bits` of `value`.
    fn constant(&self, value: i128, bits: u32, is_signed: bool) -> AttributeValue {
        let top = value << (128 - bits);
        let signed = top >> (128 - bits);
        let unsigned = top as u128 >> (128 - bits);
        match (i64::try_from(signed), u64::try_from(unsigned)) {
            (Ok(small), _) if is_signed => AttributeValue::Sdata(small),
            (_, Ok(small)) => AttributeValue::Udata(small),
            _ if self.is_big_endian => AttributeValue::Block(value.to_be_bytes().into()),
            _ => AttributeValue::Block(value.to_le_bytes().into()),
        }
    }
}
