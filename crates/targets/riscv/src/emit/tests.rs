//! Every row, alias and compressed form, byte for byte against `llvm-mc-22`.

use std::borrow::Cow;
use std::process::Command;

use object::{Object, ObjectSection, RelocationFlags};
use seldag_base::IndexVec;
use seldag_object::{Code, GlobalSymbol, Label, Names};
use seldag_target::Output;

use super::operation::Operation;
use super::stream::{Shrinkage, Stream};
use super::{emit_assembly, encode, is_reserved_word, print};
use crate::isa::aliases::{ALIASES, FieldSource, control_registers};
use crate::isa::compressed::{self, Wants};
use crate::isa::constants;
use crate::isa::extensions::{Operand, TABLE, VECTOR_ALIASES};
use crate::isa::field::Field;
use crate::isa::subtarget::{Features, Subtarget};
use crate::isa::table::op::*;
use crate::isa::table::{Row, row, rows};

/// Bytes, and the offset and kind of each relocation.
type Assembled = (Vec<u8>, Vec<(u64, u32)>);

/// Each width with and without compression, and with two large sets of extensions that go together.
fn subtargets() -> impl Iterator<Item = Subtarget> {
    use Features as Has;
    let common = Features::ARCHITECTURE - Has::E - Has::ZICFISS;
    let with_floats = common.without(Has::ZFINX | Has::ZCMP | Has::ZCMT | Has::ZILSD | Has::ZCF);
    let without_floats = common.without(Has::F);
    let sets = move |width| {
        let missing = if width == Has::RV64 { Has::ZILSD } else { Has::empty() };
        let sets = [Has::GENERAL, Has::GENERAL | Has::C, with_floats, without_floats];
        sets.map(|set| Subtarget::plain(set.without(missing) | width))
    };
    [Has::RV32, Has::RV64].into_iter().flat_map(sets)
}

fn by_llvm(text: &str, subtarget: Subtarget) -> Assembled {
    let source = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&source, format!(".attribute 5, \"{}\"\n{text}\n", subtarget.architecture()))
        .unwrap();
    let flags = [format!("-triple=riscv{}", subtarget.word().bits()), "-filetype=obj".into()];
    let output = Command::new("llvm-mc-22")
        .args(flags)
        .arg(source.path())
        .output()
        .expect("llvm-mc-22 is installed");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let object = object::File::parse(&*output.stdout).unwrap();
    let code = object.section_by_name(".text").unwrap();
    let kind = |flags| if let RelocationFlags::Elf { r_type } = flags { r_type } else { 0 };
    (
        code.data().unwrap().into(),
        code.relocations().map(|(offset, entry)| (offset, kind(entry.flags()))).collect(),
    )
}

fn by_us(text: &str, subtarget: Subtarget) -> Result<Assembled, String> {
    let Code::Binary(binary) =
        emit_assembly(text, subtarget, Output::Binary, &Default::default())?.code
    else {
        panic!("it gave text")
    };
    Ok((
        binary.bytes,
        binary.relocations.iter().map(|entry| (entry.offset.into(), entry.kind)).collect(),
    ))
}

/// Compares the two assemblers, and on a difference finds the line.
fn check(text: &str, subtarget: Subtarget) -> Vec<u8> {
    let ours = by_us(text, subtarget).unwrap();
    let theirs = by_llvm(text, subtarget);
    if ours != theirs {
        let lines: Vec<&str> = text.lines().filter(|line| !line.contains(".option\t")).collect();
        let agrees = |count: &usize| {
            by_us(&lines[..*count].join("\n"), subtarget)
                == Ok(by_llvm(&lines[..*count].join("\n"), subtarget))
        };
        let first = (1..=lines.len()).collect::<Vec<_>>().partition_point(agrees);
        panic!("`{}` differs on {}", lines[first.min(lines.len() - 1)], subtarget.architecture());
    }
    ours.0
}

/// A value for a field, often one that an alias or a compressed form has.
fn draw(field: Field, subtarget: Subtarget, random: &mut fastrand::Rng) -> i32 {
    loop {
        let value = draw_any(field, random);
        if field.allows(value.into(), subtarget.word().bits()) {
            return value;
        }
    }
}

