//! RISC-V's stack frames.
//!
//! ```text
//! incoming arguments
//! unnamed argument registers    in a variadic function
//!                               <- s0, if it is the frame pointer
//! ra, s0, other saved registers
//! scalable slots                for vector registers
//! slots
//! outgoing arguments            <- sp
//! ```
//!
//! A [group](super::save_groups) may save the first of those registers, in an order of its own.
//! Over-aligned slots round `sp` down; if `sp` also moves in the body, `s1` keeps that value. A
//! frame that twelve bits may not span saves `ra`, which then forms the long offsets. The shadow
//! call stack grows upwards from `gp`.

use seldag_base::{Align, Base, MemRef};
use seldag_machine::{
    FrameHeader, FrameLayout, FrameNeeds, FrameStep, Function, Instruction, InstructionData,
    MachineTarget, Opcode, Operand, PhysicalRegister, Place, Position, Properties, SavedRegister,
    SlotKind, Units,
};

use super::save_groups::{SaveGroup, SaveMethod};
use crate::isa::aliases::FLOAT_STATUS;
use crate::isa::field::{is_short, low_part};
use crate::isa::registers::{
    self, ALL_FLOATS, FIRST_ARGUMENT, FP, GP, INTEGER, RA, S1, SAVED_FLOATS, SP, T1, T2, T6, units,
};
use crate::isa::subtarget::{Features, Subtarget};
use crate::isa::table::memory_opcodes;
use crate::isa::table::op::*;
use crate::isa::vector::{registers as vector_registers, table as vector_table};
use crate::passes::vector;

const ALIGNED_BASE: PhysicalRegister = S1;
const ZERO: Operand = Operand::Immediate(0);
const SCRATCH: PhysicalRegister = RA;
/// Marks the end of the loop that probes the stack. It carries no argument, and no convention
/// preserves it.
const PROBE_LIMIT: PhysicalRegister = T1;
/// The most bytes that rounding adds to the slots and the outgoing arguments.
const MAX_PADDING: u64 = 32;
/// The most bytes that a header has beyond the registers which it must save: padding, `ra`, `fcsr`,
/// and those that a group takes along.
const MAX_HEADER_GROWTH: u64 = 128;
/// How many instructions back a long offset is sought for reuse.
const SCRATCH_REACH: usize = 32;
/// How many words above `sp` a compressed load or store reaches.
const COMPRESSED_WORDS: i64 = 64;
/// From this many instructions on, a function keeps a register free for jumps of more than a
/// mebibyte.
const HUGE_FUNCTION: usize = 1 << 14;

/// A bound on the distance from `sp` to any slot, not counting the header.
fn greatest_offset(function: &Function) -> u64 {
    let mut below = u64::from(function.frame.outgoing_bytes) + MAX_PADDING;
    let mut above = 0;
    for slot in function.frame.slots.iter() {
        match slot.kind {
            SlotKind::Incoming(offset) => above = above.max(u64::from(offset) + slot.size),
            _ => below = below.saturating_add(slot.size).saturating_add(slot.align.bytes() - 1),
        }
    }
    below.saturating_add(above)
}

fn saved_units(header: &FrameHeader) -> Units {
    header.saved.iter().fold(Units::NONE, |all, saved| all | units(saved.register))
}

/// An interrupt handler that may compute with floats must not change the flags of the code that it
/// has interrupted. It keeps `fcsr` in the lowest word of its header.
fn saves_float_status(function: &Function, saved: Units) -> bool {
    function.frame.interrupt_kind.is_some() && saved.intersects(ALL_FLOATS)
}

fn immediate(
    opcode: Opcode,
    to: PhysicalRegister,
    from: PhysicalRegister,
    number: i64,
) -> InstructionData {
    InstructionData::new(opcode, &[to.into()], &[from.into(), Operand::Immediate(number)])
}

/// Reads `fcsr` into the scratch register, with the instruction `opcode` and its `source`.
fn access_float_status(opcode: Opcode, source: Operand) -> InstructionData {
    let number = Operand::Immediate(FLOAT_STATUS.into());
    InstructionData::new(opcode, &[SCRATCH.into()], &[number, source])
}

