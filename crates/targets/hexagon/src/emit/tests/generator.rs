//! Makes random allocated functions, with branches, loops, calls and accesses that may overlap.
//!
//! They may assume that r27 points to 64 bytes of state, and r26 eight bytes into those.

use fastrand::Rng;
use seldag_base::{Align, Base, MemRef};
use seldag_machine::{
    Block, Edge, Function, Goal, InstructionData, Opcode, Operand, PhysicalRegister, Position,
};
use seldag_object::Symbol;

use crate::emit::tests::support::random_operation;
use crate::isa::field::FieldSource;
use crate::isa::format::Format;
use crate::isa::kind::OpKind;
use crate::isa::op;
use crate::isa::registers::{self, D0, P0, R0, R1, R6, R26, R27, SP};
use crate::isa::table::{self, TABLES};

/// The registers that the code computes in. They are few, so that it has many dependences.
const WORDS: [i32; 10] = [0, 1, 2, 3, 4, 5, 8, 9, 16, 17];
const FRAME_BYTES: i64 = 16;

const COMMON: [Opcode; 17] = [
    op::A2_add,
    op::A2_addi,
    op::A2_tfr,
    op::A2_tfrsi,
    op::A2_sub,
    op::A2_tfrp,
    op::A2_andir,
    op::A2_combinew,
    op::A2_zxtb,
    op::A2_paddit,
    op::C2_cmoveif,
    op::A2_tfrt,
    op::C2_mux,
    op::C2_muxii,
    op::C2_muxir,
    op::C2_cmpgt,
    op::M2_maci,
];
const COMPARES: [Opcode; 10] = [
    op::C2_cmpeq,
    op::C2_cmpeqi,
    op::C2_cmpgt,
    op::C2_cmpgti,
    op::C2_cmpgtu,
    op::C2_cmpgtui,
    op::C4_cmpneqi,
    op::C4_cmplte,
    op::S2_tstbit_i,
    op::S4_ntstbit_i,
];

struct ProgramGenerator {
    random: Rng,
    function: Function,
    block: Block,
    arithmetic: Vec<Opcode>,
}

