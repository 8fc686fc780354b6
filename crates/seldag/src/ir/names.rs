//! The names of values and blocks, which make printed IR and errors easier to read.

use seldag_ir::Type;

use super::handles::{Block, Global, Value};
use super::module::{Module, Result, TakenNames};

/// Names.
impl Module {
    /// Names a parameter or an instruction. A name that is taken gets a suffix, as in `%sum.1`.
    pub fn set_name(&mut self, named: Value, name: &str) -> Result {
        let Value { function, value } = named;
        if self.body(function).is_constant(value) || self.ty(named) == Type::VOID {
            let message = format!("`{}` cannot have a name", self.text(named));
            return Err(self.error(function, message));
        }
        let name = self.unique_name(function, name)?;
        self.body_mut(function).name_value(value, name);
        Ok(())
    }

    /// The same for a block.
    pub fn set_block_name(&mut self, Block { function, block }: Block, name: &str) -> Result {
        let name = self.unique_name(function, name)?;
        self.body_mut(function).name_block(block, name);
        Ok(())
    }

    pub(super) fn check_name(&self, function: Global, name: &str) -> Result {
        if name.is_empty() || name.contains('\0') {
            return Err(self.error(function, "a name cannot be empty or hold a null byte"));
        }
        Ok(())
    }

    pub(super) fn taken_names(&mut self, function: Global) -> &mut TakenNames {
        let body = self.ir.held_body(function.0).expect("a function that has values has a body");
        let stated = || body.stated_names().map(|name| (name.into(), 1)).collect();
        self.local_names.entry(function).or_insert_with(stated)
    }

    fn unique_name(&mut self, function: Global, wanted: &str) -> Result<Box<[u8]>> {
        self.check_name(function, wanted)?;
        let taken = self.taken_names(function);
        let mut name: Box<[u8]> = wanted.as_bytes().into();
        while taken.contains_key(&name) {
            let suffix = taken.get_mut(wanted.as_bytes()).expect("that was the first to be tried");
            name = format!("{wanted}.{suffix}").into_bytes().into();
            *suffix += 1;
        }
        taken.insert(name.clone(), 1);
        Ok(name)
    }
}
