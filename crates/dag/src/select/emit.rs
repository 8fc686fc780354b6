//! What the right side of a pattern can do: ask for a value's register, and emit instructions.

use seldag_base::{Align, Base, MemRef};
use seldag_machine::{
    self as machine, Half, InstructionData, Operand, PhysicalRegister, VirtualRegister,
};
use seldag_object::{Address, Modifier, Symbol};

use crate::graph::dag::Value;
use crate::graph::fields::Extension;
use crate::graph::opcode::Opcode;
use crate::graph::value_type::ValueType;
use crate::lowering::hooks::Selector;

impl Selector<'_> {
    /// The register that holds `value`. A node that changes no bit shares its operand's register,
    /// or a half of it.
    pub fn register(&self, value: Value) -> Operand {
        let value = self.definition(value);
        let source = || self.operand(value, 0);
        match self.opcode(value) {
            Opcode::Truncate | Opcode::Extend(_) if self.ty(value).is_vector() => {
                self.result_register(value).into()
            }
            Opcode::AssertZext(_) | Opcode::AssertSext(_) => self.register(source()),
            Opcode::Bitcast | Opcode::Truncate | Opcode::Extend(Extension::Any)
                if self.register_class(self.ty(value))
                    == self.register_class(self.ty(source())) =>
            {
                self.register(source())
            }
            Opcode::Truncate if self.is_half_of(value, source()) => self.half(source(), Half::Low),
            Opcode::ExtractHalf(half) if self.is_half_of(value, source()) => {
                self.half(source(), half)
            }
            opcode if opcode.is_leaf() => self.matched(value).result,
            _ => self.result_register(value).into(),
        }
    }

    /// One half of a value that lives in a register pair.
    pub fn half(&self, value: Value, half: Half) -> Operand {
        let value = self.definition(value);
        match self.opcode(value) {
            Opcode::BuildPair => self.register(self.operand(value, half as usize)),
            Opcode::Extend(_)
                if half == Half::Low && self.is_half_of(self.operand(value, 0), value) =>
            {
                self.register(self.operand(value, 0))
            }
            _ => {
                let pair = self.register(value).virtual_register();
                Operand::half(pair.expect("a value has a virtual register"), half)
            }
        }
    }

    /// Joins two registers into one of type `ty`.
    pub fn pair_of(&self, ty: ValueType, low: Operand, high: Operand) -> Operand {
        self.emit(machine::Opcode::PAIR, &[self.new_register(ty).into()], &[low, high])
    }

    /// A register of type `ty` that may hold anything.
    pub fn undefined(&self, ty: ValueType) -> Operand {
        self.emit(machine::Opcode::UNDEFINED, &[self.new_register(ty).into()], &[])
    }

    /// Copies `value` to `register`, and gives that as an operand.
    pub fn copy_to(&self, register: PhysicalRegister, value: Operand) -> Operand {
        self.emit(machine::Opcode::COPY, &[register.into()], &[value])
    }

    /// The operand for a `GlobalAddress` or `TargetAddress`. It always stands for an address, even
    /// if the symbol could also be reached by a distance from the global pointer.
    pub fn address(&self, value: Value) -> Option<Operand> {
        let address = self.address_of(value)?;
        let modifier = if address.modifier == Modifier::GpRelative {
            Modifier::None
        } else {
            address.modifier
        };
        Some(Operand::Address(self.function().address_id(Address { modifier, ..address })))
    }

    /// For an operand that may be any number or symbol: that, if `value` is one, and otherwise its
    /// register.
    pub fn immediate_or_register(&self, value: Value) -> Operand {
        match self.constant_of(value) {
            Some(number) => Operand::Immediate(number),
            None => self.address(value).unwrap_or_else(|| self.register(value)),
        }
    }

    /// An address as a register or a stack slot, and a constant offset of any size.
    pub fn base_and_offset(&self, address: Value) -> [Operand; 2] {
        let sum = self.definition(address);
        let (base, offset) = match self.opcode(sum) {
            Opcode::Add if let Some(offset) = self.constant_of(self.operand(sum, 1)) => {
                (self.operand(sum, 0), offset)
            }
            _ => (address, 0),
        };
        let base = if let Opcode::FrameIndex(slot) = self.opcode(base) {
            Operand::Slot(slot)
        } else {
            self.register(base)
        };
        [base, Operand::Immediate(offset)]
    }

    /// The symbol, offset and modifier of a `GlobalAddress` or `TargetAddress`.
    pub fn address_of(&self, value: Value) -> Option<Address> {
        let (Opcode::GlobalAddress(address, offset) | Opcode::TargetAddress(address, offset)) =
            self.opcode(value)
        else {
            return None;
        };
        let plain = self.function().addresses[address].clone();
        Some(Address { offset: plain.offset + i64::from(offset), ..plain })
    }

    /// Puts `bytes` in the constant pool, and emits the instruction `load` with their address as
    /// its operand.
    pub fn load_from_pool(&self, load: machine::Opcode, bytes: &[u8]) -> Operand {
        self.load_constant(load, &[self.pool_address(bytes)], bytes.len() as u32)
    }

    /// The address of `bytes` in the constant pool, where they are aligned to their size.
    pub fn pool_address(&self, bytes: &[u8]) -> Operand {
        let align = Align::of(bytes.len() as u64);
        let add =
            || self.function().labels.push(machine::Data::Constant { bytes: bytes.into(), align });
        let label = *self.state.pool.borrow_mut().entry(bytes.into()).or_insert_with(add);
        Operand::Address(self.function().address_id(Symbol::Label(label).into()))
    }

    /// Emits an instruction that reads `size` aligned bytes which are always there and never
    /// change, such as an entry of the constant pool.
    pub fn load_constant(&self, load: machine::Opcode, uses: &[Operand], size: u32) -> Operand {
        let result = self.apply(load, uses);
        let access = MemRef {
            is_dereferenceable: true,
            ..MemRef::new(Base::Constant, None, size, Align::of(size.into()))
        };
        self.state.emitted.borrow_mut().last_mut().expect("it has just been emitted").access =
            Some(self.function().accesses.push(access));
        result
    }

    /// Whether nothing uses `value`, which is one of several results.
    pub fn is_unused(&self, value: Value) -> bool {
        self.state.sweep.uses[value] == 0
    }

    /// Copies `source` to the register of `result`, a later result of the node at hand.
    pub fn define(&self, result: Value, source: Operand) {
        self.emit(machine::Opcode::COPY, &[self.result_register(result).into()], &[source]);
    }

    /// Whether only one node of its own block uses `value`, so that a pattern which swallows it
    /// repeats no work.
    pub fn has_one_use(&self, value: Value) -> bool {
        self.state.sweep.uses[value] <= 1
    }

    /// Emits an instruction that defines new registers, and gives the first.
    pub fn apply(&self, opcode: machine::Opcode, uses: &[Operand]) -> Operand {
        let mut function = self.function();
        match function.tables.describe(opcode).results {
            [] => self.emit(opcode, &[], uses),
            &[class] => self.emit(opcode, &[function.add_register(class).into()], uses),
            classes => {
                let definitions: Vec<_> =
                    classes.iter().map(|&class| function.add_register(class).into()).collect();
                self.emit(opcode, &definitions, uses)
            }
        }
    }

    pub(super) fn new_register(&self, ty: ValueType) -> VirtualRegister {
        self.function().add_register(self.register_class(ty).expect("the DAG has only legal types"))
    }

    pub(super) fn result_register(&self, value: Value) -> VirtualRegister {
        *self.state.registers.borrow_mut()[value]
            .get_or_insert_with(|| self.new_register(self.ty(value)))
    }

    pub(super) fn is_half_of(&self, part: Value, whole: Value) -> bool {
        let half = self
            .register_class(self.ty(whole))
            .and_then(|class| self.target.tables().registers[class].half);
        !self.ty(whole).is_vector() && half.is_some() && half == self.register_class(self.ty(part))
    }

    /// Emits an instruction with these definitions, and gives the first.
    pub fn emit(
        &self,
        opcode: machine::Opcode,
        definitions: &[Operand],
        uses: &[Operand],
    ) -> Operand {
        self.state.emitted.borrow_mut().push(InstructionData::new(opcode, definitions, uses));
        definitions.first().copied().unwrap_or(Operand::Immediate(0))
    }
}