fn draw_any(field: Field, random: &mut fastrand::Rng) -> i32 {
    let any = field.layout().read(random.u32(..));
    match field {
        _ if field.register_position().is_some() => {
            *random.choice(&[any, 0, 1, 2, 8, 8, 15, 15]).unwrap()
        }
        Field::Rounding => *random.choice(&[0, 1, 2, 3, 4, 7]).unwrap(),
        Field::BranchTarget | Field::JumpTarget => any >> random.u32(..12) & !1,
        Field::Immediate | Field::StoreOffset | Field::Upper => {
            any >> random.u32(..12) & -1 << random.u32(..5)
        }
        Field::FirstSaved => any | 1,
        Field::SecondSaved => any & !1,
        // The counter that `unimp` fails to write is left out.
        Field::Csr => any | 4,
        _ => any,
    }
}

#[test]
fn rows_print_parse_and_encode_as_llvm_has_them() {
    let mut random = fastrand::Rng::with_seed(1);
    for subtarget in subtargets() {
        let mut stream = Stream {
            items: Vec::new(),
            subtarget,
            addresses: Cow::Owned(IndexVec::new()),
            next_label: Label::new(0),
            shrinkage: Shrinkage::WhereMarked,
        };
        // LLVM has no conversions between these two.
        let is_known = |row: &Row| {
            subtarget.has(row.needs) && !row.needs.contains(Features::Q | Features::ZFHMIN)
        };
        for (opcode, row) in rows().filter(|(_, row)| is_known(row)) {
            for _ in 0..if compressed::forms(opcode).is_empty() { 12 } else { 300 } {
                stream.emit(
                    opcode,
                    &row.fields
                        .iter()
                        .map(|&field| draw(field, subtarget, &mut random))
                        .collect::<Vec<_>>(),
                );
            }
        }
        let names =
            Names { symbols: &IndexVec::new(), owner: GlobalSymbol::new(0), is_reserved_word };
        let text = String::from_utf8(print::print(&stream, names)).unwrap();
        assert!(check(&text, subtarget) == encode::encode(&stream, &IndexVec::new(), true).bytes);
    }
}

fn spelt(field: Field, value: i32) -> String {
    match field {
        _ if field.is_float() => format!("f{value}"),
        _ if field.register_position().is_some() => format!("x{value}"),
        Field::Upper => (value & 0xf_ffff).to_string(),
        _ => value.to_string(),
    }
}

#[test]
fn every_bit_of_every_compressed_form_lies_where_llvm_has_it() {
    for subtarget in subtargets().filter(|subtarget| subtarget.has(Features::ZCA)) {
        let mut text = String::new();
        let forms = rows()
            .filter(|(_, row)| subtarget.has(row.needs))
            .flat_map(|(opcode, _)| compressed::forms(opcode));
        for form in forms.filter(|form| subtarget.has(form.needs)) {
            let numbers = (2..13)
                .map(|bit| form.immediate.read(1 << bit))
                .filter(|&number| number != 0 || form.immediate.is_empty());
            let is_amount = |number| {
                matches!(form.opcode, SLLI | SRLI | SRAI)
                    && number >= subtarget.word().bits() as i32
            };
            for (number, register) in
                numbers.filter(|&number| !is_amount(number)).zip((8..16).cycle())
            {
                let operand = |&field: &Field| match field
                    .register_position()
                    .map(|position| form.registers[position])
                {
                    Some(Wants::Is(0 | 1) | Wants::Same) => None,
                    Some(Wants::Is(fixed)) => Some(spelt(field, fixed.into())),
                    Some(_) if matches!(field, Field::RdPair | Field::Rs2Pair) => {
                        Some(spelt(field, register & !1))
                    }
                    Some(Wants::Short(at)) => Some(spelt(field, register ^ i32::from(at & 1))),
                    Some(_) => Some(spelt(field, 39 - register)),
                    None => (!form.immediate.is_empty()).then(|| spelt(field, number)),
                };
                let fields = row(form.opcode).unwrap().fields;
                text += &match &fields.iter().filter_map(operand).collect::<Vec<_>>()[..] {
                    [value, base, offset] if fields[1] == Field::Base => {
                        format!("{} {value}, {offset}({base})\n", form.mnemonic)
                    }
                    operands => format!("{} {}\n", form.mnemonic, operands.join(", ")),
                };
            }
        }
        check(&text, subtarget);
    }
}

