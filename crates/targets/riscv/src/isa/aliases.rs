//! The other names that assembly text has for single instructions. The assembler reads all, and the
//! printer prefers the first that fits.

use std::ops::Range;

use seldag_machine::Opcode;

use self::FieldSource::{Fixed, Given};
use crate::isa::table::op::*;

/// Where a field of the instruction gets its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FieldSource {
    /// From the operand at this position.
    Given(usize),
    Fixed(i32),
}

pub struct Alias {
    pub mnemonic: &'static str,
    pub opcode: Opcode,
    /// One for each field.
    pub sources: &'static [FieldSource],
}

const A: FieldSource = Given(0);
const B: FieldSource = Given(1);
const C: FieldSource = Given(2);
const ZERO: FieldSource = Fixed(0);
const ONE: FieldSource = Fixed(1);

/// The control registers that the compiler itself names.
pub const ROUNDING_MODE: i32 = 0x002;
pub const FLOAT_STATUS: i32 = 0x003;
pub const CYCLE: i32 = 0xc00;
pub const TIME: i32 = 0xc01;
/// How far after a counter its high half is, on RV32.
pub const HIGH_HALF: i32 = 0x80;

/// Names with consecutive numbers, from the first. `-` stands for a gap.
const CONTROL_REGISTERS: &[(i32, &str)] = &[
    (0x001, "fflags frm fcsr - - - - vstart vxsat vxrm - - - - vcsr - ssp - - - seed - jvt"),
    (0x100, "sstatus - - - sie stvec scounteren - - - senvcfg"),
    (0x120, "scountinhibit"),
    (0x140, "sscratch sepc scause stval sip - - - - - - - - stimecmp sctrctl sctrstatus"),
    (0x150, "siselect sireg sireg2 sireg3 - sireg4 sireg5 sireg6 - - - - stopei - - sctrdepth"),
    (0x180, "satp srmcfg"),
    (0x200, "vsstatus - - - vsie vstvec"),
    (0x240, "vsscratch vsepc vscause vstval vsip - - - - - - - - vstimecmp vsctrctl"),
    (0x250, "vsiselect vsireg vsireg2 vsireg3 - vsireg4 vsireg5 vsireg6 - - - - vstopei"),
    (0x280, "vsatp"),
    (0x300, "mstatus misa medeleg mideleg mie mtvec mcounteren - mvien mvip menvcfg"),
    (0x320, "mcountinhibit mcyclecfg minstretcfg"),
    (0x340, "mscratch mepc mcause mtval mip - - - - - mtinst mtval2 - - mctrctl"),
    (0x350, "miselect mireg mireg2 mireg3 - mireg4 mireg5 mireg6 - - - - mtopei"),
    (0x5a8, "scontext"),
    (0x600, "hstatus - hedeleg hideleg hie htimedelta hcounteren hgeie hvien hvictl henvcfg"),
    (0x643, "htval hip hvip hviprio1 hviprio2 - - htinst"),
    (0x680, "hgatp"),
    (0x6a8, "hcontext"),
    (0x740, "mnscratch mnepc mncause - mnstatus - - mseccfg"),
    (0x7a0, "tselect tdata1 tdata2 tdata3 tinfo tcontrol - - mcontext - mscontext"),
    (0x7b0, "dcsr dpc dscratch0 dscratch1"),
    (0xb00, "mcycle - minstret"),
    (0xc00, "cycle time instret"),
    (0xc20, "vl vtype vlenb"),
    (0xda0, "scountovf"),
    (0xdb0, "stopi"),
    (0xe12, "hgeip"),
    (0xeb0, "vstopi"),
    (0xf11, "mvendorid marchid mimpid mhartid mconfigptr"),
    (0xfb0, "mtopi"),
    // The high halves, for RV32.
    (0x114, "sieh"),
    (0x154, "siph - - - - - - - - stimecmph"),
    (0x214, "vsieh"),
    (0x254, "vsiph - - - - - - - - vstimecmph"),
    (0x310, "mstatush - medelegh midelegh mieh - - - mvienh mviph menvcfgh"),
    (0x354, "miph"),
    (0x612, "hedelegh hidelegh - htimedeltah - - hvienh - henvcfgh"),
    (0x655, "hviph hviprio1h hviprio2h"),
    (0x721, "mcyclecfgh minstretcfgh"),
    (0x757, "mseccfgh"),
    (0xb80, "mcycleh - minstreth"),
    (0xc80, "cycleh timeh instreth"),
];

