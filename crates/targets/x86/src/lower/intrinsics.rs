//! The intrinsics `llvm.x86.*`. Most are one instruction, which `intrinsics.txt` names and the
//! instruction table describes. The others are made of generic operations. Each call costs a search
//! of both tables.

use seldag_dag::Condition::{Ne, SLt};
use seldag_dag::FloatCondition::{OEq, OGe, OGt, OLe, OLt, UNe};
use seldag_dag::{
    Builder, CHAIN, Extension, I1, I8, I16, I32, I64, IntrinsicCall, Opcode, Value, ValueType,
    Values, one, two,
};
use seldag_machine::{self as machine, Properties, Units};

use crate::isa::condition::ConditionCode;
use crate::isa::row::{Field, Kind, Row};
use crate::isa::subtarget::{Features, Subtarget};
use crate::isa::table::{self, op::*};
use crate::select::nodes::{RANDOM_NUMBER, TEST_STRINGS, TEST_VECTORS, WITH_FIXED_REGISTERS};

const TABLE: &str = include_str!("intrinsics.txt");

/// The result and the chain of `call`. `None` means that there is no such intrinsic.
pub fn lower(b: &Builder, call: &IntrinsicCall, subtarget: Subtarget) -> Option<(Values, Value)> {
    let name = call.name.strip_prefix("llvm.x86.")?;
    let sizes = [".128", ".256", ".16", ".32", ".64"];
    let stem = sizes.iter().find_map(|size| name.strip_suffix(size)).unwrap_or(name);
    let refuse = |feature: &str| {
        b.refuse(format!("the intrinsic `{}`, which needs the feature `{feature}`", call.name));
        Some((call.results.iter().map(|&ty| b.undef(ty)).collect(), call.chain))
    };
    let lacks = |feature| !Features::named(feature).is_some_and(|it| subtarget.has(it));
    let Some((feature, mnemonic)) = look_up(stem) else {
        let (feature, values) = compound(b, call, name, stem)?;
        return if lacks(feature) { refuse(feature) } else { Some((values, call.chain)) };
    };
    let is_wide = name.ends_with(".256");
    let feature = match feature {
        "aes" if is_wide => "vaes",
        "pclmul" if is_wide => "vpclmulqdq",
        "gfni" if is_wide && lacks("avx") => "avx",
        _ => feature,
    };
    if lacks(feature) {
        return refuse(feature);
    }
    if let Some(lowered) = with_odd_results(b, call, &mnemonic) {
        return Some(lowered);
    }
    let operands = in_order(b, stem, call.arguments)?;
    // These predicates are bits that the older encoding ignores.
    let predicate = operands.last().and_then(|&last| b.constant_of(last));
    if mnemonic.starts_with("cmp") && predicate > Some(7) && lacks("avx") {
        return refuse("avx");
    }
    let suits = |&opcode: &machine::Opcode| {
        let row = table::row(opcode).expect("it is real");
        let own = row.mnemonic(true);
        (own == mnemonic || own.strip_prefix('v') == Some(&mnemonic))
            && takes(b, row, &operands, call.results)
    };
    instruction(b, call, table::opcodes().find(suits)?, operands)
}

/// The feature that the intrinsic needs, and its mnemonic.
fn look_up(stem: &str) -> Option<(&'static str, String)> {
    for line in TABLE.lines().filter(|line| !line.starts_with('#')) {
        let mut words = line.split_ascii_whitespace();
        let (Some(feature), Some(family)) = (words.next(), words.next()) else { continue };
        let in_family = stem.strip_prefix(family).and_then(|rest| rest.strip_prefix('.'));
        let Some(rest) = in_family.or((family == "-").then_some(stem)) else { continue };
        for word in words {
            let (name, mnemonic) = word.split_once('=').unwrap_or((word, word));
            if name == rest {
                return Some((feature, mnemonic.replace('.', "")));
            }
        }
    }
    None
}

/// The instructions whose results the table of instructions does not describe.
fn with_odd_results(b: &Builder, call: &IntrinsicCall, mnemonic: &str) -> Option<(Values, Value)> {
    match (mnemonic, call.arguments, call.results) {
        ("rdrand" | "rdseed", [], &[ty @ (I16 | I32 | I64), I32]) => {
            let opcode = if mnemonic == "rdrand" { RDRAND32_R } else { RDSEED32_R };
            let register = if ty == I64 { I64 } else { I32 };
            let operands = [call.chain, opcode_number(b, table::sized(opcode, register.bits()))];
            let number =
                b.unfolded(Opcode::Target(RANDOM_NUMBER), &[register, I32, CHAIN], &operands);
            Some((two(b.truncate(number, ty), number.result(1)), number.result(2)))
        }
        ("rdpid", [], [I32]) => {
            let number = b.unfolded(Opcode::Effect(RDPID_R, None), &[I64, CHAIN], &[call.chain]);
            Some((one(b.truncate(number, I32)), number.result(1)))
        }
        _ => None,
    }
}

