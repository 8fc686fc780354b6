//! Targets that no one makes, chosen so that between them they need every action.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;
use seldag_base::{Align, MemRef};
use seldag_machine::{PhysicalRegister, RegisterClass, RegisterFile, RegisterInfo, Tables, Units};

use crate::checks::reached::note;
use crate::graph::dag::{Value, Values, one};
use crate::graph::facts::ByteOrder;
use crate::graph::fields::{Condition, Extension};
use crate::graph::opcode::Opcode::*;
use crate::graph::opcode::{Family, Opcode};
use crate::graph::value_type::{F32, F64, I1, I8, I16, I32, I64, ValueType};
use crate::lowering::action::{Action, Operation, TypeAction};
use crate::lowering::convention::{Assignment, Location, Part};
use crate::lowering::hooks::{Builder, Selector, TargetLowering};
use crate::lowering::selection::Selected;

const REGISTER: RegisterInfo = RegisterInfo {
    name: "register",
    class: RegisterClass(0),
    encoding: 0,
    units: Units::NONE,
    halves: None,
};
static TABLES: Tables = Tables::new(
    RegisterFile {
        registers: &[REGISTER; 64],
        classes: &[],
        callee_saved: Units::NONE,
        reserved: Units::NONE,
    },
    &[],
);

/// Which of the operations that can be expanded a target has.
#[derive(Clone, Copy, Debug)]
pub(super) enum Instructions {
    All,
    /// Just multiplying and dividing, which would need the runtime.
    Few,
    /// Those that this seed picks.
    Some(u64),
}

#[derive(Clone)]
pub(super) struct Imaginary {
    pub name: &'static str,
    pub types: Vec<(ValueType, RegisterClass)>,
    pub order: ByteOrder,
    pub instructions: Instructions,
    pub has_multiplier: bool,
    pub allows_misaligned: bool,
    pub compare_result: Option<ValueType>,
    /// If set, it prefers to extend signs, and its compares hold only the numbers with this lowest
    /// bit.
    pub immediate_parity: Option<i64>,
    /// How many parts of the arguments, and of a result, travel in registers.
    pub passing_registers: usize,
    /// The format that holds `half` and `bfloat`, if they are not held as bits.
    pub promoted_float: Option<ValueType>,
    /// If set, `Abs` of an illegal scalar is a custom lowering that negates values below this. Only
    /// 0 and 1 are right.
    pub negates_below: Option<i64>,
}

impl Imaginary {
    /// The first type is the word, which is also the type of an address.
    pub fn new(name: &'static str, types: &[ValueType]) -> Self {
        Self {
            name,
            types: types.iter().map(|&ty| (ty, RegisterClass(0))).collect(),
            order: ByteOrder::Little,
            instructions: Instructions::All,
            has_multiplier: true,
            allows_misaligned: false,
            compare_result: None,
            immediate_parity: None,
            passing_registers: 4,
            promoted_float: None,
            negates_below: None,
        }
    }

    /// The targets of the property tests.
    pub fn all() -> Vec<Self> {
        let big = |target| Self { order: ByteOrder::Big, ..target };
        let masks = [2, 4, 8].map(|lanes| I1.vector(lanes));
        let packed = [
            &[
                I32,
                I64,
                I1,
                F32,
                F64,
                I8.vector(4),
                I16.vector(2),
                I8.vector(8),
                I16.vector(4),
                I32.vector(2),
            ],
            &masks[..],
        ];
        let long = [
            &[
                I64,
                I32,
                F32,
                F64,
                I16.vector(8),
                I32.vector(4),
                I64.vector(2),
                F32.vector(4),
                F64.vector(2),
            ],
            &masks[..],
        ];
        vec![
            Self { passing_registers: 32, ..Self::new("8 bits", &[I8]) },
            Self { has_multiplier: false, ..Self::new("16 bits, no multiplier", &[I16, I8]) },
            big(Self::new("16 bits, big-endian, predicates", &[I16, I1])),
            Self { negates_below: Some(0), ..Self::new("32 bits, no floats", &[I32]) },
            Self { promoted_float: Some(F32), ..Self::new("32 bits, float", &[I32, F32]) },
            big(Self {
                passing_registers: 1,
                ..Self::new("32 bits, big-endian, double", &[I32, F32, F64])
            }),
            Self::new("32 bits, pairs, packed vectors", &packed.concat()),
            big(Self::new("32 bits, big-endian, packed vectors", &packed.concat())),
            Self {
                allows_misaligned: true,
                promoted_float: Some(F32),
                ..Self::new("64 bits", &[I64, F32, F64])
            },
            big(Self::new("64 bits, big-endian, long vectors", &long.concat())),
            Self {
                compare_result: Some(I64),
                ..Self::new("64 bits, vectors without masks", long[0])
            },
        ]
    }

    /// A target whose registers hold `vscale` times 64 bits, alone or in pairs.
    pub fn scalable() -> Self {
        let mut types = vec![I64, I32, I16, I8, I1, F32, F64];
        for lane in [I1, I8, I16, I32, I64, F32, F64] {
            let counts =
                [1, 2, 4, 8, 16].into_iter().filter(|count| count * 8 * lane.bytes() <= 128);
            types.extend(counts.map(|count| lane.scalable(count)));
        }
        Self { allows_misaligned: true, ..Self::new("64 bits, scalable vectors", &types) }
    }

