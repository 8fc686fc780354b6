//! The instruction table: one row for each instruction, from which come its description, encoding
//! and syntax.
//!
//! An instruction's operands are its fields in order. Pseudo-instructions follow the real ones;
//! [`crate::emit`] turns each into a few of those.

use seldag_machine::{Description, Opcode, Properties, RegisterClass};

use crate::isa::field::Field::{self, *};
use crate::isa::registers::{FLOAT, INTEGER, RA, ROUTINE_SCRATCH, T0, T1, units};
use crate::isa::subtarget::Features;

/// How a real instruction is spelt and encoded.
#[derive(Debug)]
pub struct Row {
    pub mnemonic: &'static str,
    /// The encoding, with every field zero but those that may be left out. Its lowest two bits
    /// are ones, unless it has only 16.
    pub word: u32,
    pub fields: &'static [Field],
    pub needs: Features,
}

type Form = &'static [Field];

const BARE: Form = &[];
const REGISTER: Form = &[Rd, Rs1, Rs2];
const SOURCES: Form = &[Rs1, Rs2];
const IMMEDIATE: Form = &[Rd, Rs1, Immediate];
const SHIFT: Form = &[Rd, Rs1, Shift];
const WORD_SHIFT: Form = &[Rd, Rs1, WordShift];
const UPPER: Form = &[Rd, Upper];
const LOAD: Form = &[Rd, Base, Immediate];
const STORE: Form = &[Rs2, Base, StoreOffset];
const BRANCH: Form = &[Rs1, Rs2, BranchTarget];
const JUMP: Form = &[Rd, JumpTarget];
const FENCES: Form = &[Predecessors, Successors];
const CONTROL: Form = &[Rd, Csr, Rs1];
const CONTROL_IMMEDIATE: Form = &[Rd, Csr, CsrImmediate];
const RESERVE: Form = &[Rd, Base, Ordering];
const ATOMIC: Form = &[Rd, Rs2, Base, Ordering];
const FLOAT_LOAD: Form = &[Fd, Base, Immediate];
const FLOAT_STORE: Form = &[Fs2, Base, StoreOffset];
const FUSED: Form = &[Fd, Fs1, Fs2, Fs3, Rounding];
const ROUNDED: Form = &[Fd, Fs1, Fs2, Rounding];
const UNARY: Form = &[Fd, Fs1, Rounding];
const EXACT: Form = &[Fd, Fs1, Fs2];
const COMPARE: Form = &[Rd, Fs1, Fs2];
const TO_INTEGER: Form = &[Rd, Fs1, Rounding];
const FROM_INTEGER: Form = &[Fd, Rs1, Rounding];
const TO_BITS: Form = &[Rd, Fs1];
const FROM_BITS: Form = &[Fd, Rs1];
const FROM_PAIR: Form = &[Fd, Rs1, Rs2];
const FLOAT_CONSTANT: Form = &[Fd, FloatConstant];
const WRAPPING: Form = &[Rd, Fs1, Truncation];
const ONE_SOURCE: Form = &[Rd, Rs1];
const BYTE_SELECT: Form = &[Rd, Rs1, Rs2, Byte];
const KEY_ROUND: Form = &[Rd, Rs1, Round];
const PREFETCH: Form = &[Base, LineOffset];
const MAYBE_UNARY: Form = &[Rd, Rs1, UnaryNumber];
const MAYBE_BINARY: Form = &[Rd, Rs1, Rs2, BinaryNumber];
const PAIR_LOAD: Form = &[RdPair, Base, Immediate];
const PAIR_STORE: Form = &[Rs2Pair, Base, StoreOffset];
const PAIR_ATOMIC: Form = &[RdPair, Rs2Pair, Base, Ordering];
const PUSH: Form = &[RegisterList, StackGrowth];
const POP: Form = &[RegisterList, StackRelease];
const TWO_MOVES: Form = &[FirstSaved, SecondSaved];

const fn results(form: Form) -> &'static [RegisterClass] {
    match form {
        [Rd, ..] => &[INTEGER],
        [Fd, ..] => &[FLOAT],
        _ => &[],
    }
}

