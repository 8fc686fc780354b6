//! The stack frames of x86-64.
//!
//! ```text
//! incoming arguments
//! return address
//! rbp                           <- rbp, if it is the frame pointer
//! other saved registers
//! argument registers            in a variadic function
//! slots
//! outgoing arguments            <- rsp
//! ```
//!
//! A function that calls nothing keeps up to 128 bytes of its slots below `rsp`, in the red zone.
//! Over-aligned slots round `rsp` down; if `rsp` also moves in the body, `r15` keeps that value.

use seldag_base::Align;
use seldag_machine::{
    FrameHeader, FrameLayout, FrameNeeds, FrameStep, Function, Instruction, InstructionData,
    MachineTarget, Opcode, Operand, PhysicalRegister, Place, Position, Properties, SavedRegister,
    Units,
};

use crate::isa::condition::ConditionCode;
use crate::isa::memory::Memory;
use crate::isa::registers::{
    CALLEE_SAVED, GENERAL, INTEGER_ARGUMENTS, R11, R15, RAX, RBP, RCX, RDX, RSP, SAVE_AREA_BYTES,
    SAVED_INTEGER_BYTES, VECTOR_ARGUMENT_COUNT, units, units_of, xmm,
};
use crate::isa::table::op::*;
use crate::select::test::Test;

pub const STACK_ALIGN: Align = Align::of(16);
const WORD: i32 = 8;
const RED_ZONE_BYTES: u32 = 128;
/// Not `rbx`, which `cmpxchg16b` and `cpuid` need.
const ALIGNED_BASE: PhysicalRegister = R15;
/// Marks the end of the loop that probes the stack. It carries no argument, and no convention
/// preserves it.
const PROBE_LIMIT: PhysicalRegister = R11;
/// An unwinder writes what a handler should find in these to the places where they are saved.
const EXCEPTION_REGISTERS: Units = units_of(&[RAX, RDX]);

fn has_frame_pointer(function: &Function) -> bool {
    let frame = &function.frame;
    frame.keeps_frame_pointer || frame.has_dynamic_objects || frame.may_realign(STACK_ALIGN)
}

/// The frame pointer and the aligned base, where the function has them.
pub fn base_registers(function: &Function) -> Units {
    let mut bases = Units::NONE;
    if has_frame_pointer(function) {
        bases |= units(RBP);
    }
    if function.frame.has_dynamic_objects && function.frame.may_realign(STACK_ALIGN) {
        bases |= units(ALIGNED_BASE);
    }
    bases
}

pub fn header(function: &Function, needs: &FrameNeeds) -> FrameHeader {
    let frame = &function.frame;
    let registers = &function.tables.registers;
    let mut header = FrameHeader { return_address_bytes: WORD as u32, ..FrameHeader::default() };
    let mut saved = needs.written & (CALLEE_SAVED | frame.also_preserved);
    if has_frame_pointer(function) {
        header.save(registers, GENERAL, units(RBP));
        header.frame_pointer = Some((RBP, -WORD));
        saved = saved & !units(RBP);
    }
    if needs.is_realigned && frame.has_dynamic_objects {
        header.aligned_base = Some(ALIGNED_BASE);
        saved |= units(ALIGNED_BASE);
    }
    if frame.returns_to_handler {
        saved |= EXCEPTION_REGISTERS;
    }
    header.save(registers, GENERAL, saved);
    if frame.first_variadic_register.is_some() {
        header.bytes = (header.bytes | WORD as u32) + SAVE_AREA_BYTES;
    }
    // Inline assembly may push.
    let owns_stack = !needs.has_calls && function.assemblies.is_empty();
    if owns_stack && !frame.forbids_red_zone && !frame.has_dynamic_objects && !needs.is_realigned {
        header.red_zone_bytes = RED_ZONE_BYTES;
    }
    header
}

