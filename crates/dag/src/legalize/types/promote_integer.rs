//! Promote integer: computes in a wider type.
//!
//! ```text
//! t = srl i8 x, 1     =>     t = truncate (srl i32 (and x.wide, 0xff), 1)
//! ```
//!
//! The high bits of a promoted value are junk. A rule extends only those operands whose high bits
//! it would read, and the combiner drops the extensions that known bits make needless. The same
//! rules serve a legal type whose operation has [`Action::Promote`](crate::Action::Promote).

use seldag_base::WideInt;

use crate::graph::dag::{Value, Values, one, two};
use crate::graph::fields::Signedness::{Signed, Unsigned};
use crate::graph::fields::{Condition, Extension, Signedness};
use crate::graph::opcode::{Family, Opcode, family};
use crate::graph::value_type::ValueType;
use crate::legalize::expand;
use crate::legalize::expand::derived::{clamp, derive};
use crate::legalize::expand::float;
use crate::legalize::expand::integer::resize_by_shifts;
use crate::legalize::expand::memory::bitcast_through_memory;
use crate::legalize::forms::Rewriter;

/// Replaces the results and operands of `node` that have the type `narrow` by ones of the type
/// `wide`.
pub(crate) fn promote(b: &Rewriter, node: Value, narrow: ValueType, wide: ValueType) -> Values {
    let promoter = Promoter { b, node, narrow, wide };
    one(match b.opcode(node).family() {
        Family::Leaf(_) => return b.refuse_node(node),
        Family::Move(_) | Family::Control(_) => return promoter.condition(),
        Family::Bitwise(_) | Family::Vector(_) | Family::Scalable(_) => {
            promoter.rebuild(Extension::Any)
        }
        Family::Arithmetic(opcode) => promoter.arithmetic(opcode),
        Family::Shift(opcode) => promoter.shift(opcode),
        Family::Carry(_) => return promoter.carry(),
        Family::Bits(opcode) => promoter.bits(opcode),
        Family::Derived(opcode) => promoter.derived(opcode),
        Family::Resize(opcode) => promoter.resize(opcode),
        Family::Reinterpret(_) => bitcast_through_memory(b, node),
        Family::Compare(family::Compare::SetCC(condition)) => promoter.compare(condition),
        Family::Memory(opcode) => return promoter.memory(opcode),
        Family::Float(_) | Family::Sign(_) | Family::FloatTest(_) => {
            promoter.rebuild(Extension::Sign)
        }
        Family::Convert(opcode) => promoter.convert(opcode),
    })
}

struct Promoter<'a> {
    b: &'a Rewriter<'a>,
    node: Value,
    narrow: ValueType,
    wide: ValueType,
}

