//! Random functions. Each is grown from the type of its result, reads its inputs from stack slots
//! at any alignment, and writes its results to others.
//!
//! No choice depends on what folds, so one seed gives the same function in both versions.

mod scalable;

use fastrand::Rng;
use seldag_base::{Align, Base, MemRef};
use seldag_machine::{Block, Half, Slot, SlotKind};

use crate::call::lowerer::CallLowering;
use crate::checks::harness::{Maker, Version};
use crate::checks::inputs;
use crate::checks::inputs::{Domain, pick};
use crate::checks::interpret::float::Floats;
use crate::graph::dag::{Extra, Value};
use crate::graph::fields::Signedness::{Signed, Unsigned};
use crate::graph::fields::{
    Condition, Destination, Extension, FloatCondition, Overflow, Reduction, Signedness,
};
use crate::graph::math::MathFunction;
use crate::graph::memory::Place;
use crate::graph::opcode::Opcode;
use crate::graph::opcode::Opcode::*;
use crate::graph::value_type::{CHAIN, FloatFormat, I1, I8, I16, I32, I64, ValueType};
use crate::lowering::convention::Field;

pub(super) const CONDITIONS: [Condition; 10] = {
    use Condition::*;
    [Eq, Ne, SLt, SLe, SGt, SGe, ULt, ULe, UGt, UGe]
};

const FORMATS: [FloatFormat; 6] = {
    use FloatFormat::*;
    [Half, BFloat, Single, Double, Quad, DoubleDouble]
};

/// Longer vectors would only make the tests slow.
const MAX_VECTOR_BITS: u32 = 640;

/// The integer operations whose operands all have the type of the result, each with their number.
pub(super) fn uniform_operations(
    bits: u32,
    signedness: Signedness,
    scale: u32,
) -> Vec<(Opcode, usize)> {
    let s = signedness;
    let mut unary = vec![Ctlz, Cttz, Ctpop, BitReverse, Abs, Parity, SignExtendInReg(scale.max(1))];
    if bits.is_multiple_of(16) {
        unary.push(ByteSwap);
    }
    let mut binary = vec![And, Or, Xor, Add, Sub, Mul, MulHigh(s), Div(s), Rem(s), Shl, Srl, Sra];
    binary.extend([Min(s), Max(s), AddSat(s), SubSat(s), ShlSat(s)]);
    for overflow in [Overflow::Undefined, Overflow::Saturate] {
        binary.extend([MulFix(s, overflow, scale), DivFix(s, overflow, scale)]);
    }
    let with_counts = [(unary, 1), (binary, 2), (vec![FunnelLeft, FunnelRight], 3)];
    with_counts
        .into_iter()
        .flat_map(|(opcodes, count)| opcodes.into_iter().map(move |opcode| (opcode, count)))
        .collect()
}

/// Which types a function draws on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Theme {
    Integers,
    /// Long chains of simple operations on the usual integers, which is where the combiner works.
    Words,
    Floats,
    /// One float operation that generated code rounds. Few inputs are ties, so it needs many.
    Rounding,
    Vectors,
    /// Scalable vectors, with masks and lengths.
    Scalable,
}

pub(super) struct Generator<'a> {
    m: &'a Maker<'a>,
    random: Rng,
    theme: Theme,
    chain: Value,
    /// Values that later operations may use again. Blocks follow one another, so each dominates the
    /// rest.
    made: Vec<Value>,
    /// That of the processor which runs the function. Only the sizes of the slots depend on it.
    pub vscale: u32,
    pub inputs: Vec<(Slot, ValueType, Domain)>,
    pub outputs: Vec<(Slot, ValueType)>,
}

impl<'a> Generator<'a> {
    pub fn function(m: &'a Maker<'a>, theme: Theme, seed: u64) -> Self {
        let random = Rng::with_seed(seed);
        let mut this = Self {
            m,
            random,
            theme,
            chain: Value::ENTRY,
            made: Vec::new(),
            vscale: 1 + (seed % 2) as u32,
            inputs: Vec::new(),
            outputs: Vec::new(),
        };
        if theme == Theme::Scalable {
            this.scalable_function();
            m.finish(this.chain);
            return this;
        }
        let scalar = this.scalar_type();
        let ty =
            if theme == Theme::Vectors && this.one_in(5) { scalar } else { this.shaped(scalar) };
        let depth = this.pick(match theme {
            Theme::Integers => &[1, 1, 2, 3, 4],
            Theme::Rounding => &[1],
            Theme::Words => &[2, 3, 4, 5, 6],
            Theme::Floats | Theme::Vectors | Theme::Scalable => &[1, 1, 1, 2, 3],
        });
        let result =
            if theme == Theme::Rounding { this.rounding() } else { this.operation(ty, depth) };
        this.output(result);
        // A second use keeps rules from taking a value apart.
        if !this.made.is_empty() && this.one_in(3) {
            let shared = pick(&mut this.random, &this.made);
            this.output(shared);
        }
        m.finish(this.chain);
        this
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        pick(&mut self.random, choices)
    }

