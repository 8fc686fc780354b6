//! The rows of the table of extensions, and how they are added.

use rustc_hash::FxHashMap;

use crate::isa::features::Features;
use crate::isa::syntax::Operand;

#[derive(Clone, Debug)]
pub struct ExtensionRow {
    pub needs: Features,
    /// With zeros for the operands, but for those that may be left out. Its lowest two bits are
    /// ones, unless it has only 16.
    pub word: u32,
    pub operands: Vec<Operand>,
}

/// The rows of each mnemonic.
pub type Table = FxHashMap<String, Vec<ExtensionRow>>;

/// Adds the rows of one extension.
pub(super) struct Rows<'a> {
    table: &'a mut Table,
    extensions: Features,
    needs: Features,
}

impl<'a> Rows<'a> {
    pub fn of(table: &'a mut Table, extensions: Features) -> Self {
        Self { table, extensions, needs: Features::empty() }
    }

    /// The rows after this need `features`.
    pub fn needing(&mut self, features: Features) -> &mut Self {
        self.needs = features;
        self
    }

    pub fn add(&mut self, mnemonic: &str, word: u32, operands: &[Operand]) {
        let Self { extensions, needs, .. } = *self;
        let row = ExtensionRow { needs: extensions | needs, word, operands: operands.into() };
        self.table.entry(mnemonic.into()).or_default().push(row);
    }

    /// Adds instructions that have the same operands.
    pub fn all(&mut self, operands: &[Operand], words: &[(&str, u32)]) -> &mut Self {
        for &(mnemonic, word) in words {
            self.add(mnemonic, word, operands);
        }
        self
    }
}