/// Sets `to` to `base + offset`, by way of `scratch`.
fn add_long(
    to: PhysicalRegister,
    base: PhysicalRegister,
    offset: i64,
    scratch: PhysicalRegister,
) -> [InstructionData; 2] {
    [
        InstructionData::new(LI, &[scratch.into()], &[Operand::Immediate(offset)]),
        InstructionData::new(ADD, &[to.into()], &[base.into(), scratch.into()]),
    ]
}

fn is_opaque(function: &Function, instruction: Instruction) -> bool {
    function.has(instruction, Properties::SIDE_EFFECTS | Properties::CALL)
}

/// Whether `steps` ran shortly before `user`, and the sum that they made from `base` still stands.
fn is_in_scratch(
    function: &Function,
    user: Instruction,
    base: PhysicalRegister,
    steps: &[InstructionData; 2],
) -> bool {
    let earlier = std::iter::successors(function.previous(user), |&at| function.previous(at));
    let mut last_steps = earlier.take(SCRATCH_REACH).skip_while(|&at| {
        // A slot that is still to be replaced may yet need the scratch register.
        let has_slot =
            function[at].operands.iter().any(|operand| matches!(operand, Operand::Slot(_)));
        !has_slot
            && !is_opaque(function, at)
            && !function.units_written(at).intersects(units(SCRATCH) | units(base))
    });
    let is_step = |at: Instruction, step: &InstructionData| {
        function[at].opcode == step.opcode && function[at].operands == step.operands
    };
    steps.iter().rev().all(|step| last_steps.next().is_some_and(|at| is_step(at, step)))
}

/// Sets `to` to `sp + bytes`. The last instruction is the one that writes `to`.
fn from_stack_pointer(
    to: PhysicalRegister,
    bytes: i64,
    scratch: PhysicalRegister,
) -> Vec<InstructionData> {
    match bytes {
        0 if to == SP => Vec::new(),
        _ if is_short(bytes) => vec![immediate(ADDI, to, SP, bytes)],
        _ => add_long(to, SP, bytes, scratch).into(),
    }
}

/// Inserts `code`, of which the last instruction takes `step`.
fn insert(
    function: &mut Function,
    position: Position,
    mut code: Vec<InstructionData>,
    step: Option<FrameStep>,
) {
    if let Some(step) = step
        && let Some(last) = code.pop()
    {
        code.push(function.with_frame_step(last, step));
    }
    function.insert_all(position, code);
}

/// Only a function that saves its return address puts it within reach of an overflow.
fn uses_shadow_call_stack(function: &Function, layout: &FrameLayout) -> bool {
    function.frame.has_shadow_call_stack
        && layout.header.saved.iter().any(|saved| saved.register == RA)
}

fn realign(function: &mut Function, position: Position, layout: &FrameLayout) {
    let mask = -(layout.align.bytes() as i64);
    if is_short(mask) {
        function.insert(position, immediate(ANDI, SP, SP, mask));
    } else {
        let bits = layout.align.log2().into();
        function.insert_all(
            position,
            [immediate(SRLI, SCRATCH, SP, bits), immediate(SLLI, SP, SCRATCH, bits)],
        );
    }
}

/// Makes `instruction` reach `base + offset + vscale * scaled` by the two operands from `operand`
/// on.
fn reach_scaled(
    function: &mut Function,
    instruction: Instruction,
    operand: usize,
    (mut base, mut offset): (PhysicalRegister, i64),
    scaled: u64,
) {
    let mut code = Vec::new();
    if scaled > 0 {
        code = vector::frame::scaled_size(scaled);
        code.push(InstructionData::new(ADD, &[SCRATCH.into()], &[SCRATCH.into(), base.into()]));
        base = SCRATCH;
    }
    // An access of vector registers has no offset.
    let takes_offset = !vector_table::is_vector(function[instruction].opcode);
    if !is_short(offset) {
        code.extend(add_long(SCRATCH, base, offset, T6));
        (base, offset) = (SCRATCH, 0);
    } else if offset != 0 && !takes_offset {
        code.push(immediate(ADDI, SCRATCH, base, offset));
        (base, offset) = (SCRATCH, 0);
    }
    function.insert_all(Position::Before(instruction), code);
    function[instruction].operands[operand..operand + 2]
        .copy_from_slice(&[base.into(), Operand::Immediate(offset)]);
}

