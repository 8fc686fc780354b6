//! The code of many functions as one string, in which equal instructions have equal numbers.
//! Linear.

use rustc_hash::FxHashMap;
use seldag_object::{Address, Symbol};
use smallvec::SmallVec;

use crate::analysis::liveness::Liveness;
use crate::ir::description::{Opcode, Properties};
use crate::ir::function::Function;
use crate::ir::ids::{Block, Instruction};
use crate::ir::instruction::Operand;
use crate::target::outlining::Outlining;

/// An instruction that may be outlined.
#[derive(Clone, Copy)]
pub struct Letter {
    /// A position in the list of functions.
    pub function: usize,
    pub instruction: Instruction,
    pub bytes: u32,
    pub is_call: bool,
    /// The link register holds nothing just before it, and it does not write that.
    pub leaves_link_free: bool,
    /// How many letters from this one on run in a line, with no call but the last.
    pub run: usize,
}

/// An operand, in terms that mean the same in every function.
#[derive(PartialEq, Eq, Hash)]
enum PortableOperand<'a> {
    Plain(Operand),
    Address(&'a Address),
}

type Key<'a> = (Opcode, SmallVec<[PortableOperand<'a>; 3]>);

#[derive(Default)]
pub struct Text {
    pub letters: Vec<Letter>,
    /// The number of each letter.
    pub numbers: Vec<u32>,
}

impl Text {
    pub fn new(functions: &[&mut Function], target: &dyn Outlining) -> Self {
        let mut reader = Reader { target, text: Self::default(), known: FxHashMap::default() };
        for (position, function) in functions.iter().enumerate() {
            let liveness = Liveness::new(function);
            for &block in function.layout.iter() {
                reader.read_block(position, function, &liveness, block);
            }
        }
        reader.text
    }
}

struct Reader<'a> {
    target: &'a dyn Outlining,
    text: Text,
    known: FxHashMap<Key<'a>, u32>,
}

impl<'a> Reader<'a> {
    fn read_block(
        &mut self,
        position: usize,
        function: &'a Function,
        liveness: &Liveness,
        block: Block,
    ) {
        let link = function.tables.registers[self.target.link_register()].units;
        let start = self.text.letters.len();
        let mut live = liveness.live_out(function, block);
        let mut run = 0;
        for instruction in function.instructions_backwards(block) {
            live = liveness.before(function, instruction, live);
            let Some((key, bytes)) = self.key_and_bytes(function, instruction) else {
                run = 0;
                continue;
            };
            let is_call = function.has(instruction, Properties::CALL);
            run = if is_call { 1 } else { run + 1 };
            let leaves_link_free = !link.intersects(live | function.units_written(instruction));
            let next = self.known.len() as u32;
            self.text.numbers.push(*self.known.entry(key).or_insert(next));
            self.text.letters.push(Letter {
                function: position,
                instruction,
                bytes,
                is_call,
                leaves_link_free,
                run,
            });
        }
        self.text.letters[start..].reverse();
        self.text.numbers[start..].reverse();
    }

    /// `None` for an instruction that must stay where it is.
    fn key_and_bytes(
        &self,
        function: &'a Function,
        instruction: Instruction,
    ) -> Option<(Key<'a>, u32)> {
        let data = &function[instruction];
        let reserved = function.tables.registers.reserved | function.frame.reserved;
        let ties_it_down = Properties::BRANCH | Properties::RETURN | Properties::SIDE_EFFECTS;
        // An unwinder is told of no change to the frame within outlined code.
        if data.opcode.row().is_none()
            || data.frame_step.is_some()
            || function.has(instruction, ties_it_down)
            || function.units_of(data.definitions()).intersects(reserved)
        {
            return None;
        }
        let mut operands = SmallVec::new();
        for &operand in &data.operands {
            operands.push(match operand {
                Operand::Register(_) | Operand::Immediate(_) => {
                    PortableOperand::Plain(operand.untied())
                }
                Operand::Address(id) if is_known_to_module(&function.addresses[id]) => {
                    PortableOperand::Address(&function.addresses[id])
                }
                _ => return None,
            });
        }
        Some(((data.opcode, operands), self.target.bytes(data)?))
    }
}

fn is_known_to_module(address: &Address) -> bool {
    matches!(address.symbol, Symbol::Global(_) | Symbol::Named(_))
}
