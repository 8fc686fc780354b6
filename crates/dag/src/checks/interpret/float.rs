//! What each float opcode means, for one lane. A quad holds every other format exactly, so values
//! travel as quads.

use std::cmp::Ordering;
use std::hash::BuildHasher;

use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert, Round};
use rustc_hash::FxBuildHasher;
use seldag_base::WideInt;

use crate::checks::interpret::datum::Datum;
use crate::checks::interpret::integer::Word;
use crate::graph::facts::ByteOrder;
use crate::graph::fields::Signedness;
use crate::graph::math::MathFunction;
use crate::graph::opcode::family;
use crate::graph::value_type::{FloatFormat, ValueType};

/// Evaluates `$body` with `$float` as the type that `$format` computes in.
macro_rules! in_format {
    ($format:expr, $float:ident => $body:expr) => {
        in_format!(
            $format, $float => $body,
            Half Half, BFloat BFloat, Single Single, Double Double, Quad Quad, DoubleDouble Quad,
            Extended X87DoubleExtended
        )
    };
    ($format:expr, $float:ident => $body:expr, $($variant:ident $ty:ty),*) => {
        match $format {
            $(FloatFormat::$variant => {
                type $float = $ty;
                $body
            })*
        }
    };
}

fn convert<From: FloatConvert<To>, To: Float>(value: From) -> To {
    value.convert(&mut false).value
}

/// A result that is not junk.
pub(super) enum LaneResult {
    Bits(WideInt),
    /// Any NaN.
    Nan,
}

/// A scalar operand.
pub(super) type FloatOperand = (ValueType, WideInt);

/// The float operations of a target. Its byte order says which half of a double-double leads.
#[derive(Clone, Copy)]
pub(crate) struct Floats(pub ByteOrder);

fn format_of(ty: ValueType) -> FloatFormat {
    ty.float_format().expect("the value is a float")
}

impl Floats {
    /// The leading double and the correction.
    fn doubles(self, bits: &WideInt) -> [Double; 2] {
        let bits = Datum::from(bits.clone()).in_order(64, self.0).bits;
        [0, 64].map(|offset| Double::from_bits(bits.extract(offset, 64).low_u128()))
    }

    /// The value, unless it is a double-double that is not the usual split of a quad.
    pub fn decode(self, ty: ValueType, bits: &WideInt) -> Option<Quad> {
        if format_of(ty) != FloatFormat::DoubleDouble {
            return Some(in_format!(format_of(ty), F => convert(F::from_bits(bits.low_u128()))));
        }
        let doubles = self.doubles(bits);
        let [leading, correction]: [Quad; 2] = doubles.map(convert);
        let sum = if correction.is_zero() { leading } else { (leading + correction).value };
        (correction.is_zero() || self.doubles(&self.encode(ty, sum)) == doubles).then_some(sum)
    }

    /// The nearest value of type `ty`.
    pub fn encode(self, ty: ValueType, value: Quad) -> WideInt {
        if format_of(ty) != FloatFormat::DoubleDouble {
            return WideInt::from_u128(
                ty.bits(),
                in_format!(format_of(ty), F => convert::<_, F>(value).to_bits()),
            );
        }
        let leading: Double = convert(value);
        let correction: Double = if leading.is_finite() {
            convert((value - convert(leading)).value)
        } else {
            Double::ZERO
        };
        Datum::from(WideInt::from_u128(128, correction.to_bits() << 64 | leading.to_bits()))
            .in_order(64, self.0)
            .bits
    }

    /// The float that decides the sign and the class.
    pub fn leading(self, ty: ValueType, bits: &WideInt) -> (FloatFormat, u128) {
        match format_of(ty) {
            FloatFormat::DoubleDouble => (FloatFormat::Double, self.doubles(bits)[0].to_bits()),
            format => (format, bits.low_u128()),
        }
    }

    pub fn is_nan(self, ty: ValueType, bits: &WideInt) -> bool {
        let (format, bits) = self.leading(ty, bits);
        in_format!(format, F => F::from_bits(bits).is_nan())
    }

    fn outcome(self, ty: ValueType, value: Quad) -> LaneResult {
        if value.is_nan() { LaneResult::Nan } else { LaneResult::Bits(self.encode(ty, value)) }
    }

    pub(super) fn compute(
        self,
        opcode: family::Float,
        operands: &[FloatOperand],
    ) -> Option<LaneResult> {
        let floats = operands.iter().filter(|operand| operand.0.is_float());
        let values: Vec<_> =
            floats.map(|(ty, bits)| self.decode(*ty, bits)).collect::<Option<_>>()?;
        // No float survives a scaling by more than this.
        let power = fit(&operands[operands.len() - 1].1, 20, Signedness::Signed).to_i64()? as i32;
        let ty = operands[0].0;
        Some(self.outcome(ty, in_format!(format_of(ty), F => compute::<F>(opcode, &values, power))))
    }

