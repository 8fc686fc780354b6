//! Random C signatures, called from built code into clang's and from clang's into built code.
//!
//! Every argument and result starts in a variable of random bytes, and ends in another. The C side
//! then compares the two, member by member. A narrow integer is cut from a word of junk and
//! widened again where it arrives, so that a missing extension shows.

use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::process::Command;

use fastrand::Rng;
use seldag::ir::{Builder, CSignature, CType, CastOp, Module, Position, Type, Value};
use seldag::{OptLevel, Options};
use xtask::toolchain::{HEXAGON, Platform, RISCV32, RISCV64, Toolchain, X86_64, run};

use crate::common::{Outcome, define, host, rounds};

const CASES: usize = 60;

const SCALARS: [(CType, &str); 17] = [
    (CType::Float, "float"),
    (CType::Double, "double"),
    (CType::Bool, "_Bool"),
    (CType::Char, "char"),
    (CType::SignedChar, "signed char"),
    (CType::UnsignedChar, "unsigned char"),
    (CType::Short, "short"),
    (CType::UnsignedShort, "unsigned short"),
    (CType::Int, "int"),
    (CType::UnsignedInt, "unsigned"),
    (CType::Long, "long"),
    (CType::UnsignedLong, "unsigned long"),
    (CType::LongLong, "long long"),
    (CType::UnsignedLongLong, "unsigned long long"),
    (CType::Pointer, "void *"),
    (CType::LongDouble, "long double"),
    (CType::Int128, "__int128"),
];

const PRELUDE: &str = r#"#include <stdarg.h>
typedef unsigned char byte;
static unsigned state = 1;
// With the second bit of each byte clear, no float is a NaN.
__attribute__((noinline)) static void fill(void *to, int size) {
    for (byte *p = to; size--; p++) *p = ((state = state * 1103515245 + 12345) >> 16) & 0xbf;
}
__attribute__((noinline)) static int differ(void *a, void *b, int size) {
    while (size--) if (((byte *)a)[size] != ((byte *)b)[size]) return 1;
    return 0;
}
#define LONG_DOUBLE_BYTES (__LDBL_MANT_DIG__ == 64 ? 10 : sizeof(long double))
// A few calls go wrong even from clang's code to clang's. It loses a part of some unions on x86-64,
// and on Hexagon its `va_arg` misreads some structs.
static int excuse(int clang_fails_too) {
    static int count;
    return clang_fails_too && ++count <= 10;
}
int main(void);
#ifdef __riscv
// No C library is built for most of the ABIs.
void *memcpy(void *to, const void *from, __SIZE_TYPE__ size) {
    while (size--) ((volatile byte *)to)[size] = ((byte *)from)[size];
    return to;
}
asm(".globl _start\n_start: call main\nli a7, 93\nli t0, 93\necall");
#endif
"#;

struct Case {
    result: CType,
    named: Vec<CType>,
    /// Nothing unless it is variadic.
    extra: Option<Vec<CType>>,
}

struct Generator {
    random: Rng,
    has_int128: bool,
    is_hexagon: bool,
    /// Promoting a `float` would need a library.
    lacks_doubles: bool,
}

impl Generator {
    fn scalar(&mut self) -> CType {
        let all = SCALARS.len() - usize::from(!self.has_int128);
        let count = if self.random.u8(..5) < 2 { 2 } else { all };
        SCALARS[self.random.usize(..count)].0.clone()
    }

    fn member(&mut self, depth: u32) -> CType {
        match self.random.u8(..10) {
            0 if depth < 2 => self.aggregate(depth + 1),
            1 if depth < 2 => CType::Array(self.member(depth + 1).into(), self.random.u64(1..4)),
            _ => self.scalar(),
        }
    }

    fn aggregate(&mut self, depth: u32) -> CType {
        let count = [1, 1, 2, 2, 2, 3, 4][self.random.usize(..7)];
        let members = (0..count).map(|_| self.member(depth)).collect();
        match self.random.u8(..8) {
            0 | 1 => CType::Union(members),
            2 => CType::PackedStruct(members),
            _ => CType::Struct(members),
        }
    }

