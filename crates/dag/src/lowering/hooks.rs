//! The hooks through which a target takes part in the DAG phases, and the two handles that they are
//! given.
//!
//! A hook gets a [`Builder`] or a [`Selector`], and those ask the target in turn, so all are
//! declared together. `call`, `legalize` and `select` add the methods that do their work.

use std::cell::{Cell, RefCell};
use std::ops::Deref;

use seldag_base::{Align, MemRef};
use seldag_machine::{FrameFeatures, Function, PhysicalRegister, RegisterClass, Tables, Units};

use crate::graph::builder::NodeBuilder;
use crate::graph::dag::{Value, Values};
use crate::graph::facts::{ByteOrder, RelocationModel, TargetFacts};
use crate::graph::fields::{Condition, Reduction};
use crate::graph::memory::Place;
use crate::graph::opcode::{Declaration, Opcode};
use crate::graph::value_type::ValueType;
use crate::log::RuleLog;
use crate::lowering::action::{Action, Operation, TypeAction};
use crate::lowering::convention::{Assignment, Carrier, Field, Part, Passing};
use crate::lowering::properties::{
    AddressingMode, Atomics, Constraint, FastMath, FloatStatus, Interrupts, IntrinsicCall, Pick,
    Preservation, WrappedOperand, Wrapping,
};
use crate::lowering::selection::{Selected, SelectionState};

/// A target, set up for one function.
pub trait TargetLowering {
    // Required.

    /// Its registers and instructions.
    fn tables(&self) -> &'static Tables;

    /// The types that registers hold, commonest first.
    fn legal_types(&self) -> &[(ValueType, RegisterClass)];

    /// The register that outgoing arguments lie above.
    fn stack_pointer(&self) -> PhysicalRegister;

    /// The alignment of the stack pointer at a call.
    fn stack_align(&self) -> Align;

    /// A place for each part of a call's arguments.
    fn assign_arguments(&self, parts: &[Part]) -> Assignment;

    /// A register for each part of a result. With `None` it goes to memory, through a hidden first
    /// argument.
    fn assign_results(&self, parts: &[Part]) -> Option<Vec<PhysicalRegister>>;

    /// Emits the instructions for a legal node, by the first pattern that matches.
    fn select(&self, selector: &Selector, node: Value) -> Option<Selected>;

    // Types and operations.

    /// The integer type of an address. By default it is the first legal type.
    fn pointer_type(&self) -> ValueType {
        self.legal_types()[0].0
    }

    /// Whether a pointer of this address space is an ordinary address. Any other is refused,
    /// unless it is a segment.
    fn is_flat_address_space(&self, _space: u32) -> bool {
        true
    }

    /// Whether a pointer of this address space, which is not flat, is an offset into a segment.
    /// Only plain loads and stores may go through it. They are volatile, and have a
    /// `Base::Segment`.
    fn is_segment(&self, _space: u32) -> bool {
        false
    }

    /// Another way than the usual one to make an illegal type legal.
    fn type_action(&self, _ty: ValueType) -> Option<TypeAction> {
        None
    }

    /// Whether registers are wider than the legal integer type `ty`, and by custom hold it
    /// sign-extended. That is then the cheaper extension, and the one that runtime routines and
    /// inline assembly get.
    fn keeps_sign_extended(&self, _ty: ValueType) -> bool {
        false
    }

    /// How to handle an operation. For one on illegal types, only [`Action::Custom`] counts. An
    /// integer constant is always left to a pattern.
    fn action(&self, operation: Operation) -> Action {
        operation.usual_action()
    }

    /// A value to replace each result of a node whose action is [`Action::Custom`]. The new nodes
    /// are legalized in turn. With `None`, the node stays, or takes the usual way if its types are
    /// illegal.
    fn lower(&self, _builder: &Builder, _node: Value) -> Option<Values> {
        None
    }