    pub(super) fn sign(self, opcode: family::Sign, operands: &[FloatOperand]) -> LaneResult {
        let is_negative = |(ty, bits): &FloatOperand| {
            let (format, bits) = self.leading(*ty, bits);
            bits >> (format.bits() - 1) == 1
        };
        let flips = match opcode {
            family::Sign::FNeg => true,
            family::Sign::FAbs => is_negative(&operands[0]),
            family::Sign::FCopySign => is_negative(&operands[0]) != is_negative(&operands[1]),
        };
        let (ty, bits) = &operands[0];
        let second_sign = if format_of(*ty) == FloatFormat::DoubleDouble { 1 << 63 } else { 0 };
        let signs = WideInt::signed_min(ty.bits()).or(&WideInt::from_u128(ty.bits(), second_sign));
        LaneResult::Bits(if flips { bits.xor(&signs) } else { bits.clone() })
    }

    /// How two floats compare, if they have values.
    pub(super) fn order(self, operands: &[FloatOperand]) -> Option<Option<Ordering>> {
        let [left, right] =
            [0, 1].map(|position| self.decode(operands[position].0, &operands[position].1));
        Some(left?.partial_cmp(&right?))
    }

    pub(super) fn test(
        self,
        opcode: family::FloatTest,
        ty: ValueType,
        operands: &[FloatOperand],
    ) -> Option<LaneResult> {
        let (accepted, outcome) = match opcode {
            family::FloatTest::FSetCC(condition) => {
                let outcomes =
                    [Some(Ordering::Equal), Some(Ordering::Greater), Some(Ordering::Less), None];
                let order = self.order(operands)?;
                (condition as u64, outcomes.iter().position(|&outcome| outcome == order)?)
            }
            family::FloatTest::IsFpClass(classes) => {
                let (format, bits) = self.leading(operands[0].0, &operands[0].1);
                (classes.into(), in_format!(format, F => class(F::from_bits(bits))))
            }
        };
        Some(LaneResult::Bits(WideInt::from_u64(ty.bits(), accepted >> outcome & 1)))
    }

    pub(super) fn convert(
        self,
        opcode: family::Convert,
        ty: ValueType,
        (from, bits): &FloatOperand,
    ) -> Option<LaneResult> {
        use family::Convert::*;
        let value = || self.decode(*from, bits);
        Some(match opcode {
            FpExtend | FpRound => self.outcome(ty, value()?),
            FpNarrow if value()?.is_nan() => {
                LaneResult::Bits(narrow_nan(format_of(*from), format_of(ty), bits))
            }
            FpNarrow => {
                let narrow = self.encode(ty, value()?);
                if self.decode(ty, &narrow)? != value()? {
                    return None;
                }
                LaneResult::Bits(narrow)
            }
            FpToInt(signedness) => {
                let whole = truncated(value().filter(|value| value.is_finite())?, ty.bits());
                let result = fit(&whole, ty.bits(), signedness);
                if Word::extend(&result, whole.width(), signedness) != whole {
                    return None;
                }
                LaneResult::Bits(result)
            }
            FpToIntSat(_) if value()?.is_nan() => LaneResult::Bits(WideInt::zero(ty.bits())),
            FpToIntSat(signedness) => {
                LaneResult::Bits(fit(&truncated(value()?, ty.bits()), ty.bits(), signedness))
            }
            FExponent => {
                let value = value().filter(|value| value.is_finite())?;
                let exponent = if value.is_zero() { 0 } else { value.ilogb() + 1 };
                LaneResult::Bits(WideInt::from_i64(ty.bits(), exponent.into()))
            }
            IntToFp(signedness) => {
                let is_negative = signedness == Signedness::Signed && bits.is_negative();
                let digits = if is_negative { bits.neg() } else { bits.clone() };
                let magnitude = in_format!(format_of(ty), F => rounded::<F>(&digits, 0));
                self.outcome(ty, if is_negative { -magnitude } else { magnitude })
            }
        })
    }
}

/// The number of the class, as for `llvm.is.fpclass`.
fn class<F: Float>(value: F) -> usize {
    if value.is_nan() {
        return if value.is_signaling() { 0 } else { 1 };
    }
    // The classes run from minus infinity, which is 2, through the zeros to plus infinity.
    let distance_from_zero = if value.is_zero() {
        0
    } else if value.is_denormal() {
        1
    } else if value.is_finite() {
        2
    } else {
        3
    };
    if value.is_negative() { 5 - distance_from_zero } else { 6 + distance_from_zero }
}

fn narrow_nan(from: FloatFormat, to: FloatFormat, bits: &WideInt) -> WideInt {
    let payload = bits.extract(from.fraction_bits() - to.fraction_bits(), to.fraction_bits());
    WideInt::ones(to.bits())
        .insert(0, &payload)
        .insert(to.bits() - 1, &bits.extract(from.bits() - 1, 1))
}

/// The integer of `width` bits that is nearest to the signed `number`.
fn fit(number: &WideInt, width: u32, signedness: Signedness) -> WideInt {
    let number = number.sign_extend(number.width().max(width) + 1);
    let least = signedness.pick(WideInt::signed_min(width), WideInt::zero(width));
    if Word::extend(&number.truncate(width), number.width(), signedness) == number {
        number.truncate(width)
    } else if number.is_negative() {
        least
    } else {
        least.not()
    }
}

