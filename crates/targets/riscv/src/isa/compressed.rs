//! The compressed extensions: one row for each 16-bit form, which says what it asks of the
//! instruction that it stands for.

use seldag_machine::Opcode;

use self::Wants::*;
use crate::isa::field::Layout;
use crate::isa::subtarget::Features;
use crate::isa::table::op::*;

/// What a form asks of a register or of the immediate. The number of the last three is where the
/// register lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wants {
    /// It has this number. A register that the instruction lacks counts as zero.
    Is(u8),
    /// It is `rd`.
    Same,
    Any(u8),
    NonZero(u8),
    /// One of the eight from number 8 on.
    Short(u8),
}

#[derive(Debug)]
pub struct Form {
    pub mnemonic: &'static str,
    pub half: u16,
    pub opcode: Opcode,
    /// `rd`, `rs1` and `rs2`.
    pub registers: [Wants; 3],
    pub immediate: Layout,
    /// The immediate of a form that has no bits for one.
    pub fixed: i32,
    allows_zero: bool,
    pub needs: Features,
}

const NONE: Layout = Layout::NONE;
pub const SMALL: Layout = Layout::signed(&[(12, 5, 1), (2, 0, 5)]);
const AMOUNT: Layout = Layout::unsigned(&[(12, 5, 1), (2, 0, 5)]);
const BYTE: Layout = Layout::unsigned(&[(6, 0, 1), (5, 1, 1)]);
const HALF: Layout = Layout::unsigned(&[(5, 1, 1)]);
const WORD: Layout = Layout::unsigned(&[(10, 3, 3), (6, 2, 1), (5, 6, 1)]);
const DOUBLE: Layout = Layout::unsigned(&[(10, 3, 3), (5, 6, 2)]);
const WORD_FROM_STACK: Layout = Layout::unsigned(&[(12, 5, 1), (4, 2, 3), (2, 6, 2)]);
const DOUBLE_FROM_STACK: Layout = Layout::unsigned(&[(12, 5, 1), (5, 3, 2), (2, 6, 3)]);
const WORD_TO_STACK: Layout = Layout::unsigned(&[(9, 2, 4), (7, 6, 2)]);
const DOUBLE_TO_STACK: Layout = Layout::unsigned(&[(10, 3, 3), (7, 6, 3)]);
const SLOT: Layout = Layout::unsigned(&[(11, 4, 2), (7, 6, 4), (6, 2, 1), (5, 3, 1)]);
const FRAME: Layout = Layout::signed(&[(12, 9, 1), (6, 4, 1), (5, 6, 1), (3, 7, 2), (2, 5, 1)]);
pub const NEAR: Layout = Layout::signed(&[(12, 8, 1), (10, 3, 2), (5, 6, 2), (3, 1, 2), (2, 5, 1)]);
pub const FAR: Layout = Layout::signed(&[
    (12, 11, 1),
    (11, 4, 1),
    (9, 8, 2),
    (8, 10, 1),
    (7, 6, 1),
    (6, 7, 1),
    (3, 1, 3),
    (2, 5, 1),
]);

const ZERO: Wants = Is(0);
const STACK: Wants = Is(2);

macro_rules! forms {
    ($($opcode:ident {$(
        $mnemonic:literal $half:literal $registers:tt $immediate:ident $(= $fixed:literal)?
        $($zero:ident)?         [$($feature:ident)|*];
    )*})*) => {
        /// The forms of an instruction, in the order in which assemblers try them.
        pub fn forms(opcode: Opcode) -> &'static [Form] {
            match opcode {
                $($opcode => const {
                    &[$(Form {
                        mnemonic: $mnemonic,
                        half: $half,
                        opcode: $opcode,
                        registers: $registers,
                        immediate: $immediate,
                        fixed: 0 $(+ $fixed)?,
                        allows_zero: stringify!($($zero)?).is_empty(),
                        needs: Features::ZCA$(.union(Features::$feature))*,
                    },)*]
                },)*
                _ => &[],
            }
        }
    };
}