#[test]
fn aliases_and_control_registers_mean_what_they_do_to_llvm() {
    for subtarget in subtargets() {
        let is_known = |name: &str| {
            !(subtarget.is_64_bit() && name.ends_with('h') && !name.contains("scratch"))
        };
        let known = control_registers().filter(|(name, _)| {
            is_known(name) && !(subtarget.is_64_bit() && name.starts_with("pmpcfg"))
        });
        let mut text: String = known.map(|(name, _)| format!("csrr a0, {name}\n")).collect();
        for alias in ALIASES.iter().filter(|alias| {
            subtarget.has(row(alias.opcode).unwrap().needs) && is_known(alias.mnemonic)
        }) {
            let operand = |at: usize| match alias.sources {
                [_, base @ FieldSource::Given(_), offset]
                    if at == 1 && base == offset && alias.opcode == JALR =>
                {
                    "8(a1)".into()
                }
                _ => spelt(row(alias.opcode).unwrap().fields[at], 10 + 2 * at as i32),
            };
            text += &format!(
                "{} {}\n",
                alias.mnemonic,
                alias.operands().map(operand).collect::<Vec<_>>().join(", ")
            );
        }
        check(&text, subtarget);
    }
}

#[test]
fn pseudo_instructions_and_relocations_are_those_of_llvm() {
    let text = "
        li a0, 0x12345678; li t0, -2049; li a1, 4096
        la a0, x; lla a1, x+4; lga a2, x; la.tls.ie a3, t; la.tls.gd a4, t
        call f; tail f; call t0, f; jump f, t1; call f@plt; jal f; j f
        lw a0, x; sw a0, x, t0; fld fa0, x, t1; sext.b a0, a1; zext.h a0, a0
        .option arch, +zihintpause; pause
        lui a0, %hi(x); addi a0, a0, %lo(x); sb a1, %lo(x+1)(a0); lui a0, %hi(0x123f00)
        addi a0, a0, %lo(0x123f00)
        lui a0, %tprel_hi(t); lw a0, %tprel_lo(t)(a0); sw a0, %tprel_lo(t)(a0)
        1: auipc a0, %pcrel_hi(x); sw a1, %pcrel_lo(1b)(a0)
        2: beqz a0, 3f; .space 300; bnez a0, 2b; blt a0, a1, 2b; .space 5000; 3: bgtu a0, a1, 2b
        j 2b; j .
        lr.w.aq a0, (a1); sc.w.rl a0, a2, 0(a1); jalr a0, a1; lw a0, (a1) # a comment; not code
        .insn r 0x33, 1, 2, a0, fa1, a2; .insn i CUSTOM_0, 3, a0, a1, -4; .insn i 3, 2, t0, 8(t1)
        .insn 0x0100000f; .insn 6, 0x1234567890df; .insn 8, 0x123456789abcdebf
        .insn r4 MADD, 2, 1, fa0, fa1, a2, ft11; .insn r OP_FP, 2, 3, a0, fa1, a2, a3
        .insn s STORE, 2, a0, -8(a1); .insn sb BRANCH, 1, a0, a1, 24; .insn uj JAL, a0, f
        .insn u LUI, a0, %hi(x); .insn i OP_IMM, 0, a0, a0, %lo(x); .insn j OP_VE, a0, x
        .option push; .option rvc; .insn 2, 0x9002; .insn cr C2, 9, a0, a1; .insn ci 1, 0, a0, -13
        .insn ciw C0, 0, a1, 201; .insn css C2, 6, a7, 45; .insn cl C0, 2, a0, 21(a1)
        .insn cs C0, 6, fa5, 10(s0); .insn ca C1, 0x23, 2, a0, a1; .insn cb C1, 6, a0, -86
        .insn cj C1, 5, 1366; c.nop 3; c.addi a0, 0; c.lui x0, 1; c.mv x0, a0; c.srli a0, 0
        .option pop
        .option push; .option norvc; mv a0, a1; .option pic; la a0, x; .option pop; mv a0, a1
        .align 4; nop";
    for subtarget in subtargets().filter(|subtarget| subtarget.has(Features::D)) {
        check(text, subtarget);
    }
}