/// The steps in which a prologue saves registers. An epilogue takes them backwards.
#[derive(Clone, Copy)]
struct SavePlan {
    group: Option<SaveGroup>,
    /// How far `sp` is down after the group is saved.
    group_depth: i64,
    /// The registers that are stored one by one,
    singles: Units,
    /// while `sp` is this far down.
    depth: i64,
}

/// Builds the frames of one subtarget.
pub struct Frames {
    pub subtarget: Subtarget,
}

impl Frames {
    /// The register that the emitter may use for a far jump, if the function can be that long.
    pub fn register_for_far_jumps(&self, function: &Function) -> Units {
        let may_be_huge = function.instruction_count() >= HUGE_FUNCTION
            || !function.assemblies.is_empty()
            || !function.frame.stack_maps.sites.is_empty();
        if !may_be_huge || function.layout.len() <= 1 {
            return Units::NONE;
        }
        units(if self.subtarget.has(Features::E) { T2 } else { T6 })
    }

    fn may_be_scalable(&self, function: &Function) -> bool {
        self.subtarget.has_vector_unit() && vector::frame::may_be_scalable(function)
    }

    /// The register that helps to form the address of a scalable slot, if there may be one.
    pub fn register_for_scaling(&self, function: &Function) -> Units {
        if self.may_be_scalable(function) { units(T6) } else { Units::NONE }
    }

    fn may_realign(&self, function: &Function) -> bool {
        function.frame.may_realign(self.subtarget.stack_alignment())
    }

    fn has_frame_pointer(&self, function: &Function) -> bool {
        function.frame.keeps_frame_pointer
            || function.frame.has_dynamic_objects
            || self.may_realign(function)
            || (function.frame.probe_interval.is_some() && self.may_be_scalable(function))
    }

    /// The frame pointer and the aligned base, where the function has them.
    pub fn base_registers(&self, function: &Function) -> Units {
        let mut bases = Units::NONE;
        if self.has_frame_pointer(function) {
            bases |= units(FP);
        }
        if function.frame.has_dynamic_objects
            && (self.may_realign(function) || self.may_be_scalable(function))
        {
            bases |= units(ALIGNED_BASE);
        }
        bases
    }

    /// The size of a register as the frame saves it.
    fn saved_bytes(&self, function: &Function, register: PhysicalRegister) -> u32 {
        if registers::class(register) == INTEGER {
            self.subtarget.word().bytes()
        } else if function.frame.also_preserved.intersects(units(register)) {
            self.subtarget.float_bytes()
        } else {
            self.subtarget.float_argument_bytes
        }
    }

    /// The bytes of the argument registers that a variadic function saves.
    fn variadic_bytes(&self, function: &Function) -> i64 {
        let all = self.subtarget.argument_count();
        let count = function.frame.first_variadic_register.map_or(0, |first| all - first);
        i64::from(count) * i64::from(self.subtarget.word().bytes())
    }

    /// The registers that the prologue must save.
    fn registers_to_save(&self, function: &Function, needs: &FrameNeeds) -> Units {
        let frame = &function.frame;
        let floats =
            if self.subtarget.float_argument_bytes > 0 { SAVED_FLOATS } else { Units::NONE };
        let preserved = function.tables.registers.callee_saved | floats | frame.also_preserved;
        let preserved =
            (preserved | units(RA)) & !(self.subtarget.reserved() | vector_registers::ALL);
        let mut written = needs.written | self.register_for_far_jumps(function);
        if needs.scalable_bytes > 0 {
            written |= units(SCRATCH) | units(T6);
        }
        // A callee may keep only the low half of a saved float, and an interrupt needs all of it.
        let loses_halves = frame.interrupt_kind.is_some()
            && needs.has_calls
            && self.subtarget.float_bytes() > self.subtarget.float_argument_bytes;
        if frame.saves_all_registers || loses_halves {
            written |= floats;
        }
        let mut saved = written & preserved | self.base_registers(function);

        let header_bytes = self.variadic_bytes(function) as u64 + 8 * saved.iter().count() as u64;
        let span = greatest_offset(function).saturating_add(header_bytes + MAX_HEADER_GROWTH);
        let is_far = span >= frame.probe_interval.map_or(2048, u64::from);
        // Where the stack is probed, saving `ra` is the first probe.
        if is_far || self.has_frame_pointer(function) || saves_float_status(function, saved) {
            saved |= units(RA);
        }
        if is_far && frame.probe_interval.is_some() {
            saved |= units(PROBE_LIMIT) & preserved;
        }
        saved
    }

