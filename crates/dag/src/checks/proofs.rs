//! Proofs, at small widths, that the folds, the combiner and the integer rules of both legalizers
//! are right.
//!
//! A case is an expression such as `Add(x, Sub(0, y))`. It goes through the real phases, and z3
//! shows that what each leaves refines it. `cargo test` proves a sample; `cargo xtask prove` sets
//! `SELDAG_PROVE_ALL` for every case.

use fastrand::Rng;
use seldag_machine::{Half, PhysicalRegister};

use crate::checks::generate::{CONDITIONS, uniform_operations};
use crate::checks::harness::{Maker, PHASES, Version, empty_function};
use crate::checks::inputs::pick;
use crate::checks::reached::assert_reached;
use crate::checks::solver::{SmtEncoder, first_counterexample};
use crate::checks::targets::{Imaginary, Instructions};
use crate::graph::dag::Value;
use crate::graph::fields::Extension;
use crate::graph::fields::Signedness::{Signed, Unsigned};
use crate::graph::opcode::Opcode;
use crate::graph::opcode::Opcode::*;
use crate::graph::value_type::{CHAIN, I1, ValueType};

/// Expressions for the combiner, each with the opcodes that `@` stands for.
///
/// `x`, `y` and `z` are inputs, and `$a` and `$k` take every value in turn. A value has the width
/// of the case, half of that after `:h`, or the number after a colon. `Earlier` ends the block that
/// computes its operand.
const COMBINES: &[(&str, &str)] = &[
    ("@(@(x, $a), $k)", "And Or Xor Add Mul Shl Srl Sra"),
    ("@(x, Sub(0, y))", "Add Sub"),
    ("Add(Sub(x, y), y)", ""),
    ("Sub(Add(x, y), y)", ""),
    ("Add(Sub($a, x), $k)", ""),
    ("@(Shl(x, $k), $k)", "Srl Sra"),
    ("Shl(@(x, $k), $k)", "Srl Sra"),
    ("Srl(Sra(x, $a), 3)", ""),
    ("Srl(And(x, $a), $k)", ""),
    ("And(Ctpop(x), $k)", ""),
    ("@(x, y, $k)", "FunnelLeft FunnelRight"),
    ("@(Truncate(x):3)", "Extend<Zero> Extend<Sign>"),
    ("Extend<Zero>(Truncate(Srl(x, Or(y, $k))):h)", ""),
    ("Extend<Zero>(Truncate(Min<Unsigned>(x, $k)):h)", ""),
    ("Extend<Sign>(Truncate(SignExtendInReg<@>(x)):h)", "1 2 3"),
    ("Mul(Sra(x, 3), Extend<Sign>(Truncate(Sra(x, 3)):1))", ""),
    ("Truncate(@(x, y)):h", "Add Sub Mul And Or Xor"),
    ("Truncate(@(x, $k)):h", "Shl Srl Sra"),
    ("Truncate(Earlier(@(x:1))):h", "Extend<Zero> Extend<Sign>"),
    ("ExtractHalf<High>(Shl(x, $k)):h", ""),
    ("ExtractHalf<Low>(Add(x, y)):h", ""),
    ("@(Earlier(BuildPair(x:h, y:h))):h", "ExtractHalf<Low> ExtractHalf<High>"),
    ("Xor(@(x, y):1, 1:1):1", "SetCC<Eq> SetCC<SLt> SetCC<SGt> SetCC<ULe> SetCC<UGe>"),
    ("@(Extend<Zero>(x:1), 0):1", "SetCC<Eq> SetCC<Ne>"),
    ("SetCC<Ne>(And(x, $k), 0)", ""),
    ("SetCC<Eq>(@(x, y), 0):1", "Sub Xor"),
    ("SetCC<Ne>(Add(x, $a), $k):1", ""),
    ("Select(Xor(z:1, 1:1):1, x, y)", ""),
    // Known and demanded bits.
    ("And(@(x, $a), $k)", "Or Xor Add Sub Mul Shl Srl Sra Min<Unsigned> Max<Signed>"),
    ("And(@(x:h), $k)", "Extend<Zero> Extend<Sign>"),
    ("SignExtendInReg<2>(@(x, $k))", "And Sra"),
    ("@(Srl(x, 1), And(y, $k))", "Div<Signed> Rem<Signed>"),
    ("@(And(x, $a), Or(y, $k)):1", "SetCC<Eq> SetCC<ULt> SetCC<UGe>"),
    (
        "Srl(@(And(x, $a), And(y, $k)), 1)",
        "Add Sub Mul Xor Div<Unsigned> Rem<Unsigned> Min<Unsigned> Max<Signed>",
    ),
    ("SignExtendInReg<3>(@(Sra(x, $a), Sra(y, $k)))", "Add Sub Mul Or Min<Signed>"),
    // Folds.
    ("@($a, $k)", "Add Sub Mul MulHigh<Signed> MulHigh<Unsigned> Shl Srl Sra"),
    ("@($a, $k)", "Div<Signed> Div<Unsigned> Rem<Signed> Rem<Unsigned>"),
    ("@($a, $k):1", "SetCC<SLt> SetCC<UGt>"),
    ("@(x, $k)", "And Or Xor Sub Mul MulHigh<Signed> MulHigh<Unsigned>"),
    ("@($k, x)", "And Sub Mul Shl Sra Min<Signed> AddSat<Unsigned>"),
    ("@(x, x)", "And Or Xor Sub"),
    ("@(x, $k):1", "SetCC<ULt> SetCC<ULe> SetCC<UGt> SetCC<UGe>"),
    ("@($k, x):1", "SetCC<SLt> SetCC<ULe>"),
    ("@(Extend<Zero>(x:1):h)", "Extend<Zero> Extend<Sign>"),
    ("@(Extend<Sign>(x:1):h)", "Extend<Zero> Extend<Sign>"),
    ("ExtractHalf<High>(@(x:1)):h", "Extend<Zero> Extend<Sign>"),
    ("BuildPair(ExtractHalf<Low>(x):h, ExtractHalf<High>(x):h)", ""),
    ("BuildPair($a:h, 1:h)", ""),
];