/// The arguments as the instruction takes them, with those in fixed registers last.
fn in_order(b: &Builder, stem: &str, arguments: &[Value]) -> Option<Values> {
    let has = |part| stem.contains(part);
    let zero = || b.constant(I32, 0);
    Some(match *arguments {
        [address, high, low] if has("xsave") || has("xrstor") => {
            Values::from_slice(&[address, low, high])
        }
        [register, high, low] if stem == "xsetbv" => Values::from_slice(&[low, register, high]),
        [extensions, hints] if has("mwait") => two(hints, extensions),
        [rights] if stem == "wrpkru" => Values::from_slice(&[rights, zero(), zero()]),
        [] if stem == "rdpkru" => one(zero()),
        [address, mask] if has("maskload") => two(mask, address),
        [vector, indices] if has("avx2.perm") => two(indices, vector),
        [vector] if stem.ends_with(".ss") => two(vector, vector),
        [left, left_length, right, right_length, mode] if has("pcmpestr") => {
            Values::from_slice(&[left, right, mode, left_length, right_length])
        }
        [vector, count] if has("slli") || has("srli") || has("srai") => {
            let count = match b.constant_of(count) {
                Some(number) => b.constant(I32, (number as u32).min(255).into()),
                None => {
                    let lane = |lane| if lane == 0 { count } else { b.constant(I32, 0) };
                    b.build_vector(I32.vector(4), lane)
                }
            };
            two(vector, count)
        }
        _ => Values::from_slice(arguments),
    })
}

fn holds(field: Field, ty: ValueType) -> bool {
    match field.kind {
        Kind::Vector => ty.is_vector() && ty.bytes() == u32::from(field.bytes).max(16),
        Kind::General => ty.is_integer() && !ty.is_vector() && ty.bytes() == field.bytes.into(),
        _ => false,
    }
}

fn inputs(row: &Row) -> impl Iterator<Item = Field> {
    row.fields().iter().copied().filter(|field| field.use_count() > 0)
}

/// Whether the fields of `row` suit the first of `operands`, and the first result.
fn takes(b: &Builder, row: &Row, operands: &[Value], results: &[ValueType]) -> bool {
    let suits = |(field, &operand): (Field, &Value)| match field.kind {
        Kind::Memory | Kind::Address => b.ty(operand) == I64,
        Kind::Immediate => b.constant_of(operand).is_some() && !b.ty(operand).is_vector(),
        _ => holds(field, b.ty(operand)),
    };
    let output = row.fields().iter().find(|field| field.is_written && field.is_register());
    let gives_result = output.is_none_or(|&it| results.first().is_some_and(|&ty| holds(it, ty)));
    inputs(row).count() <= operands.len() && inputs(row).zip(operands).all(suits) && gives_result
}

fn instruction(
    b: &Builder,
    call: &IntrinsicCall,
    opcode: machine::Opcode,
    mut operands: Values,
) -> Option<(Values, Value)> {
    let row = table::row(opcode)?;
    for (field, operand) in inputs(row).zip(&mut operands) {
        if field.kind == Kind::Immediate {
            *operand = b.constant(I32, b.constant_of(*operand)? & 0xff);
        }
    }
    let description = b.target.tables().describe(opcode);
    let fixed = description.implicit_uses;
    if operands.len() != inputs(row).count() + fixed.iter().count() {
        return None;
    }
    if fixed | description.implicit_definitions != Units::NONE {
        return with_fixed_registers(b, call, opcode, &operands);
    }
    if !description.properties.intersects(Properties::EFFECTS | Properties::LOADS) {
        let value = b.unfolded(Opcode::Instruction(opcode), call.results, &operands);
        return Some((one(value), call.chain));
    }
    operands.insert(0, call.chain);
    let node =
        b.unfolded(Opcode::Effect(opcode, None), &[call.results, &[CHAIN]].concat(), &operands);
    let count = call.results.len();
    Some(((0..count).map(|result| node.result(result)).collect(), node.result(count)))
}

fn with_fixed_registers(
    b: &Builder,
    call: &IntrinsicCall,
    opcode: machine::Opcode,
    values: &[Value],
) -> Option<(Values, Value)> {
    let operands = [&[call.chain, opcode_number(b, opcode)], values].concat();
    let node = |results: &[ValueType]| {
        b.unfolded(Opcode::Target(WITH_FIXED_REGISTERS), &[results, &[CHAIN]].concat(), &operands)
    };
    // The results come in the order of their registers: `rax`, `rcx`, `rdx`.
    Some(match (opcode, call.results) {
        (XGETBV | RDTSC | RDPMC, [I64]) => {
            let low = node(&[I32; 2]);
            (one(b.pair(low, low.result(1))), low.result(2))
        }
        (RDTSCP, [I64, I32]) => {
            let low = node(&[I32; 3]);
            (two(b.pair(low, low.result(2)), low.result(1)), low.result(3))
        }
        (RDPKRU, [I32]) => {
            let rights = node(&[I32; 2]);
            (one(rights), rights.result(2))
        }
        (_, []) => (Values::new(), node(&[])),
        (_, &[ty]) if b.is_legal_type(ty) => {
            let value = node(&[ty]);
            (one(value), value.result(1))
        }
        _ => return None,
    })
}