/// Names that have an index in the place of `#`: the number of index 0, and the indices.
const CONTROL_REGISTER_ROWS: &[(i32, &str, Range<i32>)] = &[
    (0x10c, "sstateen#", 0..4),
    (0x30c, "mstateen#", 0..4),
    (0x31c, "mstateen#h", 0..4),
    (0x320, "mhpmevent#", 3..32),
    (0x3a0, "pmpcfg#", 0..16),
    (0x3b0, "pmpaddr#", 0..64),
    (0x60c, "hstateen#", 0..4),
    (0x61c, "hstateen#h", 0..4),
    (0x720, "mhpmevent#h", 3..32),
    (0xb00, "mhpmcounter#", 3..32),
    (0xb80, "mhpmcounter#h", 3..32),
    (0xc00, "hpmcounter#", 3..32),
    (0xc80, "hpmcounter#h", 3..32),
];

/// The control registers that assembly text may call by name, with their numbers.
pub fn control_registers() -> impl Iterator<Item = (String, i32)> {
    let single = CONTROL_REGISTERS
        .iter()
        .flat_map(|&(first, names)| names.split(' ').map(String::from).zip(first..))
        .filter(|entry| entry.0 != "-");
    let indexed = CONTROL_REGISTER_ROWS.iter().flat_map(|(first, name, indices)| {
        indices.clone().map(move |index| (name.replace('#', &index.to_string()), first + index))
    });
    single.chain(indexed)
}

macro_rules! aliases {
    ($($mnemonic:literal $opcode:ident $sources:tt,)*) => {
        pub const ALIASES: &[Alias] = &[$(
            Alias { mnemonic: $mnemonic, opcode: $opcode, sources: &$sources }
        ),*];
    };
}

