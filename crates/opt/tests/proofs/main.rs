//! Proofs, at small widths, that the simplifier and the passes on branches are right.
//!
//! A case is a function with holes, which are filled at random. It goes through the real passes,
//! and z3 shows that what they leave refines it, poison and undefined behaviour included.
//! `cargo test` proves a sample; `cargo xtask prove` sets `SELDAG_PROVE_ALL` for many more.

mod solver;

use fastrand::Rng;
use seldag_ir::{Body, DataLayout, Module};
use seldag_opt::{Pass, Program, Stage};

/// `;` ends a line, and the last is the result. `%x` and `%y` are of type `i4`, and `%c` is an
/// `i1`.
///
/// `OP` is any operation, `add?` and the like get any flags, `CMP` is any compare, `EXT` either
/// extension, `K` any constant, `J` one that is the same throughout, and `V` any `i4`.
const CASES: &[&str] = &[
    "OP i4 V, V",
    "%a = OP i4 %x, V; OP i4 %a, V",
    "%a = OP i4 V, V; OP i4 V, %a",
    "%a = OP i4 %x, J; OP i4 %a, J",
    "%a = add? i4 %x, K; add? i4 %a, K",
    "%a = sub? i4 V, V; add? i4 %a, V",
    "%a = add? i4 %x, %y; sub? i4 %a, V",
    "%a = shl? i4 %x, 1; %b = lshr? i4 %a, 1; %d = ashr? i4 %a, 1; \
     %e = shl? i4 %d, 1; xor i4 %b, %e",
    "%a = OP i4 %x, V; %b = OP i4 %y, K; %d = OP i4 %a, %b; OP i4 %d, K",
    "%a = and i4 %x, K; %b = and i4 V, K; %d = or? i4 %a, %b; OP i4 %d, K",
    "%a = add? i4 %x, %y; %b = add? i4 %x, %y; select i1 %c, i4 %a, i4 %b",
    "CMP i4 V, V",
    "%a = OP i4 V, V; CMP i4 %a, K",
    "%a = OP i4 V, V; CMP i4 %a, 0",
    "%a = CMP i4 %x, V; OP i1 %a, true",
    "%a = CMP i4 %x, V; %b = zext i1 %a to i4; xor i4 %b, 1",
    "CMP i1 %c, true",
    "%a = EXT i4 %x to i6; CMP i6 %a, K",
    "%a = EXT i1 %c to i4; CMP i4 %a, K",
    "%a = EXT i4 %x to i6; %b = EXT i4 %y to i6; CMP i6 %a, %b",
    "%a = trunc? i4 %x to i2; %b = trunc? i4 %y to i2; CMP i2 %a, %b",
    "%a = trunc? i4 %x to i2; EXT i2 %a to i4",
    "%a = trunc? i4 %x to i2; EXT i2 %a to i3",
    "%a = EXT i4 %x to i6; EXT i6 %a to i8",
    "%a = EXT i4 %x to i6; trunc? i6 %a to i5",
    "%a = EXT i4 %x to i6; %b = OP i6 %a, K; trunc? i6 %b to i4",
    "%a = OP i4 %x, K; %b = OP i4 %a, V; trunc? i4 %b to i2",
    "%a = OP i4 %x, V; EXT i4 %a to i6",
    "%w = sext i4 %x to i6; %v = mul i6 %w, 3; %a = trunc? i6 %v to i4; %b = OP i4 %a, V; \
     EXT i4 %b to i6",
    "%w = sext i4 %x to i6; %v = mul i6 %w, 3; %a = trunc nsw i6 %v to i4; %b = OP i4 %a, V; \
     %d = add? i4 V, %b; sext i4 %d to i6",
    "%a = select i1 %c, i4 K, i4 K; EXT i4 %a to i6",
    "%a = select i1 %c, i4 V, i4 V; CMP i4 %a, K",
    "%a = xor i1 %c, true; select i1 %a, i4 V, i4 V",
    "%a = CMP i4 %x, %y; select i1 %a, i4 V, i4 V",
    "%a = CMP i4 %x, K; %b = CMP i4 V, K; select i1 %a, i1 %b, i1 false",
    "%a = CMP i4 %x, K; %b = CMP i4 V, K; select i1 %a, i1 true, i1 %b",
    "%a = CMP i4 %x, K; %b = CMP i4 V, K; select i1 %a, i1 false, i1 %b",
    "%a = call i2 @llvm.scmp.i2.i4(i4 V, i4 V); CMP i2 %a, K",
    "%a = call i4 @llvm.ucmp.i4.i4(i4 V, i4 V); CMP i4 %a, K",
    "%a = call i4 @llvm.umin.i4(i4 V, i4 V); %b = call i4 @llvm.smax.i4(i4 V, i4 V); OP i4 %a, %b",
    "%a = call i4 @llvm.ctpop.i4(i4 V); CMP i4 %a, K",
    "%a = call i4 @llvm.scmp.i4.i4(i4 V, i4 V); \
     switch i4 %a, label %j [i4 -1, label %t i4 1, label %u]; \
     t:; br label %j; u:; br label %j; j:; phi i4 [K, %t], [V, %u], [V, %0]",
    "%a = add? i4 %x, K; %b = CMP i4 %a, K; %d = OP i4 %a, K; %e = select i1 %b, i4 %d, i4 K; \
     switch i4 %e, label %j [i4 0, label %t i4 1, label %u]; \
     t:; br label %j; u:; br label %j; j:; phi i4 [K, %t], [V, %u], [V, %0]",
    // What a branch tells the code that it guards.
    "%a = CMP i4 %x, V; br i1 %a, label %t, label %j; t:; %b = CMP i4 V, V; br label %j; j:; \
     phi i1 [%b, %t], [%a, %0]",
    "%a = CMP i4 %x, V; br i1 %a, label %t, label %j; t:; %b = add i4 %x, 1; br label %j; j:; \
     phi i4 [%b, %t], [V, %0]",
    "%a = CMP i4 %x, V; %d = OP i1 %a, %c; br i1 %d, label %j, label %t; t:; %b = OP i4 V, V; \
     br label %j; j:; phi i4 [%b, %t], [V, %0]",
    "%a = CMP i4 %x, K; br i1 %a, label %t, label %j; t:; %b = CMP i4 %x, K; \
     br i1 %b, label %u, label %j; u:; %d = udiv i4 %y, %x; br label %j; j:; \
     phi i4 [%d, %u], [J, %t], [J, %0]",
    "%a = CMP i4 %x, K; br i1 %a, label %t, label %m; t:; %e = udiv i4 %y, %x; br label %m; m:; \
     %p = phi i4 [K, %t], [V, %0]; %b = CMP i4 %p, V; br i1 %b, label %u, label %j; u:; \
     %d = sdiv i4 %y, %p; br label %j; j:; phi i4 [%d, %u], [%p, %m]",
    "%a = EXT i4 %x to i6; switch i6 %a, label %j [i6 K, label %t]; t:; br label %j; j:; \
     phi i4 [%x, %t], [V, %0]",
];