    fn any(&mut self) -> CType {
        if self.random.bool() { self.scalar() } else { self.aggregate(0) }
    }

    fn case(&mut self) -> Case {
        let result = if self.random.u8(..10) == 0 { CType::Void } else { self.any() };
        let mut named: Vec<_> = (0..self.random.usize(1..13)).map(|_| self.any()).collect();
        if self.random.u8(..3) > 0 {
            return Case { result, named, extra: None };
        }
        named.truncate(self.random.usize(1..7));
        if self.is_hexagon {
            // clang's `va_list` is misaligned after named stack arguments of an odd size.
            named = named.iter().map(|_| self.scalar()).collect();
        }
        let mut extra: Vec<_> = (0..self.random.usize(..10)).map(|_| self.any()).collect();
        extra.retain(|ty| !self.lacks_doubles || *ty != CType::Float);
        Case { result, named, extra: Some(extra) }
    }
}

fn is_aggregate(ty: &CType) -> bool {
    matches!(ty, CType::Struct(_) | CType::PackedStruct(_) | CType::Union(_))
}

fn is_narrow(ty: &CType) -> bool {
    SCALARS[2..10].iter().any(|scalar| scalar.0 == *ty)
}

fn declaration(ty: &CType, name: &str) -> String {
    let (keyword, members) = match ty {
        CType::Void => return format!("void {name}"),
        CType::Array(element, length) => return declaration(element, &format!("{name}[{length}]")),
        CType::Struct(members) => ("struct", members),
        CType::PackedStruct(members) => ("struct __attribute__((packed))", members),
        CType::Union(members) => ("union", members),
        _ => return format!("{} {name}", SCALARS.iter().find(|it| it.0 == *ty).unwrap().1),
    };
    let members = members.iter().enumerate().map(|(i, it)| declaration(it, &format!("m{i}")) + ";");
    format!("{keyword} {{ {} }} {name}", members.collect::<String>())
}

/// The path to each scalar in a type.
fn leaves(ty: &CType, path: String) -> Vec<(String, CType)> {
    match ty {
        CType::Array(element, length) => {
            (0..*length).flat_map(|i| leaves(element, format!("{path}[{i}]"))).collect()
        }
        CType::Struct(members) | CType::PackedStruct(members) | CType::Union(members) => members
            .iter()
            .enumerate()
            .flat_map(|(i, it)| leaves(it, format!("{path}.m{i}")))
            .collect(),
        _ => vec![(path, ty.clone())],
    }
}

/// The C side: the variables and the callee of each case, and a function that runs it.
#[derive(Default)]
struct Source {
    text: String,
    filling: String,
    comparing: String,
}

impl Source {
    /// Declares the type `T_slot`, and the variables `sent_slot` and `got_slot`.
    fn add_slot(&mut self, slot: &str, ty: &CType) {
        let held = if is_narrow(ty) { "long long".into() } else { format!("T_{slot}") };
        _ = writeln!(self.text, "typedef {};", declaration(ty, &format!("T_{slot}")));
        _ = writeln!(self.text, "{held} sent_{slot}, got_{slot};");
        _ = writeln!(self.filling, "fill(&sent_{slot}, sizeof({held}));");
        if *ty == CType::Bool {
            _ = writeln!(self.comparing, "|| (_Bool)(sent_{slot} & 1) != got_{slot}");
        } else if is_narrow(ty) {
            _ = writeln!(self.comparing, "|| (T_{slot})sent_{slot} != got_{slot}");
        } else {
            for (path, leaf) in leaves(ty, String::new()) {
                let sent = format!("sent_{slot}{path}");
                let size = match leaf {
                    CType::LongDouble => "LONG_DOUBLE_BYTES".into(),
                    _ => format!("sizeof {sent}"),
                };
                if leaf == CType::Bool {
                    _ = writeln!(self.filling, "*(byte *)&{sent} &= 1;");
                }
                _ = writeln!(self.comparing, "|| differ(&{sent}, &got_{slot}{path}, {size})");
            }
        }
    }

