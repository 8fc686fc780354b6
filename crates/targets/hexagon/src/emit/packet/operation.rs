//! An allocated instruction in the form that packets hold: a row of the table, and a number for
//! each field.

use seldag_machine::{
    AddressId, Block, Function, Instruction, InstructionData, Opcode, Operand, Properties, Units,
};
use seldag_object::Modifier;

use crate::isa::field::{FieldSource, OperandField};
use crate::isa::format::Format;
use crate::isa::kind::OpKind;
use crate::isa::op;
use crate::isa::registers::{
    self, FIRST_CONTROL_UNIT, FIRST_PREDICATE_UNIT, FIRST_VECTOR_PREDICATE_UNIT, FIRST_VECTOR_UNIT,
};
use crate::isa::subtarget::{Features, Subtarget};
use crate::isa::table::{self, Guard, TABLES, TableRow};

const MAX_FIELDS: usize = 5;
/// Added to the number of a pair of vectors that assembly text writes as `v0:1`, to swap its
/// halves. It is a multiple of the number of register units, so the pair keeps its units.
pub const SWAPPED: i32 = 128;
/// What `llvm.trap` loads from. It is misaligned, so the load faults whatever is mapped there.
const CRASH_ADDRESS: u32 = 0xbadc_0fee;

/// An operand whose value is not known until the code is laid out or linked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LinkedOperand {
    Block(Block),
    Address(AddressId, Modifier),
}

/// How far a branch to a block must be able to go.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum BranchRange {
    /// As far as a compound or a new-value jump goes.
    #[default]
    Short,
    /// As far as its own field goes.
    Medium,
    /// Anywhere, with an extender.
    Long,
}

/// One instruction of a packet.
#[derive(Clone, Copy, Debug)]
pub struct PacketOp {
    pub opcode: Opcode,
    /// Register numbers and immediates, by field.
    pub values: [i32; MAX_FIELDS],
    /// Stands in for the value of [`Self::linked_field`].
    pub link: Option<LinkedOperand>,
    /// Whether a constant extender comes before it.
    pub is_extended: bool,
    pub reach: BranchRange,
    /// What it was made from. Padding has none.
    pub instruction: Option<Instruction>,
}

impl PacketOp {
    /// An operation with no extender and no link.
    pub fn plain(opcode: Opcode, given: &[i32]) -> Self {
        let mut values = [0; MAX_FIELDS];
        values[..given.len()].copy_from_slice(given);
        Self {
            opcode,
            values,
            link: None,
            is_extended: false,
            reach: BranchRange::Short,
            instruction: None,
        }
    }

    /// The operation for an instruction that has only physical registers.
    ///
    /// # Panics
    /// If an operand does not suit its field.
    pub fn new(
        function: &Function,
        instruction: Instruction,
        reach: BranchRange,
        subtarget: Subtarget,
    ) -> Self {
        let data = &function[instruction];
        let mut operation =
            Self { reach, instruction: Some(instruction), ..Self::plain(data.opcode, &[]) };
        let is_encoded =
            data.opcode.row().is_some() && operation.fill_all(function, data, subtarget).is_some();
        assert!(is_encoded, "cannot encode `{}`", function.display_instruction(instruction));
        operation.make_canonical();
        operation
    }

    /// Gives each field its value. `None` if an operand does not suit its field.
    fn fill_all(
        &mut self,
        function: &Function,
        data: &InstructionData,
        subtarget: Subtarget,
    ) -> Option<()> {
        let row = self.row();
        let (definitions, uses) = data.operands.split_at(data.definition_count.into());
        for (field, position) in row.fields().iter().zip(0..MAX_FIELDS) {
            let operand = match field.source {
                FieldSource::Definition(index) | FieldSource::Update(index) => {
                    definitions.get(usize::from(index))?
                }
                FieldSource::Use(index) => uses.get(usize::from(index))?,
                FieldSource::Fixed(value) => &Operand::Immediate(value.into()),
            };
            // The commonest fields need only one check.
            match *operand {
                Operand::Register(named) if field.format == Format::Word => {
                    let register = registers::info(named.register.as_physical()?);
                    if register.class != registers::WORD {
                        return None;
                    }
                    self.values[position] = register.encoding.into();
                }
                Operand::Immediate(value)
                    if let Ok(value) = i32::try_from(value)
                        && field.format != Format::Target
                        && field.fits(value) =>
                {
                    self.values[position] = value
                }
                operand => {
                    if !self.fill(position, operand, function, subtarget) {
                        return None;
                    }
                }
            }
        }
        let is_tied = |&(definition, tied): &(u8, u8)| {
            uses.get(usize::from(tied)).and_then(Operand::register)
                == definitions[usize::from(definition)].register()
        };
        TABLES.describe(self.opcode).ties.iter().all(is_tied).then_some(())
    }

