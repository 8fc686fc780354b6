//! Calls of intrinsics. Most are one node; the rest touch memory or the stack, or are hints that
//! need no code.

use seldag_base::{Align, Base, MemRef};
use seldag_dag::Overflow::{Saturate, Undefined};
use seldag_dag::Signedness::{Signed, Unsigned};
use seldag_dag::{
    Condition, I1, IntrinsicCall, Opcode, Overflow, Place, Signedness, Value, Values,
};
use seldag_ir::{self as ir, CallSite, Intrinsic};
use seldag_machine::{Goal, Probability};

use crate::translate::control::Successor;
use crate::translate::floats::math_function;
use crate::translate::translator::Translator;

/// The most frames that `llvm.frameaddress` may walk up. Each takes a load.
const MAX_FRAME_DEPTH: u32 = 65535;
/// `clmul` takes a step for each bit.
const MAX_CARRYLESS_BITS: u32 = 256;

/// How likely the loop of a pattern fill is to run once more.
const FILL_GOES_ON: Probability = 0.9;

/// The runtime's routines for elements of 1, 2, 4, 8 and 16 bytes.
macro_rules! by_element_size {
    ($name:literal) => {
        [
            concat!($name, "_1"),
            concat!($name, "_2"),
            concat!($name, "_4"),
            concat!($name, "_8"),
            concat!($name, "_16"),
        ]
    };
}

