//! Finds the vectors of which only a reduction is ever seen, such as the accumulators of a
//! vectorized loop.
//!
//! Which lane a term of such a vector goes to does not matter, so a target may use an instruction
//! that sums neighbouring lanes, or that leaves them in another order. One pass over the function,
//! on first need.

use rustc_hash::FxHashMap;
use seldag_dag::Signedness::{Signed, Unsigned};
use seldag_dag::{Reduction, SHORT_VECTOR, Value};
use seldag_ir::{self as ir, BinaryOp, Body, Intrinsic, Kind};

use super::Translator;
use super::vectors::integer_reduction;

/// For each long vector that is used: the reduction that is all that is seen of it, if there is
/// one.
pub(super) type Reduced = FxHashMap<ir::Value, Option<Reduction>>;

/// The reduction that `value` is a step of, if its operands are partial results.
fn as_step(body: &Body, value: ir::Value) -> Option<Reduction> {
    match body.kind(value) {
        Kind::Binary(BinaryOp::Add) => Some(Reduction::Add),
        Kind::Intrinsic(Intrinsic::SMin, _) => Some(Reduction::Min(Signed)),
        Kind::Intrinsic(Intrinsic::UMin, _) => Some(Reduction::Min(Unsigned)),
        Kind::Intrinsic(Intrinsic::SMax, _) => Some(Reduction::Max(Signed)),
        Kind::Intrinsic(Intrinsic::UMax, _) => Some(Reduction::Max(Unsigned)),
        _ => None,
    }
}

fn is_long(body: &Body, value: ir::Value) -> bool {
    body.ty(value).is_vector() && body.ty(value).lanes() > SHORT_VECTOR
}

fn find_reduced(body: &Body) -> Reduced {
    let passes_on = |value| body.kind(value) == Kind::Phi || as_step(body, value).is_some();
    let long_operands =
        |user| body.operands(user).iter().copied().filter(|&operand| is_long(body, operand));
    let mut demands = Vec::new();
    for &user in
        body.blocks().flat_map(|block| body.instructions(block)).filter(|&&user| !passes_on(user))
    {
        let seen = if let Kind::Intrinsic(intrinsic, _) = body.kind(user) {
            integer_reduction(intrinsic)
        } else {
            None
        };
        demands.extend(long_operands(user).map(|operand| (operand, seen)));
    }
    let mut reduced = Reduced::default();
    while let Some((value, seen)) = demands.pop() {
        let seen = seen.filter(|_| reduced.get(&value).is_none_or(|&known| known == seen));
        if reduced.insert(value, seen) != Some(seen) && passes_on(value) {
            let passed =
                seen.filter(|_| body.kind(value) == Kind::Phi || as_step(body, value) == seen);
            demands.extend(long_operands(value).map(|operand| (operand, passed)));
        }
    }
    reduced
}

impl Translator<'_> {
    /// The value of `instruction`, if it is a step of a reduction of a long vector.
    pub(super) fn reduction_step(&self, instruction: ir::Value) -> Option<Value> {
        let reduction =
            as_step(self.body, instruction).filter(|_| is_long(self.body, instruction))?;
        let reduced = self.reduced.get_or_init(|| find_reduced(self.body));
        (reduced.get(&instruction) == Some(&Some(reduction))).then(|| {
            let [left, right] =
                self.operands(instruction).map(|term| self.regrouped(reduction, term));
            self.b.binary(reduction.opcode(), left, right)
        })
    }

    /// A vector that reduces to the same as `vector`.
    pub(super) fn regrouped(&self, reduction: Reduction, vector: Value) -> Value {
        if !self.options.will_combine {
            return vector;
        }
        let unit = self.b.target.vectors();
        unit.and_then(|unit| unit.regroup_lanes(self.b, reduction, vector)).unwrap_or(vector)
    }
}
