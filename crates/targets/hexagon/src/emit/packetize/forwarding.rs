//! Lets an operation join a packet that writes one of its registers.
//!
//! All of a packet reads before any of it writes, so a plain reader would see the old value. The
//! ways around that are `.new` predicates, new-value stores and jumps, and reading what a copy or
//! an addition reads.
//!
//! ```text
//! p0 = cmp.eq(r0,#0)        { p0 = cmp.eq(r0,#0)
//! if (p0) r1 = #1      =>     if (p0.new) r1 = #1
//! r2 = add(r3,#8)             r2 = add(r3,#8)
//! r4 = memw(r2+#4)            r4 = memw(r3+#12) }
//! ```

use seldag_machine::{Opcode, Units};

use crate::emit::packet::operation::PacketOp;
use crate::emit::packet::{LoopEnd, Packet, vector};
use crate::emit::packetize::new_value_jump;
use crate::isa::field::{FieldSource, OperandField};
use crate::isa::format::Format;
use crate::isa::kind::OpKind;
use crate::isa::op;
use crate::isa::registers::{self, FP, SP};
use crate::isa::subtarget::{Features, Subtarget};
use crate::isa::table::TABLES;

/// The saved frame pointer and return address, which `allocframe` pushes.
const FRAME_RECORD_BYTES: i32 = 8;

/// A packet that is being filled.
#[derive(Debug)]
pub struct OpenPacket {
    pub packet: Packet,
    /// The registers that its members write.
    pub writes: Units,
    subtarget: Subtarget,
}

impl OpenPacket {
    pub fn new(subtarget: Subtarget) -> Self {
        Self { packet: Packet::default(), writes: Units::NONE, subtarget }
    }

    /// Adds an operation that comes, in the program, after every member on which it depends. Tells
    /// whether it fitted; if not, the packet is as it was.
    pub fn add(&mut self, operation: &PacketOp, reads: Units, writes: Units) -> bool {
        let count = self.packet.operations.len();
        let ends_loop = self.packet.ends_loop;
        let is_fresh_vector = operation.row().is_vector() && reads.intersects(self.writes);
        // A vector load in the packet can hand on its result, if it becomes a `.cur` load.
        let mut replaced_load = None;
        if is_fresh_vector
            && let Some((at, load)) = vector::current_load(&self.packet.operations, operation)
        {
            replaced_load = Some((at, self.packet.operations[at]));
            self.packet.operations[at] = load;
        }
        let is_added = self.push(operation, reads, writes) && self.packet.fits(self.subtarget);
        if is_added {
            self.writes |= writes;
        } else {
            self.packet.operations.truncate(count);
            if let Some((at, load)) = replaced_load {
                self.packet.operations[at] = load;
            }
            self.packet.ends_loop = ends_loop;
        }
        is_added
    }

    /// Adds a compare and the jump on its result as one operation, which leaves the predicate
    /// unwritten.
    pub fn add_new_value_jump(&mut self, compare: &PacketOp, jump: &PacketOp) -> bool {
        if !self.subtarget.has(Features::NEW_VALUE_JUMPS) {
            return false;
        }
        let fresh = compare.reads() & self.writes;
        let Some(fused) = new_value_jump::fuse(compare, jump, fresh) else { return false };
        let Some(producer) = self.only_writer(fresh) else { return false };
        // The value must be a whole result, certain to be made, and not made late as a float is.
        if producer.new_value() != fresh
            || producer.guard().is_some()
            || producer.kind() == OpKind::Float
        {
            return false;
        }
        self.add(&fused, Units::NONE, Units::NONE)
    }

    /// Gives the finished packet, and starts an empty one.
    pub fn finish(&mut self) -> Packet {
        self.writes = Units::NONE;
        self.packet.finish(self.subtarget);
        std::mem::take(&mut self.packet)
    }

    /// Appends a form of `operation` that gets the right values, and tells whether there is one.
    /// Slots are not looked at, and on failure the caller undoes any change.
    fn push(&mut self, operation: &PacketOp, reads: Units, writes: Units) -> bool {
        let reads_fresh = reads.intersects(self.writes);
        if operation.kind() == OpKind::Pseudo {
            return !reads_fresh && self.push_pseudo(operation);
        }
        let writes_again = writes.intersects(self.writes);
        let forwarded = if reads_fresh { self.forward(operation) } else { Some(*operation) };
        let Some(forwarded) = forwarded else {
            return !writes_again && self.push_as_transfers(operation);
        };
        if writes_again && !self.excludes_writers(&forwarded, writes) {
            return false;
        }
        self.packet.operations.push(forwarded);
        true
    }

