//! The parts of the architecture that a processor may have or lack.
//!
//! An extension is one line of the table below, from which come its flag, its name in `-mattr`, and
//! its entry in an ISA string. Those that add no instruction, such as Zic64b and Svpbmt, change
//! nothing in an object, and have no line.

/// An entry of an ISA string.
struct Extension {
    name: &'static str,
    version: &'static str,
    implies: Features,
}

macro_rules! features {
    (
        $($extension:ident $name:literal $version:literal [$($implied:ident)|*];)*
        @other
        $($(#[$($about:tt)*])* $other:ident;)*
    ) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Bit { $($extension,)* $($other,)* }

        bitflags::bitflags! {
            /// What an instruction may need, and what `-mattr` and the `target-features` attribute
            /// switch. A subtarget's set is complete: with an extension it has all that this
            /// implies.
            #[derive(Clone, Copy, Debug, PartialEq, Eq)]
            pub struct Features: u128 {
                $(const $extension = 1 << Bit::$extension as u32;)*
                $($(#[$($about)*])* const $other = 1 << Bit::$other as u32;)*
            }
        }

        /// By the numbers of their bits.
        const EXTENSIONS: &[Extension] = &[$(
            Extension { name: $name, version: $version, implies: features!($($implied)|*) },
        )*];

        fn extension_named(name: &str) -> Option<Features> {
            match name {
                $($name => Some(Features::$extension),)*
                _ => None,
            }
        }
    };
    ($($feature:ident)|*) => { Features::empty()$(.union(Features::$feature))* };
}

// In the order of an ISA string.
features! {
    E           "e"           "2p0" [];
    M           "m"           "2p0" [ZMMUL];
    A           "a"           "2p1" [ZAAMO | ZALRSC];
    F           "f"           "2p2" [];
    D           "d"           "2p2" [F];
    Q           "q"           "2p2" [D];
    C           "c"           "2p0" [ZCA];
    V           "v"           "1p0" [ZVE64D | ZVL128B];
    H           "h"           "1p0" [];
    ZICBOM      "zicbom"      "1p0" [];
    ZICBOP      "zicbop"      "1p0" [];
    ZICBOZ      "zicboz"      "1p0" [];
    ZICFILP     "zicfilp"     "1p0" [];
    ZICFISS     "zicfiss"     "1p0" [ZIMOP | ZAAMO];
    ZICOND      "zicond"      "1p0" [];
    ZICSR       "zicsr"       "2p0" [];
    ZIFENCEI    "zifencei"    "2p0" [];
    ZIHINTNTL   "zihintntl"   "1p0" [];
    ZIHINTPAUSE "zihintpause" "2p0" [];
    ZILSD       "zilsd"       "1p0" [];
    ZIMOP       "zimop"       "1p0" [];
    ZMMUL       "zmmul"       "1p0" [];
    ZAAMO       "zaamo"       "1p0" [];
    ZABHA       "zabha"       "1p0" [ZAAMO];
    ZACAS       "zacas"       "1p0" [ZAAMO];
    ZALASR      "zalasr"      "1p0" [];
    ZALRSC      "zalrsc"      "1p0" [];
    ZAWRS       "zawrs"       "1p0" [];
    ZFA         "zfa"         "1p0" [F];
    ZFBFMIN     "zfbfmin"     "1p0" [F];
    ZFH         "zfh"         "1p0" [ZFHMIN];
    ZFHMIN      "zfhmin"      "1p0" [F];
    ZFINX       "zfinx"       "1p0" [];
    ZDINX       "zdinx"       "1p0" [ZFINX];
    ZCA         "zca"         "1p0" [];
    ZCB         "zcb"         "1p0" [ZCA];
    ZCD         "zcd"         "1p0" [ZCA | D];
    ZCE         "zce"         "1p0" [ZCB | ZCMP | ZCMT];
    ZCF         "zcf"         "1p0" [ZCA | F];
    ZCLSD       "zclsd"       "1p0" [ZCA | ZILSD];
    ZCMOP       "zcmop"       "1p0" [ZCA];
    ZCMP        "zcmp"        "1p0" [ZCA];
    ZCMT        "zcmt"        "1p0" [ZCA];
    ZBA         "zba"         "1p0" [];
    ZBB         "zbb"         "1p0" [ROTATIONS];
    ZBC         "zbc"         "1p0" [CARRYLESS_PRODUCTS];
    ZBKB        "zbkb"        "1p0" [ROTATIONS];
    ZBKC        "zbkc"        "1p0" [CARRYLESS_PRODUCTS];
    ZBKX        "zbkx"        "1p0" [];
    ZBS         "zbs"         "1p0" [];
    ZKND        "zknd"        "1p0" [AES_KEYS];
    ZKNE        "zkne"        "1p0" [AES_KEYS];
    ZKNH        "zknh"        "1p0" [];
    ZKR         "zkr"         "1p0" [];
    ZKSED       "zksed"       "1p0" [];
    ZKSH        "zksh"        "1p0" [];
    ZKT         "zkt"         "1p0" [];
    ZTSO        "ztso"        "1p0" [];
    ZVBB        "zvbb"        "1p0" [ZVKB];
    ZVBC        "zvbc"        "1p0" [ZVE64X];
    ZVE32F      "zve32f"      "1p0" [ZVE32X | F];
    ZVE32X      "zve32x"      "1p0" [];
    ZVE64D      "zve64d"      "1p0" [ZVE64F | D];
    ZVE64F      "zve64f"      "1p0" [ZVE32F | ZVE64X];
    ZVE64X      "zve64x"      "1p0" [ZVE32X];
    ZVFBFMIN    "zvfbfmin"    "1p0" [ZVE32F];
    ZVFBFWMA    "zvfbfwma"    "1p0" [ZVFBFMIN | ZFBFMIN];
    ZVFH        "zvfh"        "1p0" [ZVFHMIN | ZFHMIN];
    ZVFHMIN     "zvfhmin"     "1p0" [ZVE32F];
    ZVKB        "zvkb"        "1p0" [ZVE32X];
    ZVKG        "zvkg"        "1p0" [ZVE32X];
    ZVKNED      "zvkned"      "1p0" [ZVE32X];
    ZVKNHA      "zvknha"      "1p0" [ZVE32X | VECTOR_SHA2];
    ZVKNHB      "zvknhb"      "1p0" [ZVE64X | VECTOR_SHA2];
    ZVKSED      "zvksed"      "1p0" [ZVE32X];
    ZVKSH       "zvksh"       "1p0" [ZVE32X];
    ZVKT        "zvkt"        "1p0" [];
    ZVL1024B    "zvl1024b"    "1p0" [ZVL512B];
    ZVL128B     "zvl128b"     "1p0" [];
    ZVL16384B   "zvl16384b"   "1p0" [ZVL8192B];
    ZVL2048B    "zvl2048b"    "1p0" [ZVL1024B];
    ZVL256B     "zvl256b"     "1p0" [ZVL128B];
    ZVL32768B   "zvl32768b"   "1p0" [ZVL16384B];
    ZVL4096B    "zvl4096b"    "1p0" [ZVL2048B];
    ZVL512B     "zvl512b"     "1p0" [ZVL256B];
    ZVL65536B   "zvl65536b"   "1p0" [ZVL32768B];
    ZVL8192B    "zvl8192b"    "1p0" [ZVL4096B];
    ZHINX       "zhinx"       "1p0" [ZHINXMIN];
    ZHINXMIN    "zhinxmin"    "1p0" [ZFINX];
    SMCTR       "smctr"       "1p0" [TRANSFER_RECORDS];
    SMRNMI      "smrnmi"      "1p0" [];
    SSCTR       "ssctr"       "1p0" [TRANSFER_RECORDS];
    SVINVAL     "svinval"     "1p0" [];

    @other
    /// What Zbb and Zbkb share: rotations, logic with an inverted operand, `rev8` and `zext.h`.
    ROTATIONS;
    /// What Zbc and Zbkc share.
    CARRYLESS_PRODUCTS;
    /// What Zknd and Zkne share.
    AES_KEYS;
    /// What Zvknha and Zvknhb share.
    VECTOR_SHA2;
    /// What Smctr and Ssctr share.
    TRANSFER_RECORDS;
    /// What Zfhmin and Zfbfmin share: loads, stores and moves of 16-bit floats.
    HALF_MOVES;

    RV32;
    RV64;
    UNALIGNED_ACCESS;
    /// The linker may shorten code.
    RELAX;
    /// Prologues and epilogues may call the runtime library.
    SAVE_RESTORE;
    /// The ABI is `ilp32e` or `lp64e`, which needs only the first 16 registers.
    EMBEDDED_ABI;
    /// The draft extension P, under which other compilers pass vectors in another way.
    PACKED_VECTORS;
    /// Addresses are distances from the program counter, even in static code.
    MEDIUM_CODE_MODEL;
    POSITION_INDEPENDENT;
    LINUX;
}

const ZKN: Features = features!(ZBKB | ZBKC | ZBKX | ZKND | ZKNE | ZKNH);
const ZVKN: Features = features!(ZVKB | ZVKNED | ZVKNHB | ZVKT);
const ZVKS: Features = features!(ZVKB | ZVKSED | ZVKSH | ZVKT);
const RVA20: Features = features!(M | A | F | D | C);
/// What all profiles since RVA22 have.
const MODERN: Features =
    RVA20.union(Features::B).union(features!(ZICBOM | ZICBOP | ZICBOZ | ZIHINTPAUSE | ZKT));
const RVB23: Features =
    MODERN.union(features!(ZICOND | ZIHINTNTL | ZIMOP | ZAWRS | ZFA | ZCB | ZCMOP));
const RVA23: Features = RVB23.union(features!(V | ZFHMIN | ZVBB | ZVFHMIN | ZVKT));

/// The features that only an extension turns on.
const SHARED_PARTS: Features = features!(
    ROTATIONS | CARRYLESS_PRODUCTS | AES_KEYS | VECTOR_SHA2 | TRANSFER_RECORDS | HALF_MOVES
);

/// Pairs whose encodings or registers collide.
const CONFLICTS: [[Features; 2]; 4] = [
    [Features::ZCD, Features::ZCMP],
    [Features::ZCD, Features::ZCMT],
    [Features::ZCF, Features::ZCLSD],
    [Features::F, Features::ZFINX],
];

impl Features {
    /// What the letter `g` stands for.
    pub const GENERAL: Self = features!(M | ZMMUL | A | ZAAMO | ZALRSC | F | D);
    /// What the letter `b` stands for.
    pub const B: Self = features!(ZBA | ZBB | ZBS);
    /// All that an ISA string sets.
    pub const ARCHITECTURE: Self =
        Self::from_bits_retain((1 << EXTENSIONS.len()) - 1).union(SHARED_PARTS);

    /// The one feature that `-mattr` calls `name`.
    pub fn named(name: &str) -> Option<Self> {
        match name.strip_prefix("experimental-").unwrap_or(name) {
            "unaligned-scalar-mem" => Some(Self::UNALIGNED_ACCESS),
            "relax" => Some(Self::RELAX),
            "save-restore" => Some(Self::SAVE_RESTORE),
            "p" => Some(Self::PACKED_VECTORS),
            name => extension_named(name),
        }
    }

    /// The members of a profile, or of an extension that only bundles others.
    pub fn of_group(name: &str) -> Option<Self> {
        Some(match name.strip_prefix("experimental-").unwrap_or(name) {
            "b" => Self::B,
            "g" => Self::GENERAL,
            "sha" => Self::H,
            "zk" => ZKN | Self::ZKR | Self::ZKT,
            "zkn" => ZKN,
            "zks" => features!(ZBKB | ZBKC | ZBKX | ZKSED | ZKSH),
            "zvkn" => ZVKN,
            "zvknc" => ZVKN | Self::ZVBC,
            "zvkng" => ZVKN | Self::ZVKG,
            "zvks" => ZVKS,
            "zvksc" => ZVKS | Self::ZVBC,
            "zvksg" => ZVKS | Self::ZVKG,
            "rva20u64" | "rva20s64" => RVA20,
            "rva22u64" => MODERN | Self::ZFHMIN,
            "rva22s64" => MODERN | Self::ZFHMIN | Self::SVINVAL,
            "rva23u64" => RVA23,
            "rva23s64" => RVA23 | Self::H | Self::SVINVAL,
            "rvb23u64" => RVB23,
            "rvb23s64" => RVB23 | Self::SVINVAL,
            "rvm23u32" => {
                Self::B
                    | features!(M | ZICBOP | ZICOND | ZIHINTNTL | ZIHINTPAUSE | ZIMOP | ZCE | ZCMOP)
            }
            _ => return None,
        })
    }

    /// What `-mattr` calls the extensions among these.
    pub fn extension_names(self) -> impl Iterator<Item = &'static str> {
        self.extensions().map(|(_, extension)| extension.name)
    }

    /// The extensions among these, each with its flag.
    fn extensions(self) -> impl Iterator<Item = (Self, &'static Extension)> {
        let mut rest = self.bits();
        std::iter::from_fn(move || {
            let bit = rest.trailing_zeros();
            let extension = EXTENSIONS.get(bit as usize)?;
            rest &= rest - 1;
            Some((Self::from_bits_retain(1 << bit), extension))
        })
    }

    /// These and all that they imply.
    pub fn with_implied(self) -> Self {
        let mut all = self;
        let mut new = self;
        while !new.is_empty() {
            let implied = new.extensions().fold(Self::empty(), |sum, (_, it)| sum | it.implies);
            new = implied - all;
            all |= implied;
        }
        all
    }

    /// The same, with what only a combination implies.
    pub fn completed(self) -> Self {
        let mut all = self.difference(SHARED_PARTS).with_implied();
        let compresses_floats = all.intersects(Self::C | Self::ZCE) && !all.contains(Self::ZCLSD);
        if compresses_floats && all.contains(Self::F | Self::RV32) {
            all |= Self::ZCF;
        }
        if all.contains(Self::C | Self::D) && !all.intersects(Self::ZCMP | Self::ZCMT) {
            all |= Self::ZCD;
        }
        if all.intersects(Self::ZFHMIN | Self::ZFBFMIN) {
            all |= Self::HALF_MOVES;
        }
        all
    }

    /// These, but for `lost` and the extensions that need any of that.
    pub fn without(self, lost: Self) -> Self {
        let mut kept = self - lost;
        for (flag, _) in kept.extensions() {
            if flag.with_implied().intersects(lost) {
                kept -= flag;
            }
        }
        kept
    }

    /// The smaller extensions that the letters among these consist of.
    pub fn parts_of_letters(self) -> Self {
        let mut parts = Self::empty();
        for (letter, own) in [
            (Self::M, Self::ZMMUL),
            (Self::A, features!(ZAAMO | ZALRSC)),
            (Self::C, features!(ZCA | ZCD | ZCF)),
            (Self::V, features!(ZVE32F | ZVE32X | ZVE64D | ZVE64F | ZVE64X | ZVL128B)),
        ] {
            if self.contains(letter) {
                parts |= own;
            }
        }
        parts
    }

    /// Fails if no processor can have all of these.
    pub fn check_conflicts(self) -> Result<(), String> {
        let mut all = self;
        // `completed` leaves these out where they would collide.
        all.set(Self::ZCD, self.contains(Self::ZCD) || self.contains(Self::C | Self::D));
        all.set(
            Self::ZCF,
            self.contains(Self::ZCF) || self.contains(Self::C | Self::F | Self::RV32),
        );
        match CONFLICTS.iter().find(|[one, other]| all.contains(*one | *other)) {
            Some(pair) => {
                let [one, other] = pair.map(|flag| flag.iter_names().next().map_or("", |it| it.0));
                Err(format!("the extensions {one} and {other} exclude each other"))
            }
            None => Ok(()),
        }
    }

    /// The first of these, for a message: `ZBA`, or `ZBB or ZBKB` for a part that they share.
    pub fn description(self) -> String {
        let Some((name, first)) = self.iter_names().next() else { return String::new() };
        for (flag, letter) in (Self::M | Self::A | Self::C | Self::V).extensions() {
            if flag.parts_of_letters().contains(first) {
                return format!("{} or {name}", letter.name.to_ascii_uppercase());
            }
        }
        if !SHARED_PARTS.contains(first) {
            return name.into();
        }
        let mut owners = Vec::new();
        for (flag, extension) in Self::all().extensions() {
            if flag.completed().contains(first) && !extension.implies.completed().contains(first) {
                owners.push(extension.name.to_ascii_uppercase());
            }
        }
        owners.join(" or ")
    }

    /// The ISA string, such as `rv32i2p1_m2p0_zicsr2p0_zifencei2p0`. It leaves out the parts of
    /// letters, which say nothing new and which older assemblers and linkers refuse.
    pub fn architecture(self) -> String {
        let mut text = String::from(if self.contains(Self::RV64) { "rv64" } else { "rv32" });
        text += if self.contains(Self::E) { "e2p0" } else { "i2p1" };
        // The assembler always takes these two.
        let listed = (self | Self::ZICSR | Self::ZIFENCEI) - self.parts_of_letters() - Self::E;
        for (_, extension) in listed.extensions() {
            text += &format!("_{}{}", extension.name, extension.version);
        }
        text
    }
}