    pub(crate) fn header(&self, function: &Function, needs: &FrameNeeds) -> FrameHeader {
        let alignment = self.subtarget.stack_alignment();
        let mut header = FrameHeader { scratch: Some(SCRATCH), ..FrameHeader::default() };
        let mut depth = alignment.round_up(self.variadic_bytes(function) as u64);
        if self.has_frame_pointer(function) {
            header.frame_pointer = Some((FP, -(depth as i32)));
        }
        if (needs.is_realigned || needs.scalable_bytes > 0) && function.frame.has_dynamic_objects {
            header.aligned_base = Some(ALIGNED_BASE);
        }
        let mut saved = self.registers_to_save(function, needs);
        let mut place = |register, depth: &mut u64| {
            let bytes = u64::from(self.saved_bytes(function, register));
            *depth = (*depth + bytes).next_multiple_of(bytes);
            header.saved.push(SavedRegister { register, offset: -(*depth as i32) });
        };
        let group = SaveGroup::choose(self.subtarget, function, saved);
        let group_bytes = group.map_or(0, |group| group.bytes() as u64);
        let calls_routine = group.is_some_and(|group| group.method == SaveMethod::Routine);
        if let Some(group) = group {
            for register in group.registers() {
                place(register, &mut depth);
            }
            saved = saved & !group.units();
        }
        // A routine fills its padding with further registers.
        if calls_routine {
            depth = group_bytes;
        }
        for unit in saved.iter() {
            place(PhysicalRegister(unit as u16), &mut depth);
        }
        if saves_float_status(function, saved) {
            depth += 4;
        }
        header.bytes = alignment.round_up(depth.max(group_bytes)) as u32;
        header.is_only_for_entry = calls_routine;
        header
    }

    /// The register and offset that reach `place` in the body.
    pub(crate) fn address(
        &self,
        function: &Function,
        layout: &FrameLayout,
        place: Place,
    ) -> (PhysicalRegister, i64) {
        let is_dynamic = function.frame.has_dynamic_objects;
        let is_realigned = layout.is_realigned;
        let from_entry = |offset: i64| match layout.header.frame_pointer {
            Some((pointer, start)) if is_dynamic || is_realigned || layout.scalable_bytes > 0 => {
                (pointer, offset - i64::from(start))
            }
            _ => (SP, offset + layout.bytes as i64),
        };
        match place {
            Place::Local(offset) if layout.header.aligned_base.is_some() => (ALIGNED_BASE, offset),
            Place::Local(offset) if is_dynamic => from_entry(offset - layout.bytes as i64),
            Place::Local(offset) => (SP, offset),
            Place::Incoming(offset) => from_entry(offset),
            Place::VariadicRegisters(offset) => from_entry(offset - self.variadic_bytes(function)),
        }
    }

    /// How far `sp` is down while registers are saved. A second step pays where it lets many saves
    /// be compressed.
    fn first_step(&self, function: &Function, layout: &FrameLayout) -> i64 {
        if layout.probes(&function.frame, layout.bytes).is_some() {
            return layout.header.bytes.into();
        }
        let bytes = layout.bytes as i64;
        let is_near = bytes <= COMPRESSED_WORDS * i64::from(self.subtarget.word().bytes());
        if is_near || (is_short(bytes) && layout.header.saved.len() <= 2) {
            bytes
        } else {
            layout.header.bytes.into()
        }
    }

    /// How the prologue saves the registers of its header.
    fn plan(&self, function: &Function, layout: &FrameLayout) -> SavePlan {
        let saved = saved_units(&layout.header);
        let depth = self.first_step(function, layout);
        let Some(group) = SaveGroup::choose(self.subtarget, function, saved) else {
            return SavePlan { group: None, group_depth: 0, singles: saved, depth };
        };
        let is_probed = layout.probes(&function.frame, layout.bytes).is_some();
        let group_depth = group.bytes_within(if is_probed { depth } else { layout.bytes as i64 });
        let singles = saved & !group.units();
        let depth = if singles == Units::NONE { group_depth } else { depth.max(group_depth) };
        SavePlan { group: Some(group), group_depth, singles, depth }
    }