const PASSES: &[Pass] = &[
    Pass::Simplify,
    Pass::DecodeSwitches,
    Pass::ThreadJumps,
    Pass::MergeTests,
    Pass::SimplifyCfg,
    Pass::FormSelects,
    Pass::Simplify,
];

const OPERATIONS: &[&str] = &[
    "add?", "sub?", "mul?", "udiv?", "sdiv?", "urem", "srem", "shl?", "lshr?", "ashr?", "and",
    "or?", "xor",
];

fn pick<'a>(rng: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[rng.usize(..choices.len())]
}

/// Fills in one word. Constants are small enough for the narrowest type that has any.
fn fill(rng: &mut Rng, word: &str, shared: i8, limit: i8) -> String {
    let predicates = ["eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"];
    match word {
        "OP" => {
            let operation = pick(rng, OPERATIONS);
            fill(rng, operation, shared, limit)
        }
        "CMP" => format!("icmp {}", pick(rng, &predicates)),
        "EXT" => pick(rng, &["zext", "zext nneg", "sext"]).into(),
        "K" => rng.i8(-limit..limit).to_string(),
        "J" => shared.to_string(),
        "V" if rng.u8(..3) == 0 => rng.i8(-8..8).to_string(),
        "V" => pick(rng, &["%x", "%y"]).into(),
        "or?" => pick(rng, &["or", "or disjoint"]).into(),
        "udiv?" | "sdiv?" | "lshr?" | "ashr?" => word.replace('?', pick(rng, &["", " exact"])),
        _ => word.replace('?', pick(rng, &["", " nsw", " nuw", " nuw nsw"])),
    }
}

