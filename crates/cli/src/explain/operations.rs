//! What becomes of one operation on one type: the legalizer's rules, the patterns, and the code.

use seldag_base::Diagnostic;
use seldag_driver::compile::record;
use seldag_driver::config::Config;
use seldag_driver::record::Recording;
use seldag_ir::{BinaryOp, CastOp, FloatPredicate, IntPredicate, Intrinsic, IntrinsicName};

use super::example::{Result, in_ir, read_example, without_place};
use super::nodes;

/// The most lines of each list that are shown.
const MAX_LINES: usize = 24;
const INSTRUCTIONS: &str = "add sub mul sdiv udiv srem urem shl lshr ashr and or xor fadd fsub \
    fmul fdiv frem fneg freeze icmp fcmp select load store extractelement trunc zext sext fptrunc \
    fpext fptosi fptoui sitofp uitofp bitcast ctpop ctlz cttz bswap bitreverse abs smin smax umin \
    umax fshl fshr sqrt fma";

/// A function of one instruction.
struct Example {
    result: String,
    /// The types of `%a`, `%b` and `%c`.
    parameters: Vec<String>,
    instruction: String,
}

impl Example {
    fn new(result: &str, parameters: &[&str], instruction: String) -> Self {
        let parameters = parameters.iter().map(|&ty| ty.into()).collect();
        Self { result: result.into(), parameters, instruction }
    }

    /// Puts a constant in the place of the last operand, or of the value that is stored.
    fn with_constant(mut self, constant: &str) -> Self {
        let position = if self.result == "void" { 0 } else { self.parameters.len() - 1 };
        let name = format!("%{}", char::from(b'a' + position as u8));
        let literal = literal(&self.parameters[position], constant);
        self.instruction = self.instruction.replace(&name, &literal);
        self
    }

    fn module_text(&self) -> String {
        let Self { result, parameters, instruction } = self;
        let parameters: Vec<_> =
            parameters.iter().zip('a'..).map(|(ty, name)| format!("{ty} %{name}")).collect();
        let code = if result == "void" {
            format!("{instruction}  ret void")
        } else {
            format!("%result = {instruction}  ret {result} %result")
        };
        format!("define {result} @example({}) nounwind {{ {code} }}", parameters.join(", "))
    }
}

pub(super) fn explain(operation: &str, operands: &str, config: &Config) -> Result {
    let mut first_error = None;
    let (operands, constant) = split_constant(operands);
    for mut example in examples(&operation.to_lowercase(), operands)? {
        if let Some(constant) = constant {
            example = example.with_constant(constant);
        }
        let (module, target) = read_example(example.module_text(), config)?;
        let function = module
            .defined_functions()
            .next()
            .ok_or_else(|| Diagnostic::new("this is not a type"))?;
        if let Err(error) = module.body(function) {
            first_error.get_or_insert(without_place(error));
            continue;
        }
        let recording = record(&module, target, function, config).map_err(without_place)?;
        return Ok(report(&example.instruction, &recording));
    }
    Err(first_error.expect("there is an example"))
}

/// Takes the 7 off `i32 7` or `i32, 7`.
fn split_constant(operands: &str) -> (&str, Option<&str>) {
    let Some((rest, last)) = operands.rsplit_once([' ', ',']) else { return (operands, None) };
    if !last.trim_start_matches('-').starts_with(|letter: char| letter.is_ascii_digit()) {
        return (operands, None);
    }
    (rest.trim_end_matches([' ', ',']), Some(last))
}

/// `constant` as IR spells it for the type `ty`. What is no such number stays, for the reader to
/// refuse.
fn literal(ty: &str, constant: &str) -> String {
    if let Some((_, lane)) = ty.strip_suffix('>').and_then(|vector| vector.rsplit_once(' ')) {
        return format!("splat ({lane} {})", literal(lane, constant));
    }
    if ty.starts_with('i') {
        let number = constant.strip_prefix("0x").and_then(|it| u128::from_str_radix(it, 16).ok());
        return number.map_or(constant.into(), |number| number.to_string());
    }
    match constant.parse::<f64>() {
        // IR takes no decimal that a `float` would have to round.
        Ok(number) if ty == "float" && f64::from(number as f32) != number => {
            format!("0x{:016X}", f64::from(number as f32).to_bits())
        }
        Ok(number) if number.fract() == 0.0 => format!("{number:.1}"),
        Ok(number) => number.to_string(),
        Err(_) => constant.into(),
    }
}

