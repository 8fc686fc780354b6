//! The table of vector instructions: one row for each, whatever its lanes, its group, its mask and
//! the kind of its last source. Its encoding, its syntax, its intrinsic and the rules for its
//! registers all come from that row.
//!
//! Their opcodes follow the scalar ones, and end with a few that set or move state.

use seldag_machine::{Description, Opcode, Properties};

use crate::isa::features::Features;
use crate::isa::registers::INTEGER;
use crate::isa::table::DESCRIPTIONS;
use crate::isa::vector::shape::Addressing::{self, *};
use crate::isa::vector::shape::Shape::{self, *};

/// The part of the encoding space, which also tells the kind of a scalar source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    Integer,
    Multiply,
    Float,
    Cipher,
    Memory,
}

bitflags::bitflags! {
    /// What the [flexible source](Shape::flexible_source) may be.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Forms: u8 {
        /// A vector.
        const V = 1;
        /// A scalar register.
        const X = 2;
        /// Five bits with a sign.
        const I = 4;
        /// Five bits without.
        const U = 8;
    }
}

/// A name is held in place, so that the table has no pointer to relocate.
const NAME_BYTES: usize = 18;

#[derive(Debug)]
pub struct VectorRow {
    name: [u8; NAME_BYTES],
    pub group: Group,
    pub funct6: u8,
    /// What stands in the place of a source that it lacks.
    pub code: u8,
    pub forms: Forms,
    pub shape: Shape,
    extension: Features,
}

const fn padded(name: &str) -> [u8; NAME_BYTES] {
    let mut bytes = [b' '; NAME_BYTES];
    bytes.split_at_mut(name.len()).0.copy_from_slice(name.as_bytes());
    bytes
}

