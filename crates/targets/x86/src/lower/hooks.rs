//! The legal types, and what becomes of each operation.

use std::cell::{Cell, OnceCell};

use seldag_base::{Align, MemRef};
use seldag_dag::*;
use seldag_machine::{FrameFeatures, PhysicalRegister, RegisterClass, Slot, Tables, Units};

use crate::isa::descriptions;
use crate::isa::memory::Segment;
use crate::isa::registers::{ALL_GENERAL, R11, RAX, RDX, RSP, units_of};
use crate::isa::subtarget::{Features, Subtarget};
use crate::lower::abi;
use crate::lower::threads::Threads;
use crate::lower::variadic::Lists;
use crate::lower::vector::{self, VectorUnit};
use crate::lower::{avx512, constraints, gathers, intrinsics, runtime, scalar, wrapping, x87};
use crate::select::{self, nodes::NODES, nodes::UNTRACKED, nodes::X87_COMPARE};

pub struct Lowering {
    subtarget: Subtarget,
    legal_types: &'static [(ValueType, RegisterClass)],
    vector_unit: VectorUnit,
    lists: Lists,
    threads: Threads,
    /// Whether llc would pass any argument or result so far in a way that seldag does not.
    passes_odd_vector: Cell<bool>,
    x87_slot: OnceCell<Slot>,
}

impl Lowering {
    pub fn new(subtarget: Subtarget) -> Self {
        Self {
            subtarget,
            legal_types: vector::legal_types(subtarget),
            vector_unit: VectorUnit { subtarget },
            lists: Lists::default(),
            threads: Threads::default(),
            passes_odd_vector: Cell::new(false),
            x87_slot: OnceCell::new(),
        }
    }
}