    fn add_case(&mut self, number: usize, case: &Case) {
        let extra = case.extra.as_deref().unwrap_or_default();
        let slot = |position: usize| format!("{number}_{position}");
        for (position, ty) in case.named.iter().chain(extra).enumerate() {
            self.add_slot(&slot(position), ty);
        }
        let (result, keeping, giving) = if case.result == CType::Void {
            Default::default()
        } else {
            let own = format!("{number}_r");
            self.add_slot(&own, &case.result);
            (format!("T_{own}"), format!("got_{own} ="), sent(&own, &case.result))
        };
        let result = if result.is_empty() { "void" } else { &result };

        let named = case.named.len();
        let mut parameters: Vec<_> = (0..named).map(|i| format!("T_{} p{i}", slot(i))).collect();
        let mut body: String = (0..named).map(|i| format!("got_{} = p{i};\n", slot(i))).collect();
        if case.extra.is_some() {
            parameters.push("...".into());
            _ = writeln!(body, "va_list list; va_start(list, p{});", named - 1);
        }
        for (position, ty) in (named..).zip(extra) {
            let promoted = match ty {
                CType::Float => "double".into(),
                _ if is_narrow(ty) && *ty != CType::UnsignedInt => "int".into(),
                _ => format!("T_{}", slot(position)),
            };
            _ = writeln!(body, "got_{} = va_arg(list, {promoted});", slot(position));
        }
        let all = (0..).zip(case.named.iter().chain(extra)).map(|(i, ty)| sent(&slot(i), ty));
        let all = all.collect::<Vec<_>>().join(", ");
        let parameters = parameters.join(", ");
        _ = writeln!(
            self.text,
            "__attribute__((weak)) {result} c_callee_{number}({parameters}) {{
                {body} return {giving};
            }}
            {result} built_callee_{number}({parameters});
            void built_caller_{number}(void);
            __attribute__((noinline)) static int run_{number}(int way) {{
                {}
                if (way == 0) built_caller_{number}();
                else if (way == 1) {{ {keeping} built_callee_{number}({all}); }}
                else {{ {keeping} c_callee_{number}({all}); }}
                return 0 {};
            }}",
            std::mem::take(&mut self.filling),
            std::mem::take(&mut self.comparing),
        );
    }
}

fn sent(slot: &str, ty: &CType) -> String {
    match ty {
        CType::Bool => format!("(_Bool)(sent_{slot} & 1)"),
        _ if is_narrow(ty) => format!("(T_{slot})sent_{slot}"),
        _ => format!("sent_{slot}"),
    }
}

/// The program exits with one more than twice the number of a case that fails, plus its direction.
fn c_source(cases: &[Case]) -> String {
    let mut source = Source { text: PRELUDE.into(), ..Source::default() };
    let mut main = String::new();
    for (number, case) in cases.iter().enumerate() {
        source.add_case(number, case);
        for way in 0..2 {
            let status = 1 + 2 * number + way;
            _ = writeln!(
                main,
                "if (run_{number}({way}) && !excuse(run_{number}(2))) return {status};"
            );
        }
    }
    format!("{}int main(void) {{\n{main}return 0;\n}}", source.text)
}

fn variable(b: &mut Builder, name: &str) -> Outcome<Value> {
    let global = match b.module().global(name) {
        Some(global) => global,
        None => b.module_mut().add_external_variable(name, Type::I8)?,
    };
    Ok(b.address(global))
}

/// An aggregate is given by its address, or as a value if `as_value`.
fn fetch(b: &mut Builder, slot: &str, c_type: &CType, as_value: bool) -> Outcome<Value> {
    let address = variable(b, &format!("sent_{slot}"))?;
    let ty = b.module().c_type(c_type)?;
    if is_narrow(c_type) {
        let junk = b.load_with(Type::I64, address, seldag::ir::Access::new().volatile())?;
        return b.cast(CastOp::Trunc, junk, ty);
    }
    if is_aggregate(c_type) && !as_value { Ok(address) } else { b.load(ty, address) }
}