    /// The declarations of the [`Opcode::Target`] nodes, by number.
    fn nodes(&self) -> &'static [Declaration] {
        &[]
    }

    /// The fields of the result and the chain after the call, if the intrinsic is one of the
    /// target's.
    fn intrinsic(&self, _builder: &Builder, _call: &IntrinsicCall) -> Option<(Values, Value)> {
        None
    }

    /// The target's name for a routine of the compiler's runtime, given libgcc's.
    fn runtime_name(&self, name: &'static str) -> &'static str {
        name
    }

    /// Completes the selected code, where that takes a look at the whole function.
    fn finish_selection(&self, _function: &mut Function) {}

    // Optional units.

    /// The hooks of a vector unit. Without them, vectors get only the generic rules.
    fn vectors(&self) -> Option<&dyn VectorLowering> {
        None
    }

    /// Whether some legal types are scalable. The target must then lower the family `Scalable` on
    /// every legal vector, take such a vector at any alignment, and divide it without a trap.
    /// Otherwise `vscale` is a constant, and no such type or node arises.
    fn has_scalable_vectors(&self) -> bool {
        false
    }

    /// Its atomic instructions. Without any, atomics call the runtime.
    fn atomics(&self) -> Option<Atomics> {
        None
    }

    /// The layout of its float status register, if it has `GetFloatStatus` and `SetFloatStatus`. If
    /// not, the float environment is left to the C library.
    fn float_status(&self) -> Option<FloatStatus> {
        None
    }

    // What is cheap.

    /// Whether one instruction can do this access, whose size is a power of two. If not, it is
    /// split.
    fn allows_access(&self, access: &MemRef) -> bool {
        access.align.bytes() >= access.size.into()
    }

    /// Whether one access of `size` bytes can add up its address in this way.
    fn is_legal_addressing(&self, mode: AddressingMode, _size: u32) -> bool {
        mode.scale == 0
    }

    /// Whether an access of `size` bytes can also add `step` to its base. Loops then prefer
    /// pointers to indices.
    fn is_legal_post_increment(&self, _step: i64, _size: u32) -> bool {
        false
    }

    /// Whether a compare of `ty` by `condition` can hold `immediate`, at no more cost than any
    /// other.
    fn is_legal_compare_immediate(
        &self,
        _condition: Condition,
        _ty: ValueType,
        _immediate: i64,
    ) -> bool {
        true
    }

    /// Whether a pattern makes the float constant with these bits. If not, it is loaded from the
    /// constant pool.
    fn is_legal_float_immediate(&self, _ty: ValueType, _bits: u64) -> bool {
        true
    }

    /// How deep the target's hardware loops nest. Loops that could become one get a counter.
    fn hardware_loop_depth(&self) -> u32 {
        0
    }

    /// The longest block, in bytes, for which an inline loop beats the library's `memcpy` or
    /// `memset`. With zero, those and `memcmp` get no loops.
    fn max_inline_loop_bytes(&self) -> u32 {
        0
    }

    /// Whether a division of two words should first test if a division of one will do.
    fn bypasses_wide_division(&self) -> bool {
        false
    }

    /// The most operations that a loop may have to be unrolled. That pays where a short trip leaves
    /// issue slots empty.
    fn unroll_limit(&self) -> usize {
        0
    }

    // Calls and frames.

    /// How an argument or result of this type is cut into parts, if not as the type legalizer
    /// would.
    fn passing(&self, _ty: ValueType) -> Option<Passing> {
        None
    }

    /// What is passed for each of the fields of a call's arguments, or of its result. One that is
    /// left out is passed as its parts. A result that is to go by reference must get no registers.
    fn carriers(&self, _fields: &[Field]) -> Vec<Carrier> {
        Vec::new()
    }

    /// The type of a result that goes to memory: its own, or one of as many bytes that it is
    /// sign-extended to.
    fn stored_result_type(&self, ty: ValueType) -> ValueType {
        ty
    }

    /// Whether a `signext` or `zeroext` result fills its register. If not, only an `i1` is
    /// extended, and a caller relies on nothing.
    fn extends_results(&self) -> bool {
        true
    }

    /// The register in which a function hands back the pointer to a result in memory.
    fn returned_pointer_register(&self) -> Option<PhysicalRegister> {
        None
    }

    /// Whether a call of a `nonlazybind` function should read the global offset table itself, and
    /// not go through the procedure linkage table.
    fn bypasses_plt(&self) -> bool {
        false
    }

    /// Whether calls of the compiler's runtime should do so too, as the module flag `RtLibUseGOT`
    /// asks.
    fn runtime_bypasses_plt(&self) -> bool {
        false
    }

    /// What to call in the place of `callee`, so that the call may land where no mark is. By
    /// default such a call is refused where branches are tracked.
    fn untracked_callee(&self, _builder: &Builder, _callee: Value) -> Option<Value> {
        None
    }

    /// Whether it takes addresses with the modifier `LocalDynamicGot`. Otherwise such variables are
    /// general-dynamic.
    fn has_local_dynamic_tls(&self) -> bool {
        false
    }

    /// Whether a memory operand of inline assembly is a register, a slot or a symbol, with a
    /// displacement. Otherwise it is an address in a register.
    fn displaces_assembly_memory(&self) -> bool {
        false
    }

    /// A register that must hold a number at a variadic call whose arguments take `registers`.
    fn variadic_count(&self, _registers: Units) -> Option<(PhysicalRegister, u32)> {
        None
    }

    /// Prepares a variadic function for `VaStart`, given where its named parameters are.
    /// Nothing is needed if unnamed arguments are all on the stack.
    fn enter_variadic_function(
        &self,
        _builder: &Builder,
        _named: &[Part],
        _assignment: &Assignment,
    ) {
    }

    /// Steps the `va_list` at `list` past the next part of an unnamed argument. Gives its address,
    /// and the chain.
    fn next_variadic_part(
        &self,
        builder: &Builder,
        chain: Value,
        list: Value,
        part: &Part,
    ) -> (Value, Value) {
        builder.next_stack_part(chain, list, part)
    }

    /// The caller-saved registers that a function with such a convention preserves, unless they
    /// hold its result. With `None`, the convention is refused.
    fn preserved_registers(&self, _convention: Preservation) -> Option<Units> {
        None
    }

    /// The registers that a function preserves beyond C's if it has the vector convention, as one
    /// with a scalable argument or result always does. With `None`, that convention is refused.
    fn preserved_vectors(&self) -> Option<Units> {
        None
    }

    /// What IR calls this target's C convention where it must tell it from another system's.
    fn c_convention_name(&self) -> Option<&'static str> {
        None
    }

    /// With `None`, interrupt handlers are refused. Otherwise the target must return from a
    /// function that has an [`interrupt_kind`](seldag_machine::Frame::interrupt_kind) in its own
    /// way.
    fn interrupts(&self) -> Option<Interrupts> {
        None
    }

    /// What its frames can do beyond the usual.
    fn frame_features(&self) -> FrameFeatures {
        FrameFeatures::empty()
    }

    /// The distance from the thread pointer to the stack protector's secret, if the C library keeps
    /// it there and not in a variable.
    fn stack_guard_offset(&self) -> Option<i32> {
        None
    }

    /// Where a landing pad finds the exception and its selector. Without them, `invoke` is refused.
    fn exception_registers(&self) -> Option<[PhysicalRegister; 2]> {
        None
    }

    // Code written at run time.

    /// Makes the code that was written between two addresses ready to run, and gives the chain
    /// after that.
    fn clear_cache(&self, builder: &Builder, chain: Value, range: [Value; 2]) -> Value {
        builder.call_procedure(chain, "__clear_cache", &range)
    }

    /// The integers that make up a trampoline, one after the other. It loads the static `chain` and
    /// jumps to `function`. With `None`, trampolines are refused.
    fn trampoline(&self, _builder: &Builder, _function: Value, _chain: Value) -> Option<Values> {
        None
    }

    // Inline assembly.

    /// The register that inline assembly or `llvm.read_register` calls `name`.
    fn register_named(&self, name: &str) -> Option<PhysicalRegister> {
        let registers = self.tables().registers.registers;
        let position = registers.iter().position(|known| known.name.eq_ignore_ascii_case(name))?;
        Some(PhysicalRegister(position as u16))
    }

    /// The register that a clobber of `name` overwrites, if it can hold a value.
    fn clobbered_register(&self, name: &str) -> Option<PhysicalRegister> {
        self.register_named(name)
    }

    /// Code to put around a template, if some of its inputs and outputs lie where no value can be
    /// kept, such as in the flags. `clobbers` are as written, such as `{memory}`.
    fn wrap_assembly(
        &self,
        _operands: &[WrappedOperand],
        _clobbers: &[&str],
    ) -> Result<Wrapping, String> {
        Ok(Wrapping::default())
    }

    /// Whether a program may keep something of its own in `register`.
    fn is_reserved(&self, register: PhysicalRegister) -> bool {
        self.tables().registers.reserved.intersects(self.tables().registers[register].units)
    }

    /// The name of the register to use for one of the target's own constraint letters.
    fn constraint_register(&self, _letter: char) -> Option<&'static str> {
        None
    }

    /// What one of the target's other constraint letters asks for.
    fn constraint(&self, _letter: char) -> Option<Constraint> {
        None
    }

    /// The same for a constraint of two letters, which the IR writes after a `^`.
    fn long_constraint(&self, _letters: &str) -> Option<Constraint> {
        None
    }
}