    /// Gives the field at `position` its value, and tells whether `operand` suits it.
    #[inline(never)]
    fn fill(
        &mut self,
        position: usize,
        operand: Operand,
        function: &Function,
        subtarget: Subtarget,
    ) -> bool {
        let row = self.row();
        let field = &row.fields()[position];
        let is_extendable = row.extends_field(position);
        match (operand, field.format) {
            (Operand::Register(_), format) => {
                let Some(register) = operand.physical_register() else { return false };
                let register = registers::info(register);
                self.values[position] = register.encoding.into();
                let has_class =
                    format.class() == Some(register.class) || matches!(format, Format::Repeat(_));
                has_class && field.holds(&self.values, position)
            }
            (
                Operand::Immediate(value),
                Format::Signed { .. } | Format::Unsigned { .. } | Format::Extended,
            ) => {
                let Some(value) = table::immediate_bits(self.opcode, value) else { return false };
                self.values[position] = value;
                self.is_extended |= !field.fits(value);
                is_extendable || field.fits(value)
            }
            (Operand::Immediate(value), Format::Fixed) => {
                self.values[position] = value as i32;
                true
            }
            (Operand::Block(block), Format::Target) => {
                self.link = Some(LinkedOperand::Block(block));
                self.is_extended = is_extendable && self.reach == BranchRange::Long;
                true
            }
            (Operand::Address(address), format) => {
                let modifier = function.addresses[address].modifier;
                self.link = Some(LinkedOperand::Address(address, modifier));
                self.is_extended = match format {
                    // Only an unconditional branch has a field that is long enough for a symbol.
                    Format::Target => {
                        row.condition.is_some() || subtarget.has(Features::LONG_CALLS)
                    }
                    _ => is_extendable,
                };
                is_extendable
                    || (modifier == Modifier::GpRelative && row.template().contains("(gp+"))
            }
            _ => false,
        }
    }

    /// Takes the spelling that has an encoding, or the one that has a compact form.
    fn make_canonical(&mut self) {
        match self.opcode {
            op::PS_crash => {
                self.opcode = op::PS_loadrdabs;
                self.is_extended = true;
                self.values[..2].copy_from_slice(&[0, CRASH_ADDRESS as i32]);
            }
            // The sub-instruction is `Rx = add(Rx,Rs)`.
            op::A2_add if self.values[0] == self.values[2] => self.values.swap(1, 2),
            _ => {}
        }
    }

