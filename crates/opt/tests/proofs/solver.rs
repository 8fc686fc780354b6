//! Integer code without loops as terms of SMT-LIB, and the question for z3 whether one function
//! refines another. Each value is its bits and whether it is poison.

use std::fmt::Write;
use std::process::Command;

use seldag_ir::{BinaryOp, Block, Body, CastOp, Flags, IntPredicate, Intrinsic, Kind, Value};

/// Writes the definitions for one function, whose names start with `side`.
struct Encoder<'a> {
    body: &'a Body,
    side: char,
    text: String,
    /// The conditions under which its behaviour is undefined.
    undefined: Vec<String>,
}

/// A script that is satisfiable if `after` does not refine `before`. Nothing, if they are the same.
pub fn question(before: &Body, after: &Body) -> Option<String> {
    let mut text = String::new();
    for (position, &parameter) in before.parameters().iter().enumerate() {
        let bits = before.ty(parameter).int_bits()?;
        _ = write!(text, "(declare-const in{position} (_ BitVec {bits}))");
        _ = writeln!(text, "(declare-const in{position}p Bool)");
    }
    let is_same = encode(before, 's') == encode(after, 's');
    text += &encode(before, 's');
    text += &encode(after, 't');
    text += "(assert (and (not sub) (or tub (and (not srp) (or trp (distinct sr tr))))))\n";
    (!is_same).then_some(text)
}

pub fn first_counterexample(questions: &[String]) -> Option<usize> {
    let script = tempfile::NamedTempFile::new().unwrap();
    let commands: Vec<String> =
        questions.iter().map(|it| format!("(push){it}(check-sat)(pop)")).collect();
    std::fs::write(script.path(), format!("(set-logic QF_BV)\n{}", commands.join("\n"))).unwrap();
    let output =
        Command::new("z3").arg("-smt2").arg(script.path()).output().expect("z3 is installed");
    let verdicts = String::from_utf8(output.stdout).unwrap();
    assert!(verdicts.lines().all(|line| line == "sat" || line == "unsat"), "{verdicts}");
    assert_eq!(verdicts.lines().count(), questions.len());
    verdicts.lines().position(|line| line == "sat")
}

fn encode(body: &Body, side: char) -> String {
    let mut encoder = Encoder { body, side, text: String::new(), undefined: Vec::new() };
    let cfg = body.cfg();
    for &block in cfg.reverse_postorder() {
        let edges: Vec<String> =
            cfg.predecessors(block).iter().map(|&from| encoder.edge(from, block)).collect();
        _ = writeln!(
            encoder.text,
            "(define-fun {side}{block} () Bool (or {} {}))",
            block == Body::ENTRY,
            edges.join(" ")
        );
        for &instruction in body.instructions(block) {
            encoder.instruction(block, instruction);
        }
    }
    format!(
        "{}(define-fun {side}ub () Bool (or false {}))\n",
        encoder.text,
        encoder.undefined.join(" ")
    )
}

fn number(value: u64, bits: u32) -> String {
    format!("(_ bv{} {bits})", value & u64::MAX >> (64 - bits))
}

fn comparison(predicate: IntPredicate, left: &str, right: &str) -> String {
    match predicate {
        IntPredicate::Eq => format!("(= {left} {right})"),
        IntPredicate::Ne => format!("(distinct {left} {right})"),
        _ => format!("(bv{} {left} {right})", predicate.keyword()),
    }
}

