//! The symbols that debug information refers to. `gimli` knows each by its position here.

use gimli::write::{Address, Error, Result};
use rustc_hash::FxHashMap;

use crate::symbol::Symbol;

/// What `gimli` takes for a symbol.
pub(super) enum Operand {
    Address(Symbol),
    /// The distance from one row of a line table to the next.
    LineStep {
        from: Symbol,
        to: Symbol,
    },
}

#[derive(Default)]
pub(super) struct Operands {
    pub all: Vec<Operand>,
    /// The entries of `.debug_addr`, by which a split unit names addresses.
    pub table: Vec<Address>,
    positions: FxHashMap<(Symbol, i64), u64>,
}

impl Operands {
    pub fn add(&mut self, operand: Operand, addend: i64) -> Address {
        self.all.push(operand);
        Address::Symbol { symbol: self.all.len() - 1, addend }
    }

    /// The position of `address` in the table, where it is added if it is new.
    pub fn position(&mut self, address: Address) -> Result<u64> {
        let Address::Symbol { symbol, addend } = address else { return Err(Error::InvalidAddress) };
        let Operand::Address(symbol) = &self.all[symbol] else { return Err(Error::InvalidAddress) };
        let next = self.table.len() as u64;
        let position = *self.positions.entry((symbol.clone(), addend)).or_insert(next);
        if position == next {
            self.table.push(address);
        }
        Ok(position)
    }
}
