//! Instruction selection: covers a legal DAG with the target's patterns, and leaves machine code in
//! SSA form.
//!
//! ```text
//! t1 = add p, 8
//! t2 = load t1     =>     %2 = load_word %p, 8
//! ```
//!
//! It runs backwards, so a node is selected only if an instruction has asked for its register.
//! Above, the load's pattern covers `t1` too, so nothing asks for it. Leaves are selected afresh
//! for each user. It is one linear pass, with no search: the first pattern that matches wins, as in
//! maximal munch (Appel, "Modern Compiler Implementation", chapter 9).

mod assembly;
mod emit;
mod freeze;
pub(crate) mod operand;
mod stack_map;
mod watch;

use seldag_base::Lists;
use seldag_machine::{
    self as machine, Block, Function, InstructionData, Operand, Position, Properties,
    VirtualRegister,
};
use seldag_object::Symbol;

use crate::graph::dag::{Dag, Extra, Value};
use crate::graph::fields::{Destination, Extension, ExtraId, PhiId, Source};
use crate::graph::opcode::Opcode;
use crate::log::{Covering, LogPosition, RuleLog};
use crate::lowering::hooks::{Builder, Selector};
use crate::lowering::selection::{Selected, SelectionState};

/// Turns the DAG of `builder` into instructions of its machine function.
pub fn select(builder: &Builder, log: &RuleLog) -> Result<(), String> {
    let dag = builder.dag();
    let selector = Selector { builder, log, state: SelectionState::new(builder, &dag) };
    // Each node becomes about one instruction.
    builder.function().reserve(dag.value_count());
    let mut phis = Phis::default();
    for (block, places) in dag.blocks().rev() {
        for node in dag.nodes(places).rev() {
            if !selector.is_needed(&dag, node) {
                continue;
            }
            match dag.opcode(node) {
                Opcode::Phi(register) => {
                    let result = selector.result_register(node);
                    phis.results.push((register, block, result, dag.origin(node)));
                }
                Opcode::CopyToReg(Destination::Phi(register)) => {
                    let input = selector.register(dag.operand(node, 1));
                    phis.inputs.push((register, [input, Operand::Block(block)]));
                }
                Opcode::InlineAsm(details) => selector.inline_assembly(node, details),
                _ => {
                    let start = log.position();
                    selector.cover(node);
                    if let Some(start) = start {
                        selector.note_covering(node, start);
                    }
                }
            }
            selector.flush(block, node);
        }
    }
    builder.verdict()?;
    selector.settle_watched(&dag);
    phis.insert(builder.phi_count(), &mut builder.function());
    if selector.state.has_freezes.get() {
        freeze::drop_needless(&mut builder.function());
    }
    builder.target.finish_selection(&mut builder.function());
    Ok(())
}

/// Phis are put together last, when every predecessor has been selected.
#[derive(Default)]
struct Phis {
    results: Vec<(PhiId, Block, VirtualRegister, Option<machine::Origin>)>,
    inputs: Vec<(PhiId, [Operand; 2])>,
}

impl Phis {
    fn insert(self, count: usize, function: &mut Function) {
        let inputs = Lists::group(count, &self.inputs);
        for (register, block, result, origin) in self.results {
            let phi = InstructionData::new(
                machine::Opcode::PHI,
                &[result.into()],
                inputs[register].as_flattened(),
            );
            function.insert(Position::Start(block), InstructionData { origin, ..phi });
        }
    }
}