    fn one_in(&mut self, count: u32) -> bool {
        self.random.u32(..count) == 0
    }

    fn width(&mut self) -> u32 {
        match self.random.u8(..16) {
            _ if self.theme == Theme::Words => self.pick(&[1, 8, 16, 32, 32, 32, 64, 64]),
            0..8 => self.pick(&[1, 8, 8, 16, 16, 32, 32, 64]),
            8..14 => self.random.u32(1..=64),
            14 => self.pick(&[65, 96, 127, 128, 128]),
            _ if self.theme == Theme::Vectors => 24,
            _ => {
                self.random.u32(65..=if self.m.b.widest_integer().bits() < 32 { 256 } else { 600 })
            }
        }
    }

    fn float_type(&mut self) -> ValueType {
        ValueType::float(self.pick(&FORMATS))
    }

    fn scalar_type(&mut self) -> ValueType {
        let theme = self.theme;
        match theme {
            Theme::Floats if !self.one_in(3) => self.float_type(),
            Theme::Vectors if self.one_in(4) => self.float_type(),
            Theme::Vectors if !self.one_in(3) => self.pick(&[I1, I8, I16, I32, I64]),
            _ => ValueType::integer(self.width()),
        }
    }

    /// A vector of `scalar`, if the theme has vectors.
    fn shaped(&mut self, scalar: ValueType) -> ValueType {
        let lanes = self.pick(&[1, 2, 2, 3, 3, 4, 4, 5, 6, 7, 8, 8, 9, 12, 16, 19, 32]);
        if self.theme == Theme::Vectors {
            scalar.vector(lanes.min(MAX_VECTOR_BITS / scalar.bits()))
        } else {
            scalar
        }
    }

    fn slot(&mut self, ty: ValueType) -> (Slot, Place) {
        let b = &self.m.b;
        let size = ty.bytes();
        let align = Align::of(self.pick(&[1, 2, 4, 8, 16, 16, 16]));
        let align = if b.pointer_type() == I8 { Align::of(1) } else { align };
        let slot = b.function().frame.add_slot(SlotKind::Local, size.into(), align);
        let address = b.unfolded(FrameIndex(slot), &[b.pointer_type()], &[]);
        let access = MemRef::new(Base::Stack(slot.index() as u32), Some(0), size, align);
        (slot, Place { address, access })
    }

    fn load(&mut self, ty: ValueType, place: Place) -> Value {
        let value;
        (value, self.chain) = self.m.b.load(self.chain, ty, place);
        value
    }

    fn output(&mut self, value: Value) -> Place {
        let ty = self.m.b.ty(value);
        let (slot, place) = self.slot(ty);
        self.outputs.push((slot, ty));
        self.chain = self.m.b.store(self.chain, value, place);
        place
    }

    fn constant(&mut self, ty: ValueType, domain: Domain) -> Value {
        if ty.is_vector() && self.one_in(2) {
            let mut lanes = Vec::new();
            for _ in 0..ty.lanes() {
                lanes.push(self.constant(ty.scalar(), domain));
            }
            return self.m.node(BuildVector, ty, &lanes);
        }
        let floats = Floats(self.m.b.byte_order());
        self.m.constant(ty, &inputs::lane(&mut self.random, floats, ty.scalar(), domain))
    }

    fn leaf(&mut self, ty: ValueType, domain: Domain) -> Value {
        let alike: Vec<_> =
            self.made.iter().copied().filter(|&value| self.m.b.ty(value) == ty).collect();
        match self.random.u8(..64) {
            0 => self.m.b.undef(ty),
            1..18 => self.constant(ty, domain),
            18..32 if !alike.is_empty() => self.pick(&alike),
            _ => {
                let (slot, place) = self.slot(ty);
                self.inputs.push((slot, ty, domain));
                self.load(ty, place)
            }
        }
    }

    /// An operand of an operation that is `depth` levels above the leaves.
    fn operand(&mut self, ty: ValueType, depth: u32, domain: Domain) -> Value {
        let is_leaf =
            depth <= 1 || if let Domain::All = domain { self.one_in(3) } else { !self.one_in(4) };
        let value = if is_leaf { self.leaf(ty, domain) } else { self.operation(ty, depth - 1) };
        self.made.push(value);
        value
    }

