//! New blocks, and changes to the instructions that are there.

use seldag_ir::{Body, Type};

use super::calls::extend_unless_stated;
use super::handles::{Block, Global, Use, Value};
use super::module::{Module, Result};
use super::walk::Opcode;

/// Edits.
impl Module {
    /// Adds an empty block at the end of a function. The first is its entry.
    pub fn add_block(&mut self, function: Global) -> Result<Block> {
        if self.held(function).is_some() {
            return Ok(Block { function, block: self.body_mut(function).add_block() });
        }
        self.function_mut(function)?;
        let signature = self.ir.types.signature(self.global_type(function));
        let body = Body::new(signature.parameters);
        // C may call it, and would take a `bool` to be extended.
        let implied = self.implied_extension(signature.result);
        extend_unless_stated(&mut self.function_mut(function)?.result, implied);
        self.ir.set_body(function.0, body);
        Ok(Block { function, block: Body::ENTRY })
    }

    /// Changes one operand of an instruction to another value of the same type.
    pub fn set_operand(&mut self, instruction: Value, position: usize, operand: Value) -> Result {
        let Value { function, value } = instruction;
        let old = match self.operands(instruction).get(position) {
            Some(&old) if self.block_of(instruction).is_some() => old,
            _ => {
                let message = format!("`{}` has no operand {position}", self.text(instruction));
                return Err(self.error(function, message));
            }
        };
        self.check_operand(function, operand, self.ty(old))?;
        self.body_mut(function).operands_mut(value)[position] = operand.value;
        let outcome = self.check_instruction(instruction);
        if outcome.is_err() {
            self.body_mut(function).operands_mut(value)[position] = old.value;
        }
        outcome
    }

    /// Makes every user of `old` use `new`, except `new` itself.
    pub fn replace_uses(&mut self, old: Value, new: Value) -> Result {
        let uses: Vec<_> = self.uses(old).iter().copied().filter(|it| it.user != new).collect();
        self.check_operand(old.function, new, self.ty(old))?;
        self.set_uses(&uses, new);
        for each in &uses {
            if let Err(error) = self.check_instruction(each.user) {
                self.set_uses(&uses, old);
                return Err(error);
            }
        }
        Ok(())
    }

    fn set_uses(&mut self, uses: &[Use], operand: Value) {
        for &Use { user, position } in uses {
            self.body_mut(user.function).operands_mut(user.value)[position] = operand.value;
        }
    }

    /// Gives a phi its value on the edge from `predecessor`.
    pub fn add_incoming(&mut self, phi: Value, predecessor: Block, value: Value) -> Result {
        if self.opcode(phi) != Opcode::Phi {
            return Err(self.error(phi.function, format!("`{}` is not a phi", self.text(phi))));
        }
        self.check_operand(phi.function, value, self.ty(phi))?;
        self.check_block(phi.function, predecessor)?;
        self.body_mut(phi.function).add_incoming(phi.value, predecessor.block, value.value);
        Ok(())
    }

    /// Takes an instruction that nothing uses out of its block.
    pub fn remove(&mut self, instruction: Value) -> Result {
        let (block, position) = self.place_of(instruction)?;
        if let Some(first) = self.uses(instruction).iter().find(|it| it.user != instruction) {
            let message = format!(
                "`{}` is still used by `{}`",
                self.name(instruction),
                self.text(first.user)
            );
            return Err(self.error(instruction.function, message));
        }
        self.body_mut(instruction.function).remove(block.block, position);
        Ok(())
    }

    /// Whether a block ends in a terminator, so that nothing more can be appended to it.
    pub fn has_ended(&self, Block { function, block }: Block) -> bool {
        let body = self.body(function);
        body.instructions(block).last().is_some_and(|&last| body.kind(last).is_terminator())
    }

    pub(super) fn place_of(&self, instruction: Value) -> Result<(Block, usize)> {
        let Value { function, value } = instruction;
        let missing = || {
            self.error(
                function,
                format!("`{}` is not an instruction in a block", self.name(instruction)),
            )
        };
        let (block, position) = self.body(function).place_of(value).ok_or_else(missing)?;
        Ok((Block { function, block }, position))
    }

    /// That `function` may use `operand` where a value of type `expected` is wanted.
    pub(super) fn check_operand(&self, function: Global, operand: Value, expected: Type) -> Result {
        let problem = match self.opcode(operand) {
            _ if operand.function != function => {
                format!("belongs to `@{}`", self.global_name(operand.function))
            }
            _ if self.ty(operand) == Type::VOID => "gives no value".into(),
            _ if self.ty(operand) != expected => self.ir.types.mismatch(self.ty(operand), expected),
            Opcode::Parameter | Opcode::Constant => return Ok(()),
            _ if self.block_of(operand).is_none() => "has been removed".into(),
            _ => return Ok(()),
        };
        Err(self.error(function, format!("`{}` {problem}", self.text(operand))))
    }

    pub(super) fn check_block(&self, function: Global, block: Block) -> Result {
        if block.function == function {
            return Ok(());
        }
        let name = self.block_name(block);
        let home = self.global_name(block.function);
        Err(self.error(function, format!("the block `{name}` belongs to `@{home}`")))
    }

    pub(super) fn check_instruction(&self, Value { function, value }: Value) -> Result {
        self.ir
            .check_instruction(function.0, self.body(function), value)
            .map_err(|message| self.error(function, message))
    }
}