impl Selector<'_> {
    fn is_needed(&self, dag: &Dag, node: Value) -> bool {
        let is_asked_for = |result| self.state.registers.borrow()[result].is_some();
        match dag.opcode(node) {
            Opcode::TokenFactor
            | Opcode::CallSeqStart(_)
            | Opcode::CallSeqEnd
            | Opcode::Unreachable => false,
            Opcode::Phi(register) => self.state.sweep.live_phis.contains(register),
            Opcode::CopyToReg(Destination::Phi(register)) => {
                self.state.sweep.live_phis.contains(register)
            }
            Opcode::Load(access, _) => is_asked_for(node) || self.access(access).is_ordered(),
            Opcode::CopyFromReg(_) | Opcode::Constant(_) => is_asked_for(node),
            _ => dag.any_result(node, |result| {
                if dag.ty(result).is_token() {
                    self.state.sweep.uses[result] > 0
                } else {
                    is_asked_for(result)
                }
            }),
        }
    }

    /// Emits the instructions that define the results of `node`.
    fn cover(&self, node: Value) {
        let Selected { result } = self.matched(node);
        let dag = self.dag();
        let mut results = dag.results(node).filter(|&result| !dag.ty(result).is_token());
        let mut emitted = self.state.emitted.borrow_mut();
        match emitted.last_mut() {
            // Users were selected first, so the last instruction must define the registers they
            // read.
            Some(last) if last.definitions().first() == Some(&result) => {
                for (slot, result) in
                    last.operands[..last.definition_count.into()].iter_mut().zip(results)
                {
                    self.release_register(*slot);
                    *slot = self.result_register(result).into();
                }
            }
            _ if let Some(first) = results.next() => {
                let copy = self.result_register(first).into();
                emitted.push(InstructionData::new(machine::Opcode::COPY, &[copy], &[result]));
            }
            _ => {}
        }
        if let Opcode::Call(lists) | Opcode::TailCall(lists) | Opcode::Return(lists) =
            dag.opcode(node)
            && let Some(last) = emitted.last_mut()
        {
            self.add_convention_registers(last, lists);
        }
    }

    #[cold]
    fn note_covering(&self, node: Value, start: LogPosition) {
        let mut helpers = self.log.fired_since(start);
        let Some(pattern) = helpers.pop() else { return };
        let tables = self.function().tables;
        let emitted = self.state.emitted.borrow();
        let instructions = emitted.iter().map(|data| tables.name(data.opcode)).collect();
        // Copies may follow the instruction that does the work.
        let last = emitted.iter().map(|data| data.opcode).rfind(|opcode| opcode.row().is_some());
        let subject = match (self.opcode(node), last) {
            (Opcode::Instruction(row) | Opcode::Effect(row, _), _) | (_, Some(row)) => {
                tables.name(row)
            }
            (opcode, None) => self.declaration(opcode).name,
        };
        let pattern = pattern.replace('*', subject);
        self.log.note_covering(Covering { node, pattern, helpers, instructions });
    }

    /// Adds to a call or return the registers that the calling convention has it read and write.
    fn add_convention_registers(&self, instruction: &mut InstructionData, lists: ExtraId) {
        let Extra::Registers { uses, definitions } = &*self.extra(lists) else { return };
        let defined = definitions.iter().map(|&register| register.into());
        instruction.operands.insert_many(instruction.definition_count.into(), defined);
        instruction.definition_count += definitions.len() as u16;
        instruction.operands.extend(uses.iter().map(|&register| register.into()));
    }

    /// Forgets a register that nothing names any more, if it is the newest. That halves the tables
    /// of later passes.
    fn release_register(&self, register: Operand) {
        let classes = &mut self.function().classes;
        if let Some(newest) =
            register.virtual_register().filter(|register| register.index() + 1 == classes.len())
        {
            classes.truncate(newest.index());
        }
    }

    /// Emits the first pattern that matches `node`: the target's, or else a generic one.
    fn matched(&self, node: Value) -> Selected {
        if let Some(selected) = self.target.select(self, node) {
            return selected;
        }
        if let Some(selected) = self.select_generic(node) {
            return selected;
        }
        self.refuse(format!(
            "no pattern selects {}; add one to the target's `select`, or have its `action` give \
             `Promote`, `Expand`, `LibCall` or `Custom` (with a case in `lower`) for this \
             operation",
            self.describe(node)
        ));
        self.fire("none", Operand::Immediate(0))
    }

    /// The nodes that mean the same on every target.
    fn select_generic(&self, node: Value) -> Option<Selected> {
        let operand = |position| self.register(self.operand(node, position));
        let (pattern, result) = match self.opcode(node) {
            Opcode::Undef => ("undefined", self.undefined(self.ty(node))),
            Opcode::Freeze => ("freeze", self.frozen(self.ty(node), operand(0))),
            Opcode::CopyFromReg(Source::Physical(register)) => {
                ("copy_from_register", register.into())
            }
            Opcode::CopyToReg(Destination::Physical(register)) => {
                ("copy_to_register", self.copy_to(register, operand(1)))
            }
            Opcode::BuildPair => {
                ("build_pair", self.pair_of(self.ty(node), operand(0), operand(1)))
            }
            Opcode::Extend(Extension::Any) if self.is_half_of(self.operand(node, 0), node) => {
                let low = operand(0);
                let high = self.undefined(self.ty(self.operand(node, 0)));
                ("extend_to_pair", self.pair_of(self.ty(node), low, high))
            }
            Opcode::Label(label) => {
                let address = self.function().address_id(Symbol::Label(label).into());
                ("define_label", self.apply(machine::Opcode::LABEL, &[Operand::Address(address)]))
            }
            _ => return None,
        };
        Some(self.fire(pattern, result))
    }

    /// Moves the instructions for `node` to the front of `block`, and tells those that touch memory
    /// what they touch.
    fn flush(&self, block: Block, node: Value) {
        let access = match self.opcode(node) {
            Opcode::Load(access, _) | Opcode::Store(access) => Some(access),
            Opcode::Effect(_, access) => access,
            _ => None,
        };
        let origin = self.dag().origin(node);
        let mut function = self.function();
        let mut emitted = self.state.emitted.borrow_mut();
        while let Some(mut data) = emitted.pop() {
            let touches_memory = function
                .tables
                .describe(data.opcode)
                .properties
                .intersects(Properties::LOADS | Properties::STORES);
            data.origin = origin;
            if touches_memory && data.access.is_none() {
                data.access = access;
            }
            function.insert(Position::Start(block), data);
        }
    }
}