/// The magnitude of a finite float that is not zero, as an integer of 113 bits times a power of
/// two.
fn significand(value: Quad) -> (u128, i32) {
    let exponent = value.ilogb() - 112;
    (value.abs().scalbn(-exponent).to_u128(128).value, exponent)
}

/// The signed integer part. One that is far too large for `width` bits becomes another that is.
fn truncated(value: Quad, width: u32) -> WideInt {
    let (digits, exponent) = match value {
        _ if value.is_zero() => (0, 0),
        _ if value.is_infinite() => (2, i32::MAX),
        _ => significand(value),
    };
    let digits = WideInt::from_u128(width + 128, digits);
    let magnitude = if exponent < 0 {
        digits.lshr(exponent.unsigned_abs())
    } else {
        digits.shl(width.min(exponent as u32))
    };
    if value.is_negative() { magnitude.neg() } else { magnitude }
}

/// The `F` that is nearest to `digits * 2^exponent`.
fn rounded<F: FloatConvert<Quad>>(digits: &WideInt, exponent: i32) -> Quad
where
    Quad: FloatConvert<F>,
{
    // Keep enough bits to round by, and let the last one stand for all the others.
    let lost = (digits.width() - digits.leading_zeros()).saturating_sub(F::PRECISION as u32 + 2);
    let kept = digits.lshr(lost).low_u128() | u128::from(digits.trailing_zeros() < lost);
    convert(convert::<_, F>(Quad::from_u128(kept).value.scalbn(exponent + lost as i32)))
}

fn compute<F: FloatConvert<Quad>>(opcode: family::Float, values: &[Quad], power: i32) -> Quad
where
    Quad: FloatConvert<F>,
{
    use family::Float::*;
    let operand = |position: usize| convert::<_, F>(values[position]);
    convert(match opcode {
        FAdd => (operand(0) + operand(1)).value,
        FSub => (operand(0) - operand(1)).value,
        FMul => (operand(0) * operand(1)).value,
        FDiv => (operand(0) / operand(1)).value,
        FRem => operand(0).c_fmod(operand(1)).value,
        Fma => operand(0).mul_add(operand(1), operand(2)).value,
        FPowi => return arbitrary(power.clamp(i16::MIN.into(), i16::MAX.into()), values),
        FLdexp => operand(0).scalbn(power),
        FFraction => operand(0).frexp(&mut 0),
        FMath(function) => return math::<F>(function, values),
    })
}

fn math<F: FloatConvert<Quad>>(function: MathFunction, values: &[Quad]) -> Quad
where
    Quad: FloatConvert<F>,
{
    use MathFunction::*;
    let value = values[0];
    let other = values[values.len() - 1];
    let integral = |round| value.round_to_integral(round).value;
    match function {
        Floor => integral(self::Round::TowardNegative),
        Ceil => integral(self::Round::TowardPositive),
        Trunc => integral(self::Round::TowardZero),
        Round => integral(self::Round::NearestTiesToAway),
        Rint | NearbyInt | RoundEven => integral(self::Round::NearestTiesToEven),
        MinNum | MaxNum | MinimumNum | MaximumNum if value.is_nan() => other,
        MinNum | MaxNum | MinimumNum | MaximumNum if other.is_nan() => value,
        MinNum | Minimum | MinimumNum => value.minimum(other),
        MaxNum | Maximum | MaximumNum => value.maximum(other),
        Canonicalize => value,
        Sqrt if value.is_zero() || value.is_pos_infinity() => value,
        Sqrt if value.is_nan() || value.is_negative() => Quad::NAN,
        Sqrt => {
            let (root, exponent) = square_root(value);
            rounded::<F>(&root, exponent)
        }
        Pow | Exp | Exp2 | Exp10 | Log | Log2 | Log10 | Sin | Cos | Tan | Asin | Acos | Atan
        | Atan2 | Sinh | Cosh | Tanh => arbitrary(function, values),
    }
}

/// The digits of the root, found one by one, with a last bit that says whether more follow; and
/// their exponent.
fn square_root(value: Quad) -> (WideInt, i32) {
    let (digits, exponent) = significand(value);
    let shift = 124 + exponent.rem_euclid(2);
    let square = WideInt::from_u128(256, digits).shl(shift as u32);
    let mut root = WideInt::zero(256);
    for bit in (0..120).rev() {
        let more = root.insert(bit, &WideInt::ones(1));
        if more.mul(&more).unsigned_cmp(&square).is_le() {
            root = more;
        }
    }
    let sticky = WideInt::from_u64(256, (root.mul(&root) != square).into());
    (root.shl(1).or(&sticky), (exponent - shift) / 2 - 1)
}

/// Stands for a function whose rounding nothing defines. Every format holds its results exactly.
fn arbitrary(name: impl std::hash::Hash, values: &[Quad]) -> Quad {
    let numbers: Vec<_> =
        values.iter().map(|value| (!value.is_nan()).then(|| value.to_bits())).collect();
    Quad::from_u128((FxBuildHasher.hash_one((name, numbers)) % 251).into()).value
}
