//! The extensions that change which code is made, by LLVM's names, and what each implies.

macro_rules! features {
    ($($bit:literal $name:ident $text:literal $($implied:ident)*;)*) => {
        bitflags::bitflags! {
            #[derive(Clone, Copy, Debug, PartialEq, Eq)]
            pub struct Features: u64 {
                $(const $name = 1 << $bit;)*
            }
        }

        /// With spaces between them.
        pub const NAMES: &str = concat!($($text, " "),*);

        /// Each feature with those that it implies directly, which all come before it.
        const IMPLIED: &[(Features, Features)] =
            &[$((Features::$name, Features::empty()$(.union(Features::$implied))*)),*];

        impl Features {
            pub fn named(name: &str) -> Option<Self> {
                match name {
                    $($text => Some(Self::$name),)*
                    _ => None,
                }
            }
        }
    };
}

features! {
    0 X87 "x87";
    1 SSE "sse";
    2 SSE2 "sse2" SSE;
    3 SSE3 "sse3" SSE2;
    4 SSSE3 "ssse3" SSE3;
    5 SSE4_1 "sse4.1" SSSE3;
    6 SSE4_2 "sse4.2" SSE4_1;
    7 SSE4A "sse4a" SSE3;
    8 AVX "avx" SSE4_2;
    9 AVX2 "avx2" AVX;
    10 FMA "fma" AVX;
    11 F16C "f16c" AVX;
    12 AVX512F "avx512f" AVX2 FMA F16C;
    13 AVX512BW "avx512bw" AVX512F;
    14 AVX512CD "avx512cd" AVX512F;
    15 AVX512DQ "avx512dq" AVX512F;
    16 AVX512VL "avx512vl" AVX512F;
    17 POPCNT "popcnt";
    18 CRC32 "crc32";
    19 CX16 "cx16";
    20 SAHF "sahf";
    21 BMI "bmi";
    22 BMI2 "bmi2";
    23 LZCNT "lzcnt";
    24 MOVBE "movbe";
    25 ADX "adx";
    26 AES "aes" SSE2;
    27 PCLMUL "pclmul" SSE2;
    28 VAES "vaes" AES AVX2;
    29 VPCLMULQDQ "vpclmulqdq" PCLMUL AVX;
    30 SHA "sha" SSE2;
    31 GFNI "gfni" SSE2;
    32 RDRND "rdrnd";
    33 RDSEED "rdseed";
    34 PRFCHW "prfchw";
    35 XSAVE "xsave";
    36 FSGSBASE "fsgsbase";
    37 SHSTK "shstk";
    38 ERMSB "ermsb";
    39 FSRM "fsrm";
}

impl Features {
    /// These and all that they imply.
    pub fn with_implied(mut self) -> Self {
        for &(feature, implied) in IMPLIED.iter().rev() {
            if self.contains(feature) {
                self |= implied;
            }
        }
        self
    }

    /// These without `removed` and all that needs it.
    pub fn without(self, mut removed: Self) -> Self {
        for &(feature, implied) in IMPLIED {
            if removed.intersects(implied) {
                removed |= feature;
            }
        }
        self - removed
    }
}
