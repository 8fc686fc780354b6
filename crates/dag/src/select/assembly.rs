//! Selects inline assembly: one `ASSEMBLY` instruction, between copies to and from the registers
//! that it names.

use seldag_machine::{self as machine, Constraint, Operand, PhysicalRegister};

use crate::graph::dag::{Extra, Value};
use crate::graph::fields::{AssemblyOperand, ExtraId};
use crate::graph::opcode::Opcode;
use crate::lowering::hooks::Selector;

impl Selector<'_> {
    pub(super) fn inline_assembly(&self, node: Value, details: ExtraId) {
        let Extra::Assembly { template, results, clobbers, lost, operands } = &*self.extra(details)
        else {
            unreachable!("the node's field is its details")
        };
        let result = |index| Operand::from(self.result_register(node.result(index)));
        let units = |register: PhysicalRegister| self.target.tables().registers[register].units;
        let is_operand = |register| {
            operands.iter().any(|operand| match *operand {
                AssemblyOperand::Physical(named) => units(named).intersects(units(register)),
                _ => false,
            })
        };
        // Only an input that names the same register may share it.
        let overwritten = |register: PhysicalRegister| {
            if is_operand(register) {
                register.into()
            } else {
                constrained(register.into(), Constraint::EarlyClobber)
            }
        };
        let mut definitions = Vec::new();
        for (index, wanted) in results.iter().enumerate() {
            definitions.push(match *wanted {
                AssemblyOperand::Physical(register) => overwritten(register),
                AssemblyOperand::EarlyClobber => {
                    constrained(result(index), Constraint::EarlyClobber)
                }
                _ => result(index),
            });
        }
        definitions.extend(clobbers.iter().map(|&register| overwritten(register)));
        definitions.extend(lost.iter().map(|&register| Operand::from(register)));

        let mut uses = Vec::new();
        for (&value, wanted) in self.operand_list(node)[1..].iter().zip(operands) {
            uses.push(match *wanted {
                AssemblyOperand::Immediate(number) => Operand::Immediate(number),
                AssemblyOperand::Symbol => self.address(value).expect("the operand is an address"),
                AssemblyOperand::Tied(result) => {
                    constrained(self.register(value), Constraint::Tied(result))
                }
                AssemblyOperand::Physical(register) => self.copy_to(register, self.register(value)),
                AssemblyOperand::Base if let Opcode::FrameIndex(slot) = self.opcode(value) => {
                    Operand::Slot(slot)
                }
                AssemblyOperand::Register
                | AssemblyOperand::EarlyClobber
                | AssemblyOperand::Base => self.register(value),
            });
        }
        uses.push(Operand::Immediate(*template as i64));
        self.emit(machine::Opcode::ASSEMBLY, &definitions, &uses);

        for (index, wanted) in results.iter().enumerate() {
            if let AssemblyOperand::Physical(register) = *wanted {
                self.emit(machine::Opcode::COPY, &[result(index)], &[register.into()]);
            }
        }
    }
}

fn constrained(mut operand: Operand, constraint: Constraint) -> Operand {
    if let Operand::Register(register) = &mut operand {
        register.constraint = constraint;
    }
    operand
}