    /// A node with new operands of these types.
    fn apply(&mut self, opcode: Opcode, ty: ValueType, types: &[ValueType], depth: u32) -> Value {
        let mut operands = Vec::new();
        for (position, &operand_type) in types.iter().enumerate() {
            let domain = match (opcode, position) {
                (Shl | Srl | Sra | ShlSat(_), 1) => Domain::Below(ty.scalar_bits()),
                (Div(_) | Rem(_) | DivFix(..), 1) => Domain::NotZero,
                (ExtractElement, 1) | (InsertElement, 2) => {
                    // Sometimes an index may be just out of range.
                    let lanes = types[0].lanes();
                    Domain::Below(if self.one_in(4) { lanes + 1 } else { lanes })
                }
                _ => Domain::All,
            };
            if self.theme == Theme::Words && position == 1 && self.one_in(2) {
                operands.push(self.constant(operand_type, domain));
            } else {
                operands.push(self.operand(operand_type, depth, domain));
            }
        }
        self.m.node(opcode, ty, &operands)
    }

    fn operation(&mut self, ty: ValueType, depth: u32) -> Value {
        if self.theme == Theme::Vectors && (!ty.is_vector() || self.one_in(3)) && !self.one_in(6) {
            self.vector_operation(ty, depth)
        } else if self.one_in(6) {
            self.movement(ty, depth)
        } else if ty.is_float() {
            self.float_operation(ty, depth)
        } else if self.theme == Theme::Floats || self.theme == Theme::Vectors && self.one_in(8) {
            self.float_question(ty, depth)
        } else {
            self.integer_operation(ty, depth)
        }
    }

    fn movement(&mut self, ty: ValueType, depth: u32) -> Value {
        match self.random.u8(..8) {
            0 => self.apply(Select, ty, &[I1, ty, ty], depth),
            1 => self.apply(Freeze, ty, &[ty], depth),
            2 => {
                let value = self.operand(ty, depth, Domain::All);
                let pinned = self.m.b.unfolded(Pin, &[ty, CHAIN], &[self.chain, value]);
                self.chain = pinned.result(1);
                pinned
            }
            3 => {
                let value = self.operand(ty, depth, Domain::All);
                let place = self.output(value);
                self.load(ty, place)
            }
            4 => self.repeat(ty, depth),
            5 => self.pass(ty, depth),
            _ => {
                let mut others = Vec::new();
                for _ in 0..20 {
                    if let Some(other) = same_size(ty, self.scalar_type())
                        && (self.theme == Theme::Vectors || !other.is_vector())
                    {
                        others.push(other);
                    }
                }
                let other = if others.is_empty() {
                    ValueType::integer(ty.bits())
                } else {
                    self.pick(&others)
                };
                self.apply(Bitcast, ty, &[other], depth)
            }
        }
    }

    /// A value that is cut into the parts of an argument and joined again. The reference leaves it
    /// whole.
    fn pass(&mut self, ty: ValueType, depth: u32) -> Value {
        let b = &self.m.b;
        let value = self.operand(ty, depth, Domain::All);
        let extension = self.pick(&[Extension::Any, Extension::Zero, Extension::Sign]);
        if self.m.version == Version::Reference {
            return value;
        }
        let mut field = Field::plain(ty, 0);
        if ty.is_integer() && !ty.is_vector() {
            field.attributes.extension = extension;
        }
        let calls = CallLowering::new(b);
        let parts = calls.parts([field]);
        // The extension of junk would not keep the promise that the callee relies on.
        let value = b.unary(Freeze, value);
        let mut pieces = calls.cut_into_parts(&parts, [value]);
        for piece in &mut pieces {
            // Otherwise the joins would fold with the cuts.
            *piece = b.unary(Freeze, *piece);
        }
        calls.join_parts(&parts, &pieces)[0]
    }

    fn effect(&mut self, opcode: Opcode, operands: &[Value]) {
        self.chain = self.m.b.unfolded(opcode, &[CHAIN], &[&[self.chain], operands].concat());
    }

    fn enter(&mut self, block: Block) {
        self.m.b.start_block(block);
        self.chain = Value::ENTRY;
    }