fn keep(
    b: &mut Builder,
    slot: &str,
    c_type: &CType,
    mut value: Value,
    is_char_signed: bool,
) -> Outcome {
    let address = variable(b, &format!("got_{slot}"))?;
    if is_aggregate(c_type) {
        return b.copy(b.module().c_type(c_type)?, address, value).map(drop);
    }
    if is_narrow(c_type) {
        let is_signed = matches!(c_type, CType::SignedChar | CType::Short | CType::Int)
            || *c_type == CType::Char && is_char_signed;
        value = b.cast(if is_signed { CastOp::SExt } else { CastOp::ZExt }, value, Type::I64)?;
    }
    b.store(value, address).map(drop)
}

fn build_case(module: &mut Module, number: usize, case: &Case, is_char_signed: bool) -> Outcome {
    let make = if case.extra.is_some() { CSignature::variadic } else { CSignature::new };
    let signature = make(case.result.clone(), case.named.clone());
    let extra = case.extra.as_deref().unwrap_or_default();
    let slot = |position: usize| format!("{number}_{position}");
    let result_slot = format!("{number}_r");
    let as_value = number.is_multiple_of(4);

    let c_callee = module.add_c_function(&format!("c_callee_{number}"), &signature)?;
    let (_, entry) = define(module, &format!("built_caller_{number}"), Type::VOID, &[])?;
    let b = &mut module.builder(Position::End(entry))?;
    let mut values = Vec::new();
    for (position, ty) in case.named.iter().chain(extra).enumerate() {
        values.push(fetch(b, &slot(position), ty, as_value)?);
    }
    let (named, others) = values.split_at(case.named.len());
    let others: Vec<_> = extra.iter().cloned().zip(others.iter().copied()).collect();
    let result = b.call_c_variadic(c_callee, named, &others)?;
    if case.result != CType::Void {
        keep(b, &result_slot, &case.result, result, is_char_signed)?;
    }
    b.ret(None)?;

    let callee = module.add_c_function(&format!("built_callee_{number}"), &signature)?;
    let entry = module.add_block(callee)?;
    let b = &mut module.builder(Position::End(entry))?;
    for (position, value) in b.c_parameters()?.into_iter().enumerate() {
        keep(b, &slot(position), &case.named[position], value, is_char_signed)?;
    }
    if case.extra.is_some() {
        let list = b.c_va_start()?;
        for (position, ty) in (case.named.len()..).zip(extra) {
            let value = b.c_va_arg(ty, list)?;
            keep(b, &slot(position), ty, value, is_char_signed)?;
        }
    }
    let mut result = None;
    if case.result != CType::Void {
        result = Some(fetch(b, &result_slot, &case.result, as_value)?);
    }
    b.c_return(result).map(drop)
}

/// `abi` is given just for RISC-V.
fn check(platform: &'static Platform, abi: Option<&str>) {
    let tools = Toolchain::find_for(platform).unwrap();
    let lacks_doubles = abi == Some("ilp32e");
    let mut options = host().with_triple(&platform.triple());
    let mut flags = vec!["-O1".to_owned()];
    if let Some(abi) = abi {
        let features = if lacks_doubles { "+m,+a,+f,+c" } else { "+m,+a,+f,+d,+c" };
        options = options.with_abi(abi).with_features(features);
        let width = &platform.architecture[5..];
        flags.push(format!("-march=rv{width}i{}", features.replace(['+', ','], "")));
        flags.push(format!("-mabi={abi}"));
    } else if platform.is_native() {
        flags.push("-fsigned-char".into());
    } else {
        options = options.with_cpu(xtask::toolchain::CPU);
    }
    for seed in 0..rounds(1) {
        let random =
            Rng::with_seed(seed * 1000 + flags.concat().bytes().map(u64::from).sum::<u64>());
        let has_int128 = platform.architecture.ends_with("64");
        let mut generator =
            Generator { random, has_int128, is_hexagon: *platform == HEXAGON, lacks_doubles };
        let mut cases: Vec<_> = (1..CASES).map(|_| generator.case()).collect();
        // Neighbours on the stack that have odd sizes and no alignment are rare by chance.
        let bytes = |length| CType::Struct(vec![CType::Array(CType::Char.into(), length)]);
        cases.push(Case { result: bytes(3), named: [17, 13, 19].map(bytes).into(), extra: None });
        let folder = tempfile::tempdir().unwrap();
        let status = run_cases(&tools, &cases, &options, &flags, folder.path());
        if let Some(failure) = status.checked_sub(1) {
            let Case { result, named, extra } = &cases[failure / 2];
            let caller = ["built code", "C"][failure % 2];
            panic!("seed {seed}, called from {caller}: {result:?} {named:?} {extra:?}");
        }
    }
}