forms! {
    ADDI {
        "c.addi4spn" 0x0000 [Short(2), STACK, ZERO] SLOT nonzero [];
        "c.nop"      0x0001 [ZERO, ZERO, ZERO] NONE [];
        "c.addi"     0x0001 [NonZero(7), Same, ZERO] SMALL nonzero [];
        "c.li"       0x4001 [NonZero(7), ZERO, ZERO] SMALL [];
        "c.addi16sp" 0x6101 [STACK, Same, ZERO] FRAME nonzero [];
        "c.mv"       0x8002 [NonZero(7), NonZero(2), ZERO] NONE [];
    }
    ADD {
        "c.mv"       0x8002 [NonZero(7), ZERO, NonZero(2)] NONE [];
        "c.add"      0x9002 [NonZero(7), Same, NonZero(2)] NONE [];
    }
    ADDIW {
        "c.addiw"    0x2001 [NonZero(7), Same, ZERO] SMALL [];
        "c.li"       0x4001 [NonZero(7), ZERO, ZERO] SMALL [];
    }
    LUI { "c.lui"     0x6001 [NonZero(7), ZERO, ZERO] SMALL nonzero []; }
    SLLI { "c.slli"   0x0002 [NonZero(7), Same, ZERO] AMOUNT nonzero []; }
    SRLI { "c.srli"   0x8001 [Short(7), Same, ZERO] AMOUNT nonzero []; }
    SRAI { "c.srai"   0x8401 [Short(7), Same, ZERO] AMOUNT nonzero []; }
    ANDI {
        "c.andi"     0x8801 [Short(7), Same, ZERO] SMALL [];
        "c.zext.b"   0x9c61 [Short(7), Same, ZERO] NONE = 255 [ZCB];
    }
    XORI { "c.not"    0x9c75 [Short(7), Same, ZERO] NONE = -1 [ZCB]; }
    SEXT_B { "c.sext.b" 0x9c65 [Short(7), Same, ZERO] NONE [ZCB]; }
    SEXT_H { "c.sext.h" 0x9c6d [Short(7), Same, ZERO] NONE [ZCB]; }
    ZEXT_H_32 { "c.zext.h" 0x9c69 [Short(7), Same, ZERO] NONE [ZCB | ZBB]; }
    ZEXT_H_64 { "c.zext.h" 0x9c69 [Short(7), Same, ZERO] NONE [ZCB | ZBB]; }
    ADD_UW { "c.zext.w" 0x9c71 [Short(7), Same, ZERO] NONE [ZCB]; }
    MUL { "c.mul"     0x9c41 [Short(7), Same, Short(2)] NONE [ZCB]; }
    LBU { "c.lbu"     0x8000 [Short(2), Short(7), ZERO] BYTE [ZCB]; }
    LHU { "c.lhu"     0x8400 [Short(2), Short(7), ZERO] HALF [ZCB]; }
    LH { "c.lh"       0x8440 [Short(2), Short(7), ZERO] HALF [ZCB]; }
    SB { "c.sb"       0x8800 [ZERO, Short(7), Short(2)] BYTE [ZCB]; }
    SH { "c.sh"       0x8c00 [ZERO, Short(7), Short(2)] HALF [ZCB]; }
    LD_PAIR {
        "c.ld"       0x6000 [Short(2), Short(7), ZERO] DOUBLE [ZCLSD];
        "c.ldsp"     0x6002 [NonZero(7), STACK, ZERO] DOUBLE_FROM_STACK [ZCLSD];
    }
    SD_PAIR {
        "c.sd"       0xe000 [ZERO, Short(7), Short(2)] DOUBLE [ZCLSD];
        "c.sdsp"     0xe002 [ZERO, STACK, Any(2)] DOUBLE_TO_STACK [ZCLSD];
    }
    SUB { "c.sub"     0x8c01 [Short(7), Same, Short(2)] NONE []; }
    XOR { "c.xor"     0x8c21 [Short(7), Same, Short(2)] NONE []; }
    OR { "c.or"       0x8c41 [Short(7), Same, Short(2)] NONE []; }
    AND { "c.and"     0x8c61 [Short(7), Same, Short(2)] NONE []; }
    SUBW { "c.subw"   0x9c01 [Short(7), Same, Short(2)] NONE []; }
    ADDW { "c.addw"   0x9c21 [Short(7), Same, Short(2)] NONE []; }
    BEQ { "c.beqz"    0xc001 [ZERO, Short(7), ZERO] NEAR []; }
    BNE { "c.bnez"    0xe001 [ZERO, Short(7), ZERO] NEAR []; }
    EBREAK { "c.ebreak" 0x9002 [ZERO, ZERO, ZERO] NONE []; }
    UNIMP { "c.unimp" 0x0000 [ZERO, ZERO, ZERO] NONE []; }
    JAL {
        "c.j"        0xa001 [ZERO, ZERO, ZERO] FAR [];
        "c.jal"      0x2001 [Is(1), ZERO, ZERO] FAR [RV32];
    }
    JALR {
        "c.jr"       0x8002 [ZERO, NonZero(7), ZERO] NONE [];
        "c.jalr"     0x9002 [Is(1), NonZero(7), ZERO] NONE [];
    }
    LW {
        "c.lw"       0x4000 [Short(2), Short(7), ZERO] WORD [];
        "c.lwsp"     0x4002 [NonZero(7), STACK, ZERO] WORD_FROM_STACK [];
    }
    LD {
        "c.ld"       0x6000 [Short(2), Short(7), ZERO] DOUBLE [];
        "c.ldsp"     0x6002 [NonZero(7), STACK, ZERO] DOUBLE_FROM_STACK [];
    }
    FLW {
        "c.flw"      0x6000 [Short(2), Short(7), ZERO] WORD [ZCF];
        "c.flwsp"    0x6002 [Any(7), STACK, ZERO] WORD_FROM_STACK [ZCF];
    }
    FLD {
        "c.fld"      0x2000 [Short(2), Short(7), ZERO] DOUBLE [ZCD];
        "c.fldsp"    0x2002 [Any(7), STACK, ZERO] DOUBLE_FROM_STACK [ZCD];
    }
    SW {
        "c.sw"       0xc000 [ZERO, Short(7), Short(2)] WORD [];
        "c.swsp"     0xc002 [ZERO, STACK, Any(2)] WORD_TO_STACK [];
    }
    SD {
        "c.sd"       0xe000 [ZERO, Short(7), Short(2)] DOUBLE [];
        "c.sdsp"     0xe002 [ZERO, STACK, Any(2)] DOUBLE_TO_STACK [];
    }
    FSW {
        "c.fsw"      0xe000 [ZERO, Short(7), Short(2)] WORD [ZCF];
        "c.fswsp"    0xe002 [ZERO, STACK, Any(2)] WORD_TO_STACK [ZCF];
    }
    FSD {
        "c.fsd"      0xa000 [ZERO, Short(7), Short(2)] DOUBLE [ZCD];
        "c.fsdsp"    0xa002 [ZERO, STACK, Any(2)] DOUBLE_TO_STACK [ZCD];
    }
}