impl Promoter<'_> {
    /// How many bits promotion adds.
    fn gain(&self) -> u32 {
        self.wide.scalar_bits() - self.narrow.scalar_bits()
    }

    /// Operand `position`, promoted if it has the narrow type.
    fn operand(&self, position: usize, extension: Extension) -> Value {
        let b = self.b;
        let value = b.operand(self.node, position);
        if b.ty(value) != self.narrow {
            value
        } else if b.is_legal_type(self.narrow) || b.opcode(value).is_leaf() {
            b.resize(value, self.wide, extension)
        } else {
            // The first step folds with the operand's form.
            let promoted = b.resize(value, self.wide, Extension::Any);
            // A compare gives zero or one in any scalar type.
            let is_compare = matches!(b.opcode(promoted), Opcode::SetCC(_) | Opcode::FSetCC(_));
            if is_compare && extension == Extension::Zero && !self.wide.is_vector() {
                return promoted;
            }
            b.extend_in_register(promoted, self.narrow.scalar_bits(), extension)
        }
    }

    fn operands(&self, extension: Extension) -> Values {
        let count = self.b.dag().operands(self.node).len();
        (0..count).map(|position| self.operand(position, extension)).collect()
    }

    /// Whether the first result is computed in the wide type. A condition of a legal type is not.
    fn promotes_result(&self) -> bool {
        let is_condition = self.b.opcode(self.node).declaration().results == "condition";
        self.b.has_type(self.node, self.narrow)
            && !(is_condition && self.b.is_legal_type(self.narrow))
    }

    /// The type in which the first result is computed.
    fn result_type(&self) -> ValueType {
        if self.promotes_result() { self.wide } else { self.b.ty(self.node) }
    }

    /// `value` as the first result.
    fn result(&self, value: Value) -> Value {
        if self.promotes_result() { self.narrowed(value) } else { value }
    }

    fn narrowed(&self, value: Value) -> Value {
        self.b.unfolded(Opcode::Truncate, &[self.narrow], &[value])
    }

    /// The same operation on operands with these high bits.
    fn rebuild(&self, extension: Extension) -> Value {
        let operands = self.operands(extension);
        self.result(self.b.node(self.b.opcode(self.node), self.result_type(), &operands))
    }

    /// A select or a branch. Moves of illegal values never get here, so only a legal one is
    /// promoted as data.
    fn condition(&self) -> Values {
        let b = self.b;
        if b.opcode(self.node) == Opcode::Select && b.is_legal_type(self.narrow) {
            let [if_true, if_false] = [1, 2].map(|position| self.operand(position, Extension::Any));
            return one(self.result(b.select(b.operand(self.node, 0), if_true, if_false)));
        }
        if b.dag().result_types(self.node).contains(&self.narrow) {
            return b.refuse_node(self.node);
        }
        b.with_operands(self.node, &self.operands(Extension::Zero))
    }

    fn arithmetic(&self, opcode: family::Arithmetic) -> Value {
        use family::Arithmetic::*;
        let b = self.b;
        let bits = self.narrow.scalar_bits();
        match opcode {
            Add | Sub | Mul => self.rebuild(Extension::Any),
            Div(signedness) | Rem(signedness) => self.rebuild(signedness.extension()),
            MulHigh(signedness) => {
                let right = self.operand(1, signedness.extension());
                if self.gain() >= bits {
                    // The whole product fits.
                    let left = self.operand(0, signedness.extension());
                    self.result(b.srl(b.mul(left, right), bits))
                } else {
                    // With one factor at the top of the wide type, the wanted bits start the high
                    // half.
                    let left = b.shl(self.operand(0, Extension::Any), self.gain());
                    self.result(b.binary(Opcode::MulHigh(signedness), left, right))
                }
            }
        }
    }

    fn shift(&self, opcode: family::Shift) -> Value {
        let brought_in = match opcode {
            family::Shift::Shl => Extension::Any,
            family::Shift::Srl => Extension::Zero,
            family::Shift::Sra => Extension::Sign,
        };
        let value = self.operand(0, brought_in);
        let amount = self.operand(1, Extension::Zero);
        self.result(self.b.binary(self.b.opcode(self.node), value, amount))
    }

    fn carry(&self) -> Values {
        let b = self.b;
        let ty = b.ty(self.node);
        if ty == self.narrow {
            return expand::expand(b, self.node);
        }
        let link =
            b.unfolded(b.opcode(self.node), &[ty, self.wide], &self.operands(Extension::Zero));
        two(link, self.narrowed(link.result(1)))
    }

    fn bits(&self, opcode: family::Bits) -> Value {
        use family::Bits::*;
        let b = self.b;
        let apply = |operand| b.unary(b.opcode(self.node), operand);
        self.result(match opcode {
            Ctlz => b.sub(apply(self.operand(0, Extension::Zero)), self.gain()),
            Cttz => {
                // A one just above the narrow value ends the count there.
                let stop =
                    WideInt::from_u64(self.wide.scalar_bits(), 1).shl(self.narrow.scalar_bits());
                apply(b.or(self.operand(0, Extension::Any), &stop))
            }
            Ctpop => apply(self.operand(0, Extension::Zero)),
            ByteSwap | BitReverse => b.srl(apply(self.operand(0, Extension::Any)), self.gain()),
        })
    }

    fn derived(&self, opcode: family::Derived) -> Value {
        use family::Derived::*;
        let has_narrow_operands = self.b.has_type(self.b.operand(self.node, 0), self.narrow);
        match opcode {
            Min(signedness) | Max(signedness) | ThreeWayCompare(signedness) => {
                self.rebuild(signedness.extension())
            }
            Abs => self.rebuild(Extension::Sign),
            Parity | SubSat(Unsigned) => self.rebuild(Extension::Zero),
            AddSat(signedness) => self.saturate(Opcode::Add, signedness),
            SubSat(Signed) => self.saturate(Opcode::Sub, Signed),
            AddOverflows(_) | SubOverflows(_) | MulOverflows(_) if !has_narrow_operands => {
                self.rebuild(Extension::Any)
            }
            AddOverflows(signedness) => self.overflows(Opcode::Add, signedness),
            SubOverflows(signedness) => self.overflows(Opcode::Sub, signedness),
            MulOverflows(signedness) if self.gain() >= self.narrow.scalar_bits() => {
                self.overflows(Opcode::Mul, signedness)
            }
            MulOverflows(_) | FunnelLeft | FunnelRight | ShlSat(_) | MulFix(..) | DivFix(..) => {
                derive(self.b, self.node, opcode)
            }
        }
    }

    /// The result of `operation`, for which the wide type has room.
    fn exact(&self, operation: Opcode, signedness: Signedness) -> Value {
        self.b.node(operation, self.wide, &self.operands(signedness.extension()))
    }

    fn saturate(&self, operation: Opcode, signedness: Signedness) -> Value {
        let exact = self.exact(operation, signedness);
        self.result(clamp(self.b, exact, self.narrow.scalar_bits(), signedness))
    }

    fn overflows(&self, operation: Opcode, signedness: Signedness) -> Value {
        let b = self.b;
        let exact = self.exact(operation, signedness);
        let wrapped =
            b.extend_in_register(exact, self.narrow.scalar_bits(), signedness.extension());
        b.zero_extend(b.compare(Condition::Ne, exact, wrapped), b.ty(self.node))
    }

    fn resize(&self, opcode: family::Resize) -> Value {
        use family::Resize::*;
        let b = self.b;
        let ty = b.ty(self.node);
        let resized = |extension| {
            self.result(b.resize(self.operand(0, extension), self.result_type(), extension))
        };
        match opcode {
            Extend(extension) if let Some(whole) = self.untruncated(ty) => {
                b.extend_in_register(whole, self.narrow.scalar_bits(), extension)
            }
            Extend(extension) => resized(extension),
            Truncate => resized(Extension::Any),
            SignExtendInReg(_) => self.rebuild(Extension::Any),
            AssertZext(_) | AssertSext(_) => b.operand(self.node, 0),
            BuildPair | ExtractHalf(_) => resize_by_shifts(b, self.node, opcode, ty),
        }
    }

    /// The value of type `ty` that the narrow operand is the low bits of, if the wide type lies
    /// between the two. Extending that in place takes one step, not two.
    fn untruncated(&self, ty: ValueType) -> Option<Value> {
        let b = self.b;
        if ty.bits() <= self.wide.bits() || ty.is_vector() || !b.is_legal_type(ty) {
            return None;
        }
        let promoted = b.definition(self.operand(0, Extension::Any));
        let is_cut = b.opcode(promoted) == Opcode::Truncate && b.ty(promoted) == self.wide;
        is_cut.then(|| b.operand(promoted, 0)).filter(|&whole| b.ty(whole) == ty)
    }

    fn compare(&self, condition: Condition) -> Value {
        let b = self.b;
        // Either extension keeps equality, so take the one that the operands already have.
        let is_sign_extended = |position| {
            let value = self.operand(position, Extension::Any);
            matches!(
                b.opcode(value),
                Opcode::Load(_, Extension::Sign)
                    | Opcode::AssertSext(_)
                    | Opcode::Sra
                    | Opcode::Constant(_)
            )
        };
        self.rebuild(match condition.signedness() {
            Some(signedness) => signedness.extension(),
            None if is_sign_extended(0) && is_sign_extended(1) => Extension::Sign,
            None => Extension::Zero,
        })
    }

    fn memory(&self, opcode: family::Memory) -> Values {
        let b = self.b;
        let chain = b.operand(self.node, 0);
        let place = b.place_of(self.node);
        match opcode {
            family::Memory::Load(_, extension) => {
                let extension =
                    if extension == Extension::Any { Extension::Zero } else { extension };
                let (value, chain) = b.extending_load(chain, self.wide, place, extension);
                two(self.result(value), chain)
            }
            family::Memory::Store(_) => {
                one(b.truncating_store(chain, self.operand(1, Extension::Any), place))
            }
        }
    }

    fn convert(&self, opcode: family::Convert) -> Value {
        use family::Convert::*;
        // The wide type holds every narrow value as a signed one, and signed conversions are the
        // commoner.
        match opcode {
            FpToInt(_) => {
                let float = self.b.operand(self.node, 0);
                self.result(self.b.node(Opcode::FpToInt(Signed), self.wide, &[float]))
            }
            IntToFp(signedness) => {
                let integer = self.operand(0, signedness.extension());
                self.b.node(Opcode::IntToFp(Signed), self.b.ty(self.node), &[integer])
            }
            FpToIntSat(_) => float::expand(self.b, self.node)[0],
            FExponent => self.rebuild(Extension::Any),
            FpExtend | FpRound | FpNarrow => {
                unreachable!("a conversion between floats has no integer to promote")
            }
        }
    }
}