/// Gives the first status that is not zero, over the levels of optimisation.
fn run_cases(
    tools: &Toolchain,
    cases: &[Case],
    options: &Options,
    flags: &[String],
    folder: &Path,
) -> usize {
    let [source, theirs, ours, program] = ["a.c", "c.o", "built.o", "a"].map(|it| folder.join(it));
    fs::write(&source, c_source(cases)).unwrap();
    run(tools.clang().args(flags).arg("-c").arg(source).arg("-o").arg(&theirs)).unwrap();
    let mut module = Module::new("built", options).unwrap();
    for (number, case) in cases.iter().enumerate() {
        build_case(&mut module, number, case, tools.platform.is_native()).unwrap();
    }
    module.verify().unwrap();
    let unoptimized = options.clone().with_opt_level(OptLevel::None);
    for options in [unoptimized, options.clone().with_ir_optimization(true)] {
        fs::write(&ours, module.compile(&options, &mut std::io::stderr()).unwrap()).unwrap();
        let objects = [theirs.clone(), ours.clone()];
        if tools.platform.architecture.starts_with("riscv") {
            run(Command::new("ld.lld-22").args(objects).arg("-o").arg(&program)).unwrap();
        } else {
            tools.link(&objects, &program).unwrap();
        }
        let status = tools.emulator(&program).status().unwrap();
        if !status.success() {
            return status.code().filter(|&it| it <= 2 * CASES as i32).expect("it has crashed")
                as usize;
        }
    }
    0
}

#[test]
fn hexagon() {
    check(&HEXAGON, None);
}

#[test]
fn riscv32() {
    for abi in ["ilp32", "ilp32f", "ilp32d", "ilp32e"] {
        check(&RISCV32, Some(abi));
    }
}

#[test]
fn riscv64() {
    for abi in ["lp64", "lp64f", "lp64d"] {
        check(&RISCV64, Some(abi));
    }
}

#[test]
fn x86_64() {
    check(&X86_64, None);
}

/// With no C signature at all, where the type alone says how to extend.
#[test]
fn a_truncated_bool_arrives_as_zero_or_one() -> Outcome {
    for platform in [&HEXAGON, &RISCV32, &RISCV64, &X86_64] {
        let tools = Toolchain::find_for(platform).unwrap();
        let mut options = host().with_triple(&platform.triple());
        match platform.architecture {
            "hexagon" => options = options.with_cpu(xtask::toolchain::CPU),
            "riscv64" => options = options.with_abi("lp64d"),
            _ => {}
        }
        let mut module = Module::new("plain", &options)?;
        let take = module.function_type(Type::VOID, &[Type::I1, Type::I32])?;
        let take = module.add_function("take", take)?;
        let (give, entry) = define(&mut module, "give", Type::I1, &[Type::I64])?;
        let junk = module.parameters(give)[0];
        let mut b = module.builder(Position::End(entry))?;
        let flag = b.cast(CastOp::Trunc, junk, Type::I1)?;
        let low = b.cast(CastOp::Trunc, junk, Type::I32)?;
        b.call(take, &[flag, low])?;
        b.ret(Some(flag))?;

        let folder = tempfile::tempdir().unwrap();
        let [source, theirs, ours, program] =
            ["a.c", "c.o", "built.o", "a"].map(|name| folder.path().join(name));
        let text = "long long flag, low;
            _Bool give(long long);
            void take(_Bool a, int b) { flag = a; low = b; }
            int main(void) { volatile int r = give(0x700000102); return r || flag || low != 258; }";
        fs::write(&source, text).unwrap();
        run(tools.clang().args(["-O2", "-c"]).arg(source).arg("-o").arg(&theirs)).unwrap();
        fs::write(&ours, module.compile(&options, &mut std::io::stderr())?).unwrap();
        tools.link(&[theirs, ours], &program).unwrap();
        run(&mut tools.emulator(&program)).unwrap();
    }
    Ok(())
}