    /// A loop of one or two trips, whose body may use the last trip's value.
    fn repeat(&mut self, ty: ValueType, depth: u32) -> Value {
        let b = &self.m.b;
        let body = b.function().add_block();
        let exit = b.function().add_block();
        let carried = b.add_phis(1);
        let goes_on = b.add_phis(1);
        let fill = |this: &mut Self, value, flag| {
            this.effect(CopyToReg(Destination::Phi(carried)), &[value]);
            this.effect(CopyToReg(Destination::Phi(goes_on)), &[flag]);
        };
        let first = self.operand(ty, depth, Domain::All);
        let flag = self.operand(I1, depth, Domain::All);
        fill(self, first, flag);
        self.effect(Br(body), &[]);
        self.enter(body);
        let value = b.unfolded(Phi(carried), &[ty], &[]);
        let flag = b.unfolded(Phi(goes_on), &[I1], &[]);
        // Four entries make it likely that the body uses the phi.
        self.made.extend([value; 4]);
        let next = self.operation(ty, depth.max(2) - 1);
        fill(self, next, b.constant(I1, 0));
        self.effect(BrCond(body, exit), &[flag]);
        self.enter(exit);
        self.pick(&[value, next])
    }

    fn integer_operation(&mut self, ty: ValueType, depth: u32) -> Value {
        let bits = ty.scalar_bits();
        let s = self.pick(&[Signed, Unsigned]);
        let other = ty.with_bits(self.width());
        match self.random.u8(..20) {
            _ if bits == 1 && self.one_in(2) => {
                let compare = SetCC(self.pick(&CONDITIONS));
                let opcode = self.pick(&[
                    compare,
                    compare,
                    compare,
                    AddOverflows(s),
                    SubOverflows(s),
                    MulOverflows(s),
                ]);
                self.apply(opcode, ty, &[other, other], depth)
            }
            0..4 if other.bits() > ty.bits() => self.apply(Truncate, ty, &[other], depth),
            0..4 if other.bits() < ty.bits() => {
                self.apply(Extend(s.extension()), ty, &[other], depth)
            }
            4 if bits > 1 => self.apply(ThreeWayCompare(s), ty, &[other, other], depth),
            5 if bits > 1 => self.apply(Extend(s.extension()), ty, &[ty.with_bits(1)], depth + 1),
            6 if !ty.is_vector() && bits >= 16 && bits.is_power_of_two() => {
                self.apply(BuildPair, ty, &[ty.with_bits(bits / 2); 2], depth)
            }
            7 if !ty.is_vector() && (8..=128).contains(&bits) && bits.is_power_of_two() => {
                let half = self.pick(&[Half::Low, Half::High]);
                self.apply(ExtractHalf(half), ty, &[ty.with_bits(2 * bits)], depth)
            }
            8 if !ty.is_vector() && bits > 1 => self.carry(ty, depth),
            // These are what known and demanded bits follow.
            9..13 if depth > 1 || !self.made.is_empty() => {
                let opcode = self.pick(&[And, And, Or, Xor, Add, Sub, Shl, Srl, Sra]);
                self.apply(opcode, ty, &[ty, ty], depth)
            }
            13..19 if self.theme == Theme::Words => {
                let in_register = SignExtendInReg(self.random.u32(1..=bits));
                let opcode = self.pick(&[
                    And,
                    Or,
                    Mul,
                    Shl,
                    Srl,
                    Sra,
                    Div(s),
                    Rem(s),
                    Min(s),
                    Max(s),
                    in_register,
                ]);
                let count = if opcode == in_register { 1 } else { 2 };
                self.apply(opcode, ty, &vec![ty; count], depth)
            }
            _ => {
                let scale = self.random.u32(..bits + s.pick(0, 1));
                let (opcode, count) = self.pick(&uniform_operations(bits, s, scale));
                self.apply(opcode, ty, &vec![ty; count], depth)
            }
        }
    }

    fn carry(&mut self, ty: ValueType, depth: u32) -> Value {
        let operands = [ty, ty, I1].map(|ty| self.operand(ty, depth, Domain::All));
        let link = self.m.b.unfolded(self.pick(&[AddCarry, SubBorrow]), &[ty, I1], &operands);
        self.output(link.result(1));
        link
    }