impl TargetLowering for Lowering {
    fn tables(&self) -> &'static Tables {
        descriptions::tables(self.subtarget)
    }

    fn legal_types(&self) -> &[(ValueType, RegisterClass)] {
        self.legal_types
    }

    /// The others go through a segment, or have pointers of 32 bits.
    fn is_flat_address_space(&self, space: u32) -> bool {
        !matches!(space, 256..=258 | 270 | 271)
    }

    fn is_segment(&self, space: u32) -> bool {
        Segment::of_address_space(space).is_some()
    }

    fn stack_pointer(&self) -> PhysicalRegister {
        RSP
    }

    fn stack_align(&self) -> Align {
        Align::of(16)
    }

    fn action(&self, operation: Operation) -> Action {
        if x87::takes(operation) {
            return x87::action(operation);
        }
        if operation.result.is_vector() || operation.operand.is_vector() {
            return vector::action(self.subtarget, operation);
        }
        runtime::action(operation.opcode)
            .unwrap_or_else(|| scalar::action(self.subtarget, operation))
    }

    fn lower(&self, b: &Builder, node: Value) -> Option<Values> {
        let operation = Operation::of(&b.dag(), node);
        if x87::takes(operation) {
            return Some(x87::lower(b, node));
        }
        if operation.result.is_vector() || operation.operand.is_vector() {
            return vector::lower(b, node, self.subtarget);
        }
        if let Opcode::GlobalAddress(address, offset) = operation.opcode {
            return self.threads.address(b, address, offset, self.subtarget).map(one);
        }
        if runtime::action(operation.opcode).is_some() {
            return runtime::lower(b, node, &self.lists);
        }
        scalar::lower(b, node)
    }

    fn intrinsic(&self, b: &Builder, call: &IntrinsicCall) -> Option<(Values, Value)> {
        avx512::lower(b, call, self.subtarget)
            .or_else(|| gathers::lower(b, call))
            .or_else(|| intrinsics::lower(b, call, self.subtarget))
    }

    fn vectors(&self) -> Option<&dyn VectorLowering> {
        Some(&self.vector_unit)
    }

    fn nodes(&self) -> &'static [Declaration] {
        NODES
    }

    fn exception_registers(&self) -> Option<[PhysicalRegister; 2]> {
        Some([RAX, RDX])
    }

    fn atomics(&self) -> Option<Atomics> {
        Some(Atomics::CompareExchange(1..=if self.subtarget.has(Features::CX16) { 16 } else { 8 }))
    }

    fn allows_access(&self, _: &MemRef) -> bool {
        true
    }

    fn is_legal_addressing(&self, mode: AddressingMode, _size: u32) -> bool {
        matches!(mode.scale, 0 | 1 | 2 | 4 | 8) && i32::try_from(mode.offset).is_ok()
    }

    /// Any of 32 bits is legal, but one of 8 is shorter.
    fn is_legal_compare_immediate(&self, _: Condition, _: ValueType, immediate: i64) -> bool {
        i8::try_from(immediate).is_ok()
    }

    fn assign_arguments(&self, parts: &[Part]) -> Assignment {
        abi::assign_arguments(parts, self.subtarget)
    }

    fn assign_results(&self, parts: &[Part]) -> Option<Vec<PhysicalRegister>> {
        abi::assign_results(parts, self.subtarget)
    }

    fn passing(&self, ty: ValueType) -> Option<Passing> {
        abi::passing(ty, self.subtarget)
    }

    fn carriers(&self, fields: &[Field]) -> Vec<Carrier> {
        if fields.iter().any(|field| abi::is_odd_for_avx512(field, self.subtarget)) {
            self.passes_odd_vector.set(true);
        }
        abi::carriers(fields, self.subtarget)
    }

    fn bypasses_plt(&self) -> bool {
        true
    }

    fn runtime_bypasses_plt(&self) -> bool {
        self.subtarget.runtime_bypasses_plt
    }

    fn untracked_callee(&self, b: &Builder, callee: Value) -> Option<Value> {
        Some(b.unfolded(Opcode::Target(UNTRACKED), &[I64], &[callee]))
    }

    /// A descriptor is as quick for each variable.
    fn has_local_dynamic_tls(&self) -> bool {
        !self.subtarget.uses_tls_descriptors
    }

    fn displaces_assembly_memory(&self) -> bool {
        true
    }

    fn extends_results(&self) -> bool {
        false
    }

    fn returned_pointer_register(&self) -> Option<PhysicalRegister> {
        Some(RAX)
    }

    fn variadic_count(&self, registers: Units) -> Option<(PhysicalRegister, u32)> {
        Some(abi::variadic_count(registers))
    }

    fn enter_variadic_function(&self, _: &Builder, _: &[Part], named: &Assignment) {
        self.lists.enter(named);
    }

    fn next_variadic_part(
        &self,
        b: &Builder,
        chain: Value,
        list: Value,
        part: &Part,
    ) -> (Value, Value) {
        if abi::is_half_of_zmm(part, self.subtarget) {
            self.passes_odd_vector.set(true);
        }
        self.lists.advance(b, chain, list, part)
    }

    fn c_convention_name(&self) -> Option<&'static str> {
        Some("x86_64_sysvcc")
    }

    fn preserved_registers(&self, convention: Preservation) -> Option<Units> {
        (convention != Preservation::All).then_some(ALL_GENERAL & !units_of(&[RSP, R11]))
    }

    fn frame_features(&self) -> FrameFeatures {
        FrameFeatures::all() - FrameFeatures::SHADOW_CALL_STACK
    }

    /// The processor sees its own stores.
    fn clear_cache(&self, _: &Builder, chain: Value, _: [Value; 2]) -> Value {
        chain
    }

    /// There is no room for an `endbr64`.
    fn trampoline(&self, b: &Builder, function: Value, chain: Value) -> Option<Values> {
        (!self.subtarget.protects_branches).then(|| runtime::trampoline(b, function, chain))
    }

    fn stack_guard_offset(&self) -> Option<i32> {
        Some(0x28)
    }

    fn register_named(&self, name: &str) -> Option<PhysicalRegister> {
        constraints::register_named(name)
    }

    fn clobbered_register(&self, name: &str) -> Option<PhysicalRegister> {
        constraints::clobbered_register(name)
    }

    fn wrap_assembly(
        &self,
        operands: &[WrappedOperand],
        clobbers: &[&str],
    ) -> Result<Wrapping, String> {
        wrapping::wrap(operands, clobbers)
    }

    fn constraint_register(&self, letter: char) -> Option<&'static str> {
        constraints::constraint_register(letter)
    }

    fn constraint(&self, letter: char) -> Option<Constraint> {
        constraints::constraint(letter)
    }

    fn long_constraint(&self, letters: &str) -> Option<Constraint> {
        constraints::long_constraint(letters)
    }

    fn select(&self, selector: &Selector, node: Value) -> Option<Selected> {
        if self.passes_odd_vector.get() {
            selector.refuse(
                "cannot compile a long mask, or an odd or variadic vector of AVX-512, in a call",
            );
        }
        let operation = Operation::of(&selector.dag(), node);
        if x87::takes(operation) || operation.opcode == Opcode::Target(X87_COMPARE) {
            return select::x87::select(selector, node, self.subtarget, &self.x87_slot);
        }
        select::select(selector, node, self.subtarget)
    }
}