    /// Appends a gather, or marks the end of a loop.
    fn push_pseudo(&mut self, pseudo: &PacketOp) -> bool {
        if pseudo.row().is_vector() {
            let Some(both) = vector::as_gather(pseudo, self.subtarget) else { return false };
            self.packet.operations.extend(both);
        } else {
            let is_outer = pseudo.opcode == op::ENDLOOP1;
            self.packet.ends_loop = Some(if is_outer { LoopEnd::Loop1 } else { LoopEnd::Loop0 });
        }
        true
    }

    /// Appends a `mux`, which has no `.new` form, as two predicated transfers, which have.
    fn push_as_transfers(&mut self, mux: &PacketOp) -> bool {
        if !is_mux(mux.opcode) {
            return false;
        }
        // Both read what the `mux` would have read, so both are forwarded before either is added.
        let mut transfers = [transfer_for(mux, true), transfer_for(mux, false)];
        for transfer in transfers.iter_mut().flatten() {
            let Some(forwarded) = self.forward(transfer) else { return false };
            *transfer = forwarded;
        }
        self.packet.operations.extend(transfers.into_iter().flatten());
        true
    }

    fn writers(&self, units: Units) -> impl Iterator<Item = &PacketOp> {
        self.packet.operations.iter().filter(move |member| member.writes().intersects(units))
    }

    fn only_writer(&self, units: Units) -> Option<&PacketOp> {
        let mut writers = self.writers(units);
        match (writers.next(), writers.next()) {
            (only, None) => only,
            _ => None,
        }
    }

    /// Whether `operation` acts only when the one member that writes the same register does not.
    fn excludes_writers(&self, operation: &PacketOp, writes: Units) -> bool {
        let Some((ours, our_predicate)) = operation.guard() else { return false };
        let Some(writer) = self.only_writer(writes) else { return false };
        let Some((theirs, their_predicate)) = writer.guard() else { return false };
        let are_opposite = our_predicate == their_predicate
            && ours.is_new == theirs.is_new
            && ours.sense != theirs.sense;
        // A member that reads the register as `.new` must have just one producer.
        let reads_as_new = |member: &PacketOp| {
            member.new_field().is_some_and(|at| member.units(at).intersects(writes))
        };
        are_opposite && !self.packet.operations.iter().any(reads_as_new)
    }

    /// The form of `original` that gets the values which this packet makes.
    fn forward(&self, original: &PacketOp) -> Option<PacketOp> {
        let mut operation = *original;
        let fields = original.row().fields();
        for (at, field) in fields.iter().enumerate() {
            let units = original.units(at);
            match field.source {
                _ if !units.intersects(self.writes) => continue,
                FieldSource::Definition(_) => continue,
                FieldSource::Use(_) => {}
                // A tied or a fixed register cannot be exchanged for another.
                FieldSource::Update(_) | FieldSource::Fixed(_) => return None,
            }
            let producer = self.only_writer(units)?;
            if field.format == Format::Predicate {
                // Only the guard, which is the first field, has a `.new` form.
                if at != 0 || producer.row().is_late {
                    return None;
                }
                operation.opcode = operation.row().dot_new?;
            } else if vector::is_current(producer, units) {
                // A `.cur` load hands on its result with no change to the reader.
            } else if let Some(source) = copied_from(producer, field.format, original.values[at]) {
                operation.values[at] = source;
            } else if let Some((base, addend)) = offset_from(producer, units)
                && is_base(original, at)
            {
                let offset = addend.wrapping_add(original.values[at + 1]);
                // Such a load would miss what `allocframe` stores.
                let is_in_record = (-FRAME_RECORD_BYTES..0).contains(&offset);
                if is_in_record && producer.opcode == op::S2_allocframe {
                    return None;
                }
                operation.values[at] = base;
                operation.values[at + 1] = offset;
            } else {
                // What is left is a new-value store. The stored value is its last field.
                let made = producer.new_value();
                let is_result =
                    made == units || (field.format == Format::Vector && made.intersects(units));
                let is_certain =
                    producer.guard().is_none() || producer.guard() == operation.guard();
                let has_stores = self.subtarget.has(Features::NEW_VALUE_STORES);
                if at + 1 != fields.len() || !is_result || !is_certain || !has_stores {
                    return None;
                }
                operation.opcode = operation.row().new_value?;
            }
        }
        // A register that has no field cannot be forwarded.
        let implicit = TABLES.describe(original.opcode).implicit_uses & self.writes;
        if implicit != Units::NONE && implicit.intersects(original.reads()) {
            return None;
        }
        operation.is_encodable().then_some(operation)
    }
}