impl ProgramGenerator {
    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.random.usize(..items.len())]
    }

    fn push(
        &mut self,
        opcode: Opcode,
        definitions: &[Operand],
        uses: &[Operand],
        access: Option<MemRef>,
    ) {
        let access = access.map(|access| self.function.accesses.push(access));
        let data = InstructionData { access, ..InstructionData::new(opcode, definitions, uses) };
        self.function.insert(Position::End(self.block), data);
    }

    /// Adds an instruction on registers and numbers, and gives its first result.
    fn compute(&mut self, opcode: Opcode) -> Operand {
        let operation = random_operation(&mut self.random, opcode, &WORDS);
        let mut definitions = Vec::new();
        let mut uses = Vec::new();
        for (field, value) in operation.row().fields().iter().zip(operation.values) {
            let operand = match field.format {
                Format::Word => registers::word(value as usize).into(),
                Format::Pair => registers::pair(value as usize / 2).into(),
                Format::Predicate => PhysicalRegister(P0.0 + value as u16).into(),
                Format::Repeat(_) => continue,
                _ => Operand::Immediate(value.into()),
            };
            match field.source {
                FieldSource::Use(_) => uses.push(operand),
                _ => definitions.push(operand),
            }
        }
        for &(definition, tied) in TABLES.describe(opcode).ties {
            uses.insert(tied.into(), definitions[usize::from(definition)]);
        }
        self.push(opcode, &definitions, &uses, None);
        definitions[0]
    }

    fn access(&mut self) {
        let (size, load, store) = self.pick(&[
            (4, op::L2_loadri_io, op::S2_storeri_io),
            (4, op::L2_loadri_io, op::S2_storeri_io),
            (4, op::L2_loadri_io, op::L4_add_memopw_io),
            (1, op::L2_loadrub_io, op::S2_storerb_io),
            (8, op::L2_loadrd_io, op::S2_storerd_io),
        ]);
        let (pointer, base) =
            self.pick(&[(R27, Base::Global(0)), (R26, Base::Unknown), (SP, Base::Private(0))]);
        let offset = self.random.u32(..16 / size) * size;
        let mut access = MemRef::new(base, Some(offset as i32), size, Align::of(size.into()));
        access.is_dereferenceable = self.random.bool();
        let word = self.pick(&WORDS) as usize;
        let data = if size == 8 { registers::pair(word / 2) } else { registers::word(word) }.into();
        let mut pointer = pointer.into();
        let mut offset = Operand::Immediate(offset.into());
        if self.random.u8(..4) == 0 {
            self.push(op::A2_addi, &[R6.into()], &[pointer, offset], None);
            pointer = R6.into();
            offset = Operand::Immediate(0);
        }
        if self.random.bool() {
            self.push(load, &[data], &[pointer, offset], Some(access));
        } else {
            self.push(store, &[], &[pointer, offset, data], Some(access));
        }
    }

    fn straight_code(&mut self, count: usize, may_call: bool) {
        for _ in 0..count {
            match self.random.u8(..20) {
                0 if may_call => {
                    let callee = Operand::Address(
                        self.function.address_id(Symbol::Named("scramble".into()).into()),
                    );
                    self.push(op::J2_call, &[D0.into()], &[callee, R0.into(), R1.into()], None);
                }
                0..=7 => self.access(),
                choice => {
                    let any = self.arithmetic[self.random.usize(..self.arithmetic.len())];
                    let opcode = if choice < 11 { any } else { self.pick(&COMMON) };
                    self.compute(opcode);
                }
            }
        }
    }

    fn edge(&mut self, to: Block) {
        let successors = &mut self.function.blocks[self.block].successors;
        if successors.iter().all(|edge| edge.to != to) {
            successors.push(Edge { to, probability: self.random.f32() });
        }
    }

    fn body(&mut self) {
        let blocks: Vec<_> =
            (0..self.random.usize(3..14)).map(|_| self.function.add_block()).collect();
        self.push(op::S2_allocframe, &[], &[Operand::Immediate(FRAME_BYTES)], None);
        for offset in [0, 8] {
            let slot = MemRef::new(Base::Private(0), Some(offset), 8, Align::of(8));
            self.push(
                op::S2_storerd_io,
                &[],
                &[SP.into(), Operand::Immediate(offset.into()), D0.into()],
                Some(slot),
            );
        }
        let mut is_loop = false;
        for (position, &next) in blocks.iter().enumerate() {
            // A long block puts the branches over it out of their short reach.
            let count = if self.random.u8(..40) == 0 {
                self.random.usize(200..400)
            } else {
                self.random.usize(..6)
            };
            self.straight_code(count, !is_loop);
            let far = self.pick(&blocks[position..]);
            is_loop = self.end_block(is_loop, next, far);
            self.block = next;
        }
        self.straight_code(2, false);
        self.push(op::L4_return, &[], &[D0.into()], None);
    }

    /// Ends the block so that it may go to `next` or to `far`. Returns whether `next` is a hardware
    /// loop.
    fn end_block(&mut self, is_loop: bool, next: Block, far: Block) -> bool {
        let choice = self.random.u8(..10);
        if is_loop {
            self.push(op::ENDLOOP0, &[], &[Operand::Block(self.block)], None);
            self.edge(self.block);
        } else if choice == 0
            && self.function.layout.last() != Some(&next)
            && !self.is_targeted(next)
        {
            self.push(op::J2_loop0i, &[], &[Operand::Block(next), Operand::Immediate(3)], None);
            self.edge(next);
            return true;
        } else if choice > 1 {
            let compare = self.pick(&COMPARES);
            let predicate = self.compute(compare);
            let jump = self.pick(&[op::J2_jumpt, op::J2_jumpf]);
            let between = self.random.usize(..5) / 3;
            self.straight_code(between, false);
            self.push(jump, &[], &[predicate, Operand::Block(far)], None);
            self.edge(far);
        }
        if choice == 9 {
            self.push(op::J2_jump, &[], &[Operand::Block(next)], None);
        }
        self.edge(next);
        false
    }

    fn is_targeted(&self, block: Block) -> bool {
        self.function
            .layout
            .iter()
            .any(|&from| self.function.successors(from).any(|to| to == block))
    }
}

/// Whether it only computes, on v60, from general registers and predicates.
fn is_plain_arithmetic(opcode: Opcode) -> bool {
    let row = table::row(opcode);
    let is_control = |format| matches!(format, Format::Control | Format::ControlPair);
    matches!(row.kind, OpKind::Alu | OpKind::Xtype | OpKind::Multiply | OpKind::Control)
        && !matches!(opcode, op::C4_addipc | op::A4_tlbmatch)
        && !row.fields().iter().any(|field| is_control(field.format))
        && row.version == 60
        && !row.is_by_hand
        && !TABLES.describe(opcode).results.is_empty()
        && !row.condition.is_some_and(|condition| condition.is_new)
}

pub fn random_function(seed: u64, goal: Goal) -> Function {
    let mut function = Function::new(&TABLES, goal);
    let block = function.add_block();
    let arithmetic = table::opcodes().filter(|&opcode| is_plain_arithmetic(opcode)).collect();
    let mut generator =
        ProgramGenerator { random: Rng::with_seed(seed), function, block, arithmetic };
    generator.body();
    generator.function
}