/// Where a vector unit can do better than the generic rules. Each hook may decline with `None`.
pub trait VectorLowering {
    /// A better value in the place of a node with vectors, before any type is legalized.
    fn combine(&self, builder: &Builder, node: Value) -> Option<Value>;

    /// The value of a float operation on vectors, whose result has the type `ty`. It is asked as IR
    /// is translated, and never of a strict operation. With `None`, it becomes a generic node.
    fn float_operation(
        &self,
        _builder: &Builder,
        _opcode: Opcode,
        _ty: ValueType,
        _operands: &[Value],
        _fast_math: FastMath,
    ) -> Option<Value> {
        None
    }

    /// A cheaper vector of the same type with the same `reduction`, for a vector that only that
    /// reduction reads. It is asked only where [`Self::combine`] will run.
    fn regroup_lanes(
        &self,
        builder: &Builder,
        reduction: Reduction,
        vector: Value,
    ) -> Option<Value>;

    /// The vector of the legal type `ty` with these lanes, which no shuffle of two vectors gives.
    /// With `None`, it is built from scalars.
    fn gather_lanes(&self, builder: &Builder, ty: ValueType, picks: &[Pick]) -> Option<Value>;

    /// Reads the lanes of a `ty` that `mask` enables, and gives that vector and the chain. The
    /// other lanes are junk, and must not fault. With `None`, each lane gets an access of its own.
    fn masked_load(
        &self,
        builder: &Builder,
        chain: Value,
        ty: ValueType,
        mask: Value,
        place: Place,
    ) -> Option<(Value, Value)>;