    /// Stores or loads a register at its place, while `sp` is `depth` down.
    fn transfer(
        &self,
        function: &mut Function,
        saved: SavedRegister,
        depth: i64,
        is_store: bool,
    ) -> InstructionData {
        let bytes = self.saved_bytes(function, saved.register);
        let [load, store] = memory_opcodes(registers::class(saved.register), bytes);
        let operands =
            [saved.register.into(), SP.into(), Operand::Immediate(depth + i64::from(saved.offset))];
        let area = Base::Private(function.frame.slots.len() as u32);
        let access = function.accesses.push(MemRef::new(
            area,
            Some(saved.offset),
            bytes,
            Align::of(bytes.into()),
        ));
        let data = if is_store {
            InstructionData::new(store, &[], &operands)
        } else {
            InstructionData::new(load, &operands[..1], &operands[1..])
        };
        InstructionData { access: Some(access), ..data }
    }

    pub(crate) fn prologue(
        &self,
        target: &dyn MachineTarget,
        function: &mut Function,
        mut position: Position,
        layout: &FrameLayout,
    ) {
        if uses_shadow_call_stack(function, layout) {
            self.push_return_address(function, position);
        }
        let plan = self.plan(function, layout);
        let first = plan.depth;
        if let Some(group) = plan.group {
            group.save(function, position, plan.group_depth);
        }
        let code = from_stack_pointer(SP, plan.group_depth - first, SCRATCH);
        insert(function, position, code, Some(FrameStep::cfa(SP, first)));
        self.save_registers(function, position, layout, plan);
        if let Some((pointer, offset)) = layout.header.frame_pointer {
            let code = from_stack_pointer(pointer, first + i64::from(offset), SCRATCH);
            insert(function, position, code, Some(FrameStep::cfa(pointer, (-offset).into())));
        }
        position = self.allocate_rest(target, function, position, layout, first);
        if layout.scalable_bytes > 0 {
            position = self.allocate_scalable(target, function, position, layout);
        }
        if layout.is_realigned {
            realign(function, position, layout);
        }
        if let Some(base) = layout.header.aligned_base {
            function.insert(position, immediate(ADDI, base, SP, 0));
        }
    }

    /// The pointer moves first, so that a signal's handler cannot overwrite the entry.
    fn push_return_address(&self, function: &mut Function, position: Position) {
        let word = self.subtarget.word().bytes();
        let [_, store] = memory_opcodes(INTEGER, word);
        let step = FrameStep::shadow_stack(GP, word as i8);
        insert(function, position, vec![immediate(ADDI, GP, GP, word.into())], Some(step));
        let operands = [RA.into(), GP.into(), Operand::Immediate(-i64::from(word))];
        function.insert(position, InstructionData::new(store, &[], &operands));
    }

    fn pop_return_address(&self, function: &mut Function, position: Position) {
        let word = self.subtarget.word().bytes();
        let [load, _] = memory_opcodes(INTEGER, word);
        let code = vec![
            immediate(load, RA, GP, -i64::from(word)),
            immediate(ADDI, GP, GP, -i64::from(word)),
        ];
        insert(function, position, code, Some(FrameStep::shadow_stack(GP, 0)));
    }

    /// Stores the caller's registers that no group has saved, and the unnamed arguments.
    fn save_registers(
        &self,
        function: &mut Function,
        position: Position,
        layout: &FrameLayout,
        SavePlan { singles, depth, .. }: SavePlan,
    ) {
        let mut code = Vec::new();
        for &saved in &layout.header.saved {
            if singles.intersects(units(saved.register)) {
                code.push(self.transfer(function, saved, depth, true));
            }
        }
        // None of them changes before the last is stored, so one step serves for all.
        insert(function, position, code, Some(FrameStep::save(singles)));
        if saves_float_status(function, singles) {
            let place = Operand::Immediate(depth - i64::from(layout.header.bytes));
            let store = InstructionData::new(SW, &[], &[SCRATCH.into(), SP.into(), place]);
            function.insert_all(position, [access_float_status(CSRRS, ZERO), store]);
        }
        let count = self.subtarget.argument_count();
        for index in function.frame.first_variadic_register.unwrap_or(count)..count {
            let register = registers::x(FIRST_ARGUMENT + index);
            let offset = -i32::from(count - index) * self.subtarget.word().bytes() as i32;
            let store = self.transfer(function, SavedRegister { register, offset }, depth, true);
            function.insert(position, store);
        }
    }