#[test]
fn pseudo_instructions_of_extensions_are_those_of_llvm() {
    let mut text = String::from(
        "
        fli.s fa0, 0x1.4p-2; fli.d fa0, 1.52587890625e-05; fli.h fa0, -1.0; fli.q fa0, nan
        flh fa0, x, t0; fsq fa0, x, t0; li a0, 2048; vsetvli a0, a1, 1027; vsetvli a0, a1, e16
        vmsge.vx v1, v2, a0; vmsgeu.vx v1, v2, a0, v0.t; vmsge.vx v0, v2, a0, v0.t, v3
        vmsge.vx v1, v2, a0, v0.t, v3; vmsltu.vi v1, v2, 0; vmsgeu.vi v1, v2, 0, v0.t
        vmslt.vi v1, v2, 16; vmsltu.vi v1, v2, 3, v0.t; vmsge.vi v1, v2, -15; vmsgeu.vi v1, v2, 1
        ",
    );
    for (alias, meaning) in VECTOR_ALIASES {
        let count = (1..=3).filter(|number| meaning.contains(&format!("${number}"))).count();
        let operands = match *alias {
            "vle1.v" | "vse1.v" => ["v8", "(a0)", ""],
            "vpopc.m" => ["a0", "v8", ""],
            _ => ["v8", "v16", "v24"],
        };
        let is_masked = !meaning.contains(".mm") && !meaning.contains("m.v");
        let mask = if is_masked { ", v0.t" } else { "" };
        text += &format!("{alias} {}{mask}\n", operands[..count].join(", "));
    }
    for subtarget in subtargets().filter(|subtarget| subtarget.has(Features::V)) {
        check(&text, subtarget);
    }
}

#[test]
fn floats_in_integer_registers_match_llvm() {
    for subtarget in subtargets().filter(|subtarget| subtarget.has(Features::ZFINX)) {
        let computed = Features::F | Features::D | Features::ZFH | Features::ZFHMIN;
        let mut text = String::from("cm.push {x1, x8-x9, x18-x20}, -64; fneg.d a0, a2\n");
        for (_, row) in rows().filter(|(_, row)| row.needs.intersects(computed)) {
            let is_move = row.fields.contains(&Field::Base) || row.mnemonic.starts_with("fmv");
            if subtarget.has(row.needs - computed) && !is_move {
                let registers = row.fields.iter().filter_map(|field| field.register_position());
                let operands: Vec<_> = registers.map(|at| format!("x{}", 6 + 4 * at)).collect();
                text += &format!("{} {}\n", row.mnemonic, operands.join(", "));
            }
        }
        assert!(check(&text, subtarget).len() > 4 * 70);
        assert!(by_us("flw a0, 0(a0)", subtarget).is_err());
        assert_eq!(by_us("fcvt.s.d a0, a1", subtarget).is_ok(), subtarget.is_64_bit());
        assert!(by_us("fcvt.s.d a1, a0", subtarget).is_ok());
    }
}

#[test]
fn a_raw_instruction_may_have_more_than_64_bits() {
    let (bytes, _) =
        by_us(".insn 0x0908070605040302007f", Subtarget::plain(Features::RV64)).unwrap();
    assert_eq!(bytes, [0x7f, 0, 2, 3, 4, 5, 6, 7, 8, 9]);
}

#[test]
fn mistakes_are_named() {
    let subtarget = Subtarget::plain(Features::RV32 | Features::C);
    for (text, fault) in [
        ("mul a0, a0, a0", "needs M"),
        ("ld a0, 0(a0)", "needs RV64"),
        ("addi a0, a0, 2048", "does not fit"),
        ("slli a0, a0, 32", "does not fit"),
        ("c.lw a6, 0(a0)", "no compressed form"),
        ("sub a0, fa0, a0", "not an integer register"),
        ("lw a0, %hi(x)(a0)", "does not suit"),
        ("andn a0, a0, a0", "needs ZBB or ZBKB"),
        ("vneg.v v1, v2", "needs V or ZVE32X"),
        (".option arch, +zcmp; cm.push {ra, s0-s10}, -64", "not known here"),
        (".option arch, +zcmp; cm.pop {ra}, 8", "does not suit this list"),
        (".option arch, +zacas; amocas.d a1, a2, (a0)", "does not fit"),
        (".insn 2, 0x13", "has 4 bytes"),
        (".insn 0x10001", "longer than"),
        ("nonsense a0", "not an instruction"),
        ("j 1f; .space 2000000; 1:", "more than a mebibyte"),
    ] {
        assert!(by_us(text, subtarget).is_err_and(|message| message.contains(fault)), "{text}");
    }
}