    pub fn row(&self) -> &'static TableRow {
        table::row(self.opcode)
    }

    pub fn kind(&self) -> OpKind {
        self.row().kind
    }

    pub fn has(&self, properties: Properties) -> bool {
        TABLES.describe(self.opcode).properties.intersects(properties)
    }

    /// Whether it changes the flow of control.
    pub fn is_branch(&self) -> bool {
        self.row().is_branch
    }

    /// The field that holds the link, or that the extender widens.
    pub fn linked_field(&self) -> Option<usize> {
        let row = self.row();
        let is_number =
            |field: &OperandField| field.format.class().is_none() && field.format != Format::Fixed;
        let only_number = || row.fields().iter().position(is_number);
        row.extendable.map(|extendable| extendable.field.into()).or_else(only_number)
    }

    /// The condition under which it acts, and the number of the predicate.
    pub fn guard(&self) -> Option<(Guard, i32)> {
        Some((self.row().condition?, self.values[0]))
    }

    /// The register in a field, if it holds one.
    pub fn units(&self, position: usize) -> Units {
        units(self.row().fields()[position].format, self.values[position])
    }

    /// The registers that it reads in its packet.
    ///
    /// A predicated definition does not read the old value, and what a callee reads is not counted.
    pub fn reads(&self) -> Units {
        self.reads_and_writes().0
    }

    pub fn writes(&self) -> Units {
        self.reads_and_writes().1
    }

    #[inline(always)]
    pub fn reads_and_writes(&self) -> (Units, Units) {
        let description = TABLES.describe(self.opcode);
        // The implicit uses of a call are read by the callee, after the whole packet.
        let is_late = description.properties.contains(Properties::CALL)
            || matches!(self.opcode, op::PS_tailcall_i | op::PS_tailcall_r);
        let mut reads = if is_late { Units::NONE } else { description.implicit_uses };
        let mut writes = description.implicit_definitions;
        for (field, &value) in self.row().fields().iter().zip(&self.values) {
            let units = units(field.format, value);
            let is_read = !matches!(field.source, FieldSource::Definition(_));
            let is_written =
                matches!(field.source, FieldSource::Definition(_) | FieldSource::Update(_));
            reads |= if is_read { units } else { Units::NONE };
            writes |= if is_written { units } else { Units::NONE };
        }
        (reads, writes)
    }

    /// Whether two of its own results lie in one register, as in `r1 = memw(r1++#4)`.
    pub fn has_overlapping_results(&self) -> bool {
        let mut written = TABLES.describe(self.opcode).implicit_definitions;
        for (position, field) in self.row().fields().iter().enumerate() {
            if matches!(field.source, FieldSource::Definition(_) | FieldSource::Update(_)) {
                if written.intersects(self.units(position)) {
                    return true;
                }
                written |= self.units(position);
            }
        }
        false
    }

    /// The register that a new-value store or jump may take from it.
    pub fn new_value(&self) -> Units {
        // The result is the first field, unless a condition comes before it.
        let first = if self.row().template().starts_with("if") { 1 } else { 0 };
        match self.row().fields().get(first) {
            Some(OperandField {
                format: Format::Word | Format::Vector | Format::VectorPair,
                source: FieldSource::Definition(0) | FieldSource::Update(0),
                ..
            }) if !self.has(Properties::STORES) => self.units(first),
            _ => Units::NONE,
        }
    }

    /// Whether it acts whenever `other` does.
    pub fn acts_with(&self, other: &Self) -> bool {
        self.guard().is_none() || self.guard() == other.guard()
    }

    /// The field that takes a word or a vector from the same packet.
    pub fn new_field(&self) -> Option<usize> {
        let row = self.row();
        if !matches!(row.kind, OpKind::NewStore | OpKind::NewJump) {
            return None;
        }
        row.fields()
            .iter()
            .position(|field| matches!(field.format, Format::New | Format::NewVector))
    }

    /// Whether every field holds its value.
    pub fn is_encodable(&self) -> bool {
        let row = self.row();
        let widened =
            if self.is_extended || self.link.is_some() { self.linked_field() } else { None };
        row.fields().iter().enumerate().all(|(position, field)| match field.format {
            Format::Fixed if Some(position) == widened => false,
            _ => Some(position) == widened || field.holds(&self.values, position),
        })
    }

    /// The form that acts only if `predicate` equals `sense`, if there is one of the same size.
    pub fn predicated(&self, predicate: i32, sense: bool) -> Option<Self> {
        let mut predicated = Self { opcode: self.row().predicated[usize::from(sense)]?, ..*self };
        predicated.values.rotate_right(1);
        predicated.values[0] = predicate;
        // Only the wide fields have relocations for anything but a plain address.
        let is_linkable =
            matches!(self.link, None | Some(LinkedOperand::Address(_, Modifier::None)));
        let keeps_extender = !self.is_extended || predicated.row().extendable.is_some();
        (is_linkable && keeps_extender && predicated.is_encodable()).then_some(predicated)
    }
}

/// The register that `number` stands for in a field, if that holds one.
#[inline(always)]
fn units(format: Format, number: i32) -> Units {
    let (first, mask): (u32, u8) = match format {
        Format::Word | Format::ShortWord | Format::LowWord | Format::New => (0, 1),
        Format::Vector | Format::NewVector => (FIRST_VECTOR_UNIT, 1),
        Format::VectorPair => (FIRST_VECTOR_UNIT, 0b11),
        Format::VectorQuad => (FIRST_VECTOR_UNIT, 0b1111),
        Format::VectorPredicate => (FIRST_VECTOR_PREDICATE_UNIT, 1),
        Format::Pair | Format::ShortPair => (0, 0b11),
        Format::Predicate => (FIRST_PREDICATE_UNIT, 1),
        Format::Control | Format::Modifier => (FIRST_CONTROL_UNIT, 1),
        Format::ControlPair => (FIRST_CONTROL_UNIT, 0b11),
        _ => (0, 0),
    };
    Units(u128::from(mask).wrapping_shl(first.wrapping_add(number as u32)))
}