    /// Lowers `sp` from `depth` to the bottom of the frame, and gives the position after that.
    fn allocate_rest(
        &self,
        target: &dyn MachineTarget,
        function: &mut Function,
        position: Position,
        layout: &FrameLayout,
        depth: i64,
    ) -> Position {
        let bytes = layout.bytes as i64;
        let without_frame_pointer = |step| layout.header.frame_pointer.is_none().then_some(step);
        let last_step = without_frame_pointer(FrameStep::cfa(SP, bytes));
        let Some((step, count)) = layout.probes(&function.frame, (bytes - depth) as u64) else {
            insert(function, position, from_stack_pointer(SP, depth - bytes, SCRATCH), last_step);
            return position;
        };
        // While `sp` walks down, an unwinder counts from the place where it will stop.
        let probed = (step * count) as i64;
        let limit = from_stack_pointer(PROBE_LIMIT, -probed, PROBE_LIMIT);
        insert(
            function,
            position,
            limit,
            without_frame_pointer(FrameStep::cfa(PROBE_LIMIT, depth + probed)),
        );
        let [_, store] = memory_opcodes(INTEGER, self.subtarget.word().bytes());
        let body = [
            immediate(ADDI, SP, SP, -(step as i64)),
            InstructionData::new(store, &[], &[ZERO, SP.into(), ZERO]),
        ];
        let repeat = |start| {
            InstructionData::new(BNE, &[], &[SP.into(), PROBE_LIMIT.into(), Operand::Block(start)])
        };
        let position = function.insert_loop(target, position, body, repeat);
        let rest = depth + probed - bytes;
        let code = if rest == 0 {
            vec![immediate(ADDI, SP, PROBE_LIMIT, 0)]
        } else {
            from_stack_pointer(SP, rest, SCRATCH)
        };
        insert(function, position, code, last_step);
        position
    }

    /// Lowers `sp` past the scalable slots, and gives the position after that.
    fn allocate_scalable(
        &self,
        target: &dyn MachineTarget,
        function: &mut Function,
        position: Position,
        layout: &FrameLayout,
    ) -> Position {
        let mut code = vector::frame::scaled_size(layout.scalable_bytes);
        let lowered = |to: PhysicalRegister| {
            InstructionData::new(SUB, &[to.into()], &[SP.into(), SCRATCH.into()])
        };
        let Some(interval) = function.frame.probe_interval else {
            code.push(lowered(SP));
            let count = u16::try_from(layout.scalable_bytes / u64::from(vector_registers::BYTES))
                .expect("translation limits scalable objects");
            let step = FrameStep::cfa(SP, layout.bytes as i64)
                .and_scaled(vector_registers::DWARF_VLENB, count);
            insert(function, position, code, layout.header.frame_pointer.is_none().then_some(step));
            return position;
        };
        // The last probe may lie a little below the frame, and the first makes up for a rest above.
        code.push(lowered(SCRATCH));
        function.insert_all(position, code);
        let [_, store] = memory_opcodes(INTEGER, self.subtarget.word().bytes());
        let body = [
            immediate(ADDI, SP, SP, -i64::from(interval)),
            InstructionData::new(store, &[], &[ZERO, SP.into(), ZERO]),
        ];
        let repeat = |start| {
            InstructionData::new(BLTU, &[], &[SCRATCH.into(), SP.into(), Operand::Block(start)])
        };
        let position = function.insert_loop(target, position, body, repeat);
        function.insert(position, immediate(ADDI, SP, SCRATCH, 0));
        position
    }