    fn optional(&self, Operation { opcode, result, operand }: Operation) -> Action {
        let has = match self.instructions {
            Instructions::All => true,
            Instructions::Few => matches!(opcode, Mul | Div(_)),
            Instructions::Some(seed) => {
                // The fields that only name a table entry differ between the versions of a
                // function.
                let name = if let Shuffle(_) = opcode { None } else { Some(opcode) };
                fastrand::Rng::with_seed(FxBuildHasher.hash_one((seed, name, result, operand)))
                    .bool()
            }
        };
        if has { Action::Legal } else { Action::Expand }
    }

    fn vector_action(
        &self,
        operation @ Operation { opcode, result, operand }: Operation,
    ) -> Action {
        if result.is_scalable() || operand.is_scalable() {
            let can_expand = matches!(opcode.family(), Family::Derived(_) | Family::Bits(_));
            return if can_expand && operand.scalar() != I1 {
                self.optional(operation)
            } else {
                Action::Legal
            };
        }
        let has_mask = [result, operand].iter().any(|ty| ty.is_vector() && ty.scalar() == I1);
        if has_mask && matches!(opcode, BuildVector | ExtractElement) {
            Action::Legal
        } else {
            self.optional(operation)
        }
    }
}

impl TargetLowering for Imaginary {
    fn tables(&self) -> &'static Tables {
        &TABLES
    }

    fn legal_types(&self) -> &[(ValueType, RegisterClass)] {
        &self.types
    }

    fn is_legal_compare_immediate(&self, _: Condition, _: ValueType, immediate: i64) -> bool {
        self.immediate_parity.is_none_or(|parity| immediate & 1 == parity)
    }

    fn has_scalable_vectors(&self) -> bool {
        self.types.iter().any(|legal| legal.0.is_scalable())
    }

    fn keeps_sign_extended(&self, _: ValueType) -> bool {
        self.immediate_parity.is_some()
    }

    fn stack_pointer(&self) -> PhysicalRegister {
        PhysicalRegister(63)
    }

    fn stack_align(&self) -> Align {
        Align::of(self.types.iter().map(|legal| legal.0.bytes()).max().unwrap_or(1).into())
    }

    fn type_action(&self, ty: ValueType) -> Option<TypeAction> {
        if ty == I1 {
            self.compare_result.map(TypeAction::PromoteInteger)
        } else if ty.is_float() && ty.bits() == 16 && !ty.is_vector() {
            self.promoted_float.map(TypeAction::PromoteFloat)
        } else {
            None
        }
    }

    fn action(&self, operation @ Operation { opcode, result, operand }: Operation) -> Action {
        let word = self.pointer_type();
        let is_narrow = operand.is_integer() && operand.bits() < word.bits();
        match (opcode, opcode.family()) {
            (Abs, _) if self.negates_below.is_some() && !result.is_vector() && result != word => {
                Action::Custom
            }
            (_, Family::Scalable(_)) => Action::Legal,
            (Pin, _) if !result.is_scalable() => self.optional(operation),
            (Select, _) if result.is_scalable() => Action::Legal,
            (Select, _) if result != I1 => self.optional(operation),
            (_, Family::Leaf(_) | Family::Move(_) | Family::Control(_) | Family::Memory(_)) => {
                Action::Legal
            }
            _ if result.is_vector() || operand.is_vector() => self.vector_action(operation),
            (Extend(Extension::Any) | Truncate, _) | (_, Family::Bitwise(_)) => Action::Legal,
            (_, Family::Resize(_)) if operand == I1 => Action::Legal,
            (_, Family::Resize(_) | Family::Reinterpret(_)) => self.optional(operation),
            _ if operand == I1 || result == I1 && matches!(opcode, FpToInt(_)) => {
                Action::Promote(word)
            }
            _ if is_narrow && self.optional(Operation::new(opcode, I1)) == Action::Expand => {
                Action::Promote(word)
            }
            (Mul | Div(_) | Rem(_), _) if !self.has_multiplier => Action::LibCall,
            (MulHigh(_), _) if !self.has_multiplier => Action::Expand,
            (Shl | Srl | Sra, _) if operand.bits() > word.bits() && operand.bits() >= 32 => {
                self.optional(operation)
            }
            (Add, _) | (_, Family::Shift(_) | Family::Compare(_)) => Action::Legal,
            (_, Family::Bits(_)) if operand.bits() < 8 => Action::Legal,
            _ => self.optional(operation),
        }
    }

    fn lower(&self, b: &Builder, node: Value) -> Option<Values> {
        note("custom hook");
        let value = b.operand(node, 0);
        let bound = self.negates_below.filter(|_| b.opcode(node) == Opcode::Abs)?;
        Some(one(b.select(b.compare(Condition::SLt, value, bound), b.neg(value), value)))
    }

    fn allows_access(&self, access: &MemRef) -> bool {
        self.allows_misaligned || access.align.bytes() >= access.size.into()
    }

    fn assign_arguments(&self, parts: &[Part]) -> Assignment {
        let mut assignment = Assignment::default();
        for (position, part) in parts.iter().enumerate() {
            if position < self.passing_registers {
                assignment.locations.push(Location::Register(PhysicalRegister(position as u16)));
            } else {
                assignment.push_on_stack(part.ty.bytes(), Align::of(part.ty.bytes().into()));
            }
        }
        assignment
    }

    fn assign_results(&self, parts: &[Part]) -> Option<Vec<PhysicalRegister>> {
        if parts.len() > self.passing_registers {
            return None;
        }
        Some((0..parts.len() as u16).map(PhysicalRegister).collect())
    }

    fn enter_variadic_function(&self, builder: &Builder, _: &[Part], _: &Assignment) {
        builder.refuse("a variadic function");
    }

    fn select(&self, _: &Selector, _: Value) -> Option<Selected> {
        None
    }
}
