//! Which vector types the registers hold, and how.
//!
//! A scalable type has 64 bits of a register for each unit of `vscale`. A type of a known length
//! takes the smallest group that holds it on the shortest registers that the subtarget allows, and
//! lies in the first lanes of that on longer ones.

use seldag_dag::{F16, F32, F64, FloatFormat, I1, I8, I16, I32, I64, ValueType};
use seldag_machine::RegisterClass;

use crate::isa::subtarget::{Features, Subtarget};
use crate::isa::vector::mode::{MAX_RATIO, Mode};
use crate::isa::vector::registers::class_of;

pub const BF16: ValueType = ValueType::float(FloatFormat::BFloat);

/// No legal type of a known length has more bits, or more lanes, on any subtarget.
const MAX_BITS: u32 = 8192;
const MAX_LANES: u32 = 1024;

#[derive(Clone, Copy)]
pub struct Unit {
    pub subtarget: Subtarget,
    /// The least VLEN.
    bits: u32,
}

impl Unit {
    pub fn of(subtarget: Subtarget) -> Option<Self> {
        subtarget.has_vector_unit().then(|| Self { subtarget, bits: subtarget.least_vector_bits() })
    }

    fn has_lanes(self, lane: ValueType) -> bool {
        match lane {
            I1 | I8 | I16 | I32 | I64 | F32 | F64 => true,
            F16 => self.subtarget.has(Features::ZVFHMIN),
            BF16 => self.subtarget.has(Features::ZVFBFMIN),
            _ => false,
        }
    }

    /// Whether instructions compute with the lanes of `ty`, and move them to and from scalars.
    pub fn computes(self, ty: ValueType) -> bool {
        match ty.scalar() {
            F16 => self.subtarget.has(Features::ZVFH),
            lane => lane != BF16,
        }
    }

    /// The bits of one register, as the lanes of `ty` count them.
    fn register_bits(self, ty: ValueType) -> u32 {
        if ty.is_scalable() { 64 } else { self.bits }
    }

    /// Whether `ty` is a legal vector.
    pub fn holds(self, ty: ValueType) -> bool {
        // A mask has as many lanes as a vector of bytes can.
        let bits = ty.lanes().saturating_mul(ty.scalar_bits().max(8));
        ty.is_vector()
            && self.has_lanes(ty.scalar())
            && ty.lanes().is_power_of_two()
            && ty.lanes() <= MAX_LANES
            && bits <= MAX_BITS.min(8 * self.register_bits(ty))
    }

    /// Every legal vector with its class.
    pub fn legal_types(self) -> impl Iterator<Item = (ValueType, RegisterClass)> {
        let lengths = (0..=MAX_LANES.ilog2()).map(|power| 1 << power);
        let lanes = [I32, I64, I8, I1, I16, F32, F64, F16, BF16];
        let all = lanes.into_iter().flat_map(move |lane| {
            lengths.clone().flat_map(move |count| [lane.vector(count), lane.scalable(count)])
        });
        all.filter(move |&ty| self.holds(ty)).map(move |ty| (ty, class_of(self.registers(ty))))
    }

    /// The mode whose lanes are those of `ty`. Those of a mask count as bytes.
    pub fn mode(self, ty: ValueType) -> Mode {
        let ratio = (self.register_bits(ty) / ty.lanes()).ilog2() as u8;
        Mode::new(ty.scalar().bytes().ilog2() as u8, ratio.min(MAX_RATIO))
    }

    /// How many registers a `ty` takes.
    pub fn registers(self, ty: ValueType) -> u8 {
        ty.bits().div_ceil(self.register_bits(ty)) as u8
    }
}

/// The scalable vector of `lane` that fills one register.
pub fn one_register(lane: ValueType) -> ValueType {
    lane.scalar().scalable(64 / lane.scalar_bits())
}