aliases! {
    "nop"        ADDI       [ZERO, ZERO, ZERO],
    "li"         ADDI       [A, ZERO, B],
    "mv"         ADDI       [A, B, ZERO],
    "not"        XORI       [A, B, Fixed(-1)],
    "neg"        SUB        [A, ZERO, B],
    "negw"       SUBW       [A, ZERO, B],
    "sext.w"     ADDIW      [A, B, ZERO],
    "zext.b"     ANDI       [A, B, Fixed(255)],
    "zext.w"     ADD_UW     [A, B, ZERO],
    "seqz"       SLTIU      [A, B, ONE],
    "snez"       SLTU       [A, ZERO, B],
    "sltz"       SLT        [A, B, ZERO],
    "sgtz"       SLT        [A, ZERO, B],
    "sgt"        SLT        [A, C, B],
    "sgtu"       SLTU       [A, C, B],

    "beqz"       BEQ        [A, ZERO, B],
    "bnez"       BNE        [A, ZERO, B],
    "blez"       BGE        [ZERO, A, B],
    "bgez"       BGE        [A, ZERO, B],
    "bltz"       BLT        [A, ZERO, B],
    "bgtz"       BLT        [ZERO, A, B],
    "bgt"        BLT        [B, A, C],
    "ble"        BGE        [B, A, C],
    "bgtu"       BLTU       [B, A, C],
    "bleu"       BGEU       [B, A, C],
    "j"          JAL        [ZERO, A],
    "jal"        JAL        [ONE, A],
    "ret"        JALR       [ZERO, ONE, ZERO],
    "jr"         JALR       [ZERO, A, ZERO],
    "jalr"       JALR       [ONE, A, ZERO],
    "jr"         JALR       [ZERO, A, A],
    "jalr"       JALR       [ONE, A, A],
    "jalr"       JALR       [A, B, C],

    "fmv.s"      FSGNJ_S    [A, B, B],
    "fneg.s"     FSGNJN_S   [A, B, B],
    "fabs.s"     FSGNJX_S   [A, B, B],
    "fmv.d"      FSGNJ_D    [A, B, B],
    "fneg.d"     FSGNJN_D   [A, B, B],
    "fabs.d"     FSGNJX_D   [A, B, B],
    "fgt.s"      FLT_S      [A, C, B],
    "fge.s"      FLE_S      [A, C, B],
    "fgt.d"      FLT_D      [A, C, B],
    "fge.d"      FLE_D      [A, C, B],
    "fmv.h"      FSGNJ_H    [A, B, B],
    "fneg.h"     FSGNJN_H   [A, B, B],
    "fabs.h"     FSGNJX_H   [A, B, B],
    "fgt.h"      FLT_H      [A, C, B],
    "fge.h"      FLE_H      [A, C, B],
    "fmv.q"      FSGNJ_Q    [A, B, B],
    "fneg.q"     FSGNJN_Q   [A, B, B],
    "fabs.q"     FSGNJX_Q   [A, B, B],
    "fgt.q"      FLT_Q      [A, C, B],
    "fge.q"      FLE_Q      [A, C, B],
    "fgtq.h"     FLTQ_H     [A, C, B],
    "fgeq.h"     FLEQ_H     [A, C, B],
    "fgtq.s"     FLTQ_S     [A, C, B],
    "fgeq.s"     FLEQ_S     [A, C, B],
    "fgtq.d"     FLTQ_D     [A, C, B],
    "fgeq.d"     FLEQ_D     [A, C, B],
    "fgtq.q"     FLTQ_Q     [A, C, B],
    "fgeq.q"     FLEQ_Q     [A, C, B],

    "fence"      FENCE      [Fixed(15), Fixed(15)],
    "sfence.vma" SFENCE_VMA [ZERO, ZERO],
    "sfence.vma" SFENCE_VMA [A, ZERO],
    "rdcycle"    CSRRS      [A, Fixed(CYCLE), ZERO],
    "rdtime"     CSRRS      [A, Fixed(TIME), ZERO],
    "rdinstret"  CSRRS      [A, Fixed(0xc02), ZERO],
    "csrr"       CSRRS      [A, B, ZERO],
    "csrw"       CSRRW      [ZERO, A, B],
    "csrs"       CSRRS      [ZERO, A, B],
    "csrc"       CSRRC      [ZERO, A, B],
    "csrwi"      CSRRWI     [ZERO, A, B],
    "csrsi"      CSRRSI     [ZERO, A, B],
    "csrci"      CSRRCI     [ZERO, A, B],
    "csrw"       CSRRWI     [ZERO, A, B],
    "csrs"       CSRRSI     [ZERO, A, B],
    "csrc"       CSRRCI     [ZERO, A, B],
    "rdcycleh"   CSRRS      [A, Fixed(0xc80), ZERO],
    "rdtimeh"    CSRRS      [A, Fixed(0xc81), ZERO],
    "rdinstreth" CSRRS      [A, Fixed(0xc82), ZERO],
    "frflags"    CSRRS      [A, ONE, ZERO],
    "fsflags"    CSRRW      [ZERO, ONE, A],
    "fsflags"    CSRRW      [A, ONE, B],
    "frrm"       CSRRS      [A, Fixed(2), ZERO],
    "fsrm"       CSRRW      [ZERO, Fixed(2), A],
    "fsrm"       CSRRW      [A, Fixed(2), B],
    "frcsr"      CSRRS      [A, Fixed(3), ZERO],
    "fscsr"      CSRRW      [ZERO, Fixed(3), A],
    "fscsr"      CSRRW      [A, Fixed(3), B],
    "fsflagsi"   CSRRWI     [ZERO, ONE, A],
    "fsrmi"      CSRRWI     [ZERO, Fixed(2), A],
    "fsflagsi"   CSRRWI     [A, ONE, B],
    "fsrmi"      CSRRWI     [A, Fixed(2), B],

    "add"        ADDI       [A, B, C],
    "and"        ANDI       [A, B, C],
    "or"         ORI        [A, B, C],
    "xor"        XORI       [A, B, C],
    "addw"       ADDIW      [A, B, C],
    "slt"        SLTI       [A, B, C],
    "sltu"       SLTIU      [A, B, C],
    "sll"        SLLI       [A, B, C],
    "srl"        SRLI       [A, B, C],
    "sra"        SRAI       [A, B, C],
    "sllw"       SLLIW      [A, B, C],
    "srlw"       SRLIW      [A, B, C],
    "sraw"       SRAIW      [A, B, C],
    "csrrw"      CSRRWI     [A, B, C],
    "csrrs"      CSRRSI     [A, B, C],
    "csrrc"      CSRRCI     [A, B, C],
    "ror"        RORI       [A, B, C],
    "rorw"       RORIW      [A, B, C],
    "bclr"       BCLRI      [A, B, C],
    "bext"       BEXTI      [A, B, C],
    "binv"       BINVI      [A, B, C],
    "bset"       BSETI      [A, B, C],

    // Older names.
    "move"       ADDI       [A, B, ZERO],
    "scall"      ECALL      [],
    "sbreak"     EBREAK     [],
    "fmv.x.s"    FMV_X_W    [A, B],
    "fmv.s.x"    FMV_W_X    [A, B],
    "frsr"       CSRRS      [A, Fixed(3), ZERO],
    "fssr"       CSRRW      [ZERO, Fixed(3), A],
    "fssr"       CSRRW      [A, Fixed(3), B],
}

impl Alias {
    /// The position of each field that is given, in the order of the operands.
    pub fn operands(&self) -> impl Iterator<Item = usize> {
        (0..).map_while(|operand| self.sources.iter().position(|&source| source == Given(operand)))
    }

    /// Whether it is a shorter way to write an instruction with these `values` in its fields.
    pub fn shortens(&self, values: &[i32]) -> bool {
        let first =
            |source| self.sources.iter().position(|&other| other == source).map(|at| values[at]);
        let agrees = |(&source, &value)| {
            if let Fixed(fixed) = source { value == fixed } else { first(source) == Some(value) }
        };
        // The printer writes no offsets of an alias.
        let has_offset = self.opcode == JALR && self.sources[2] != ZERO;
        self.operands().count() < self.sources.len()
            && !has_offset
            && self.sources.iter().zip(values).all(agrees)
    }
}