fn proves_all() -> bool {
    std::env::var_os("SELDAG_PROVE_ALL").is_some()
}

/// An opcode as a dump spells it.
fn title(opcode: Opcode) -> String {
    format!("{opcode:?}").replace('(', "<").replace(')', ">").replace(", ", ";")
}

fn opcode_named(name: &str) -> Opcode {
    let scale =
        name.trim_end_matches('>').rsplit(['<', ';']).next().and_then(|digits| digits.parse().ok());
    let signed = [Signed, Unsigned].into_iter().flat_map(|s| {
        let others = [
            ThreeWayCompare(s),
            AddOverflows(s),
            SubOverflows(s),
            MulOverflows(s),
            Extend(s.extension()),
        ];
        uniform_operations(16, s, scale.unwrap_or(0))
            .into_iter()
            .map(|operation| operation.0)
            .chain(others)
    });
    let plain = [
        Truncate,
        BuildPair,
        ExtractHalf(Half::Low),
        ExtractHalf(Half::High),
        Select,
        AddCarry,
        SubBorrow,
    ];
    let mut opcodes = signed.chain(plain).chain(CONDITIONS.map(SetCC));
    let is_named =
        |&opcode: &Opcode| name.starts_with(opcode.declaration().name) && title(opcode) == name;
    opcodes.find(is_named).unwrap_or_else(|| panic!("no opcode is called {name}"))
}

/// Builds a case.
struct CaseReader<'a> {
    m: &'a Maker<'a>,
    rest: &'a str,
    width: u32,
    inputs: Vec<(&'a str, Value)>,
    outputs: Vec<Value>,
    registers: std::ops::RangeFrom<u16>,
}

impl<'a> CaseReader<'a> {
    fn build(m: &'a Maker<'a>, case: &'a str, width: u32) {
        let mut reader =
            Self { m, rest: case, width, inputs: Vec::new(), outputs: Vec::new(), registers: 0.. };
        let result = reader.expression();
        reader.outputs.push(result);
        let mut chain = Value::ENTRY;
        let mut number = 0;
        for &output in &reader.outputs {
            for part in reader.parts(output) {
                chain = m.b.copy_to_register(chain, PhysicalRegister(number), part);
                number += 1;
            }
        }
        m.finish(chain);
    }

    fn take(&mut self, mark: &str) -> bool {
        let Some(rest) = self.rest.strip_prefix(mark) else { return false };
        self.rest = rest;
        true
    }