#[test]
fn constants_come_out_right() {
    let mut random = fastrand::Rng::with_seed(2);
    let edges = [
        i64::MIN,
        i64::MAX,
        0x7fff_ffff,
        0x7fff_f800,
        0x8000_0000,
        -0x8000_0001,
        0x7fff_ffff_ffff_f800,
    ];
    let drawn = std::iter::repeat_with(|| {
        (random.i64(..) >> random.u32(..64) << random.u32(..64)).wrapping_add(random.i64(-2..2))
    });
    let with_bits = Subtarget::plain(Features::RV64 | Features::B);
    for number in edges.into_iter().chain(drawn.take(50_000)) {
        let step = |value: i64, (opcode, immediate): (_, i32)| match Operation::new(
            opcode,
            &[1, if opcode == LUI { immediate } else { 1 }, immediate],
        )
        .opcode
        {
            LUI => (immediate << 12).into(),
            ADDI => value.wrapping_add(immediate.into()),
            ADDIW => (value as i32).wrapping_add(immediate).into(),
            SLLI => value << immediate,
            SLLI_UW => i64::from(value as u32) << immediate,
            BSETI => value | 1 << immediate,
            BCLRI => value & !(1 << immediate),
            RORI => value.rotate_right(immediate as u32),
            _ => (value as u64 >> immediate) as i64,
        };
        for number in
            [number, !number, number ^ 1 << (number & 63), (number % 2048).rotate_left(40)]
        {
            assert_eq!(constants::shortest(number, with_bits).into_iter().fold(0, step), number);
        }
        assert_eq!(constants::steps(number, true).into_iter().fold(0, step), number);
        assert_eq!(constants::steps(number, false).into_iter().fold(0, step) as i32, number as i32);
    }
}

/// Text for an operand of an extension. Vector registers are kept apart and aligned to any group.
fn extension_operand(operand: Operand, is_full: bool) -> Option<String> {
    Some(match operand {
        Operand::Plain(field) => match field.register_position() {
            Some(at) => format!("{}{}", if field.is_float() { "f" } else { "x" }, 17 + 3 * at),
            None => "21".into(),
        },
        Operand::Address => "(x21)".into(),
        Operand::Register(number) => format!("x{number}"),
        Operand::CallIndex => "201".into(),
        Operand::Rotation => "43".into(),
        Operand::Unsigned(_, width) => ((1 << (width - 1)) + 1).to_string(),
        Operand::Signed => "-11".into(),
        Operand::Vector(lowest) => format!("v{}", lowest / 7 * 8 + lowest / 20 * 8),
        Operand::Carry => "v0".into(),
        Operand::Mask => is_full.then_some("v0.t")?.into(),
        Operand::VectorType => if is_full { "e16, mf2, ta, mu" } else { "e64, m4, tu, ma" }.into(),
    })
}

#[test]
fn extensions_match_llvm() {
    for mut subtarget in subtargets().filter(|subtarget| subtarget.has(Features::ZVE32X)) {
        subtarget.add(Features::ZICFISS);
        if !subtarget.has(Features::F) {
            subtarget.remove(Features::ZCMOP); // Without it, `sspush` keeps its full form.
        }
        let mut text = String::new();
        for (mnemonic, rows) in TABLE.iter() {
            // LLVM has indices of 64 bits on RV64 only.
            let is_usable = subtarget.is_64_bit() || !mnemonic.ends_with("ei64.v");
            for row in rows.iter().filter(|row| is_usable && subtarget.has(row.needs)) {
                for is_full in [false, true] {
                    let operands = row.operands.iter();
                    let operands: Vec<_> =
                        operands.filter_map(|&it| extension_operand(it, is_full)).collect();
                    text += &format!("{mnemonic} {}\n", operands.join(", "));
                }
            }
        }
        assert!(check(&text, subtarget).len() > 4 * 1000);
        check(
            ".option arch, rv32i2p1_zicbop1p0_zba; prefetch.r 0(a0); sh1add a0, a1, a2"
                .replace("32", &subtarget.word().bits().to_string())
                .as_str(),
            subtarget,
        );
    }
}