    /// Writes the lanes of `vector` that `mask` enables, and gives the chain. With `None`, each
    /// lane gets an access of its own.
    fn masked_store(
        &self,
        builder: &Builder,
        chain: Value,
        vector: Value,
        mask: Value,
        place: Place,
    ) -> Option<Value>;
}

/// What hooks and phases make nodes with: a [`NodeBuilder`], to which it dereferences, and the
/// target whose rules apply. With those it can also make calls and expand operations.
pub struct Builder<'a> {
    nodes: NodeBuilder<'a>,
    /// What the function is being compiled for.
    pub target: &'a dyn TargetLowering,
    /// In a variadic function, how many bytes of the stack its named parameters take.
    pub(crate) named_stack_bytes: Cell<u32>,
}

impl<'a> Deref for Builder<'a> {
    type Target = NodeBuilder<'a>;

    fn deref(&self) -> &NodeBuilder<'a> {
        &self.nodes
    }
}

impl<'a> Builder<'a> {
    /// The value of `CallFrameSize`, once the function has all its calls.
    pub fn call_frame_size(&self) -> i64 {
        self.target.stack_align().round_up(self.function().frame.outgoing_bytes.into()) as i64
    }

    /// A builder with an empty DAG, whose blocks and stack slots will go into `function`.
    #[doc(hidden)]
    pub fn new(
        target: &'a dyn TargetLowering,
        function: &'a RefCell<Function>,
        byte_order: ByteOrder,
        relocation: RelocationModel,
    ) -> Self {
        let facts = TargetFacts {
            legal_types: target.legal_types(),
            pointer_type: target.pointer_type(),
            byte_order,
            stack_align: target.stack_align(),
            tables: target.tables(),
            nodes: target.nodes(),
        };
        let nodes = NodeBuilder::new(facts, function, relocation);
        Self { nodes, target, named_stack_bytes: Cell::new(0) }
    }

    /// Records how many bytes of the stack a variadic function's named parameters take.
    #[doc(hidden)]
    pub fn set_named_stack_bytes(&self, bytes: u32) {
        self.named_stack_bytes.set(bytes);
    }

    /// Whether a pattern covers `opcode` on `ty`.
    pub fn is_legal(&self, opcode: Opcode, ty: ValueType) -> bool {
        self.is_legal_type(ty) && self.target.action(Operation::new(opcode, ty)) == Action::Legal
    }

    /// The action for an operation on legal types. That for a float constant depends on its bits
    /// too.
    pub(crate) fn action(&self, operation: Operation) -> Action {
        let ty = operation.result;
        match operation.opcode {
            Opcode::Constant(_) if ty.is_integer() => Action::Legal,
            Opcode::Constant(bits) if !self.target.is_legal_float_immediate(ty, bits) => {
                Action::Expand
            }
            _ => self.target.action(operation),
        }
    }
}

/// What patterns are written against: a [`Builder`], to which it dereferences for looking at nodes,
/// and the means to emit instructions.
pub struct Selector<'a> {
    pub(crate) builder: &'a Builder<'a>,
    pub(crate) log: &'a RuleLog,
    pub(crate) state: SelectionState,
}

impl<'a> Deref for Selector<'a> {
    type Target = Builder<'a>;

    fn deref(&self) -> &Builder<'a> {
        self.builder
    }
}