impl Translator<'_> {
    pub(super) fn intrinsic(&mut self, call: ir::Value, intrinsic: Intrinsic, site: &CallSite) {
        use Intrinsic::*;
        let b = self.b;
        let pointer = b.pointer_type();
        self.note_unique_call(call, site);
        let value = match intrinsic {
            LifetimeStart | LifetimeEnd | InvariantEnd | Assume | DoNothing | SideEffect
            | NoAliasScopeDecl | FakeUse | VarAnnotation | PseudoProbe | CodeViewAnnotation
            | VaEnd => return,
            Memcpy | MemcpyInline | Memmove | Memset | MemsetInline => {
                return self.block_operation(call, intrinsic, site);
            }
            MemsetPattern => return self.fill_with_pattern(call, site),
            AtomicMemcpy | AtomicMemmove | AtomicMemset => {
                return self.atomic_block_operation(call, intrinsic);
            }
            StackMap | PatchPoint | PatchPointVoid
                if b.is_legal(Opcode::StackMapSite(0), pointer) =>
            {
                return self.stack_map(call, intrinsic, site);
            }
            Trap => return self.trap(Opcode::Trap, site, None),
            UbsanTrap => return self.trap(Opcode::Trap, site, Some(self.immediate(call, 0))),
            DebugTrap => return self.trap(Opcode::DebugTrap, site, None),
            Frexp | Modf | SinCos => return self.float_pair(call, intrinsic),
            Prefetch => {
                let is_code = self.immediate(call, 3) == 0;
                let purpose = if is_code { 2 } else { self.immediate(call, 1) };
                let [address] = self.operands(call);
                return self
                    .effect(Opcode::Prefetch, &[address, b.constant(pointer, purpose.into())]);
            }
            VaStart => return self.effect(Opcode::VaStart, &self.operands::<1>(call)),
            VaCopy => return self.effect(Opcode::VaCopy, &self.operands::<2>(call)),
            StackRestore => {
                b.function().frame.has_dynamic_objects = true;
                self.chain = b.copy_to_register(
                    self.root(),
                    b.target.stack_pointer(),
                    self.operands::<1>(call)[0],
                );
                return;
            }
            StackSave | StackAddress => {
                let saved;
                (saved, self.chain) =
                    b.copy_from_register(self.root(), b.target.stack_pointer(), pointer);
                saved
            }
            FrameAddress | ReturnAddress if self.immediate(call, 0) > MAX_FRAME_DEPTH => {
                let name = intrinsic.name();
                self.refuse(
                    call,
                    format!("`llvm.{name}` past the limit of {MAX_FRAME_DEPTH} frames"),
                )
            }
            FrameAddress => {
                self.effect_with_result(Opcode::FrameAddress(self.immediate(call, 0)), pointer, &[])
            }
            ReturnAddress => {
                let depth = self.immediate(call, 0);
                self.effect_with_result(Opcode::ReturnAddress(depth), pointer, &[])
            }
            Expect
            | ExpectWithProbability
            | Annotation
            | PtrAnnotation
            | LaunderInvariantGroup
            | StripInvariantGroup
            | ThreadLocalAddress => self.operands::<1>(call)[0],
            InvariantStart => b.undef(pointer),
            IsConstant => b.constant(I1, 0),
            AllowRuntimeCheck | AllowUbsanCheck | WidenableCondition => b.constant(I1, 1),
            ObjectSize => {
                // The size is not known, so it is the least or the greatest, as the call asks.
                let wants_least = self.immediate(call, 1) != 0;
                b.constant(self.value_type(self.body.ty(call)), if wants_least { 0 } else { -1 })
            }
            SAddWithOverflow => {
                return self.with_overflow(call, Opcode::Add, Opcode::AddOverflows(Signed));
            }
            UAddWithOverflow => {
                return self.with_overflow(call, Opcode::Add, Opcode::AddOverflows(Unsigned));
            }
            SSubWithOverflow => {
                return self.with_overflow(call, Opcode::Sub, Opcode::SubOverflows(Signed));
            }
            USubWithOverflow => {
                return self.with_overflow(call, Opcode::Sub, Opcode::SubOverflows(Unsigned));
            }
            SMulWithOverflow => {
                return self.with_overflow(call, Opcode::Mul, Opcode::MulOverflows(Signed));
            }
            UMulWithOverflow => {
                return self.with_overflow(call, Opcode::Mul, Opcode::MulOverflows(Unsigned));
            }
            _ if self.machine_state(call, intrinsic) => return,
            _ => match self.pure_intrinsic(call, intrinsic) {
                Some(value) => value,
                None if self.vector_intrinsic(call, intrinsic, site) => return,
                None => {
                    let name =
                        site.name.map_or(intrinsic.name().as_bytes(), |name| self.body.bytes(name));
                    return self.target_intrinsic(call, name);
                }
            },
        };
        self.define(call, value);
    }

    /// Offers an intrinsic that the shared code does not know to the target.
    fn target_intrinsic(&mut self, call: ir::Value, name: &[u8]) {
        let body = self.body;
        let name = name.escape_ascii().to_string();
        // A tuple of scalable vectors goes as its fields.
        let is_plain = |ty: ir::Type| ty.is_primitive() || self.is_scalable(ty);
        if body.operands(call).iter().all(|&argument| is_plain(body.ty(argument))) {
            let mut arguments = Values::new();
            for &argument in body.operands(call) {
                if body.ty(argument).is_aggregate() {
                    arguments.extend(self.fields(argument));
                } else {
                    arguments.push(self.value(argument));
                }
            }
            let results: Vec<_> =
                self.field_types(body.ty(call)).iter().map(|field| field.ty).collect();
            let chain = self.root();
            let offer =
                IntrinsicCall { name: &name, arguments: &arguments, results: &results, chain };
            if let Some((fields, chain)) = self.b.target.intrinsic(self.b, &offer) {
                self.chain = chain;
                return self.define_fields(call, fields);
            }
        }
        self.b.refuse(format!("the intrinsic `{name}`"));
    }

    pub(super) fn immediate(&self, call: ir::Value, position: usize) -> u32 {
        self.body
            .as_u64(self.body.operand(call, position))
            .expect("the verifier checks immediate arguments") as u32
    }

    fn with_overflow(&mut self, call: ir::Value, operation: Opcode, test: Opcode) {
        let [left, right] = self.operands(call);
        let overflows = self.b.node(test, self.b.ty(left).with_scalar(I1), &[left, right]);
        let result = self.b.binary(operation, left, right);
        self.define_fields(call, Values::from_slice(&[result, overflows]));
    }

    /// An intrinsic that only computes one value from the leading arguments of `call`.
    pub(super) fn pure_intrinsic(&self, call: ir::Value, intrinsic: Intrinsic) -> Option<Value> {
        use Intrinsic::*;
        let fixed_point =
            |opcode: fn(Signedness, Overflow, u32) -> Opcode, signedness, overflow| {
                (opcode(signedness, overflow, self.immediate(call, 2)), 2)
            };
        let (opcode, operand_count) = match intrinsic {
            Ctpop => (Opcode::Ctpop, 1),
            Ctlz => (Opcode::Ctlz, 1),
            Cttz => (Opcode::Cttz, 1),
            Bswap => (Opcode::ByteSwap, 1),
            BitReverse => (Opcode::BitReverse, 1),
            Abs => (Opcode::Abs, 1),
            SMin => (Opcode::Min(Signed), 2),
            UMin => (Opcode::Min(Unsigned), 2),
            SMax => (Opcode::Max(Signed), 2),
            UMax => (Opcode::Max(Unsigned), 2),
            SAddSat => (Opcode::AddSat(Signed), 2),
            UAddSat => (Opcode::AddSat(Unsigned), 2),
            SSubSat => (Opcode::SubSat(Signed), 2),
            USubSat => (Opcode::SubSat(Unsigned), 2),
            SShlSat => (Opcode::ShlSat(Signed), 2),
            UShlSat => (Opcode::ShlSat(Unsigned), 2),
            SCmp => (Opcode::ThreeWayCompare(Signed), 2),
            UCmp => (Opcode::ThreeWayCompare(Unsigned), 2),
            Fshl => (Opcode::FunnelLeft, 3),
            Fshr => (Opcode::FunnelRight, 3),
            SMulFix => fixed_point(Opcode::MulFix, Signed, Undefined),
            UMulFix => fixed_point(Opcode::MulFix, Unsigned, Undefined),
            SMulFixSat => fixed_point(Opcode::MulFix, Signed, Saturate),
            UMulFixSat => fixed_point(Opcode::MulFix, Unsigned, Saturate),
            SDivFix => fixed_point(Opcode::DivFix, Signed, Undefined),
            UDivFix => fixed_point(Opcode::DivFix, Unsigned, Undefined),
            SDivFixSat => fixed_point(Opcode::DivFix, Signed, Saturate),
            UDivFixSat => fixed_point(Opcode::DivFix, Unsigned, Saturate),
            Clmul => return Some(self.carryless_product(self.operands(call))),
            PtrMask => (Opcode::And, 2),
            Fabs => (Opcode::FAbs, 1),
            CopySign => (Opcode::FCopySign, 2),
            Fma => (Opcode::Fma, 3),
            _ => match math_function(intrinsic) {
                Some(function) => (Opcode::FMath(function), function.operand_count()),
                None => return self.float_intrinsic(call, intrinsic),
            },
        };
        let operands: Values = self.body.operands(call)[..operand_count]
            .iter()
            .map(|&operand| self.value(operand))
            .collect();
        Some(self.b.node(opcode, self.value_type(self.body.ty(call)), &operands))
    }

    fn carryless_product(&self, [left, right]: [Value; 2]) -> Value {
        let b = self.b;
        let bits = b.ty(left).scalar_bits();
        let mut product = b.constant(b.ty(left), 0);
        if bits > MAX_CARRYLESS_BITS {
            b.refuse(format!("`llvm.clmul` of more than {MAX_CARRYLESS_BITS} bits"));
            return product;
        }
        for bit in 0..bits {
            let ones_if_set = b.sra(b.shl(right, bits - 1 - bit), bits - 1);
            product = b.xor(product, b.and(b.shl(left, bit), ones_if_set));
        }
        product
    }

    /// A loop that stores the pattern. It keeps its count on the stack.
    fn fill_with_pattern(&mut self, call: ir::Value, site: &CallSite) {
        let b = self.b;
        let [start, pattern, count] = self.operands(call);
        let count = b.zero_extend(count, b.pointer_type());
        let stride = self.module.types.size(self.body.ty(self.body.operand(call, 1)));
        let counter = self.spill(b.constant(b.pointer_type(), 0));
        let again = self.add_block();
        let done = self.add_block();
        let has_any = b.compare(Condition::Ne, count, 0);
        self.branch(has_any, Successor::Added(again), Successor::Added(done), FILL_GOES_ON);

        self.start_block(again);
        let index = self.read(b.pointer_type(), counter);
        let align = site.arguments[0].align.unwrap_or_default().at_offset(stride as i64);
        let mut access = MemRef::new(Base::Unknown, None, b.ty(pattern).bytes(), align);
        access.is_volatile = self.immediate(call, 3) != 0;
        let address = b.add(start, b.mul(index, stride as u32));
        let next = b.add(index, 1);
        self.chain = b.store(self.root(), pattern, Place { address, access });
        self.chain = b.store(self.chain, next, counter);
        let has_more = b.compare(Condition::Ne, next, count);
        self.branch(has_more, Successor::Added(again), Successor::Added(done), FILL_GOES_ON);
        self.start_block(done);
    }

    /// A copy or a fill in which each element is atomic. The language's runtime has the routines.
    fn atomic_block_operation(&mut self, call: ir::Value, intrinsic: Intrinsic) {
        let b = self.b;
        let [to, source, size] = self.operands(call);
        let (routines, source) = match intrinsic {
            Intrinsic::AtomicMemcpy => {
                (by_element_size!("__llvm_memcpy_element_unordered_atomic"), source)
            }
            Intrinsic::AtomicMemmove => {
                (by_element_size!("__llvm_memmove_element_unordered_atomic"), source)
            }
            _ => (
                by_element_size!("__llvm_memset_element_unordered_atomic"),
                b.zero_extend(source, b.int_type()),
            ),
        };
        let Some(routine) = routines.get(self.immediate(call, 3).ilog2() as usize) else {
            return b.refuse(format!(
                "`llvm.{}` with elements of more than 16 bytes",
                intrinsic.name()
            ));
        };
        self.chain = b.call_procedure(
            self.root(),
            routine,
            &[to, source, b.zero_extend(size, b.pointer_type())],
        );
    }

    /// `memcpy`, `memmove` or `memset`: a few accesses if the size is small and known, and
    /// otherwise a call.
    fn block_operation(&mut self, call: ir::Value, intrinsic: Intrinsic, site: &CallSite) {
        let b = self.b;
        let chain = self.root();
        let [to, source, size] = self.operands(call);
        let is_fill = matches!(intrinsic, Intrinsic::Memset | Intrinsic::MemsetInline);
        let inline = |chain, offset: u32, size: u32| {
            let place = |position: usize| {
                let align = site.arguments[position].align.unwrap_or_default();
                let mut place =
                    self.place(call, self.body.operand(call, position), offset + size, align);
                place.access.is_volatile = self.immediate(call, 3) != 0;
                b.part_of(place, offset, size)
            };
            if is_fill {
                b.fill_inline(chain, place(0), source)
            } else {
                b.copy_inline(chain, place(0), place(1))
            }
        };
        let known_size = b.constant_of(size).and_then(|size| u32::try_from(size).ok());
        // Four bytes at a time are always few enough accesses.
        let in_pieces = |size: u32| {
            let mut chain = chain;
            for at in (0..size).step_by(4) {
                chain = inline(chain, at, (size - at).min(4))?;
            }
            Some(chain)
        };
        let must_inline = matches!(intrinsic, Intrinsic::MemcpyInline | Intrinsic::MemsetInline);
        if must_inline && b.constant_of(size).is_some_and(|size| !(0..=1 << 20).contains(&size)) {
            return b.refuse("an inline copy or fill past the limit of 1 MiB");
        }
        let mut inlined = known_size.and_then(|size| inline(chain, 0, size));
        // In a loop, twice as many vectors are still quicker than the call. They go in two halves,
        // to spare registers, which overlapping blocks do not allow.
        if inlined.is_none()
            && intrinsic != Intrinsic::Memmove
            && b.goal() == Goal::Speed
            && let Some(size) = known_size
            && let block = MemRef::new(Base::Unknown, None, size, Align::BYTE)
            && let Some(half) = b.inline_vector_bytes(block)
            && (half + 1..=2 * half).contains(&size)
            && self.cfg.loops().innermost(self.ir_block).is_some()
        {
            // A half that fails has left nodes that nothing uses.
            inlined = inline(chain, 0, half).and_then(|chain| inline(chain, half, size - half));
        }
        if inlined.is_none() && must_inline {
            inlined = known_size.and_then(in_pieces);
        }
        self.chain = inlined.unwrap_or_else(|| {
            let name = if is_fill {
                "memset"
            } else if intrinsic == Intrinsic::Memmove {
                "memmove"
            } else {
                "memcpy"
            };
            let source = if is_fill { b.zero_extend(source, b.int_type()) } else { source };
            b.call_procedure(chain, name, &[to, source, b.zero_extend(size, b.pointer_type())])
        });
    }
}