impl Form {
    /// The 16 bits for these operands, if it takes them.
    pub fn encode(&self, registers: [u8; 3], immediate: i32) -> Option<u16> {
        self.bits(registers, immediate, false)
    }

    /// The same for text that names this form. That may also ask for a hint: arithmetic that writes
    /// to `x0` or changes nothing.
    pub fn encode_named(&self, registers: [u8; 3], immediate: i32) -> Option<u16> {
        let has_hints = matches!(
            self.mnemonic,
            "c.addi" | "c.li" | "c.lui" | "c.mv" | "c.add" | "c.slli" | "c.srli" | "c.srai"
        );
        self.bits(registers, immediate, has_hints)
    }

    fn bits(&self, registers: [u8; 3], immediate: i32, may_be_hint: bool) -> Option<u16> {
        let mut half = self.half;
        for (wants, number) in self.registers.into_iter().zip(registers) {
            half |= match wants {
                Is(fixed) if number == fixed => 0,
                Same if number == registers[0] => 0,
                Any(at) => u16::from(number) << at,
                NonZero(at) if number != 0 => u16::from(number) << at,
                NonZero(7) if may_be_hint => 0,
                Short(at) if (8..16).contains(&number) => u16::from(number - 8) << at,
                _ => return None,
            };
        }
        // With the stack pointer, the bits of `c.lui` mean `c.addi16sp`.
        let is_taken = self.opcode == LUI && registers[0] == 2;
        let allows_zero = self.allows_zero || (may_be_hint && self.opcode != LUI);
        let fits = (allows_zero || immediate != 0)
            && self.immediate.holds((immediate - self.fixed).into());
        (fits && !is_taken).then(|| half | self.immediate.place(immediate) as u16)
    }
}