fn opcode_number(b: &Builder, opcode: machine::Opcode) -> Value {
    b.constant(I32, machine::Operand::from(opcode).immediate().expect("it is a number"))
}

/// The feature that an intrinsic needs which is not in the table, and its results.
fn compound(
    b: &Builder,
    call: &IntrinsicCall,
    name: &str,
    stem: &str,
) -> Option<(&'static str, Values)> {
    let (family, rest) = stem.split_once('.').unwrap_or((stem, ""));
    let feature = match family {
        "sse41" => "sse4.1",
        "sse42" if rest.starts_with("crc32") => "crc32",
        "sse42" => "sse4.2",
        "avx" => "avx",
        "avx2" => "avx2",
        _ => "sse2",
    };
    let is_vector = |value| b.ty(value).is_vector();
    let values = match (call.arguments, call.results) {
        // Those instructions go where they are needed, and nothing else can tell.
        ([], []) if matches!(name, "avx.vzeroupper" | "avx.vzeroall") => Values::new(),
        (&[carry, left, right], &[I8, ty]) if rest.is_empty() && b.ty(right) == ty => {
            let opcode = match family {
                "addcarry" => Opcode::AddCarry,
                "subborrow" => Opcode::SubBorrow,
                _ => return None,
            };
            let sum = b.unfolded(opcode, &[ty, I1], &[left, right, b.compare(Ne, carry, 0)]);
            two(b.zero_extend(sum.result(1), I8), sum)
        }
        (&[otherwise, value, mask], &[ty]) if rest.contains("blendv") && ty.is_vector() => {
            one(b.select(b.compare(SLt, b.to_bits(mask), 0), value, otherwise))
        }
        (&[sum, data], &[ty @ (I32 | I64)]) if name.starts_with("sse42.crc32.") => {
            let opcode = table::try_sized(CRC32_32_RR, b.ty(data).bits()).unwrap_or(CRC32_8_RR);
            let data = b.resize(data, ty, Extension::Any);
            one(b.unfolded(Opcode::Instruction(opcode), &[ty], &[sum, data]))
        }
        (arguments, [I32]) if family == "sse42" => one(test_strings(b, rest, arguments)?),
        (&[left, right], [I32]) if is_vector(left) && b.ty(left) == b.ty(right) => {
            one(test(b, rest, left, right)?)
        }
        _ => return None,
    };
    Some((feature, values))
}

/// The intrinsics that ask about the flags after a test of two vectors.
fn test(b: &Builder, name: &str, left: Value, right: Value) -> Option<Value> {
    let (name, lanes) = name.split_once('.').unwrap_or((name, ""));
    if let Some(relation) = name.strip_prefix("ucomi").or(name.strip_prefix("comi")) {
        let relations =
            [("eq", OEq), ("lt", OLt), ("le", OLe), ("gt", OGt), ("ge", OGe), ("neq", UNe)];
        let (_, condition) = relations.into_iter().find(|&(known, _)| known == relation)?;
        let holds = b.compare_floats(condition, b.lane(left, 0), b.lane(right, 0));
        return Some(b.zero_extend(holds, I32));
    }
    let (opcode, question) = match (name.split_at_checked(5)?, lanes) {
        (("ptest", question), "") => (PTEST_XX, question),
        (("vtest", question), "ps") => (VTESTPS_XX, question),
        (("vtest", question), "pd") => (VTESTPD_XX, question),
        _ => return None,
    };
    let code = match question {
        "z" => ConditionCode::Equal,
        "c" => ConditionCode::Below,
        "nzc" => ConditionCode::Above,
        _ => return None,
    };
    let opcode = opcode_number(b, table::try_sized(opcode, b.ty(left).bits())?);
    let operands = [left, right, opcode, b.constant(I32, (code as u8).into())];
    Some(b.unfolded(Opcode::Target(TEST_VECTORS), &[I32], &operands))
}

/// The intrinsics that ask about the flags after a compare of two strings.
fn test_strings(b: &Builder, name: &str, arguments: &[Value]) -> Option<Value> {
    let (kind, question) = name.strip_suffix("128")?.split_at_checked("pcmpistri".len())?;
    let code = match question {
        "a" => ConditionCode::Above,
        "c" => ConditionCode::Below,
        "o" => ConditionCode::Overflow,
        "s" => ConditionCode::Sign,
        "z" => ConditionCode::Equal,
        _ => return None,
    };
    let (mode, sources) = match (kind, arguments) {
        ("pcmpistri", &[left, right, mode]) => (mode, vec![left, right]),
        ("pcmpestri", &[left, left_length, right, right_length, mode]) => {
            (mode, vec![left, right, left_length, right_length])
        }
        _ => return None,
    };
    let types = [I8.vector(16), I8.vector(16), I32, I32];
    if sources.iter().zip(types).any(|(&source, ty)| b.ty(source) != ty) {
        return None;
    }
    let numbers = [(code as u8).into(), b.constant_of(mode)? & 0xff].map(|it| b.constant(I32, it));
    Some(b.unfolded(Opcode::Target(TEST_STRINGS), &[I32], &[&numbers[..], &sources].concat()))
}