/// The registers that `operation` could take from its own packet, for judging the critical path.
pub fn forwardable(operation: &PacketOp) -> Units {
    let row = operation.row();
    let mut units = Units::NONE;
    if row.dot_new.is_some() {
        units |= operation.units(0);
    } else if is_mux(operation.opcode) {
        units |= operation.units(1);
    }
    if row.new_value.is_some() {
        units |= operation.units(row.fields().len() - 1);
    }
    units
}

fn is_mux(opcode: Opcode) -> bool {
    matches!(opcode, op::C2_mux | op::C2_muxii | op::C2_muxir | op::C2_muxri)
}

/// The transfer that does the work of `mux` when its predicate equals `sense`. `None` if that would
/// change nothing.
fn transfer_for(mux: &PacketOp, sense: bool) -> Option<PacketOp> {
    let [result, predicate, ..] = mux.values;
    let position = if sense { 2 } else { 3 };
    let source = mux.values[position];
    let is_register = mux.row().fields()[position].format == Format::Word;
    if is_register && source == result {
        return None;
    }
    let opcode = match (is_register, sense) {
        (true, true) => op::A2_tfrt,
        (true, false) => op::A2_tfrf,
        (false, true) => op::C2_cmoveit,
        (false, false) => op::C2_cmoveif,
    };
    let is_extended = mux.is_extended && mux.linked_field() == Some(position);
    let link = if is_extended { mux.link } else { None };
    Some(PacketOp { opcode, values: [predicate, result, source, 0, 0], link, is_extended, ..*mux })
}

/// The register from which `producer` copies into register `number`, in whole.
fn copied_from(producer: &PacketOp, format: Format, number: i32) -> Option<i32> {
    let [result, first, second, ..] = producer.values;
    match (producer.opcode, format) {
        (op::A2_tfr, Format::Word) | (op::V6_vassign, Format::Vector) => Some(first),
        (op::V6_vcombine, Format::Vector) => Some(if number == result { second } else { first }),
        (op::A2_tfrp, Format::Word | Format::Pair) => Some(first + number - result),
        (op::A2_combinew, Format::Word) => Some(if number == result { second } else { first }),
        _ => None,
    }
}

/// The old register and the constant whose sum `producer` writes to `units`.
fn offset_from(producer: &PacketOp, units: Units) -> Option<(i32, i32)> {
    let stack_pointer = registers::info(SP).encoding.into();
    match (producer.opcode, producer.values) {
        (op::A2_addi, [_, base, offset, ..]) if producer.link.is_none() => Some((base, offset)),
        (op::S2_allocframe, _) if units == registers::units(FP) => {
            Some((stack_pointer, -FRAME_RECORD_BYTES))
        }
        (op::S2_allocframe, [size, ..]) if units == registers::units(SP) => {
            Some((stack_pointer, -FRAME_RECORD_BYTES - size))
        }
        _ => None,
    }
}

/// Whether the field is a register to which the next one, a number, is added.
fn is_base(operation: &PacketOp, at: usize) -> bool {
    let row = operation.row();
    let is_number = |field: &OperandField| {
        matches!(field.format, Format::Signed { .. } | Format::Unsigned { .. })
    };
    row.fields().get(at + 1).is_some_and(is_number)
        && operation.link.is_none()
        && (operation.opcode == op::A2_addi || row.has_offset)
}

/// Whether a reader of what `producer` writes can most likely share its packet.
pub fn is_transparent(producer: &PacketOp, reader: &PacketOp) -> bool {
    match producer.opcode {
        op::A2_tfr | op::A2_tfrp | op::V6_vassign => true,
        _ if producer.row().current.is_some() => reader.row().is_vector(),
        op::A2_addi | op::S2_allocframe => {
            (0..2).any(|at| is_base(reader, at) && producer.writes().intersects(reader.units(at)))
        }
        _ => false,
    }
}
