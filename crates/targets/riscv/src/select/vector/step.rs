//! One vector instruction while it is being put together.
//!
//! Lowering turns a [`Step`] into a node, whose operands are those of the machine instruction.
//! Selection makes one from such a node or from a pattern, may give it a mask and lanes to keep,
//! and emits it.

use seldag_dag::{Active, Builder, CHAIN, I32, NodeBuilder, Opcode, Value, ValueType, Values};
use seldag_machine::{self as machine, MemRefId, Operand};
use smallvec::SmallVec;

use crate::isa::vector::mode::Mode;
use crate::isa::vector::operands::{ALL_LANES, SOURCES};
use crate::isa::vector::table::{self, VectorRow};
use crate::select::vector::unit::Unit;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Source {
    Value(Value),
    Number(i64),
    /// What selection has just emitted.
    Register(Operand),
}

impl From<Value> for Source {
    fn from(value: Value) -> Self {
        Self::Value(value)
    }
}

#[derive(Clone, Debug)]
pub struct Step {
    pub opcode: machine::Opcode,
    pub mode: Mode,
    pub length: Source,
    pub mask: Option<Value>,
    pub sources: SmallVec<[Source; 2]>,
    pub olds: Values,
}

impl Unit {
    /// An instruction on every lane, whose SEW and LMUL are those of `ty`.
    pub fn step(self, opcode: machine::Opcode, ty: ValueType, sources: &[Value]) -> Step {
        Step {
            opcode,
            mode: self.mode(ty),
            length: Source::Number(if ty.is_scalable() { ALL_LANES } else { ty.lanes().into() }),
            mask: None,
            sources: sources.iter().map(|&value| value.into()).collect(),
            olds: Values::new(),
        }
    }
}

impl Step {
    pub fn row(&self) -> &'static VectorRow {
        table::row(self.opcode).expect("it is a vector instruction")
    }

    /// With a further source.
    pub fn and(mut self, source: impl Into<Source>) -> Self {
        self.sources.push(source.into());
        self
    }

    pub fn and_number(self, number: i64) -> Self {
        self.and(Source::Number(number))
    }

    /// With `old` in its destination, but with no promise about lanes that it does not write.
    pub fn onto(mut self, old: Value) -> Self {
        self.olds.push(old);
        self
    }

    /// The lanes past its length are those of `old`.
    pub fn keeping_tail(mut self, old: Value) -> Self {
        self.mode.keeps_tail = true;
        self.onto(old)
    }

    pub fn masked(self, mask: Value) -> Self {
        Self { mask: Some(mask), ..self }
    }

    pub fn with_length(self, length: impl Into<Source>) -> Self {
        Self { length: length.into(), ..self }
    }

    /// On the `active` lanes alone.
    pub fn on(mut self, b: &NodeBuilder, active: Active) -> Self {
        if b.uniform_constant_of(active.mask) != Some(-1) {
            self.mask = Some(active.mask);
        }
        if b.constant_of(active.length) != Some(ALL_LANES) {
            self.length = active.length.into();
        }
        self
    }

    fn operands(&self, b: &Builder) -> Values {
        let value = |source| match source {
            Source::Value(value) => value,
            Source::Number(number) => b.constant(b.pointer_type(), number),
            Source::Register(_) => unreachable!("only selection has registers"),
        };
        let mut operands = Values::from_slice(&[
            b.constant(I32, self.mode.pack()),
            value(self.length),
            self.mask.unwrap_or_else(|| b.constant(I32, 0)),
        ]);
        operands.extend(self.sources.iter().map(|&source| value(source)));
        operands.extend_from_slice(&self.olds);
        operands
    }

    /// The node of an instruction that only computes a `result`.
    pub fn node(&self, b: &Builder, result: ValueType) -> Value {
        b.unfolded(Opcode::Instruction(self.opcode), &[result], &self.operands(b))
    }

    /// The results of an access, which end with its chain.
    pub fn effect(
        &self,
        b: &Builder,
        chain: Value,
        access: MemRefId,
        results: &[ValueType],
    ) -> Values {
        let mut operands = self.operands(b);
        operands.insert(0, chain);
        let types = [results, &[CHAIN]].concat();
        let node = b.unfolded(Opcode::Effect(self.opcode, Some(access)), &types, &operands);
        b.dag().results(node).collect()
    }

    /// The step that `node` was made from, if any.
    pub fn of_node(b: &NodeBuilder, node: Value) -> Option<Self> {
        let (opcode, skipped) = match b.opcode(node) {
            Opcode::Instruction(opcode) => (opcode, 0),
            Opcode::Effect(opcode, _) => (opcode, 1),
            _ => return None,
        };
        let count = table::row(opcode)?.shape.sources().len();
        let operands = &b.operand_list(node)[skipped..];
        let (sources, olds) = operands[SOURCES..].split_at(count);
        let [mode, length, mask] = *operands.first_chunk()?;
        Some(Self {
            opcode,
            mode: Mode::unpack(b.constant_of(mode)?),
            length: b.constant_of(length).map_or(length.into(), Source::Number),
            mask: Some(mask).filter(|&mask| b.ty(mask).is_vector()),
            sources: sources.iter().map(|&value| value.into()).collect(),
            olds: Values::from_slice(olds),
        })
    }
}
