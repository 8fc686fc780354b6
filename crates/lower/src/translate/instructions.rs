//! One IR instruction at a time: the dispatch, and the operations that only compute.

use seldag_base::WideInt;
use seldag_dag::Signedness::{Signed, Unsigned};
use seldag_dag::{
    CallLowering, Extension, F32, F64, FloatCondition, Opcode, Signedness, Value, ValueType,
};
use seldag_ir::{self as ir, BinaryOp, CastOp, Flags, Kind};

use crate::predicates::condition;
use crate::translate::translator::Translator;

impl Translator<'_> {
    pub(super) fn instruction(&mut self, instruction: ir::Value) {
        let b = self.b;
        let body = self.body;
        if self.has_scalable_vectors && self.on_scalable_unit(instruction) {
            return;
        }
        match body.kind(instruction) {
            Kind::Binary(_) | Kind::Intrinsic(..)
                if let Some(value) = self.reduction_step(instruction) =>
            {
                self.define(instruction, value)
            }
            Kind::Binary(_) | Kind::Cast(_) | Kind::FCmp(_) | Kind::Intrinsic(..)
                if let Some(value) = self.on_vector_unit(instruction) =>
            {
                self.define(instruction, value)
            }
            // Each user makes it.
            Kind::ICmp(_) if self.is_compared_at_uses(instruction) => {}
            Kind::Phi | Kind::LandingPad { .. } => self.phi(instruction),
            Kind::Alloca { element, align } => self.alloca(instruction, element, align),
            Kind::Load(access) if self.needs_lock(instruction, access) => {
                self.check_flat_operands(instruction);
                self.locked_load(instruction, access)
            }
            Kind::Store(access) if self.needs_lock(body.operand(instruction, 0), access) => {
                self.check_flat_operands(instruction);
                self.locked_store(instruction, access)
            }
            Kind::Load(access) => self.load(instruction, access),
            Kind::Store(access) => self.store(instruction, access),
            Kind::Fence { is_single_thread: true, .. } => self.compiler_barrier(),
            Kind::Fence { ordering, .. } => self.effect(Opcode::Fence(ordering), &[]),
            Kind::Call(call) | Kind::CallBr(call) => {
                _ = self.call(instruction, body.call_site(call), &[])
            }
            Kind::Intrinsic(intrinsic, call) => {
                self.check_flat_operands(instruction);
                self.intrinsic(instruction, intrinsic, body.call_site(call))
            }
            Kind::ExtractValue => self.extract_value(instruction),
            Kind::InsertValue => self.insert_value(instruction),
            Kind::Select => {
                let [condition] = self.operands(instruction);
                let mut fields = self.fields(body.operand(instruction, 1));
                let otherwise = self.fields(body.operand(instruction, 2));
                for (field, if_false) in fields.iter_mut().zip(otherwise) {
                    *field = b.select(condition, *field, if_false);
                }
                self.define_fields(instruction, fields);
            }
            Kind::Freeze => {
                let mut fields = self.fields(body.operand(instruction, 0));
                for field in &mut fields {
                    *field = self.freeze(*field);
                }
                self.define_fields(instruction, fields);
            }
            Kind::Jump => self.jump(body.targets(instruction)[0]),
            Kind::Branch => self.conditional_branch(instruction),
            Kind::Switch => self.switch(instruction),
            Kind::IndirectBr => self.computed_goto(instruction),
            Kind::Return => self.return_from_function(instruction),
            Kind::Unreachable => self.terminate(Opcode::Unreachable, &[], &[]),
            Kind::AtomicRmw(operation, access) => {
                self.check_flat_operands(instruction);
                self.read_modify_write(instruction, operation, access)
            }
            Kind::CmpXchg { access, failure, .. } => {
                self.check_flat_operands(instruction);
                self.compare_exchange(instruction, access, failure)
            }
            Kind::Constrained(operation, _) => self.constrained(instruction, operation),
            Kind::Invoke(call) => self.invoke(instruction, body.call_site(call)),
            Kind::Resume => self.resume(instruction),
            Kind::Predicated(operation, call) => {
                self.check_flat_operands(instruction);
                self.predicated(instruction, operation, body.call_site(call))
            }
            Kind::VaArg => {
                self.check_flat_operands(instruction);
                let [list] = self.operands(instruction);
                let chain = self.root();
                let types = self.field_types(body.ty(instruction));
                let (chain, fields) =
                    CallLowering::new(b).lower_variadic_argument(chain, list, &types);
                self.chain = chain;
                self.define_fields(instruction, fields);
            }
            _ => self.define(instruction, self.compute(instruction)),
        }
    }

    fn freeze(&self, value: Value) -> Value {
        let b = self.b;
        let ty = b.ty(value);
        let is_compare =
            matches!(b.opcode(b.definition(value)), Opcode::SetCC(_) | Opcode::FSetCC(_));
        if !ty.is_vector() || ty.scalar_bits() > 1 || is_compare {
            return b.unary(Opcode::Freeze, value);
        }
        // A mask register may have several bits for each lane, and those of an undefined lane need
        // not agree.
        let bytes = b.unary(Opcode::Freeze, b.resize(value, ty.with_bits(8), Extension::Any));
        b.truncate(bytes, ty)
    }

    /// An instruction or constant expression that has no effect.
    pub(super) fn compute(&self, value: ir::Value) -> Value {
        let ty = self.value_type(self.body.ty(value));
        match self.body.kind(value) {
            Kind::Binary(operation) => {
                self.binary(operation, self.body.flags(value), self.operands(value))
            }
            Kind::FNeg => self.b.node(Opcode::FNeg, ty, &self.operands::<1>(value)),
            Kind::Cast(CastOp::ZExt) if self.body.flags(value).contains(Flags::NON_NEGATIVE) => {
                let [natural] = self.operands(value);
                let is_cheaper = self.b.target.keeps_sign_extended(self.b.ty(natural));
                self.cast(if is_cheaper { CastOp::SExt } else { CastOp::ZExt }, natural, ty)
            }
            Kind::Cast(cast) => self.cast(cast, self.value(self.body.operand(value, 0)), ty),
            Kind::ICmp(predicate) => {
                self.b.node(Opcode::SetCC(condition(predicate)), ty, &self.operands::<2>(value))
            }
            Kind::FCmp(predicate) => {
                // The IR numbers its predicates by the outcomes that they accept, as the DAG does.
                let condition = FloatCondition::accepting(predicate as u8);
                self.b.node(Opcode::FSetCC(condition), ty, &self.operands::<2>(value))
            }
            Kind::GetElementPtr(_) => self.element_address(value),
            Kind::Aggregate | Kind::ExtractElement | Kind::InsertElement | Kind::ShuffleVector => {
                self.vector_operation(value, ty)
            }
            _ => {
                let ty = self.module.types.display(self.body.ty(value));
                self.refuse(value, format!("an operation that gives {ty}"))
            }
        }
    }

    fn is_float_two(&self, value: Value) -> bool {
        let two = match self.b.ty(value) {
            F32 => u64::from(2f32.to_bits()),
            F64 => 2f64.to_bits(),
            _ => return false,
        };
        self.b.opcode(value) == Opcode::Constant(two)
    }

    pub(super) fn binary(
        &self,
        operation: BinaryOp,
        flags: Flags,
        [left, right]: [Value; 2],
    ) -> Value {
        let opcode = match operation {
            BinaryOp::Add => Opcode::Add,
            // As a sum it can become the offset of an address.
            BinaryOp::Or
                if flags.contains(Flags::DISJOINT) && self.b.constant_of(right).is_some() =>
            {
                Opcode::Add
            }
            // A sum rounds alike, needs no constant, and is quicker in hardware and in software.
            BinaryOp::FMul if self.is_float_two(right) => {
                return self.b.binary(Opcode::FAdd, left, left);
            }
            BinaryOp::Sub => Opcode::Sub,
            BinaryOp::Mul => Opcode::Mul,
            BinaryOp::SDiv | BinaryOp::UDiv => {
                let signedness = if operation == BinaryOp::SDiv { Signed } else { Unsigned };
                if flags.contains(Flags::EXACT)
                    && let Some(divisor) = self.b.constant_bits(right)
                    && !divisor.is_zero()
                    && divisor.width() <= 64
                {
                    return self.divide_exactly(signedness, left, &divisor);
                }
                Opcode::Div(signedness)
            }
            BinaryOp::SRem => Opcode::Rem(Signed),
            BinaryOp::URem => Opcode::Rem(Unsigned),
            BinaryOp::Shl => Opcode::Shl,
            BinaryOp::LShr => Opcode::Srl,
            BinaryOp::AShr => Opcode::Sra,
            BinaryOp::And => Opcode::And,
            BinaryOp::Or => Opcode::Or,
            BinaryOp::Xor => Opcode::Xor,
            BinaryOp::FAdd => Opcode::FAdd,
            BinaryOp::FSub => Opcode::FSub,
            BinaryOp::FMul => Opcode::FMul,
            BinaryOp::FDiv => Opcode::FDiv,
            BinaryOp::FRem => Opcode::FRem,
            _ => {
                self.b.refuse(format!("`{}`", operation.keyword()));
                return left;
            }
        };
        self.b.binary(opcode, left, right)
    }

    /// If there is no remainder, dividing by an odd number is multiplying by its inverse modulo two
    /// to the width (Granlund and Montgomery, 1994).
    fn divide_exactly(&self, signedness: Signedness, dividend: Value, divisor: &WideInt) -> Value {
        let twos = divisor.trailing_zeros();
        let odd = signedness.pick(divisor.ashr(twos), divisor.lshr(twos)).words()[0];
        // Each of Newton's steps doubles the number of right bits, from three.
        let mut inverse = odd;
        for _ in 0..5 {
            inverse = inverse.wrapping_mul(2u64.wrapping_sub(odd.wrapping_mul(inverse)));
        }
        self.b.mul(self.b.shift_right(signedness, dividend, twos), inverse)
    }

    pub(super) fn cast(&self, cast: CastOp, value: Value, ty: ValueType) -> Value {
        let opcode = match cast {
            CastOp::SExt => return self.b.sign_extend(value, ty),
            CastOp::Trunc
            | CastOp::ZExt
            | CastOp::PtrToInt
            | CastOp::PtrToAddr
            | CastOp::IntToPtr => {
                return self.b.zero_extend(value, ty);
            }
            CastOp::FPTrunc => Opcode::FpRound,
            CastOp::FPExt => Opcode::FpExtend,
            CastOp::FPToSI => Opcode::FpToInt(Signed),
            CastOp::FPToUI => Opcode::FpToInt(Unsigned),
            CastOp::SIToFP => Opcode::IntToFp(Signed),
            CastOp::UIToFP => Opcode::IntToFp(Unsigned),
            CastOp::BitCast | CastOp::AddrSpaceCast => Opcode::Bitcast,
            _ => {
                self.b.refuse(format!("`{}`", cast.keyword()));
                return self.b.undef(ty);
            }
        };
        self.b.node(opcode, ty, &[value])
    }
}