/// The ways to write the operation. The first that is valid counts.
fn examples(operation: &str, operands: &str) -> Result<Vec<Example>> {
    let (word, rest) = operands.split_once(' ').unwrap_or((operands, ""));
    let has_predicate = IntPredicate::from_keyword(word.as_bytes()).is_some()
        || FloatPredicate::from_keyword(word.as_bytes()).is_some();
    let ty = in_ir(if has_predicate { rest } else { operands });
    let (shape, lane) =
        ty.strip_suffix('>').and_then(|vector| vector.rsplit_once(' ')).unwrap_or(("", &ty));
    let flag = if shape.is_empty() { "i1".into() } else { format!("{shape} i1>") };

    let intrinsic = format!("llvm.{}", operation.trim_start_matches("llvm."));
    Ok(vec![match operation {
        _ if BinaryOp::from_keyword(operation.as_bytes()).is_some() => {
            Example::new(&ty, &[&ty, &ty], format!("{operation} {ty} %a, %b"))
        }
        _ if CastOp::from_keyword(operation.as_bytes()).is_some() => {
            let missing = || {
                Diagnostic::new(format!("a cast needs two types, as in `{operation} i32 to i64`"))
            };
            let (from, to) = operands
                .split_once(" to ")
                .map(|(from, to)| (in_ir(from), in_ir(to)))
                .ok_or_else(missing)?;
            Example::new(&to, &[&from], format!("{operation} {from} %a to {to}"))
        }
        "icmp" | "fcmp" => {
            let predicate = if has_predicate {
                word
            } else if operation == "icmp" {
                "slt"
            } else {
                "olt"
            };
            Example::new(&flag, &[&ty, &ty], format!("{operation} {predicate} {ty} %a, %b"))
        }
        "fneg" | "freeze" => Example::new(&ty, &[&ty], format!("{operation} {ty} %a")),
        "select" => {
            Example::new(&ty, &[&flag, &ty, &ty], format!("select {flag} %a, {ty} %b, {ty} %c"))
        }
        "load" => Example::new(&ty, &["ptr"], format!("load {ty}, ptr %a")),
        "store" => Example::new("void", &[&ty, "ptr"], format!("store {ty} %a, ptr %b")),
        "extractelement" => {
            Example::new(lane, &[&ty, "i32"], format!("extractelement {ty} %a, i32 %b"))
        }
        _ if is_known_intrinsic(&intrinsic) => {
            return Ok(intrinsic_examples(&intrinsic, &ty, lane, &flag));
        }
        _ => {
            let advice = nodes::nearest(operation, INSTRUCTIONS.split(' '));
            return Err(Diagnostic::new(format!(
                "`{operation}` is no instruction or intrinsic that can be shown; {advice}"
            )));
        }
    }])
}

fn is_known_intrinsic(name: &str) -> bool {
    match IntrinsicName::resolve(name.as_bytes()) {
        None | Some(IntrinsicName::Plain(Intrinsic::Other)) => false,
        Some(_) => true,
    }
}

/// A call of `intrinsic` with each of the usual signatures. `flag` is `i1` in the shape of `ty`.
fn intrinsic_examples(intrinsic: &str, ty: &str, lane: &str, flag: &str) -> Vec<Example> {
    let argument_lists = [
        format!("{ty} %a"),
        format!("{ty} %a, {ty} %b"),
        format!("{ty} %a, {ty} %b, {ty} %c"),
        format!("{ty} %a, i1 false"),
    ];
    let mut examples = Vec::new();
    for result in [ty, lane, &format!("{{ {ty}, {flag} }}")] {
        for arguments in &argument_lists {
            let parameters = vec![ty; arguments.matches('%').count()];
            let call = format!("call {result} @{intrinsic}({arguments})");
            examples.push(Example::new(result, &parameters, call));
        }
    }
    examples
}

fn report(instruction: &str, recording: &Recording) -> String {
    let mut text = format!("{instruction}\n");
    let is_legalizer = |phase: &str| phase.starts_with("legalize");
    let is_combined =
        |(phase, rules): &(&str, Vec<String>)| *phase == "combine" && !rules.is_empty();
    let is_left = |(phase, rules): &(&str, Vec<String>)| !is_legalizer(phase) || rules.is_empty();
    if recording.rules.iter().all(is_left) && !recording.rules.iter().any(is_combined) {
        text += "\nAction: Legal. The legalizer leaves it as it is.\n";
    }
    for (phase, rules) in recording.rules.iter().filter(|(_, rules)| !rules.is_empty()) {
        let title = if is_legalizer(phase) { "Actions" } else { "Rules" };
        text += &format!("\n{title} in `{phase}`:\n");
        for rule in rules.iter().take(MAX_LINES) {
            text += &format!("  {rule}\n");
        }
        if rules.len() > MAX_LINES {
            text += &format!("  and {} more\n", rules.len() - MAX_LINES);
        }
    }
    let patterns = patterns(recording);
    if !patterns.is_empty() {
        text += &format!("\nPatterns: {}\n", patterns.join(", "));
    }
    text += "\nCode:\n";
    for line in recording.assembly.lines() {
        if !line.ends_with(':') || is_mentioned(line, &recording.assembly) {
            text += &line.replace('\t', "  ");
            text.push('\n');
        }
    }
    text
}

/// The patterns that selected a part of the example's instruction, or of what a pass on IR put in
/// its place, each once.
fn patterns(recording: &Recording) -> Vec<&str> {
    // The first rows are the function's header, the instruction and the return.
    let others = [recording.rows[0].origin, recording.rows[2].origin];
    let mut patterns = Vec::new();
    for row in &recording.rows {
        let Some(covering) = row.covering.as_ref().filter(|_| !others.contains(&row.origin)) else {
            continue;
        };
        for pattern in covering.helpers.iter().copied().chain([&*covering.pattern]) {
            if !patterns.contains(&pattern) {
                patterns.push(pattern);
            }
        }
    }
    patterns
}

/// Whether anything but its own line names a label.
fn is_mentioned(label: &str, assembly: &str) -> bool {
    assembly.lines().any(|line| line.ends_with(label.trim_end_matches(':')))
}