    fn float_operation(&mut self, ty: ValueType, depth: u32) -> Value {
        let other = ty.with_scalar(self.float_type());
        let integer = ty.with_bits(self.width());
        let (opcode, operands) = match self.random.u8(..12) {
            0..3 if other.bits() < ty.bits() => (FpExtend, vec![other]),
            0..3 if other.bits() > ty.bits() => (FpRound, vec![other]),
            3 | 4 => (IntToFp(self.pick(&[Signed, Unsigned])), vec![integer]),
            5 => (
                self.pick(&[FPowi, FLdexp, FLdexp]),
                vec![ty, ty.with_scalar(self.pick(&[I8, I16, I32, I64]))],
            ),
            6 => (self.pick(&[FNeg, FAbs, FFraction]), vec![ty]),
            7 => (Fma, vec![ty; 3]),
            8 | 9 => (self.pick(&[FAdd, FSub, FMul, FDiv, FRem, FCopySign]), vec![ty; 2]),
            _ => {
                // The exact functions come first, and have the most code.
                let count = self.pick(&[15, MathFunction::ALL.len()]);
                let function = self.pick(&MathFunction::ALL[..count]);
                (FMath(function), vec![ty; function.operand_count()])
            }
        };
        self.apply(opcode, ty, &operands, depth)
    }

    fn rounding(&mut self) -> Value {
        let narrow = ValueType::float(self.pick(&FORMATS[..2]));
        let s = self.pick(&[Signed, Unsigned]);
        let wide = ValueType::float(self.pick(&FORMATS[2..]));
        let integer = ValueType::integer(self.width().min(160));
        let any = self.float_type();
        let function = self.pick(&[MathFunction::RoundEven, MathFunction::Round]);
        match self.random.u8(..5) {
            0 => self.apply(Fma, narrow, &[narrow; 3], 1),
            1 => self.apply(FpRound, narrow, &[wide], 1),
            2 => self.apply(IntToFp(s), any, &[integer], 1),
            3 => self.apply(FpToIntSat(s), integer, &[any], 1),
            _ => self.apply(FMath(function), any, &[any], 1),
        }
    }

    fn float_question(&mut self, ty: ValueType, depth: u32) -> Value {
        let float = ty.with_scalar(self.float_type());
        let s = self.pick(&[Signed, Unsigned]);
        let (opcode, count) = match self.random.u8(..6) {
            0..4 if ty.scalar() == I1 => {
                (FSetCC(FloatCondition::accepting(self.random.u8(..16))), 2)
            }
            4 if ty.scalar() == I1 => (IsFpClass(self.random.u16(..1024)), 1),
            0 | 1 if ty.scalar() != I1 => {
                return self.apply(Extend(Extension::Zero), ty, &[ty.with_bits(1)], depth + 1);
            }
            2 if ty.scalar_bits() >= 16 => (FExponent, 1),
            _ => (self.pick(&[FpToInt(s), FpToIntSat(s)]), 1),
        };
        self.apply(opcode, ty, &vec![float; count], depth)
    }

    fn vector_operation(&mut self, ty: ValueType, depth: u32) -> Value {
        let lane = ty.scalar();
        let lanes = ty.lanes();
        let index = self.m.b.pointer_type();
        let other = self.shaped(lane);
        let s = self.pick(&[Signed, Unsigned]);
        let (opcode, operands) = match self.random.u8(..9) {
            0..4 if !ty.is_vector() && ty.is_integer() => {
                use Reduction::*;
                (Reduce(self.pick(&[Add, Mul, And, Or, Xor, Min(s), Max(s)])), vec![other])
            }
            _ if !ty.is_vector() => (ExtractElement, vec![other, index]),
            0 => return self.apply(BuildVector, ty, &vec![lane; lanes as usize], 1),
            1 => (Splat, vec![lane]),
            2 | 3 => (InsertElement, vec![ty, lane, index]),
            4 => (VSelect, vec![ty.with_bits(1), ty, ty]),
            5 | 6 if other.lanes() < lanes => {
                (ConcatVectors, vec![other, ty.vector(lanes - other.lanes())])
            }
            5 | 6 if other.lanes() > lanes => {
                (ExtractSubvector(self.random.u32(..=other.lanes() - lanes)), vec![other])
            }
            _ => {
                let source = self.pick(&[ty, other]);
                let mut mask = Vec::new();
                for _ in 0..lanes {
                    let lane = self.random.u32(..2 * source.lanes());
                    mask.push(if self.one_in(8) { None } else { Some(lane) });
                }
                (Shuffle(self.m.b.add_extra(Extra::Mask(mask))), vec![source, source])
            }
        };
        self.apply(opcode, ty, &operands, depth)
    }
}

/// Another type than `ty` with as many bits, made of `lane`.
fn same_size(ty: ValueType, lane: ValueType) -> Option<ValueType> {
    let lanes = ty.bits() / lane.bits();
    let other = if lanes == 1 { lane } else { lane.vector(lanes) };
    (ty.bits().is_multiple_of(lane.bits()) && lanes <= 64 && other != ty).then_some(other)
}
