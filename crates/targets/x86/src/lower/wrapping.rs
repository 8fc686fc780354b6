//! Operands of inline assembly that lie where the compiler keeps no value: in the flags, or on the
//! x87 stack. Code around the template moves them from or to an ordinary place.
//!
//! ```text
//! "cmp $2, $1", "={@ccz},r,r"     cmp $2, $1; setz $0; movzx $0, $0      "=r,r,r"
//! "fsqrt", "={st},0"              fld $1; fsqrt; fstp $0                 "=m,m"
//! ```

use seldag_dag::{WrappedOperand, Wrapping};

use crate::isa::condition::ConditionCode;

const STACK_SIZE: usize = 8;

pub fn wrap(operands: &[WrappedOperand], clobbers: &[&str]) -> Result<Wrapping, String> {
    let mut wrapping = Wrapping::default();
    for (number, operand) in operands.iter().enumerate().filter(|(_, it)| it.is_output) {
        let name = operand.code.strip_prefix("{@cc").and_then(|rest| rest.strip_suffix('}'));
        if let Some(condition) = name.and_then(ConditionCode::named) {
            let byte = format!("${{{number}:b}}");
            let whole = format!("${{{number}:k}}");
            wrapping.after += &format!("\n\tset{} {byte}", condition.name());
            wrapping.after += &format!("\n\tmovzx $({byte}, {whole}$|{whole}, {byte}$)");
            wrapping.in_registers.push(number);
        }
    }
    wrap_stack(operands, clobbers, &mut wrapping)?;
    Ok(wrapping)
}

/// How far below the top of the stack the register `code` lies.
fn depth_of(code: &str) -> Option<usize> {
    match code.to_ascii_lowercase().as_bytes() {
        b"t" | b"{st}" => Some(0),
        b"u" => Some(1),
        [b'{', b's', b't', b'(', digit @ b'0'..=b'7', b')', b'}'] => Some((digit - b'0').into()),
        _ => None,
    }
}

/// The numbers of the inputs and of the outputs on the stack, from its top down.
fn stacked(operands: &[WrappedOperand]) -> Result<[Vec<usize>; 2], String> {
    let mut inputs = Vec::new();
    let mut outputs = Vec::new();
    let mut anywhere = Vec::new();
    for (number, operand) in operands.iter().enumerate() {
        let tied = operand.code.parse().ok().and_then(|output: usize| operands.get(output));
        match depth_of(tied.unwrap_or(operand).code) {
            Some(depth) if operand.is_output => outputs.push((depth, number)),
            Some(depth) => inputs.push((depth, number)),
            None if operand.code != "f" => {}
            None if operand.is_output => return Err("an x87 output must be `t` or `u`".into()),
            None => anywhere.push(number),
        }
    }
    for list in [&mut inputs, &mut outputs] {
        list.sort_unstable();
        let has_gap = list.iter().enumerate().any(|(position, &(depth, _))| position != depth);
        if has_gap || list.len() + anywhere.len() > STACK_SIZE {
            return Err("its x87 operands must lie together at the top of the stack".into());
        }
    }
    let numbers = |list: Vec<(usize, usize)>| list.into_iter().map(|(_, number)| number);
    Ok([numbers(inputs).chain(anywhere).collect(), numbers(outputs).collect()])
}

fn wrap_stack(
    operands: &[WrappedOperand],
    clobbers: &[&str],
    wrapping: &mut Wrapping,
) -> Result<(), String> {
    let [inputs, outputs] = stacked(operands)?;
    let access = |mnemonic: &str, number: usize| {
        let (suffix, size) = match operands[number].bytes {
            4 => ("s", "dword"),
            8 => ("l", "qword"),
            10 => ("t", "tbyte"),
            _ => return Err(format!("operand {number} does not suit the x87 stack")),
        };
        Ok(format!("{mnemonic}$({suffix}$| {size} ptr$) ${{{number}}}"))
    };
    for &number in inputs.iter().rev() {
        wrapping.before += &format!("{}\n\t", access("fld", number)?);
    }
    for &number in &outputs {
        wrapping.after += &format!("\n\t{}", access("fstp", number)?);
    }
    for (depth, &number) in inputs.iter().enumerate() {
        // The template has popped each fixed input whose register is an output or a clobber.
        let is_lost =
            depth < outputs.len() || clobbers.iter().any(|it| depth_of(it) == Some(depth));
        if !is_lost || operands[number].code == "f" {
            wrapping.after += "\n\tfstp $(%$|$)st(0)";
        }
    }
    for list in [inputs, outputs] {
        for (depth, number) in list.into_iter().enumerate() {
            wrapping.in_memory.push((number, [format!("%st({depth})"), format!("st({depth})")]));
        }
    }
    Ok(())
}