/// The register and the offset that reach `place` in the body.
pub fn address(function: &Function, layout: &FrameLayout, place: Place) -> (PhysicalRegister, i64) {
    let place = match place {
        Place::VariadicRegisters(offset) => {
            Place::Incoming(offset - i64::from(layout.header.bytes) - i64::from(WORD))
        }
        _ => place,
    };
    let (base, offset) = layout.address(place, &function.frame, RSP);
    // An address from `rsp` takes one byte more.
    let from_frame_pointer = offset - layout.bytes as i64 + i64::from(WORD);
    let has_choice = base == RSP && layout.header.frame_pointer.is_some() && !layout.is_realigned;
    if has_choice && (from_frame_pointer >= -128 || offset > 127) {
        return (RBP, from_frame_pointer);
    }
    (base, offset)
}

/// Code that goes in at one place.
struct Sequence<'a> {
    function: &'a mut Function,
    position: Position,
    layout: &'a FrameLayout,
}

impl Sequence<'_> {
    fn add(&mut self, data: InstructionData, step: Option<FrameStep>) {
        let data = match step {
            Some(step) => self.function.with_frame_step(data, step),
            None => data,
        };
        self.function.insert(self.position, data);
    }

    fn has_frame_pointer(&self) -> bool {
        self.layout.header.frame_pointer.is_some()
    }

    /// The step to `depth` bytes below the entry, unless an unwinder goes by the frame pointer.
    fn step_to(&self, depth: i64) -> Option<FrameStep> {
        (!self.has_frame_pointer()).then_some(FrameStep::cfa(RSP, depth))
    }

    fn pushed_bytes(&self) -> i64 {
        i64::from(WORD) * self.layout.header.saved.len() as i64
    }

    fn push_registers(&mut self) {
        for &SavedRegister { register, offset } in &self.layout.header.saved {
            let is_frame_pointer = self.has_frame_pointer() && register == RBP;
            let depth = -i64::from(offset);
            let step = if is_frame_pointer {
                FrameStep::cfa(RSP, depth)
            } else {
                self.step_to(depth).unwrap_or_default()
            };
            let push = InstructionData::new(PUSH64_R, &[], &[register.into()]);
            self.add(push, Some(step.and_save(units(register))));
            if is_frame_pointer {
                self.add(copy(RBP, RSP), Some(FrameStep::cfa(RBP, depth)));
            }
        }
    }

    /// Lowers `rsp` from the pushed registers to the bottom of the frame.
    fn allocate(&mut self, target: &dyn MachineTarget) {
        let bytes = self.layout.bytes as i64;
        let rest = bytes - self.pushed_bytes();
        let last_step = self.step_to(bytes);
        let Some((step, count)) = self.layout.probes(&self.function.frame, rest as u64) else {
            if rest == WORD.into() {
                // A push takes one byte, and a subtraction four.
                self.add(InstructionData::new(PUSH64_R, &[], &[RAX.into()]), last_step);
            } else if rest > 0 {
                self.add(on_stack_pointer(SUB64_RI, rest), last_step);
            }
            return;
        };
        // While `rsp` walks down, an unwinder counts from the place where it will stop.
        let probed = (step * count) as i64;
        let from_limit = last_step.and(Some(FrameStep::cfa(PROBE_LIMIT, bytes - rest + probed)));
        self.add(sum(PROBE_LIMIT, RSP, -probed), from_limit);
        let body = [
            on_stack_pointer(SUB64_RI, step as i64),
            store(MOV64_MI, Memory::at(RSP, 0), Operand::Immediate(0)),
        ];
        let test = Test::new(CMP64_RR, ConditionCode::NotEqual, [RSP.into(), PROBE_LIMIT.into()]);
        let repeat = |start| test.branch(start);
        self.position = self.function.insert_loop(target, self.position, body, repeat);
        self.add(sum(RSP, PROBE_LIMIT, probed - rest), last_step);
    }

    /// Stores all registers that may hold unnamed arguments. A test of `al` would cost as much.
    fn save_arguments(&mut self, first_integer: u8) {
        let (base, start) = address(self.function, self.layout, Place::VariadicRegisters(0));
        for (register, position) in
            INTEGER_ARGUMENTS.into_iter().zip(0..).skip(first_integer.into())
        {
            self.add(
                store(MOV64_MR, Memory::at(base, start + 8 * position), register.into()),
                None,
            );
        }
        if self.function.frame.forbids_implicit_floats {
            return;
        }
        for number in 0..VECTOR_ARGUMENT_COUNT {
            let offset = start + i64::from(SAVED_INTEGER_BYTES) + 16 * i64::from(number);
            self.add(store(MOVUPS_MX, Memory::at(base, offset), xmm(number).into()), None);
        }
    }
}