impl VectorRow {
    /// Its mnemonic, without what its form or its lanes add.
    pub fn name(&'static self) -> &'static str {
        str::from_utf8(self.name.trim_ascii_end()).expect("a mnemonic is ASCII")
    }

    pub fn needs(&self) -> Features {
        match self.group {
            _ if !self.extension.is_empty() => self.extension,
            Group::Float => Features::ZVE32F,
            _ => Features::ZVE32X,
        }
    }
}

macro_rules! instructions {
    (
        $(
            $name:ident $mnemonic:literal $group:ident $funct6:literal $code:literal
            [$($form:ident)|*] $shape:ident $(($detail:expr))? $($extension:ident)?;
        )*
        @others
        $($(#[$about:meta])* $other:ident [$($property:ident)|*] $results:expr;)*
    ) => {
        /// Every opcode.
        pub mod op {
            use seldag_machine::Opcode;

            #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
            enum Number { $($name,)* $($other,)* }
            $(
                #[allow(dead_code, reason = "only intrinsics and assembly text have some")]
                pub const $name: Opcode = Opcode::target(super::FIRST + Number::$name as usize);
            )*
            $(
                $(#[$about])*
                pub const $other: Opcode = Opcode::target(super::FIRST + Number::$other as usize);
            )*
        }

        static ROWS: &[VectorRow] = &[$(VectorRow {
            name: padded($mnemonic),
            group: Group::$group,
            funct6: $funct6,
            code: $code,
            forms: Forms::empty()$(.union(Forms::$form))*,
            shape: $shape $(($detail))?,
            extension: Features::empty()$(.union(Features::$extension))?,
        },)*];

        static OTHERS: &[Description] = &[$(Description {
            results: $results,
            ..Description::new(
                stringify!($other),
                Properties::empty()$(.union(Properties::$property))*,
            )
        },)*];
    };
}

const FIRST: usize = DESCRIPTIONS.len();

instructions! {
    // Integers.
    VADD               "vadd"               Integer   0  0 [V | X | I] Binary;
    VSUB               "vsub"               Integer   2  0 [V | X] Binary;
    VRSUB              "vrsub"              Integer   3  0 [X | I] Binary;
    VMINU              "vminu"              Integer   4  0 [V | X] Binary;
    VMIN               "vmin"               Integer   5  0 [V | X] Binary;
    VMAXU              "vmaxu"              Integer   6  0 [V | X] Binary;
    VMAX               "vmax"               Integer   7  0 [V | X] Binary;
    VAND               "vand"               Integer   9  0 [V | X | I] Binary;
    VOR                "vor"                Integer  10  0 [V | X | I] Binary;
    VXOR               "vxor"               Integer  11  0 [V | X | I] Binary;
    VRGATHER           "vrgather"           Integer  12  0 [V | X | U] Gather;
    VRGATHEREI16       "vrgatherei16"       Integer  14  0 [V] Gather16;
    VSLIDEUP           "vslideup"           Integer  14  0 [X | U] SlideUp;
    VSLIDEDOWN         "vslidedown"         Integer  15  0 [X | U] SlideDown;
    VADC               "vadc"               Integer  16  0 [V | X | I] Carry;
    VMADC              "vmadc"              Integer  17  0 [V | X | I] CarryOut;
    VSBC               "vsbc"               Integer  18  0 [V | X] Carry;
    VMSBC              "vmsbc"              Integer  19  0 [V | X] CarryOut;
    VMERGE             "vmerge"             Integer  23  0 [V | X | I] Carry;
    VMV                "vmv"                Integer  23  0 [V | X | I] Move;
    VMSEQ              "vmseq"              Integer  24  0 [V | X | I] Compare;
    VMSNE              "vmsne"              Integer  25  0 [V | X | I] Compare;
    VMSLTU             "vmsltu"             Integer  26  0 [V | X] Compare;
    VMSLT              "vmslt"              Integer  27  0 [V | X] Compare;
    VMSLEU             "vmsleu"             Integer  28  0 [V | X | I] Compare;
    VMSLE              "vmsle"              Integer  29  0 [V | X | I] Compare;
    VMSGTU             "vmsgtu"             Integer  30  0 [X | I] Compare;
    VMSGT              "vmsgt"              Integer  31  0 [X | I] Compare;
    VSADDU             "vsaddu"             Integer  32  0 [V | X | I] Binary;
    VSADD              "vsadd"              Integer  33  0 [V | X | I] Binary;
    VSSUBU             "vssubu"             Integer  34  0 [V | X] Binary;
    VSSUB              "vssub"              Integer  35  0 [V | X] Binary;
    VSLL               "vsll"               Integer  37  0 [V | X | U] Binary;
    VSMUL              "vsmul"              Integer  39  0 [V | X] Binary;
    VSRL               "vsrl"               Integer  40  0 [V | X | U] Binary;
    VSRA               "vsra"               Integer  41  0 [V | X | U] Binary;
    VSSRL              "vssrl"              Integer  42  0 [V | X | U] Binary;
    VSSRA              "vssra"              Integer  43  0 [V | X | U] Binary;
    VNSRL              "vnsrl"              Integer  44  0 [V | X | U] Narrow;
    VNSRA              "vnsra"              Integer  45  0 [V | X | U] Narrow;
    VNCLIPU            "vnclipu"            Integer  46  0 [V | X | U] Narrow;
    VNCLIP             "vnclip"             Integer  47  0 [V | X | U] Narrow;
    VWREDSUMU          "vwredsumu"          Integer  48  0 [V] WidenReduce;
    VWREDSUM           "vwredsum"           Integer  49  0 [V] WidenReduce;

    // Products, masks and changes of width.
    VREDSUM            "vredsum"            Multiply  0  0 [V] Reduce;
    VREDAND            "vredand"            Multiply  1  0 [V] Reduce;
    VREDOR             "vredor"             Multiply  2  0 [V] Reduce;
    VREDXOR            "vredxor"            Multiply  3  0 [V] Reduce;
    VREDMINU           "vredminu"           Multiply  4  0 [V] Reduce;
    VREDMIN            "vredmin"            Multiply  5  0 [V] Reduce;
    VREDMAXU           "vredmaxu"           Multiply  6  0 [V] Reduce;
    VREDMAX            "vredmax"            Multiply  7  0 [V] Reduce;
    VAADDU             "vaaddu"             Multiply  8  0 [V | X] Binary;
    VAADD              "vaadd"              Multiply  9  0 [V | X] Binary;
    VASUBU             "vasubu"             Multiply 10  0 [V | X] Binary;
    VASUB              "vasub"              Multiply 11  0 [V | X] Binary;
    VSLIDE1UP          "vslide1up"          Multiply 14  0 [X] ShiftUp;
    VSLIDE1DOWN        "vslide1down"        Multiply 15  0 [X] ShiftDown;
    VMV_S_X            "vmv.s.x"            Multiply 16  0 [X] ToLane;
    VMV_X_S            "vmv.x.s"            Multiply 16  0 [] FromLane;
    VCPOP_M            "vcpop.m"            Multiply 16 16 [] Count;
    VFIRST_M           "vfirst.m"           Multiply 16 17 [] Count;
    VZEXT_VF8          "vzext.vf8"          Multiply 18  2 [] Extend(3);
    VSEXT_VF8          "vsext.vf8"          Multiply 18  3 [] Extend(3);
    VZEXT_VF4          "vzext.vf4"          Multiply 18  4 [] Extend(2);
    VSEXT_VF4          "vsext.vf4"          Multiply 18  5 [] Extend(2);
    VZEXT_VF2          "vzext.vf2"          Multiply 18  6 [] Extend(1);
    VSEXT_VF2          "vsext.vf2"          Multiply 18  7 [] Extend(1);
    VMSBF_M            "vmsbf.m"            Multiply 20  1 [] Scan;
    VMSOF_M            "vmsof.m"            Multiply 20  2 [] Scan;
    VMSIF_M            "vmsif.m"            Multiply 20  3 [] Scan;
    VIOTA_M            "viota.m"            Multiply 20 16 [] Iota;
    VID_V              "vid.v"              Multiply 20 17 [] Index;
    VCOMPRESS          "vcompress"          Multiply 23  0 [V] Compress;
    VMANDN             "vmandn"             Multiply 24  0 [V] Logic;
    VMAND              "vmand"              Multiply 25  0 [V] Logic;
    VMOR               "vmor"               Multiply 26  0 [V] Logic;
    VMXOR              "vmxor"              Multiply 27  0 [V] Logic;
    VMORN              "vmorn"              Multiply 28  0 [V] Logic;
    VMNAND             "vmnand"             Multiply 29  0 [V] Logic;
    VMNOR              "vmnor"              Multiply 30  0 [V] Logic;
    VMXNOR             "vmxnor"             Multiply 31  0 [V] Logic;
    VDIVU              "vdivu"              Multiply 32  0 [V | X] Binary;
    VDIV               "vdiv"               Multiply 33  0 [V | X] Binary;
    VREMU              "vremu"              Multiply 34  0 [V | X] Binary;
    VREM               "vrem"               Multiply 35  0 [V | X] Binary;
    VMULHU             "vmulhu"             Multiply 36  0 [V | X] Binary;
    VMUL               "vmul"               Multiply 37  0 [V | X] Binary;
    VMULHSU            "vmulhsu"            Multiply 38  0 [V | X] Binary;
    VMULH              "vmulh"              Multiply 39  0 [V | X] Binary;
    VMADD              "vmadd"              Multiply 41  0 [V | X] Accumulate;
    VNMSUB             "vnmsub"             Multiply 43  0 [V | X] Accumulate;
    VMACC              "vmacc"              Multiply 45  0 [V | X] Accumulate;
    VNMSAC             "vnmsac"             Multiply 47  0 [V | X] Accumulate;
    VWADDU             "vwaddu"             Multiply 48  0 [V | X] Widen;
    VWADD              "vwadd"              Multiply 49  0 [V | X] Widen;
    VWSUBU             "vwsubu"             Multiply 50  0 [V | X] Widen;
    VWSUB              "vwsub"              Multiply 51  0 [V | X] Widen;
    VWADDU_W           "vwaddu"             Multiply 52  0 [V | X] WidenOne;
    VWADD_W            "vwadd"              Multiply 53  0 [V | X] WidenOne;
    VWSUBU_W           "vwsubu"             Multiply 54  0 [V | X] WidenOne;
    VWSUB_W            "vwsub"              Multiply 55  0 [V | X] WidenOne;
    VWMULU             "vwmulu"             Multiply 56  0 [V | X] Widen;
    VWMULSU            "vwmulsu"            Multiply 58  0 [V | X] Widen;
    VWMUL              "vwmul"              Multiply 59  0 [V | X] Widen;
    VWMACCU            "vwmaccu"            Multiply 60  0 [V | X] WidenAccumulate;
    VWMACC             "vwmacc"             Multiply 61  0 [V | X] WidenAccumulate;
    VWMACCUS           "vwmaccus"           Multiply 62  0 [X] WidenAccumulate;
    VWMACCSU           "vwmaccsu"           Multiply 63  0 [V | X] WidenAccumulate;

    // Floats.
    VFADD              "vfadd"              Float     0  0 [V | X] Binary;
    VFREDUSUM          "vfredusum"          Float     1  0 [V] Reduce;
    VFSUB              "vfsub"              Float     2  0 [V | X] Binary;
    VFREDOSUM          "vfredosum"          Float     3  0 [V] Reduce;
    VFMIN              "vfmin"              Float     4  0 [V | X] Binary;
    VFREDMIN           "vfredmin"           Float     5  0 [V] Reduce;
    VFMAX              "vfmax"              Float     6  0 [V | X] Binary;
    VFREDMAX           "vfredmax"           Float     7  0 [V] Reduce;
    VFSGNJ             "vfsgnj"             Float     8  0 [V | X] Binary;
    VFSGNJN            "vfsgnjn"            Float     9  0 [V | X] Binary;
    VFSGNJX            "vfsgnjx"            Float    10  0 [V | X] Binary;
    VFSLIDE1UP         "vfslide1up"         Float    14  0 [X] ShiftUp;
    VFSLIDE1DOWN       "vfslide1down"       Float    15  0 [X] ShiftDown;
    VFMV_S_F           "vfmv.s.f"           Float    16  0 [X] ToLane;
    VFMV_F_S           "vfmv.f.s"           Float    16  0 [] FromLane;
    VFCVT_XU_F_V       "vfcvt.xu.f.v"       Float    18  0 [] Unary;
    VFCVT_X_F_V        "vfcvt.x.f.v"        Float    18  1 [] Unary;
    VFCVT_F_XU_V       "vfcvt.f.xu.v"       Float    18  2 [] Unary;
    VFCVT_F_X_V        "vfcvt.f.x.v"        Float    18  3 [] Unary;
    VFCVT_RTZ_XU_F_V   "vfcvt.rtz.xu.f.v"   Float    18  6 [] Unary;
    VFCVT_RTZ_X_F_V    "vfcvt.rtz.x.f.v"    Float    18  7 [] Unary;
    VFWCVT_XU_F_V      "vfwcvt.xu.f.v"      Float    18  8 [] WidenUnary;
    VFWCVT_X_F_V       "vfwcvt.x.f.v"       Float    18  9 [] WidenUnary;
    VFWCVT_F_XU_V      "vfwcvt.f.xu.v"      Float    18 10 [] WidenUnary;
    VFWCVT_F_X_V       "vfwcvt.f.x.v"       Float    18 11 [] WidenUnary;
    VFWCVT_F_F_V       "vfwcvt.f.f.v"       Float    18 12 [] WidenUnary;
    VFWCVT_RTZ_XU_F_V  "vfwcvt.rtz.xu.f.v"  Float    18 14 [] WidenUnary;
    VFWCVT_RTZ_X_F_V   "vfwcvt.rtz.x.f.v"   Float    18 15 [] WidenUnary;
    VFNCVT_XU_F_W      "vfncvt.xu.f.w"      Float    18 16 [] NarrowUnary;
    VFNCVT_X_F_W       "vfncvt.x.f.w"       Float    18 17 [] NarrowUnary;
    VFNCVT_F_XU_W      "vfncvt.f.xu.w"      Float    18 18 [] NarrowUnary;
    VFNCVT_F_X_W       "vfncvt.f.x.w"       Float    18 19 [] NarrowUnary;
    VFNCVT_F_F_W       "vfncvt.f.f.w"       Float    18 20 [] NarrowUnary;
    VFNCVT_ROD_F_F_W   "vfncvt.rod.f.f.w"   Float    18 21 [] NarrowUnary;
    VFNCVT_RTZ_XU_F_W  "vfncvt.rtz.xu.f.w"  Float    18 22 [] NarrowUnary;
    VFNCVT_RTZ_X_F_W   "vfncvt.rtz.x.f.w"   Float    18 23 [] NarrowUnary;
    VFSQRT_V           "vfsqrt.v"           Float    19  0 [] Unary;
    VFRSQRT7_V         "vfrsqrt7.v"         Float    19  4 [] Unary;
    VFREC7_V           "vfrec7.v"           Float    19  5 [] Unary;
    VFCLASS_V          "vfclass.v"          Float    19 16 [] Unary;
    VFMERGE            "vfmerge"            Float    23  0 [X] Carry;
    VFMV               "vfmv"               Float    23  0 [X] Move;
    VMFEQ              "vmfeq"              Float    24  0 [V | X] Compare;
    VMFLE              "vmfle"              Float    25  0 [V | X] Compare;
    VMFLT              "vmflt"              Float    27  0 [V | X] Compare;
    VMFNE              "vmfne"              Float    28  0 [V | X] Compare;
    VMFGT              "vmfgt"              Float    29  0 [X] Compare;
    VMFGE              "vmfge"              Float    31  0 [X] Compare;
    VFDIV              "vfdiv"              Float    32  0 [V | X] Binary;
    VFRDIV             "vfrdiv"             Float    33  0 [X] Binary;
    VFMUL              "vfmul"              Float    36  0 [V | X] Binary;
    VFRSUB             "vfrsub"             Float    39  0 [X] Binary;
    VFMADD             "vfmadd"             Float    40  0 [V | X] Accumulate;
    VFNMADD            "vfnmadd"            Float    41  0 [V | X] Accumulate;
    VFMSUB             "vfmsub"             Float    42  0 [V | X] Accumulate;
    VFNMSUB            "vfnmsub"            Float    43  0 [V | X] Accumulate;
    VFMACC             "vfmacc"             Float    44  0 [V | X] Accumulate;
    VFNMACC            "vfnmacc"            Float    45  0 [V | X] Accumulate;
    VFMSAC             "vfmsac"             Float    46  0 [V | X] Accumulate;
    VFNMSAC            "vfnmsac"            Float    47  0 [V | X] Accumulate;
    VFWADD             "vfwadd"             Float    48  0 [V | X] Widen;
    VFWREDUSUM         "vfwredusum"         Float    49  0 [V] WidenReduce;
    VFWSUB             "vfwsub"             Float    50  0 [V | X] Widen;
    VFWREDOSUM         "vfwredosum"         Float    51  0 [V] WidenReduce;
    VFWADD_W           "vfwadd"             Float    52  0 [V | X] WidenOne;
    VFWSUB_W           "vfwsub"             Float    54  0 [V | X] WidenOne;
    VFWMUL             "vfwmul"             Float    56  0 [V | X] Widen;
    VFWMACC            "vfwmacc"            Float    60  0 [V | X] WidenAccumulate;
    VFWNMACC           "vfwnmacc"           Float    61  0 [V | X] WidenAccumulate;
    VFWMSAC            "vfwmsac"            Float    62  0 [V | X] WidenAccumulate;
    VFWNMSAC           "vfwnmsac"           Float    63  0 [V | X] WidenAccumulate;
    VFWCVTBF16_F_F_V   "vfwcvtbf16.f.f.v"   Float    18 13 [] WidenUnary ZVFBFMIN;
    VFNCVTBF16_F_F_W   "vfncvtbf16.f.f.w"   Float    18 29 [] NarrowUnary ZVFBFMIN;
    VFWMACCBF16        "vfwmaccbf16"        Float    59  0 [V | X] WidenAccumulate ZVFBFWMA;

    // Bit manipulation and carry-less products.
    VANDN              "vandn"              Integer   1  0 [V | X] Binary ZVKB;
    VROR               "vror"               Integer  20  0 [V | X | U] Binary ZVKB;
    VROL               "vrol"               Integer  21  0 [V | X] Binary ZVKB;
    VBREV8_V           "vbrev8.v"           Multiply 18  8 [] Unary ZVKB;
    VREV8_V            "vrev8.v"            Multiply 18  9 [] Unary ZVKB;
    VWSLL              "vwsll"              Integer  53  0 [V | X | U] Widen ZVBB;
    VBREV_V            "vbrev.v"            Multiply 18 10 [] Unary ZVBB;
    VCLZ_V             "vclz.v"             Multiply 18 12 [] Unary ZVBB;
    VCTZ_V             "vctz.v"             Multiply 18 13 [] Unary ZVBB;
    VCPOP_V            "vcpop.v"            Multiply 18 14 [] Unary ZVBB;
    VCLMUL             "vclmul"             Multiply 12  0 [V | X] Binary ZVBC;
    VCLMULH            "vclmulh"            Multiply 13  0 [V | X] Binary ZVBC;

    // Ciphers and hashes.
    VGHSH              "vghsh"              Cipher   44  0 [V] Cipher ZVKG;
    VGMUL_VV           "vgmul.vv"           Cipher   40 17 [] UnaryCipher ZVKG;
    VSHA2MS            "vsha2ms"            Cipher   45  0 [V] Cipher VECTOR_SHA2;
    VSHA2CH            "vsha2ch"            Cipher   46  0 [V] Cipher VECTOR_SHA2;
    VSHA2CL            "vsha2cl"            Cipher   47  0 [V] Cipher VECTOR_SHA2;
    VSM3ME             "vsm3me"             Cipher   32  0 [V] Cipher ZVKSH;
    VSM3C              "vsm3c"              Cipher   43  0 [U] Cipher ZVKSH;
    VAESKF1            "vaeskf1"            Cipher   34  0 [U] Cipher ZVKNED;
    VAESKF2            "vaeskf2"            Cipher   42  0 [U] Cipher ZVKNED;
    VAESDM_VV          "vaesdm.vv"          Cipher   40  0 [] UnaryCipher ZVKNED;
    VAESDM_VS          "vaesdm.vs"          Cipher   41  0 [] UnaryCipher ZVKNED;
    VAESDF_VV          "vaesdf.vv"          Cipher   40  1 [] UnaryCipher ZVKNED;
    VAESDF_VS          "vaesdf.vs"          Cipher   41  1 [] UnaryCipher ZVKNED;
    VAESEM_VV          "vaesem.vv"          Cipher   40  2 [] UnaryCipher ZVKNED;
    VAESEM_VS          "vaesem.vs"          Cipher   41  2 [] UnaryCipher ZVKNED;
    VAESEF_VV          "vaesef.vv"          Cipher   40  3 [] UnaryCipher ZVKNED;
    VAESEF_VS          "vaesef.vs"          Cipher   41  3 [] UnaryCipher ZVKNED;
    VAESZ_VS           "vaesz.vs"           Cipher   41  7 [] UnaryCipher ZVKNED;
    VSM4K              "vsm4k"              Cipher   33  0 [U] Cipher ZVKSED;
    VSM4R_VV           "vsm4r.vv"           Cipher   40 16 [] UnaryCipher ZVKSED;
    VSM4R_VS           "vsm4r.vs"           Cipher   41 16 [] UnaryCipher ZVKSED;

    // Accesses. The first number is `mop`, and the second stands in the place of `rs2`.
    VLE                "vle"                Memory    0  0 [] Load(Contiguous);
    VLEFF              "vleff"              Memory    0 16 [] Load(FirstFault);
    VLM                "vlm"                Memory    0 11 [] Load(Bits);
    VLUXEI             "vluxei"             Memory    1  0 [] Load(Unordered);
    VLSE               "vlse"               Memory    2  0 [] Load(Strided);
    VLOXEI             "vloxei"             Memory    3  0 [] Load(Ordered);
    VSE                "vse"                Memory    0  0 [] Store(Contiguous);
    VSM                "vsm"                Memory    0 11 [] Store(Bits);
    VSUXEI             "vsuxei"             Memory    1  0 [] Store(Unordered);
    VSSE               "vsse"               Memory    2  0 [] Store(Strided);
    VSOXEI             "vsoxei"             Memory    3  0 [] Store(Ordered);

    @others
    /// `length = GET_LENGTH mode, count`: a `vsetvli` of which only the result matters so far.
    GET_LENGTH [] &[INTEGER];
    /// `[length] = SET_MODE mode, count`: a `vsetvli`. Without a count it keeps the length.
    SET_MODE [SIDE_EFFECTS] &[];
    /// `bytes = REGISTER_SIZE`.
    REGISTER_SIZE [REMATERIALIZABLE] &[INTEGER];
    /// `to = MOVE_WHOLE from, skipped`: as many registers as both groups have, after so many.
    MOVE_WHOLE [RESTRICTED_USES] &[];
    /// `to = LOAD_WHOLE slot, offset`.
    LOAD_WHOLE [LOADS] &[];
    /// `STORE_WHOLE from, slot, offset`.
    STORE_WHOLE [STORES] &[];
}

/// The row of an instruction that runs in a mode.
pub fn row(opcode: Opcode) -> Option<&'static VectorRow> {
    ROWS.get(opcode.row()?.checked_sub(FIRST)?)
}

pub fn rows() -> impl Iterator<Item = (Opcode, &'static VectorRow)> {
    (FIRST..).map(Opcode::target).zip(ROWS)
}

/// Every opcode of the extension.
pub fn opcodes() -> impl Iterator<Item = Opcode> {
    (FIRST..FIRST + ROWS.len() + OTHERS.len()).map(Opcode::target)
}

pub fn is_vector(opcode: Opcode) -> bool {
    opcode.row().is_some_and(|row| row >= FIRST)
}

/// Whether its rounding is that of `vxrm`.
pub fn rounds_fixed_point(opcode: Opcode) -> bool {
    use op::*;
    matches!(opcode, VAADD | VAADDU | VASUB | VASUBU | VSMUL | VSSRL | VSSRA | VNCLIP | VNCLIPU)
}

/// The description of one of [`opcodes`]. It names no class, since that follows from the type.
pub fn describe(opcode: Opcode) -> &'static Description {
    const PLAIN: Description = Description::new("", Properties::RESTRICTED_USES);
    const LOAD: Description = PLAIN.with(Properties::LOADS);
    const STORE: Description = PLAIN.with(Properties::STORES);
    const FIRST_FAULT: Description = LOAD.with(Properties::SIDE_EFFECTS);
    match row(opcode).map(|row| row.shape) {
        Some(Load(Addressing::FirstFault)) => &FIRST_FAULT,
        Some(Load(_)) => &LOAD,
        Some(Store(_)) => &STORE,
        Some(_) => &PLAIN,
        None => &OTHERS[opcode.row().expect("it is the target's") - FIRST - ROWS.len()],
    }
}