    fn word(&mut self) -> &'a str {
        let end = self.rest.find(['(', ')', ',', ':']).unwrap_or(self.rest.len());
        let (word, rest) = self.rest.split_at(end);
        self.rest = rest;
        word
    }

    fn expression(&mut self) -> Value {
        let head = self.word();
        let mut operands = Vec::new();
        while self.take(if operands.is_empty() { "(" } else { ", " }) {
            operands.push(self.expression());
        }
        assert!(operands.is_empty() || self.take(")"), "expected `)` before `{}`", self.rest);
        let ty = ValueType::integer(if self.take(":") {
            self.word().parse().unwrap_or(self.width / 2)
        } else {
            self.width
        });
        if let Ok(number) = head.parse() {
            return self.m.b.constant(ty, number);
        }
        if operands.is_empty() {
            if let Some(&(_, value)) = self.inputs.iter().find(|(name, _)| *name == head) {
                return value;
            }
            let value = self.input(ty);
            self.inputs.push((head, value));
            return value;
        }
        if head == "Earlier" {
            let next = self.m.b.function().add_block();
            self.m.b.unfolded(Br(next), &[CHAIN], &[Value::ENTRY]);
            self.m.b.start_block(next);
            return self.m.b.dag.borrow_mut().import(operands[0]);
        }
        match opcode_named(head) {
            opcode @ (AddCarry | SubBorrow) => {
                let link = self.m.b.unfolded(opcode, &[ty, I1], &operands);
                self.outputs.push(link.result(1));
                link
            }
            opcode => self.m.node(opcode, ty, &operands),
        }
    }

    /// The next type up that is legal or a power of two of words.
    fn padded(&self, ty: ValueType) -> ValueType {
        ValueType::integer(ty.bits().next_power_of_two().max(self.m.b.pointer_type().bits()))
    }

    fn input(&mut self, ty: ValueType) -> Value {
        let m = self.m;
        if m.b.is_legal_type(ty) {
            let register = PhysicalRegister(self.registers.next().expect("the range has no end"));
            m.b.copy_from_register(Value::ENTRY, register, ty).0
        } else if self.padded(ty) != ty {
            m.node(Truncate, ty, &[self.input(self.padded(ty))])
        } else {
            m.node(BuildPair, ty, &[(); 2].map(|()| self.input(ty.with_bits(ty.bits() / 2))))
        }
    }

    fn parts(&self, value: Value) -> Vec<Value> {
        let m = self.m;
        let ty = self.m.b.ty(value);
        if m.b.is_legal_type(ty) {
            vec![value]
        } else if self.padded(ty) != ty {
            self.parts(m.node(Extend(Extension::Zero), self.padded(ty), &[value]))
        } else {
            let half =
                |half| self.parts(m.node(ExtractHalf(half), ty.with_bits(ty.bits() / 2), &[value]));
            [Half::Low, Half::High].map(half).concat()
        }
    }
}

/// Questions for the solver, each with a description.
#[derive(Default)]
struct Proof(Vec<(String, String)>);

impl Proof {
    /// Without `optimizes` the case skips the combiner, which might otherwise keep it from a
    /// legalizer's rule.
    fn add(&mut self, target: &Imaginary, case: &str, width: u32, optimizes: bool) {
        let functions = [empty_function(target), empty_function(target)];
        let reference = Maker::new(target, &functions[0], Version::Reference);
        let folded = Maker::new(target, &functions[1], Version::Folded);
        for maker in [&reference, &folded] {
            CaseReader::build(maker, case, width);
        }
        let types: Vec<_> = target.types.iter().map(|legal| legal.0).collect();
        let mut encoder = SmtEncoder::default();
        let original = encoder.encode(&reference.b).expect("a case has only integer operations");
        let mut last = original.clone();
        for phase in PHASES.iter().filter(|phase| optimizes || !phase.optimizes) {
            let what = format!(
                "{}, on {case} of {width} bits with {types:?} and {:?}",
                phase.name, target.instructions
            );
            let after = phase.run_and_verify(&folded.b).and_then(|()| encoder.encode(&folded.b));
            let after = after.unwrap_or_else(|fault| panic!("{what}: {fault}"));
            if after != last {
                self.0.push((what, encoder.question(&original, &after)));
            }
            last = after;
        }
    }

    fn counterexample(&self) -> Option<String> {
        let questions: Vec<_> = self.0.iter().map(|question| question.1.as_str()).collect();
        first_counterexample(&questions)
            .map(|(position, model)| format!("{} is wrong: {model}", self.0[position].0))
    }

    fn check(&self, subject: &str) {
        assert!(!self.0.is_empty(), "no phase changed any case");
        if let Some(counterexample) = self.counterexample() {
            panic!("{counterexample}");
        }
        println!("{subject}: {} refinements proved", self.0.len());
    }
}

fn target(widths: &[u32], instructions: Instructions) -> Imaginary {
    let types: Vec<_> = widths.iter().map(|&bits| ValueType::integer(bits)).collect();
    Imaginary { instructions, ..Imaginary::new("small", &types) }
}