fn copy(to: PhysicalRegister, from: PhysicalRegister) -> InstructionData {
    InstructionData::new(MOV64_RR, &[to.into()], &[from.into()])
}

fn sum(to: PhysicalRegister, base: PhysicalRegister, offset: i64) -> InstructionData {
    if offset == 0 {
        return copy(to, base);
    }
    InstructionData::new(LEA64_RM, &[to.into()], &Memory::at(base, offset).operands())
}

fn on_stack_pointer(opcode: Opcode, number: i64) -> InstructionData {
    InstructionData::new(opcode, &[RSP.into()], &[RSP.into(), Operand::Immediate(number)])
}

fn store(opcode: Opcode, memory: Memory, value: Operand) -> InstructionData {
    let [base, displacement, index, mode] = memory.operands();
    InstructionData::new(opcode, &[], &[base, displacement, index, mode, value])
}

pub fn insert_prologue(
    target: &dyn MachineTarget,
    function: &mut Function,
    position: Position,
    layout: &FrameLayout,
) {
    let mut code = Sequence { function, position, layout };
    code.push_registers();
    code.allocate(target);
    if layout.is_realigned {
        code.add(on_stack_pointer(AND64_RI, -(layout.align.bytes() as i64)), None);
    }
    if let Some(base) = layout.header.aligned_base {
        code.add(copy(base, RSP), None);
    }
    if let Some(first) = code.function.frame.first_variadic_register {
        code.save_arguments(first);
    }
}

/// A register that an epilogue before `exit` may change.
fn scratch_at(function: &Function, exit: Instruction) -> Option<PhysicalRegister> {
    let frame = &function.frame;
    let kept = function.units_read(exit) | frame.also_preserved | frame.reserved;
    let leaves = function.has(exit, Properties::RETURN);
    [RCX, RAX].into_iter().find(|&register| leaves && !units(register).intersects(kept))
}

pub fn insert_epilogue(function: &mut Function, exit: Instruction, layout: &FrameLayout) {
    let has_moved = function.frame.has_dynamic_objects || layout.is_realigned;
    // Any other exit has its results in them.
    let skips = function.frame.returns_to_handler && function[exit].opcode != RETURN_TO_HANDLER;
    let skipped = if skips { EXCEPTION_REGISTERS } else { Units::NONE };
    let mut code = Sequence { function, position: Position::Before(exit), layout };
    // A popped register's slot lies in the red zone, where it stays intact.
    let step_to = |code: &Sequence, depth| match depth {
        0 => Some(FrameStep::release(RSP, 0)),
        _ => code.step_to(depth),
    };
    let pushed = code.pushed_bytes();
    let rest = layout.bytes as i64 - pushed;
    if has_moved {
        code.add(sum(RSP, RBP, i64::from(WORD) - pushed), None);
    } else if rest == WORD.into()
        && let Some(scratch) = scratch_at(code.function, exit)
    {
        code.add(InstructionData::new(POP64_R, &[scratch.into()], &[]), step_to(&code, pushed));
    } else if rest > 0 {
        code.add(on_stack_pointer(ADD64_RI, rest), step_to(&code, pushed));
    }
    for &SavedRegister { register, offset } in layout.header.saved.iter().rev() {
        let pop = if units(register).intersects(skipped) {
            on_stack_pointer(ADD64_RI, WORD.into())
        } else {
            InstructionData::new(POP64_R, &[register.into()], &[])
        };
        code.add(pop, step_to(&code, i64::from(-offset - WORD)));
    }
}