impl Encoder<'_> {
    fn width(&self, value: Value) -> u32 {
        self.body.ty(value).int_bits().expect("the cases have only integers")
    }

    fn bits(&self, value: Value) -> String {
        match self.body.kind(value) {
            Kind::Int(bits) => number(bits, self.width(value)),
            Kind::Parameter(position) => format!("in{position}"),
            _ => format!("{}{}", self.side, value.index()),
        }
    }

    fn poison(&self, value: Value) -> String {
        if self.body.is_constant(value) { "false".into() } else { self.bits(value) + "p" }
    }

    /// Whether control takes an edge.
    fn edge(&self, from: Block, to: Block) -> String {
        let terminator = self.body.terminator(from);
        let operands = self.body.operands(terminator);
        let goes = |position: usize| self.body.targets(terminator)[position] == to;
        let condition = match self.body.kind(terminator) {
            Kind::Branch => {
                format!("(ite (= {} #b1) {} {})", self.bits(operands[0]), goes(0), goes(1))
            }
            _ => (1..operands.len()).fold(goes(0).to_string(), |rest, case| {
                let test = comparison(
                    IntPredicate::Eq,
                    &self.bits(operands[0]),
                    &self.bits(operands[case]),
                );
                format!("(ite {test} {} {rest})", goes(case))
            }),
        };
        format!("(and {}{from} {condition})", self.side)
    }

    fn define(&mut self, name: &str, width: u32, bits: &str, poison: &str) {
        _ = write!(self.text, "(define-fun {name} () (_ BitVec {width}) {bits})");
        _ = writeln!(self.text, "(define-fun {name}p () Bool {poison})");
    }

    fn instruction(&mut self, block: Block, value: Value) {
        let operands = self.body.operands(value);
        let inputs: Vec<String> = operands.iter().map(|&it| self.bits(it)).collect();
        let poisons: Vec<String> = operands.iter().map(|&it| self.poison(it)).collect();
        let any = format!("(or false {})", poisons.join(" "));
        let (bits, poison) = match self.body.kind(value) {
            Kind::Jump => return,
            Kind::Branch | Kind::Switch => {
                return self.undefined.push(format!("(and {}{block} {any})", self.side));
            }
            Kind::Return => {
                return self.define(
                    &format!("{}r", self.side),
                    self.width(operands[0]),
                    &inputs[0],
                    &any,
                );
            }
            Kind::Phi => {
                let choose = |terms: &[String]| {
                    let entries = self.body.targets(value).iter().zip(terms);
                    entries.fold(terms[0].clone(), |rest, (&from, term)| {
                        format!("(ite {} {term} {rest})", self.edge(from, block))
                    })
                };
                (choose(&inputs), choose(&poisons))
            }
            Kind::Select => {
                let choose = |terms: &[String]| {
                    format!("(ite (= {} #b1) {} {})", inputs[0], terms[1], terms[2])
                };
                (choose(&inputs), format!("(or {} {})", poisons[0], choose(&poisons)))
            }
            Kind::ICmp(predicate) => {
                (format!("(ite {} #b1 #b0)", comparison(predicate, &inputs[0], &inputs[1])), any)
            }
            Kind::Intrinsic(intrinsic, _) => {
                (self.intrinsic(value, intrinsic, &inputs[0], &inputs[inputs.len() - 1]), any)
            }
            Kind::Cast(op) => {
                let (bits, broken) = self.cast(value, op, &inputs[0]);
                (bits, format!("(or {any} {broken})"))
            }
            Kind::Binary(op) => {
                self.division(block, value, op, &inputs, &poisons);
                let (bits, broken) = self.binary(value, op, &inputs[0], &inputs[1]);
                (bits, format!("(or {any} {broken})"))
            }
            other => panic!("{other:?} has no meaning here"),
        };
        self.define(&self.bits(value), self.width(value), &bits, &poison);
    }

    fn intrinsic(&self, call: Value, intrinsic: Intrinsic, left: &str, right: &str) -> String {
        let [less, equal, greater] = [u64::MAX, 0, 1].map(|it| number(it, self.width(call)));
        let order = |test| {
            format!(
                "(ite ({test} {left} {right}) {less} (ite (= {left} {right}) {equal} {greater}))"
            )
        };
        match intrinsic {
            Intrinsic::SCmp => order("bvslt"),
            Intrinsic::UCmp => order("bvult"),
            Intrinsic::Ctpop => {
                let bit = |at| format!("(bvand (bvlshr {left} {}) {greater})", number(at, 4));
                format!("(bvadd {} {} {} {})", bit(0), bit(1), bit(2), bit(3))
            }
            Intrinsic::UMin => format!("(ite (bvult {left} {right}) {left} {right})"),
            Intrinsic::SMax => format!("(ite (bvsgt {left} {right}) {left} {right})"),
            other => panic!("{other:?} has no meaning here"),
        }
    }

    /// Whether any of the conditions holds whose flag an instruction has.
    fn broken(&self, value: Value, conditions: &[(Flags, String)]) -> String {
        let flagged = conditions.iter().filter(|it| self.body.flags(value).contains(it.0));
        format!("(or false {})", flagged.map(|it| it.1.as_str()).collect::<Vec<_>>().join(" "))
    }

    fn cast(&self, value: Value, op: CastOp, source: &str) -> (String, String) {
        let from = self.width(self.body.operand(value, 0));
        let to = self.width(value);
        if op != CastOp::Trunc {
            let how = if op == CastOp::SExt { "sign" } else { "zero" };
            let negative = (Flags::NON_NEGATIVE, format!("(bvslt {source} {})", number(0, from)));
            return (
                format!("((_ {how}_extend {}) {source})", to - from),
                self.broken(value, &[negative]),
            );
        }
        let bits = format!("((_ extract {} 0) {source})", to - 1);
        let loses = |how| format!("(distinct {source} ((_ {how}_extend {}) {bits}))", from - to);
        let broken = self.broken(
            value,
            &[(Flags::NO_SIGNED_WRAP, loses("sign")), (Flags::NO_UNSIGNED_WRAP, loses("zero"))],
        );
        (bits, broken)
    }

    fn binary(&self, value: Value, op: BinaryOp, left: &str, right: &str) -> (String, String) {
        use BinaryOp::*;
        let width = self.width(value);
        let name = op.keyword();
        let bits = format!("(bv{name} {left} {right})");
        let wraps = |how: &str, back: &str| {
            let wide = |term: &str| format!("((_ {how}_extend {width}) {term})");
            match op {
                Shl => format!("(distinct {left} ({back} {bits} {right}))"),
                _ => {
                    format!("(distinct {} (bv{name} {} {}))", wide(&bits), wide(left), wide(right))
                }
            }
        };
        let undo = if matches!(op, LShr | AShr) { "bvshl" } else { "bvmul" };
        let shifts = matches!(op, Shl | LShr | AShr);
        let conditions = [
            (Flags::NO_SIGNED_WRAP, wraps("sign", "bvashr")),
            (Flags::NO_UNSIGNED_WRAP, wraps("zero", "bvlshr")),
            (Flags::EXACT, format!("(distinct {left} ({undo} {bits} {right}))")),
            (Flags::DISJOINT, format!("(distinct (bvand {left} {right}) {})", number(0, width))),
            (
                Flags::empty(),
                format!("(and {shifts} (bvuge {right} {}))", number(width.into(), width)),
            ),
        ];
        (bits, self.broken(value, &conditions))
    }

    /// Notes when an operation is a division with undefined behaviour.
    fn division(
        &mut self,
        block: Block,
        value: Value,
        op: BinaryOp,
        inputs: &[String],
        poisons: &[String],
    ) {
        use BinaryOp::{SDiv, SRem, UDiv, URem};
        if !matches!(op, SDiv | SRem | UDiv | URem) {
            return;
        }
        let width = self.width(value);
        let [zero, least, minus_one] = [0, 1 << (width - 1), u64::MAX].map(|it| number(it, width));
        let is_signed = matches!(op, SDiv | SRem);
        let overflows = format!(
            "(and {is_signed} (= {} {minus_one}) (or {} (= {} {least})))",
            inputs[1], poisons[0], inputs[0]
        );
        self.undefined.push(format!(
            "(and {}{block} (or {} (= {} {zero}) {overflows}))",
            self.side, poisons[1], inputs[1]
        ));
    }
}