macro_rules! instructions {
    (
        $(
            $name:ident $mnemonic:literal $word:literal $form:ident
            [$($feature:ident)|*] [$($property:ident)|*];
        )*
        @pseudo
        $($(#[doc = $about:literal])* $pseudo:ident [$($own:ident)|*] { $($field:ident: $value:expr),* })*
    ) => {
        /// Every opcode.
        pub mod op {
            use seldag_machine::Opcode;

            #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
            enum Number { $($name,)* $($pseudo,)* }
            $(
                #[allow(dead_code, reason = "only assembly text has some")]
                pub const $name: Opcode = Opcode::target(Number::$name as usize);
            )*
            $($(#[doc = $about])* pub const $pseudo: Opcode = Opcode::target(Number::$pseudo as usize);)*
        }

        /// The comment of each pseudo-instruction, one to a line.
        pub const MEANINGS: &str = concat!($($($about,)* "\n",)*);

        static ROWS: &[Row] = &[$(
            Row {
                mnemonic: $mnemonic,
                word: $word,
                fields: $form,
                needs: Features::empty()$(.union(Features::$feature))*,
            },
        )*];

        pub const REAL_COUNT: usize = [$($mnemonic),*].len();

        /// One for each opcode. Only [`super::descriptions`] reads it, at compile time.
        pub const DESCRIPTIONS: &[Description] = &[
            $(Description {
                results: results($form),
                ..Description::new($mnemonic, Properties::empty()$(.union(Properties::$property))*)
            },)*
            $(Description {
                $($field: $value,)*
                ..Description::new(
                    stringify!($pseudo),
                    Properties::empty()$(.union(Properties::$own))*,
                )
            },)*
        ];
    };
}

instructions! {
    // The base instructions.
    LUI        "lui"        0x0000_0037 UPPER [] [REMATERIALIZABLE];
    AUIPC      "auipc"      0x0000_0017 UPPER [] [];
    JAL        "jal"        0x0000_006f JUMP [] [];
    JALR       "jalr"       0x0000_0067 LOAD [] [];
    BEQ        "beq"        0x0000_0063 BRANCH [] [BRANCH | CONDITIONAL | COMMUTATIVE];
    BNE        "bne"        0x0000_1063 BRANCH [] [BRANCH | CONDITIONAL | COMMUTATIVE];
    BLT        "blt"        0x0000_4063 BRANCH [] [BRANCH | CONDITIONAL];
    BGE        "bge"        0x0000_5063 BRANCH [] [BRANCH | CONDITIONAL];
    BLTU       "bltu"       0x0000_6063 BRANCH [] [BRANCH | CONDITIONAL];
    BGEU       "bgeu"       0x0000_7063 BRANCH [] [BRANCH | CONDITIONAL];
    LB         "lb"         0x0000_0003 LOAD [] [LOADS];
    LH         "lh"         0x0000_1003 LOAD [] [LOADS];
    LW         "lw"         0x0000_2003 LOAD [] [LOADS];
    LD         "ld"         0x0000_3003 LOAD [RV64] [LOADS];
    LBU        "lbu"        0x0000_4003 LOAD [] [LOADS];
    LHU        "lhu"        0x0000_5003 LOAD [] [LOADS];
    LWU        "lwu"        0x0000_6003 LOAD [RV64] [LOADS];
    SB         "sb"         0x0000_0023 STORE [] [STORES];
    SH         "sh"         0x0000_1023 STORE [] [STORES];
    SW         "sw"         0x0000_2023 STORE [] [STORES];
    SD         "sd"         0x0000_3023 STORE [RV64] [STORES];
    ADDI       "addi"       0x0000_0013 IMMEDIATE [] [SHORTER_IN_PLACE];
    SLTI       "slti"       0x0000_2013 IMMEDIATE [] [];
    SLTIU      "sltiu"      0x0000_3013 IMMEDIATE [] [];
    XORI       "xori"       0x0000_4013 IMMEDIATE [] [];
    ORI        "ori"        0x0000_6013 IMMEDIATE [] [];
    ANDI       "andi"       0x0000_7013 IMMEDIATE [] [SHORTER_IN_PLACE];
    SLLI       "slli"       0x0000_1013 SHIFT [] [SHORTER_IN_PLACE];
    SRLI       "srli"       0x0000_5013 SHIFT [] [SHORTER_IN_PLACE];
    SRAI       "srai"       0x4000_5013 SHIFT [] [SHORTER_IN_PLACE];
    ADD        "add"        0x0000_0033 REGISTER [] [COMMUTATIVE | SHORTER_IN_PLACE];
    SUB        "sub"        0x4000_0033 REGISTER [] [SHORTER_IN_PLACE];
    SLL        "sll"        0x0000_1033 REGISTER [] [];
    SLT        "slt"        0x0000_2033 REGISTER [] [];
    SLTU       "sltu"       0x0000_3033 REGISTER [] [];
    XOR        "xor"        0x0000_4033 REGISTER [] [COMMUTATIVE | SHORTER_IN_PLACE];
    SRL        "srl"        0x0000_5033 REGISTER [] [];
    SRA        "sra"        0x4000_5033 REGISTER [] [];
    OR         "or"         0x0000_6033 REGISTER [] [COMMUTATIVE | SHORTER_IN_PLACE];
    AND        "and"        0x0000_7033 REGISTER [] [COMMUTATIVE | SHORTER_IN_PLACE];
    ADDIW      "addiw"      0x0000_001b IMMEDIATE [RV64] [SHORTER_IN_PLACE];
    SLLIW      "slliw"      0x0000_101b WORD_SHIFT [RV64] [];
    SRLIW      "srliw"      0x0000_501b WORD_SHIFT [RV64] [];
    SRAIW      "sraiw"      0x4000_501b WORD_SHIFT [RV64] [];
    ADDW       "addw"       0x0000_003b REGISTER [RV64] [COMMUTATIVE | SHORTER_IN_PLACE];
    SUBW       "subw"       0x4000_003b REGISTER [RV64] [SHORTER_IN_PLACE];
    SLLW       "sllw"       0x0000_103b REGISTER [RV64] [];
    SRLW       "srlw"       0x0000_503b REGISTER [RV64] [];
    SRAW       "sraw"       0x4000_503b REGISTER [RV64] [];

    // Fences, traps and control registers.
    FENCE      "fence"      0x0000_000f FENCES [] [SIDE_EFFECTS | LOADS | STORES];
    FENCE_TSO  "fence.tso"  0x8330_000f BARE [] [SIDE_EFFECTS | LOADS | STORES];
    FENCE_I    "fence.i"    0x0000_100f BARE [] [SIDE_EFFECTS | LOADS | STORES];
    ECALL      "ecall"      0x0000_0073 BARE [] [];
    EBREAK     "ebreak"     0x0010_0073 BARE [] [SIDE_EFFECTS];
    UNIMP      "unimp"      0xc000_1073 BARE [] [SIDE_EFFECTS];
    SRET       "sret"       0x1020_0073 BARE [] [RETURN];
    MRET       "mret"       0x3020_0073 BARE [] [RETURN];
    WFI        "wfi"        0x1050_0073 BARE [] [];
    SFENCE_VMA "sfence.vma" 0x1200_0073 SOURCES [] [];
    CSRRW      "csrrw"      0x0000_1073 CONTROL [] [SIDE_EFFECTS];
    CSRRS      "csrrs"      0x0000_2073 CONTROL [] [SIDE_EFFECTS];
    CSRRC      "csrrc"      0x0000_3073 CONTROL [] [SIDE_EFFECTS];
    CSRRWI     "csrrwi"     0x0000_5073 CONTROL_IMMEDIATE [] [SIDE_EFFECTS];
    CSRRSI     "csrrsi"     0x0000_6073 CONTROL_IMMEDIATE [] [SIDE_EFFECTS];
    CSRRCI     "csrrci"     0x0000_7073 CONTROL_IMMEDIATE [] [SIDE_EFFECTS];

    // Multiplication and division. Division does not trap.
    MUL        "mul"        0x0200_0033 REGISTER [ZMMUL] [COMMUTATIVE];
    MULH       "mulh"       0x0200_1033 REGISTER [ZMMUL] [COMMUTATIVE];
    MULHSU     "mulhsu"     0x0200_2033 REGISTER [ZMMUL] [];
    MULHU      "mulhu"      0x0200_3033 REGISTER [ZMMUL] [COMMUTATIVE];
    DIV        "div"        0x0200_4033 REGISTER [M] [];
    DIVU       "divu"       0x0200_5033 REGISTER [M] [];
    REM        "rem"        0x0200_6033 REGISTER [M] [];
    REMU       "remu"       0x0200_7033 REGISTER [M] [];
    MULW       "mulw"       0x0200_003b REGISTER [ZMMUL | RV64] [COMMUTATIVE];
    DIVW       "divw"       0x0200_403b REGISTER [M | RV64] [];
    DIVUW      "divuw"      0x0200_503b REGISTER [M | RV64] [];
    REMW       "remw"       0x0200_603b REGISTER [M | RV64] [];
    REMUW      "remuw"      0x0200_703b REGISTER [M | RV64] [];

    // Atomics.
    LR_W       "lr.w"       0x1000_202f RESERVE [ZALRSC] [SIDE_EFFECTS | LOADS | STORES];
    SC_W       "sc.w"       0x1800_202f ATOMIC [ZALRSC] [SIDE_EFFECTS | LOADS | STORES];
    AMOSWAP_W  "amoswap.w"  0x0800_202f ATOMIC [ZAAMO] [SIDE_EFFECTS | LOADS | STORES];
    AMOADD_W   "amoadd.w"   0x0000_202f ATOMIC [ZAAMO] [SIDE_EFFECTS | LOADS | STORES];
    AMOXOR_W   "amoxor.w"   0x2000_202f ATOMIC [ZAAMO] [SIDE_EFFECTS | LOADS | STORES];
    AMOAND_W   "amoand.w"   0x6000_202f ATOMIC [ZAAMO] [SIDE_EFFECTS | LOADS | STORES];
    AMOOR_W    "amoor.w"    0x4000_202f ATOMIC [ZAAMO] [SIDE_EFFECTS | LOADS | STORES];
    AMOMIN_W   "amomin.w"   0x8000_202f ATOMIC [ZAAMO] [SIDE_EFFECTS | LOADS | STORES];
    AMOMAX_W   "amomax.w"   0xa000_202f ATOMIC [ZAAMO] [SIDE_EFFECTS | LOADS | STORES];
    AMOMINU_W  "amominu.w"  0xc000_202f ATOMIC [ZAAMO] [SIDE_EFFECTS | LOADS | STORES];
    AMOMAXU_W  "amomaxu.w"  0xe000_202f ATOMIC [ZAAMO] [SIDE_EFFECTS | LOADS | STORES];
    LR_D       "lr.d"       0x1000_302f RESERVE [ZALRSC | RV64] [SIDE_EFFECTS | LOADS | STORES];
    SC_D       "sc.d"       0x1800_302f ATOMIC [ZALRSC | RV64] [SIDE_EFFECTS | LOADS | STORES];
    AMOSWAP_D  "amoswap.d"  0x0800_302f ATOMIC [ZAAMO | RV64] [SIDE_EFFECTS | LOADS | STORES];
    AMOADD_D   "amoadd.d"   0x0000_302f ATOMIC [ZAAMO | RV64] [SIDE_EFFECTS | LOADS | STORES];
    AMOXOR_D   "amoxor.d"   0x2000_302f ATOMIC [ZAAMO | RV64] [SIDE_EFFECTS | LOADS | STORES];
    AMOAND_D   "amoand.d"   0x6000_302f ATOMIC [ZAAMO | RV64] [SIDE_EFFECTS | LOADS | STORES];
    AMOOR_D    "amoor.d"    0x4000_302f ATOMIC [ZAAMO | RV64] [SIDE_EFFECTS | LOADS | STORES];
    AMOMIN_D   "amomin.d"   0x8000_302f ATOMIC [ZAAMO | RV64] [SIDE_EFFECTS | LOADS | STORES];
    AMOMAX_D   "amomax.d"   0xa000_302f ATOMIC [ZAAMO | RV64] [SIDE_EFFECTS | LOADS | STORES];
    AMOMINU_D  "amominu.d"  0xc000_302f ATOMIC [ZAAMO | RV64] [SIDE_EFFECTS | LOADS | STORES];
    AMOMAXU_D  "amomaxu.d"  0xe000_302f ATOMIC [ZAAMO | RV64] [SIDE_EFFECTS | LOADS | STORES];

    // Single floats. Rounding is dynamic, but where the result is exact.
    FLW        "flw"        0x0000_2007 FLOAT_LOAD [F] [LOADS];
    FSW        "fsw"        0x0000_2027 FLOAT_STORE [F] [STORES];
    FMADD_S    "fmadd.s"    0x0000_7043 FUSED [F] [];
    FMSUB_S    "fmsub.s"    0x0000_7047 FUSED [F] [];
    FNMSUB_S   "fnmsub.s"   0x0000_704b FUSED [F] [];
    FNMADD_S   "fnmadd.s"   0x0000_704f FUSED [F] [];
    FADD_S     "fadd.s"     0x0000_7053 ROUNDED [F] [COMMUTATIVE];
    FSUB_S     "fsub.s"     0x0800_7053 ROUNDED [F] [];
    FMUL_S     "fmul.s"     0x1000_7053 ROUNDED [F] [COMMUTATIVE];
    FDIV_S     "fdiv.s"     0x1800_7053 ROUNDED [F] [];
    FSQRT_S    "fsqrt.s"    0x5800_7053 UNARY [F] [];
    FSGNJ_S    "fsgnj.s"    0x2000_0053 EXACT [F] [];
    FSGNJN_S   "fsgnjn.s"   0x2000_1053 EXACT [F] [];
    FSGNJX_S   "fsgnjx.s"   0x2000_2053 EXACT [F] [];
    FMIN_S     "fmin.s"     0x2800_0053 EXACT [F] [];
    FMAX_S     "fmax.s"     0x2800_1053 EXACT [F] [];
    FEQ_S      "feq.s"      0xa000_2053 COMPARE [F] [];
    FLT_S      "flt.s"      0xa000_1053 COMPARE [F] [];
    FLE_S      "fle.s"      0xa000_0053 COMPARE [F] [];
    FCLASS_S   "fclass.s"   0xe000_1053 TO_BITS [F] [];
    FCVT_W_S   "fcvt.w.s"   0xc000_7053 TO_INTEGER [F] [];
    FCVT_WU_S  "fcvt.wu.s"  0xc010_7053 TO_INTEGER [F] [];
    FCVT_L_S   "fcvt.l.s"   0xc020_7053 TO_INTEGER [F | RV64] [];
    FCVT_LU_S  "fcvt.lu.s"  0xc030_7053 TO_INTEGER [F | RV64] [];
    FCVT_S_W   "fcvt.s.w"   0xd000_7053 FROM_INTEGER [F] [];
    FCVT_S_WU  "fcvt.s.wu"  0xd010_7053 FROM_INTEGER [F] [];
    FCVT_S_L   "fcvt.s.l"   0xd020_7053 FROM_INTEGER [F | RV64] [];
    FCVT_S_LU  "fcvt.s.lu"  0xd030_7053 FROM_INTEGER [F | RV64] [];
    FMV_X_W    "fmv.x.w"    0xe000_0053 TO_BITS [F] [];
    FMV_W_X    "fmv.w.x"    0xf000_0053 FROM_BITS [F] [];

    // Double floats.
    FLD        "fld"        0x0000_3007 FLOAT_LOAD [D] [LOADS];
    FSD        "fsd"        0x0000_3027 FLOAT_STORE [D] [STORES];
    FMADD_D    "fmadd.d"    0x0200_7043 FUSED [D] [];
    FMSUB_D    "fmsub.d"    0x0200_7047 FUSED [D] [];
    FNMSUB_D   "fnmsub.d"   0x0200_704b FUSED [D] [];
    FNMADD_D   "fnmadd.d"   0x0200_704f FUSED [D] [];
    FADD_D     "fadd.d"     0x0200_7053 ROUNDED [D] [COMMUTATIVE];
    FSUB_D     "fsub.d"     0x0a00_7053 ROUNDED [D] [];
    FMUL_D     "fmul.d"     0x1200_7053 ROUNDED [D] [COMMUTATIVE];
    FDIV_D     "fdiv.d"     0x1a00_7053 ROUNDED [D] [];
    FSQRT_D    "fsqrt.d"    0x5a00_7053 UNARY [D] [];
    FSGNJ_D    "fsgnj.d"    0x2200_0053 EXACT [D] [];
    FSGNJN_D   "fsgnjn.d"   0x2200_1053 EXACT [D] [];
    FSGNJX_D   "fsgnjx.d"   0x2200_2053 EXACT [D] [];
    FMIN_D     "fmin.d"     0x2a00_0053 EXACT [D] [];
    FMAX_D     "fmax.d"     0x2a00_1053 EXACT [D] [];
    FEQ_D      "feq.d"      0xa200_2053 COMPARE [D] [];
    FLT_D      "flt.d"      0xa200_1053 COMPARE [D] [];
    FLE_D      "fle.d"      0xa200_0053 COMPARE [D] [];
    FCLASS_D   "fclass.d"   0xe200_1053 TO_BITS [D] [];
    FCVT_W_D   "fcvt.w.d"   0xc200_7053 TO_INTEGER [D] [];
    FCVT_WU_D  "fcvt.wu.d"  0xc210_7053 TO_INTEGER [D] [];
    FCVT_L_D   "fcvt.l.d"   0xc220_7053 TO_INTEGER [D | RV64] [];
    FCVT_LU_D  "fcvt.lu.d"  0xc230_7053 TO_INTEGER [D | RV64] [];
    FCVT_D_W   "fcvt.d.w"   0xd200_0053 FROM_INTEGER [D] [];
    FCVT_D_WU  "fcvt.d.wu"  0xd210_0053 FROM_INTEGER [D] [];
    FCVT_D_L   "fcvt.d.l"   0xd220_7053 FROM_INTEGER [D | RV64] [];
    FCVT_D_LU  "fcvt.d.lu"  0xd230_7053 FROM_INTEGER [D | RV64] [];
    FMV_X_D    "fmv.x.d"    0xe200_0053 TO_BITS [D | RV64] [];
    FMV_D_X    "fmv.d.x"    0xf200_0053 FROM_BITS [D | RV64] [];
    FCVT_S_D   "fcvt.s.d"   0x4010_7053 UNARY [D] [];
    FCVT_D_S   "fcvt.d.s"   0x4200_0053 UNARY [D] [];

    // Floats of 16 bits.
    FLH        "flh"        0x0000_1007 FLOAT_LOAD [HALF_MOVES] [LOADS];
    FSH        "fsh"        0x0000_1027 FLOAT_STORE [HALF_MOVES] [STORES];
    FMV_X_H    "fmv.x.h"    0xe400_0053 TO_BITS [HALF_MOVES] [];
    FMV_H_X    "fmv.h.x"    0xf400_0053 FROM_BITS [HALF_MOVES] [];
    FCVT_S_BF16 "fcvt.s.bf16" 0x4060_0053 UNARY [ZFBFMIN] [];
    FCVT_BF16_S "fcvt.bf16.s" 0x4480_7053 UNARY [ZFBFMIN] [];
    FCVT_S_H   "fcvt.s.h"   0x4020_0053 UNARY [ZFHMIN] [];
    FCVT_H_S   "fcvt.h.s"   0x4400_7053 UNARY [ZFHMIN] [];
    FCVT_D_H   "fcvt.d.h"   0x4220_0053 UNARY [ZFHMIN | D] [];
    FCVT_H_D   "fcvt.h.d"   0x4410_7053 UNARY [ZFHMIN | D] [];
    FMADD_H    "fmadd.h"    0x0400_7043 FUSED [ZFH] [];
    FMSUB_H    "fmsub.h"    0x0400_7047 FUSED [ZFH] [];
    FNMSUB_H   "fnmsub.h"   0x0400_704b FUSED [ZFH] [];
    FNMADD_H   "fnmadd.h"   0x0400_704f FUSED [ZFH] [];
    FADD_H     "fadd.h"     0x0400_7053 ROUNDED [ZFH] [COMMUTATIVE];
    FSUB_H     "fsub.h"     0x0c00_7053 ROUNDED [ZFH] [];
    FMUL_H     "fmul.h"     0x1400_7053 ROUNDED [ZFH] [COMMUTATIVE];
    FDIV_H     "fdiv.h"     0x1c00_7053 ROUNDED [ZFH] [];
    FSQRT_H    "fsqrt.h"    0x5c00_7053 UNARY [ZFH] [];
    FSGNJ_H    "fsgnj.h"    0x2400_0053 EXACT [ZFH] [];
    FSGNJN_H   "fsgnjn.h"   0x2400_1053 EXACT [ZFH] [];
    FSGNJX_H   "fsgnjx.h"   0x2400_2053 EXACT [ZFH] [];
    FMIN_H     "fmin.h"     0x2c00_0053 EXACT [ZFH] [];
    FMAX_H     "fmax.h"     0x2c00_1053 EXACT [ZFH] [];
    FEQ_H      "feq.h"      0xa400_2053 COMPARE [ZFH] [];
    FLT_H      "flt.h"      0xa400_1053 COMPARE [ZFH] [];
    FLE_H      "fle.h"      0xa400_0053 COMPARE [ZFH] [];
    FCLASS_H   "fclass.h"   0xe400_1053 TO_BITS [ZFH] [];
    FCVT_W_H   "fcvt.w.h"   0xc400_7053 TO_INTEGER [ZFH] [];
    FCVT_WU_H  "fcvt.wu.h"  0xc410_7053 TO_INTEGER [ZFH] [];
    FCVT_L_H   "fcvt.l.h"   0xc420_7053 TO_INTEGER [ZFH | RV64] [];
    FCVT_LU_H  "fcvt.lu.h"  0xc430_7053 TO_INTEGER [ZFH | RV64] [];
    FCVT_H_W   "fcvt.h.w"   0xd400_7053 FROM_INTEGER [ZFH] [];
    FCVT_H_WU  "fcvt.h.wu"  0xd410_7053 FROM_INTEGER [ZFH] [];
    FCVT_H_L   "fcvt.h.l"   0xd420_7053 FROM_INTEGER [ZFH | RV64] [];
    FCVT_H_LU  "fcvt.h.lu"  0xd430_7053 FROM_INTEGER [ZFH | RV64] [];

    // Quadruple floats.
    FLQ        "flq"        0x0000_4007 FLOAT_LOAD [Q] [LOADS];
    FSQ        "fsq"        0x0000_4027 FLOAT_STORE [Q] [STORES];
    FMADD_Q    "fmadd.q"    0x0600_7043 FUSED [Q] [];
    FMSUB_Q    "fmsub.q"    0x0600_7047 FUSED [Q] [];
    FNMSUB_Q   "fnmsub.q"   0x0600_704b FUSED [Q] [];
    FNMADD_Q   "fnmadd.q"   0x0600_704f FUSED [Q] [];
    FADD_Q     "fadd.q"     0x0600_7053 ROUNDED [Q] [COMMUTATIVE];
    FSUB_Q     "fsub.q"     0x0e00_7053 ROUNDED [Q] [];
    FMUL_Q     "fmul.q"     0x1600_7053 ROUNDED [Q] [COMMUTATIVE];
    FDIV_Q     "fdiv.q"     0x1e00_7053 ROUNDED [Q] [];
    FSQRT_Q    "fsqrt.q"    0x5e00_7053 UNARY [Q] [];
    FSGNJ_Q    "fsgnj.q"    0x2600_0053 EXACT [Q] [];
    FSGNJN_Q   "fsgnjn.q"   0x2600_1053 EXACT [Q] [];
    FSGNJX_Q   "fsgnjx.q"   0x2600_2053 EXACT [Q] [];
    FMIN_Q     "fmin.q"     0x2e00_0053 EXACT [Q] [];
    FMAX_Q     "fmax.q"     0x2e00_1053 EXACT [Q] [];
    FEQ_Q      "feq.q"      0xa600_2053 COMPARE [Q] [];
    FLT_Q      "flt.q"      0xa600_1053 COMPARE [Q] [];
    FLE_Q      "fle.q"      0xa600_0053 COMPARE [Q] [];
    FCLASS_Q   "fclass.q"   0xe600_1053 TO_BITS [Q] [];
    FCVT_W_Q   "fcvt.w.q"   0xc600_7053 TO_INTEGER [Q] [];
    FCVT_WU_Q  "fcvt.wu.q"  0xc610_7053 TO_INTEGER [Q] [];
    FCVT_L_Q   "fcvt.l.q"   0xc620_7053 TO_INTEGER [Q | RV64] [];
    FCVT_LU_Q  "fcvt.lu.q"  0xc630_7053 TO_INTEGER [Q | RV64] [];
    FCVT_Q_W   "fcvt.q.w"   0xd600_0053 FROM_INTEGER [Q] [];
    FCVT_Q_WU  "fcvt.q.wu"  0xd610_0053 FROM_INTEGER [Q] [];
    FCVT_Q_L   "fcvt.q.l"   0xd620_0053 FROM_INTEGER [Q | RV64] [];
    FCVT_Q_LU  "fcvt.q.lu"  0xd630_0053 FROM_INTEGER [Q | RV64] [];
    FCVT_S_Q   "fcvt.s.q"   0x4030_7053 UNARY [Q] [];
    FCVT_Q_S   "fcvt.q.s"   0x4600_0053 UNARY [Q] [];
    FCVT_D_Q   "fcvt.d.q"   0x4230_7053 UNARY [Q] [];
    FCVT_Q_D   "fcvt.q.d"   0x4610_0053 UNARY [Q] [];
    FCVT_H_Q   "fcvt.h.q"   0x4430_7053 UNARY [Q | ZFHMIN] [];
    FCVT_Q_H   "fcvt.q.h"   0x4620_0053 UNARY [Q | ZFHMIN] [];

    // Constants, rounding to whole numbers, extremes that keep NaNs, and quiet compares.
    FLI_S      "fli.s"      0xf010_0053 FLOAT_CONSTANT [ZFA] [REMATERIALIZABLE];
    FMINM_S    "fminm.s"    0x2800_2053 EXACT [ZFA] [];
    FMAXM_S    "fmaxm.s"    0x2800_3053 EXACT [ZFA] [];
    FROUND_S   "fround.s"   0x4040_7053 UNARY [ZFA] [];
    FROUNDNX_S "froundnx.s" 0x4050_7053 UNARY [ZFA] [];
    FLEQ_S     "fleq.s"     0xa000_4053 COMPARE [ZFA] [];
    FLTQ_S     "fltq.s"     0xa000_5053 COMPARE [ZFA] [];
    FLI_D      "fli.d"      0xf210_0053 FLOAT_CONSTANT [ZFA | D] [REMATERIALIZABLE];
    FMINM_D    "fminm.d"    0x2a00_2053 EXACT [ZFA | D] [];
    FMAXM_D    "fmaxm.d"    0x2a00_3053 EXACT [ZFA | D] [];
    FROUND_D   "fround.d"   0x4240_7053 UNARY [ZFA | D] [];
    FROUNDNX_D "froundnx.d" 0x4250_7053 UNARY [ZFA | D] [];
    FLEQ_D     "fleq.d"     0xa200_4053 COMPARE [ZFA | D] [];
    FLTQ_D     "fltq.d"     0xa200_5053 COMPARE [ZFA | D] [];
    FLI_H      "fli.h"      0xf410_0053 FLOAT_CONSTANT [ZFA | ZFH] [REMATERIALIZABLE];
    FMINM_H    "fminm.h"    0x2c00_2053 EXACT [ZFA | ZFH] [];
    FMAXM_H    "fmaxm.h"    0x2c00_3053 EXACT [ZFA | ZFH] [];
    FROUND_H   "fround.h"   0x4440_7053 UNARY [ZFA | ZFH] [];
    FROUNDNX_H "froundnx.h" 0x4450_7053 UNARY [ZFA | ZFH] [];
    FLEQ_H     "fleq.h"     0xa400_4053 COMPARE [ZFA | ZFH] [];
    FLTQ_H     "fltq.h"     0xa400_5053 COMPARE [ZFA | ZFH] [];
    FLI_Q      "fli.q"      0xf610_0053 FLOAT_CONSTANT [ZFA | Q] [REMATERIALIZABLE];
    FMINM_Q    "fminm.q"    0x2e00_2053 EXACT [ZFA | Q] [];
    FMAXM_Q    "fmaxm.q"    0x2e00_3053 EXACT [ZFA | Q] [];
    FROUND_Q   "fround.q"   0x4640_7053 UNARY [ZFA | Q] [];
    FROUNDNX_Q "froundnx.q" 0x4650_7053 UNARY [ZFA | Q] [];
    FLEQ_Q     "fleq.q"     0xa600_4053 COMPARE [ZFA | Q] [];
    FLTQ_Q     "fltq.q"     0xa600_5053 COMPARE [ZFA | Q] [];
    FCVTMOD_W_D "fcvtmod.w.d" 0xc280_1053 WRAPPING [ZFA | D] [];
    FMVH_X_D   "fmvh.x.d"   0xe210_0053 TO_BITS [ZFA | D | RV32] [];
    FMVP_D_X   "fmvp.d.x"   0xb200_0053 FROM_PAIR [ZFA | D | RV32] [];
    FMVH_X_Q   "fmvh.x.q"   0xe610_0053 TO_BITS [ZFA | Q | RV64] [];
    FMVP_Q_X   "fmvp.q.x"   0xb600_0053 FROM_PAIR [ZFA | Q | RV64] [];

    // Addresses: sums with a scaled index, which may be an unsigned word.
    SH1ADD     "sh1add"     0x2000_2033 REGISTER [ZBA] [];
    SH2ADD     "sh2add"     0x2000_4033 REGISTER [ZBA] [];
    SH3ADD     "sh3add"     0x2000_6033 REGISTER [ZBA] [];
    ADD_UW     "add.uw"     0x0800_003b REGISTER [ZBA | RV64] [];
    SH1ADD_UW  "sh1add.uw"  0x2000_203b REGISTER [ZBA | RV64] [];
    SH2ADD_UW  "sh2add.uw"  0x2000_403b REGISTER [ZBA | RV64] [];
    SH3ADD_UW  "sh3add.uw"  0x2000_603b REGISTER [ZBA | RV64] [];
    SLLI_UW    "slli.uw"    0x0800_101b SHIFT [ZBA | RV64] [];

    // Counts, extremes and extensions.
    MIN        "min"        0x0a00_4033 REGISTER [ZBB] [COMMUTATIVE];
    MINU       "minu"       0x0a00_5033 REGISTER [ZBB] [COMMUTATIVE];
    MAX        "max"        0x0a00_6033 REGISTER [ZBB] [COMMUTATIVE];
    MAXU       "maxu"       0x0a00_7033 REGISTER [ZBB] [COMMUTATIVE];
    CLZ        "clz"        0x6000_1013 ONE_SOURCE [ZBB] [];
    CTZ        "ctz"        0x6010_1013 ONE_SOURCE [ZBB] [];
    CPOP       "cpop"       0x6020_1013 ONE_SOURCE [ZBB] [];
    SEXT_B     "sext.b"     0x6040_1013 ONE_SOURCE [ZBB] [];
    SEXT_H     "sext.h"     0x6050_1013 ONE_SOURCE [ZBB] [];
    ORC_B      "orc.b"      0x2870_5013 ONE_SOURCE [ZBB] [];
    CLZW       "clzw"       0x6000_101b ONE_SOURCE [ZBB | RV64] [];
    CTZW       "ctzw"       0x6010_101b ONE_SOURCE [ZBB | RV64] [];
    CPOPW      "cpopw"      0x6020_101b ONE_SOURCE [ZBB | RV64] [];

    // Rotations, and logic with an inverted operand.
    ANDN       "andn"       0x4000_7033 REGISTER [ROTATIONS] [];
    ORN        "orn"        0x4000_6033 REGISTER [ROTATIONS] [];
    XNOR       "xnor"       0x4000_4033 REGISTER [ROTATIONS] [COMMUTATIVE];
    ROL        "rol"        0x6000_1033 REGISTER [ROTATIONS] [];
    ROR        "ror"        0x6000_5033 REGISTER [ROTATIONS] [];
    RORI       "rori"       0x6000_5013 SHIFT [ROTATIONS] [];
    ROLW       "rolw"       0x6000_103b REGISTER [ROTATIONS | RV64] [];
    RORW       "rorw"       0x6000_503b REGISTER [ROTATIONS | RV64] [];
    RORIW      "roriw"      0x6000_501b WORD_SHIFT [ROTATIONS | RV64] [];
    REV8_32    "rev8"       0x6980_5013 ONE_SOURCE [ROTATIONS | RV32] [];
    REV8_64    "rev8"       0x6b80_5013 ONE_SOURCE [ROTATIONS | RV64] [];
    ZEXT_H_32  "zext.h"     0x0800_4033 ONE_SOURCE [ROTATIONS | RV32] [];
    ZEXT_H_64  "zext.h"     0x0800_403b ONE_SOURCE [ROTATIONS | RV64] [];

    // Single bits.
    BCLR       "bclr"       0x4800_1033 REGISTER [ZBS] [];
    BEXT       "bext"       0x4800_5033 REGISTER [ZBS] [];
    BINV       "binv"       0x6800_1033 REGISTER [ZBS] [];
    BSET       "bset"       0x2800_1033 REGISTER [ZBS] [];
    BCLRI      "bclri"      0x4800_1013 SHIFT [ZBS] [];
    BEXTI      "bexti"      0x4800_5013 SHIFT [ZBS] [];
    BINVI      "binvi"      0x6800_1013 SHIFT [ZBS] [];
    BSETI      "bseti"      0x2800_1013 SHIFT [ZBS] [];

    // Conditional zeros.
    CZERO_EQZ  "czero.eqz"  0x0e00_5033 REGISTER [ZICOND] [];
    CZERO_NEZ  "czero.nez"  0x0e00_7033 REGISTER [ZICOND] [];

    // Bit manipulation for cryptography.
    CLMUL      "clmul"      0x0a00_1033 REGISTER [CARRYLESS_PRODUCTS] [COMMUTATIVE];
    CLMULH     "clmulh"     0x0a00_3033 REGISTER [CARRYLESS_PRODUCTS] [COMMUTATIVE];
    CLMULR     "clmulr"     0x0a00_2033 REGISTER [ZBC] [COMMUTATIVE];
    PACK       "pack"       0x0800_4033 REGISTER [ZBKB] [];
    PACKH      "packh"      0x0800_7033 REGISTER [ZBKB] [];
    PACKW      "packw"      0x0800_403b REGISTER [ZBKB | RV64] [];
    BREV8      "brev8"      0x6870_5013 ONE_SOURCE [ZBKB] [];
    ZIP        "zip"        0x08f0_1013 ONE_SOURCE [ZBKB | RV32] [];
    UNZIP      "unzip"      0x08f0_5013 ONE_SOURCE [ZBKB | RV32] [];
    XPERM4     "xperm4"     0x2800_2033 REGISTER [ZBKX] [];
    XPERM8     "xperm8"     0x2800_4033 REGISTER [ZBKX] [];

    // Ciphers and hashes.
    AES32DSI   "aes32dsi"   0x2a00_0033 BYTE_SELECT [ZKND | RV32] [];
    AES32DSMI  "aes32dsmi"  0x2e00_0033 BYTE_SELECT [ZKND | RV32] [];
    AES32ESI   "aes32esi"   0x2200_0033 BYTE_SELECT [ZKNE | RV32] [];
    AES32ESMI  "aes32esmi"  0x2600_0033 BYTE_SELECT [ZKNE | RV32] [];
    AES64DS    "aes64ds"    0x3a00_0033 REGISTER [ZKND | RV64] [];
    AES64DSM   "aes64dsm"   0x3e00_0033 REGISTER [ZKND | RV64] [];
    AES64IM    "aes64im"    0x3000_1013 ONE_SOURCE [ZKND | RV64] [];
    AES64ES    "aes64es"    0x3200_0033 REGISTER [ZKNE | RV64] [];
    AES64ESM   "aes64esm"   0x3600_0033 REGISTER [ZKNE | RV64] [];
    AES64KS1I  "aes64ks1i"  0x3100_1013 KEY_ROUND [AES_KEYS | RV64] [];
    AES64KS2   "aes64ks2"   0x7e00_0033 REGISTER [AES_KEYS | RV64] [];
    SHA256SUM0 "sha256sum0" 0x1000_1013 ONE_SOURCE [ZKNH] [];
    SHA256SUM1 "sha256sum1" 0x1010_1013 ONE_SOURCE [ZKNH] [];
    SHA256SIG0 "sha256sig0" 0x1020_1013 ONE_SOURCE [ZKNH] [];
    SHA256SIG1 "sha256sig1" 0x1030_1013 ONE_SOURCE [ZKNH] [];
    SHA512SUM0R "sha512sum0r" 0x5000_0033 REGISTER [ZKNH | RV32] [];
    SHA512SUM1R "sha512sum1r" 0x5200_0033 REGISTER [ZKNH | RV32] [];
    SHA512SIG0L "sha512sig0l" 0x5400_0033 REGISTER [ZKNH | RV32] [];
    SHA512SIG1L "sha512sig1l" 0x5600_0033 REGISTER [ZKNH | RV32] [];
    SHA512SIG0H "sha512sig0h" 0x5c00_0033 REGISTER [ZKNH | RV32] [];
    SHA512SIG1H "sha512sig1h" 0x5e00_0033 REGISTER [ZKNH | RV32] [];
    SHA512SUM0 "sha512sum0" 0x1040_1013 ONE_SOURCE [ZKNH | RV64] [];
    SHA512SUM1 "sha512sum1" 0x1050_1013 ONE_SOURCE [ZKNH | RV64] [];
    SHA512SIG0 "sha512sig0" 0x1060_1013 ONE_SOURCE [ZKNH | RV64] [];
    SHA512SIG1 "sha512sig1" 0x1070_1013 ONE_SOURCE [ZKNH | RV64] [];
    SM4ED      "sm4ed"      0x3000_0033 BYTE_SELECT [ZKSED] [];
    SM4KS      "sm4ks"      0x3400_0033 BYTE_SELECT [ZKSED] [];
    SM3P0      "sm3p0"      0x1080_1013 ONE_SOURCE [ZKSH] [];
    SM3P1      "sm3p1"      0x1090_1013 ONE_SOURCE [ZKSH] [];

    // Hints, and operations that give zero until an extension defines them.
    PAUSE      "pause"      0x0100_000f BARE [ZIHINTPAUSE] [SIDE_EFFECTS | LOADS | STORES];
    PREFETCH_I "prefetch.i" 0x0000_6013 PREFETCH [ZICBOP] [SIDE_EFFECTS];
    PREFETCH_R "prefetch.r" 0x0010_6013 PREFETCH [ZICBOP] [SIDE_EFFECTS];
    PREFETCH_W "prefetch.w" 0x0030_6013 PREFETCH [ZICBOP] [SIDE_EFFECTS];
    MOP_R      "mop.r"      0x81c0_4073 MAYBE_UNARY [ZIMOP] [];
    MOP_RR     "mop.rr"     0x8200_4073 MAYBE_BINARY [ZIMOP] [];

    // Atomic updates of bytes and halfwords, and compare-and-swap, which reads `rd` too.
    AMOSWAP_B  "amoswap.b"  0x0800_002f ATOMIC [ZABHA] [SIDE_EFFECTS | LOADS | STORES];
    AMOADD_B   "amoadd.b"   0x0000_002f ATOMIC [ZABHA] [SIDE_EFFECTS | LOADS | STORES];
    AMOXOR_B   "amoxor.b"   0x2000_002f ATOMIC [ZABHA] [SIDE_EFFECTS | LOADS | STORES];
    AMOAND_B   "amoand.b"   0x6000_002f ATOMIC [ZABHA] [SIDE_EFFECTS | LOADS | STORES];
    AMOOR_B    "amoor.b"    0x4000_002f ATOMIC [ZABHA] [SIDE_EFFECTS | LOADS | STORES];
    AMOMIN_B   "amomin.b"   0x8000_002f ATOMIC [ZABHA] [SIDE_EFFECTS | LOADS | STORES];
    AMOMAX_B   "amomax.b"   0xa000_002f ATOMIC [ZABHA] [SIDE_EFFECTS | LOADS | STORES];
    AMOMINU_B  "amominu.b"  0xc000_002f ATOMIC [ZABHA] [SIDE_EFFECTS | LOADS | STORES];
    AMOMAXU_B  "amomaxu.b"  0xe000_002f ATOMIC [ZABHA] [SIDE_EFFECTS | LOADS | STORES];
    AMOSWAP_H  "amoswap.h"  0x0800_102f ATOMIC [ZABHA] [SIDE_EFFECTS | LOADS | STORES];
    AMOADD_H   "amoadd.h"   0x0000_102f ATOMIC [ZABHA] [SIDE_EFFECTS | LOADS | STORES];
    AMOXOR_H   "amoxor.h"   0x2000_102f ATOMIC [ZABHA] [SIDE_EFFECTS | LOADS | STORES];
    AMOAND_H   "amoand.h"   0x6000_102f ATOMIC [ZABHA] [SIDE_EFFECTS | LOADS | STORES];
    AMOOR_H    "amoor.h"    0x4000_102f ATOMIC [ZABHA] [SIDE_EFFECTS | LOADS | STORES];
    AMOMIN_H   "amomin.h"   0x8000_102f ATOMIC [ZABHA] [SIDE_EFFECTS | LOADS | STORES];
    AMOMAX_H   "amomax.h"   0xa000_102f ATOMIC [ZABHA] [SIDE_EFFECTS | LOADS | STORES];
    AMOMINU_H  "amominu.h"  0xc000_102f ATOMIC [ZABHA] [SIDE_EFFECTS | LOADS | STORES];
    AMOMAXU_H  "amomaxu.h"  0xe000_102f ATOMIC [ZABHA] [SIDE_EFFECTS | LOADS | STORES];
    AMOCAS_B   "amocas.b"   0x2800_002f ATOMIC [ZACAS | ZABHA] [SIDE_EFFECTS | LOADS | STORES];
    AMOCAS_H   "amocas.h"   0x2800_102f ATOMIC [ZACAS | ZABHA] [SIDE_EFFECTS | LOADS | STORES];
    AMOCAS_W   "amocas.w"   0x2800_202f ATOMIC [ZACAS] [SIDE_EFFECTS | LOADS | STORES];
    AMOCAS_D   "amocas.d"   0x2800_302f ATOMIC [ZACAS | RV64] [SIDE_EFFECTS | LOADS | STORES];

    // Accesses of a pair of registers.
    AMOCAS_D_PAIR "amocas.d"   0x2800_302f PAIR_ATOMIC [ZACAS | RV32] [];
    AMOCAS_Q   "amocas.q"   0x2800_402f PAIR_ATOMIC [ZACAS | RV64] [];
    LD_PAIR    "ld"         0x0000_3003 PAIR_LOAD [ZILSD | RV32] [];
    SD_PAIR    "sd"         0x0000_3023 PAIR_STORE [ZILSD | RV32] [];

    // Prologues and epilogues. These have only 16 bits.
    CM_PUSH    "cm.push"    0x0000_b802 PUSH [ZCMP] [STORES | SIDE_EFFECTS];
    CM_POP     "cm.pop"     0x0000_ba02 POP [ZCMP] [LOADS | SIDE_EFFECTS];
    CM_POPRETZ "cm.popretz" 0x0000_bc02 POP [ZCMP] [LOADS | RETURN];
    CM_POPRET  "cm.popret"  0x0000_be02 POP [ZCMP] [LOADS | RETURN];
    CM_MVSA01  "cm.mvsa01"  0x0000_ac22 TWO_MOVES [ZCMP] [RESTRICTED_USES];
    CM_MVA01S  "cm.mva01s"  0x0000_ac62 TWO_MOVES [ZCMP] [RESTRICTED_USES];

    @pseudo
    /// `result = LI number`.
    LI [REMATERIALIZABLE] { results: &[INTEGER] }
    /// `result = LA address`: what the address's modifier asks for, read from the offset table if
    /// it lies there.
    LA [REMATERIALIZABLE] { results: &[INTEGER] }
    /// `result = ZERO_EXTEND word, shift`: the low 32 bits, shifted left.
    ZERO_EXTEND [SHORTER_IN_PLACE] { results: &[INTEGER] }
    /// `result = EXTENDED value`: a copy of what is known to be the sign extension of 32 bits.
    EXTENDED [] { results: &[INTEGER] }
    /// `result = MOVE_UNLESS old, new, branch, left, right`: `old` if the branch with that row
    /// would be taken, else `new`, which may be a number.
    MOVE_UNLESS [] { results: &[INTEGER], ties: &[(0, 0)] }
    /// A `MOVE_UNLESS` of floats.
    MOVE_FLOAT_UNLESS [] { results: &[FLOAT], ties: &[(0, 0)] }
    /// `old, scratch = COMPARE_EXCHANGE address, expected, replacement, bytes, load ordering, store
    /// ordering`.
    COMPARE_EXCHANGE [SIDE_EFFECTS | LOADS | STORES | CUSTOM_INSERTER] { results: &[INTEGER; 2] }
    /// `old = COMPARE_AND_SWAP expected, replacement, address, ordering, bytes`: an `amocas`.
    COMPARE_AND_SWAP [SIDE_EFFECTS | LOADS | STORES] { results: &[INTEGER], ties: &[(0, 0)] }
    /// `low, high, scratch = READ_COUNTER csr`, on RV32.
    READ_COUNTER [SIDE_EFFECTS] { results: &[INTEGER; 3] }
    /// `result = SELECT_IF_SET test, if not zero, if zero`, with Zicond.
    SELECT_IF_SET [CUSTOM_INSERTER] { results: &[INTEGER] }
    /// `J block`: a jump.
    J [BRANCH] {}
    /// `JR register`: an indirect jump.
    JR [BRANCH] {}
    /// `RET`: a return through `ra`.
    RET [RETURN] {}
    /// `CALL callee`, which is an address or a register.
    CALL [CALL] { implicit_definitions: units(RA) }
    /// `TAIL callee`, which is an address or `t1`.
    TAIL [RETURN] { implicit_definitions: units(T1) }
    /// `sp = SAVE_BY_CALL routine, sp, registers`: the library's part of a prologue.
    SAVE_BY_CALL [STORES | SIDE_EFFECTS] { implicit_definitions: ROUTINE_SCRATCH }
    /// `RESTORE_BY_JUMP routine, sp`: the library's part of an epilogue, which also returns.
    RESTORE_BY_JUMP [LOADS | RETURN] { implicit_definitions: ROUTINE_SCRATCH }
    /// `CALL_OUTLINED callee`, which returns through `t0`.
    CALL_OUTLINED [SIDE_EFFECTS | LOADS | STORES] { implicit_definitions: units(T0) }
    /// `RETURN_FROM_OUTLINED`: a return through `t0`.
    RETURN_FROM_OUTLINED [RETURN] { implicit_uses: units(T0) }
    /// The site of a stack map that is an ordinary call.
    PATCH_POINT [CALL] { implicit_definitions: units(RA) }
    /// The site of a stack map that is no ordinary call. What is patched in may call too.
    STACK_MAP [SIDE_EFFECTS | LOADS | STORES] { implicit_definitions: units(RA) }
}

/// The row of a real instruction.
pub fn row(opcode: Opcode) -> Option<&'static Row> {
    ROWS.get(opcode.row()?)
}

/// Every real instruction.
pub fn rows() -> impl Iterator<Item = (Opcode, &'static Row)> {
    (0..).map(Opcode::target).zip(ROWS)
}

/// The branch that is taken exactly when this one is not.
pub fn opposite(branch: Opcode) -> Option<Opcode> {
    use op::*;
    Some(match branch {
        BEQ => BNE,
        BNE => BEQ,
        BLT => BGE,
        BGE => BLT,
        BLTU => BGEU,
        BGEU => BLTU,
        _ => return None,
    })
}

/// The load and the store for the low `bytes` bytes of a register, which are four or eight, or
/// two of a float.
pub fn memory_opcodes(class: RegisterClass, bytes: u32) -> [Opcode; 2] {
    use op::*;
    match (class, bytes) {
        (INTEGER, 4) => [LW, SW],
        (INTEGER, _) => [LD, SD],
        (_, 2) => [FLH, FSH],
        (_, 4) => [FLW, FSW],
        _ => [FLD, FSD],
    }
}