/// Every integer operation on inputs of `width` bits.
fn operations(width: u32) -> Vec<String> {
    let mut cases = Vec::new();
    for s in [Signed, Unsigned] {
        for scale in [0, width / 2, width - s.pick(1, 0)] {
            let apply = |(opcode, count): (Opcode, usize)| {
                format!("{}({})", title(opcode), ["x", "y", "z"][..count].join(", "))
            };
            cases.extend(uniform_operations(width, s, scale).into_iter().map(apply));
        }
        cases.extend(
            [AddOverflows(s), SubOverflows(s), MulOverflows(s)]
                .map(|opcode| format!("{}(x, y):1", title(opcode))),
        );
        cases.extend([2, 8].map(|result| format!("ThreeWayCompare<{s:?}>(x, y):{result}")));
        cases.extend((1..width).map(|from| format!("Extend<{:?}>(x:{from})", s.extension())));
    }
    for right in ["y", "0", "-1"] {
        cases.extend(CONDITIONS.map(|condition| format!("SetCC<{condition:?}>(x, {right}):1")));
    }
    let known_amounts =
        [format!("And(y, {})", width / 2 - width.min(2) / 2), format!("Or(y, {})", width / 2)];
    for amount in (0..width).map(|amount| amount.to_string()).chain(known_amounts) {
        cases.extend(["Shl", "Srl", "Sra"].map(|shift| format!("{shift}(x, {amount})")));
        cases.extend(
            ["FunnelLeft", "FunnelRight"].map(|funnel| format!("{funnel}(x, z, {amount})")),
        );
    }
    cases.extend((1..width).map(|to| format!("Truncate(x):{to}")));
    cases.extend(
        ["AddCarry(x, y, z:1)", "SubBorrow(x, y, z:1)", "Select(z:1, x, y)"].map(String::from),
    );
    cases.sort();
    cases.dedup();
    cases
}

/// Proves those operations of each width that `is_wanted` accepts.
fn prove_operations(subject: &str, shapes: &[(&[u32], &[u32])], is_wanted: fn(&str, u32) -> bool) {
    let mut proof = Proof::default();
    let mut random = Rng::with_seed(0);
    for &(legal, widths) in shapes {
        for target in
            [Instructions::All, Instructions::Few].map(|instructions| target(legal, instructions))
        {
            for &width in widths {
                for case in operations(width).iter().filter(|case| is_wanted(case, width)) {
                    if proves_all() || random.u8(..16) == 0 {
                        proof.add(&target, case, width, false);
                    }
                }
            }
        }
    }
    proof.check(subject);
}

/// A funnel shift takes its amount modulo the width.
fn divides(case: &str, width: u32) -> bool {
    case.starts_with("Div")
        || case.starts_with("Rem")
        || case.starts_with("Funnel") && !width.is_power_of_two()
}

#[test]
fn linear_operations_are_legalized_rightly() {
    let shapes: [(&[u32], &[u32]); 3] =
        [(&[8], &[1, 2, 5, 7, 8, 12, 16]), (&[4], &[16]), (&[8, 1, 16], &[1, 8, 16])];
    prove_operations("linear operations", &shapes, |case, width| {
        !case.starts_with("Mul") && !divides(case, width)
    });
}

/// The solver's time grows steeply with the width of a product, so the words here are tiny.
#[test]
fn products_are_legalized_rightly() {
    let shapes: [(&[u32], &[u32]); 3] = [(&[8], &[1, 3, 4, 5]), (&[4], &[3, 4, 5]), (&[2], &[4])];
    prove_operations("products", &shapes, |case, _| case.starts_with("Mul"));
}

/// A quotient that is wider than a word is a runtime call, which only the property tests follow.
#[test]
fn quotients_are_legalized_rightly() {
    prove_operations("quotients", &[(&[8], &[1, 2, 3, 4])], divides);
}