    pub(crate) fn epilogue(
        &self,
        function: &mut Function,
        exit: Instruction,
        layout: &FrameLayout,
    ) {
        let position = Position::Before(exit);
        let is_plain_return = function[exit].opcode == RET;
        let mut plan = self.plan(function, layout);
        // A routine cannot restore the registers and then go anywhere but to the caller.
        if !is_plain_return && plan.group.is_some_and(|group| group.method == SaveMethod::Routine) {
            plan = SavePlan { group: None, singles: saved_units(&layout.header), ..plan };
        }
        let first = plan.depth;
        let from_sp = Some(FrameStep::cfa(SP, first));
        let code = match layout.header.frame_pointer {
            Some((pointer, offset))
                if function.frame.has_dynamic_objects
                    || layout.is_realigned
                    || layout.scalable_bytes > 0 =>
            {
                vec![immediate(ADDI, SP, pointer, -first - i64::from(offset))]
            }
            _ => {
                if layout.scalable_bytes > 0 {
                    let mut code = vector::frame::scaled_size(layout.scalable_bytes);
                    code.push(InstructionData::new(
                        ADD,
                        &[SP.into()],
                        &[SP.into(), SCRATCH.into()],
                    ));
                    insert(function, position, code, Some(FrameStep::cfa(SP, layout.bytes as i64)));
                }
                from_stack_pointer(SP, layout.bytes as i64 - first, SCRATCH)
            }
        };
        insert(function, position, code, from_sp);
        self.restore_registers(function, position, layout, plan);

        let has_shadow = uses_shadow_call_stack(function, layout);
        if let Some(group) = plan.group {
            let code = from_stack_pointer(SP, first - plan.group_depth, SCRATCH);
            let step = FrameStep::release(SP, plan.group_depth).and_save(group.units());
            insert(function, position, code, Some(step));
            if is_plain_return && !has_shadow {
                return group.restore_and_return(function, exit, plan.group_depth);
            }
            group.pop(function, position, plan.group_depth);
        } else {
            let code = from_stack_pointer(SP, first, SCRATCH);
            insert(function, position, code, Some(FrameStep::release(SP, 0)));
        }
        if has_shadow {
            self.pop_return_address(function, position);
        }
    }

    /// Loads the registers that no group restores.
    fn restore_registers(
        &self,
        function: &mut Function,
        position: Position,
        layout: &FrameLayout,
        SavePlan { singles, depth, .. }: SavePlan,
    ) {
        if saves_float_status(function, singles) {
            let load = immediate(LW, SCRATCH, SP, depth - i64::from(layout.header.bytes));
            function.insert_all(position, [load, access_float_status(CSRRW, SCRATCH.into())]);
        }
        for &saved in &layout.header.saved {
            if singles.intersects(units(saved.register)) {
                let load = self.transfer(function, saved, depth, false);
                let step = (saved.register == FP).then_some(FrameStep::cfa(SP, depth));
                insert(function, position, vec![load], step);
            }
        }
    }

    pub(crate) fn replace_scalable_slot(
        &self,
        function: &mut Function,
        instruction: Instruction,
        operand: usize,
        start: u64,
        layout: &FrameLayout,
    ) {
        let offset = function[instruction].operands[operand + 1]
            .immediate()
            .expect("an offset follows a slot");
        let place =
            self.address(function, layout, Place::Local(layout.bytes_below_header() + offset));
        reach_scaled(function, instruction, operand, place, start);
    }

    pub(crate) fn replace_slot(
        &self,
        function: &mut Function,
        instruction: Instruction,
        operand: usize,
        place: Place,
        layout: &FrameLayout,
    ) {
        let (mut base, mut offset) = self.address(function, layout, place);
        if layout.scalable_bytes > 0 && base == SP && !matches!(place, Place::Local(_)) {
            return reach_scaled(
                function,
                instruction,
                operand,
                (base, offset),
                layout.scalable_bytes,
            );
        }
        // A stack map's record has room for any offset.
        if !is_short(offset) && !is_opaque(function, instruction) {
            let steps = add_long(SCRATCH, base, offset - low_part(offset), SCRATCH);
            if !is_in_scratch(function, instruction, base, &steps) {
                for step in steps {
                    function.insert(Position::Before(instruction), step);
                }
            }
            base = SCRATCH;
            offset = low_part(offset);
        }
        function[instruction].operands[operand..operand + 2]
            .copy_from_slice(&[base.into(), Operand::Immediate(offset)]);
    }
}