fn instance(rng: &mut Rng, case: &str) -> String {
    let shared = rng.i8(-8..8);
    let limit = if case.contains("CMP i2 %a, K") {
        2
    } else if case.contains("i6 %a, K") {
        32
    } else {
        8
    };
    let mut text = String::new();
    for piece in case.split_inclusive([' ', ',', ';', '(', ')', '[']) {
        let word = piece.trim_end_matches([' ', ',', ';', '(', ')', '[']);
        text += &fill(rng, word, shared, limit);
        text += &piece[word.len()..];
    }
    text
}

fn read(code: &str) -> (Module, Body) {
    let (before, last) = code.rsplit_once(';').unwrap_or(("", code));
    let mut types =
        last.split([' ', ',']).filter(|word| matches!(word.as_bytes(), [b'i', b'0'..=b'9']));
    let ty = match last.trim_start().split(' ').next() {
        Some("icmp") => "i1",
        Some("select" | "trunc" | "zext" | "sext") => types.next_back().unwrap(),
        _ => types.next().unwrap(),
    };
    let before = before.replace(';', "\n");
    let text =
        format!("define {ty} @f(i4 %x, i4 %y, i1 %c) {{\n{before}\n%r = {last}\nret {ty} %r\n}}");
    let module = seldag_ir::read("case", text.into(), |_, _| Ok(DataLayout::default()));
    let module = module.unwrap_or_else(|error| panic!("{code}: {error}"));
    let body = module.body(module.global_named(b"f").unwrap());
    (module, body.unwrap_or_else(|error| panic!("{code}: {error}")))
}

fn optimized(module: &Module, body: &Body) -> Body {
    let function = module.global_named(b"f").unwrap();
    let program = Program::new(module);
    let mut runner = program.begin(module, function, Stage::Early, body.clone());
    for &pass in PASSES {
        runner.run(pass);
    }
    let body = runner.editor.compact().body;
    module.verify(function, &body).unwrap();
    body
}

#[test]
fn optimized_code_refines_the_original() {
    let samples = if std::env::var_os("SELDAG_PROVE_ALL").is_some() { 1000 } else { 25 };
    let mut rng = Rng::with_seed(1);
    for case in CASES {
        let mut codes = Vec::new();
        let mut questions = Vec::new();
        for _ in 0..samples {
            let code = instance(&mut rng, case);
            let (module, body) = read(&code);
            if !codes.contains(&code) {
                questions.extend(solver::question(&body, &optimized(&module, &body)));
                codes.resize(questions.len(), code);
            }
        }
        assert!(samples < 1000 || !questions.is_empty(), "nothing ever changes {case}");
        if let Some(position) = solver::first_counterexample(&questions) {
            panic!("wrongly optimised: {}\n{}", codes[position], questions[position]);
        }
    }
}

#[test]
fn wrong_rules_are_caught() {
    let wrong = [
        ("add i4 %x, %y", "add nsw i4 %x, %y"),
        ("sdiv i4 %x, 2", "ashr i4 %x, 1"),
        (
            "%a = trunc i4 %x to i1; select i1 %c, i1 %a, i1 false",
            "%a = trunc i4 %x to i1; and i1 %c, %a",
        ),
        ("and i4 %x, 0", "%a = udiv i4 1, %y; and i4 %a, 0"),
    ];
    for (before, after) in wrong {
        let question = solver::question(&read(before).1, &read(after).1);
        assert_eq!(solver::first_counterexample(&[question.unwrap()]), Some(0), "{before}");
    }
}