#[test]
fn every_combine_is_right() {
    let mut proof = Proof::default();
    let constants: Vec<i64> = if proves_all() { (-8..8).collect() } else { vec![-1, 0, 1, 2, 5] };
    let target = target(&[2, 4, 1], Instructions::All);
    for (template, opcodes) in COMBINES {
        let mut cases: Vec<_> =
            opcodes.split(' ').map(|opcode| template.replace('@', opcode)).collect();
        for name in ["$a", "$k"].into_iter().filter(|name| template.contains(name)) {
            let fill = |case: &String| {
                constants
                    .iter()
                    .map(|number| case.replace(name, &number.to_string()))
                    .collect::<Vec<_>>()
            };
            cases = cases.iter().flat_map(fill).collect();
        }
        for case in cases.iter() {
            proof.add(&target, case, 4, true);
        }
    }
    for parity in [0, 1] {
        let target = Imaginary { immediate_parity: Some(parity), ..target.clone() };
        proof.add(&target, "Extend<Zero>(Srl(x:h, 1:h):h)", 4, true);
        for condition in ["SLt", "SLe", "SGt", "SGe", "ULt", "ULe", "UGt", "UGe"] {
            for number in -8..8 {
                proof.add(&target, &format!("SetCC<{condition}>(x, {number}):1"), 4, true);
            }
        }
    }
    let without_count = self::target(&[8, 1], Instructions::Few);
    for (condition, count) in [("Eq", 1), ("Ne", 1), ("ULt", 2), ("UGt", 1)] {
        proof.add(&without_count, &format!("SetCC<{condition}>(Ctpop(x), {count}):1"), 8, true);
    }
    let target = self::target(&[8], Instructions::All);
    for divisor in (-128..128).filter(|divisor| proves_all() || [-7, 4, 7, 14].contains(divisor)) {
        for opcode in ["Div<Signed>", "Div<Unsigned>", "Rem<Signed>", "Rem<Unsigned>"] {
            proof.add(&target, &format!("{opcode}(x, {divisor})"), 8, true);
        }
        proof.add(&target, &format!("Div<Unsigned>(Srl(x, 2), {divisor})"), 8, true);
    }
    assert_reached(rule_names(), "add a case for it to `COMBINES`");
    proof.check("combines");
}

/// The names in the combiner's list of rules.
fn rule_names() -> Vec<String> {
    let mut names: Vec<String> = Vec::new();
    for list in include_str!("../combine/rules.rs").split("rules! {").skip(1) {
        let code: String = list.lines().filter(|line| !line.trim().starts_with("//")).collect();
        for rule in code.split(';').filter(|rule| rule.contains("=>")) {
            let (name, _) = rule.split_once(':').expect("a rule starts with its name");
            names.push(name.trim().into());
        }
    }
    let is_unique = |name| names.iter().filter(|&other| other == name).count() == 1;
    assert!(
        !names.is_empty() && names.iter().all(is_unique),
        "each rule needs a name of its own: {names:?}"
    );
    names
}

fn random_expression(random: &mut Rng, depth: u32) -> String {
    if depth == 0 {
        return if random.bool() {
            pick(random, &["x", "y"]).into()
        } else {
            random.i8(-8..8).to_string()
        };
    }
    let signedness = pick(random, &[Signed, Unsigned]);
    let shorter = random.u32(..depth);
    let first = random_expression(random, depth - 1);
    let second = random_expression(random, shorter);
    let extend = title(Extend(signedness.extension()));
    let compare = title(SetCC(pick(random, &CONDITIONS)));
    let bits = random.u32(1..4);
    let s = signedness;
    match random.u8(..12) {
        0 => format!("{extend}(Truncate({first}):{bits})"),
        1 => format!("{extend}({compare}({first}, {second}):1)"),
        2 => format!("Select({compare}({second}, 0):1, {first}, {bits})"),
        3 => format!("{}({first})", title(pick(random, &[SignExtendInReg(bits), Ctlz, Ctpop]))),
        4..7 => format!("{}({first}, {bits})", title(pick(random, &[Shl, Srl, Sra]))),
        7 => format!(
            "{}({first}, {second})",
            title(pick(random, &[Shl, Srl, Sra, Min(s), Max(s), Div(s), Rem(s)]))
        ),
        _ => format!(
            "{}({first}, {second})",
            title(pick(random, &[And, And, Or, Xor, Add, Sub, Mul]))
        ),
    }
}

/// Known bits, demanded bits and the rules act on each other, so no list of cases could cover them.
#[test]
fn random_expressions_are_combined_rightly() {
    let mut proof = Proof::default();
    let mut random = Rng::with_seed(0);
    let targets = [&[8][..], &[4, 1], &[2, 4]].map(|widths| target(widths, Instructions::All));
    for target in targets.iter().cycle().take(if proves_all() { 1500 } else { 60 }) {
        proof.add(target, &random_expression(&mut random, 4), 4, true);
    }
    proof.check("random expressions");
}

#[test]
fn a_rule_that_is_wrong_for_one_input_has_no_proof() {
    let counterexample = |bound| {
        let mut proof = Proof::default();
        proof.add(
            &Imaginary { negates_below: Some(bound), ..target(&[8], Instructions::All) },
            "Abs(x)",
            16,
            false,
        );
        proof.counterexample()
    };
    assert_eq!(counterexample(0), None);
    let found = counterexample(-1).expect("the magnitude of -1 is not -1");
    assert!(
        found.starts_with("legalize types, on Abs(x)") && found.matches("#xff").count() == 2,
        "{found}"
    );
}
