//! Writes an address as a sum of values with constant factors, plus a constant.
//!
//! ```text
//! p = phi &g.a[i], p + 4        g + 192 i + 4 trip
//! q = phi &g.b[i], q + 4        g + 192 i + 4 trip + 9216
//! ```
//!
//! Two addresses with the same terms are a known distance apart, however they were computed. The
//! sums wrap as addresses do, so they are exact. Each search is bounded.

use seldag_base::Loops;
use seldag_ir::{AddressStep, BinaryOp, Block, Body, Flags, Kind, Type, Types, Value};
use smallvec::SmallVec;

/// How many instructions are looked through for one address.
const MAX_INSTRUCTIONS: u32 = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Variable {
    Value(Value),
    /// How many trips the loop with this header has finished since it was entered.
    Trips(Block),
}

/// Each variable with its factor, which is not zero, in the order of the variables.
pub type Terms = SmallVec<[(Variable, i64); 4]>;

#[derive(Debug, Default)]
pub struct LinearSum {
    pub terms: Terms,
    pub constant: i64,
}

pub struct Linearizer<'a> {
    pub body: &'a Body,
    pub types: &'a Types,
    /// The integer that is as wide as a pointer.
    pub word: Type,
    /// Without them, phis are not looked through.
    pub loops: Option<&'a Loops<Block>>,
}

impl Linearizer<'_> {
    pub fn sum(&self, value: Value) -> LinearSum {
        let mut sum = LinearSum::default();
        let mut budget = MAX_INSTRUCTIONS;
        self.add(&mut sum, value, 1, &mut budget);
        sum
    }

    /// Adds `factor` times `value` to `sum`.
    fn add(&self, sum: &mut LinearSum, value: Value, factor: i64, budget: &mut u32) {
        if let Some(number) = self.body.as_i64(value) {
            sum.constant = sum.constant.wrapping_add(number.wrapping_mul(factor));
            return;
        }
        // An index of another width is extended or cut, which is not linear.
        let is_word = [self.word, Type::PTR].contains(&self.body.ty(value));
        if !is_word || *budget == 0 || !self.add_parts(sum, value, factor, budget) {
            sum.add_term(Variable::Value(value), factor);
        }
    }

    /// The same by way of the operands of `value`, if it is linear in those.
    fn add_parts(&self, sum: &mut LinearSum, value: Value, factor: i64, budget: &mut u32) -> bool {
        let body = self.body;
        let operands = body.operands(value);
        *budget -= 1;
        match body.kind(value) {
            Kind::GetElementPtr(_) => {
                self.add(sum, operands[0], factor, budget);
                for step in body.address_steps(self.types, value) {
                    match step {
                        AddressStep::Field { offset } => {
                            let offset = factor.wrapping_mul(offset as i64);
                            sum.constant = sum.constant.wrapping_add(offset);
                        }
                        AddressStep::Element { index, stride } => {
                            self.add(sum, index, factor.wrapping_mul(stride as i64), budget);
                        }
                    }
                }
            }
            Kind::Binary(operation) => {
                let Some([left, right]) = self.factors(value, operation) else { return false };
                self.add(sum, operands[0], factor.wrapping_mul(left), budget);
                if right != 0 {
                    self.add(sum, operands[1], factor.wrapping_mul(right), budget);
                }
            }
            Kind::Phi => {
                let Some((header, start, step)) = self.induction(value) else { return false };
                self.add(sum, start, factor, budget);
                sum.add_term(Variable::Trips(header), factor.wrapping_mul(step));
            }
            _ => return false,
        }
        true
    }

    /// The factors by which `value` is the sum of its two operands.
    fn factors(&self, value: Value, operation: BinaryOp) -> Option<[i64; 2]> {
        let constant = self.body.as_i64(self.body.operand(value, 1));
        match operation {
            BinaryOp::Add => Some([1, 1]),
            BinaryOp::Or if self.body.flags(value).contains(Flags::DISJOINT) => Some([1, 1]),
            BinaryOp::Sub => Some([1, -1]),
            BinaryOp::Mul => Some([constant?, 0]),
            BinaryOp::Shl => Some([1 << constant.filter(|amount| (0..16).contains(amount))?, 0]),
            _ => None,
        }
    }

    /// The header, the first value and the step of a phi that grows by a constant in each trip.
    fn induction(&self, phi: Value) -> Option<(Block, Value, i64)> {
        let loops = self.loops?;
        let header = self.body.block_of(phi)?;
        let around = loops.innermost(header).filter(|&around| loops.header(around) == header)?;
        let (&[first, second], &[from_first, from_second]) =
            (self.body.operands(phi), self.body.targets(phi))
        else {
            return None;
        };
        let (start, next) = match [from_first, from_second].map(|at| loops.contains(around, at)) {
            [false, true] => (first, second),
            [true, false] => (second, first),
            _ => return None,
        };
        let next = Linearizer { loops: None, ..*self }.sum(next);
        (next.terms[..] == [(Variable::Value(phi), 1)]).then_some((header, start, next.constant))
    }
}

impl LinearSum {
    fn add_term(&mut self, variable: Variable, factor: i64) {
        let at = self.terms.partition_point(|&(known, _)| known < variable);
        match self.terms.get_mut(at) {
            Some((known, total)) if *known == variable => *total = total.wrapping_add(factor),
            Some(_) => self.terms.insert(at, (variable, factor)),
            None => self.terms.push((variable, factor)),
        }
        if self.terms[at].1 == 0 {
            self.terms.remove(at);
        }
    }
}
