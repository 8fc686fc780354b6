//! The features of each processor.

use crate::isa::features::Features;

macro_rules! with {
    ($base:expr, $($name:ident)*) => { $base$(.union(Features::$name))* };
}

const V1: Features = with!(Features::X87, SSE2);
const CORE2: Features = with!(V1, SSSE3 CX16 SAHF);
const V2: Features = with!(CORE2, SSE4_2 POPCNT CRC32);
const V3: Features = with!(V2, AVX2 FMA F16C BMI BMI2 LZCNT MOVBE XSAVE);
const AVX512: Features = with!(Features::AVX512F, AVX512BW AVX512CD AVX512DQ AVX512VL);
const SILVERMONT: Features = with!(V2, MOVBE PCLMUL PRFCHW RDRND);
const SANDY_BRIDGE: Features = with!(V2, AVX PCLMUL XSAVE);
const IVY_BRIDGE: Features = with!(SANDY_BRIDGE, F16C RDRND FSGSBASE);
const HASWELL: Features = with!(IVY_BRIDGE.union(V3), ERMSB);
const BROADWELL: Features = with!(HASWELL, ADX RDSEED PRFCHW);
const SKYLAKE: Features = with!(BROADWELL, AES);
const ALDER_LAKE: Features = with!(SKYLAKE, SHA GFNI VAES VPCLMULQDQ);
const FAMILY_10: Features = with!(V1, SSE4A CX16 SAHF LZCNT POPCNT PRFCHW);
const BULLDOZER: Features = with!(FAMILY_10.union(SANDY_BRIDGE), AES);
const ZEN: Features = with!(BULLDOZER.union(V3), ADX RDRND RDSEED SHA FSGSBASE);
const ZEN3: Features = with!(ZEN, VAES VPCLMULQDQ FSRM);

macro_rules! processors {
    ($($($name:literal)|+ => $features:expr,)*) => {
        /// With spaces between them.
        pub const NAMES: &str = concat!($($($name, " ",)+)* "native");

        /// The features of the processor `name`, without those that they imply.
        pub fn features_of(name: &str) -> Option<Features> {
            match name {
                $($($name)|+ => Some($features),)*
                "" => Some(V1),
                "native" => native(),
                _ => None,
            }
        }
    };
}

processors! {
    "generic" | "x86-64" | "k8" | "opteron" | "athlon64" | "athlon-fx" => V1,
    "x86-64-v2" | "nehalem" | "corei7" => V2,
    "x86-64-v3" => V3,
    "x86-64-v4" => V3 | AVX512,
    "nocona" | "k8-sse3" | "opteron-sse3" | "athlon64-sse3" => with!(V1, SSE3),
    "core2" => CORE2,
    "penryn" => with!(CORE2, SSE4_1),
    "bonnell" | "atom" => with!(CORE2, MOVBE),
    "westmere" => with!(V2, PCLMUL),
    "silvermont" | "slm" => SILVERMONT,
    "goldmont" | "goldmont-plus" | "tremont" => with!(SILVERMONT, AES SHA RDSEED XSAVE FSGSBASE),
    "sandybridge" | "corei7-avx" => SANDY_BRIDGE,
    "ivybridge" | "core-avx-i" => IVY_BRIDGE,
    "haswell" | "core-avx2" => HASWELL,
    "broadwell" => BROADWELL,
    "skylake" => SKYLAKE,
    "skylake-avx512" | "skx" | "cascadelake" | "cooperlake" => SKYLAKE | AVX512,
    "cannonlake" => with!(SKYLAKE, SHA) | AVX512,
    "icelake-client" | "icelake-server" | "tigerlake" | "rocketlake" | "sapphirerapids"
    | "emeraldrapids" | "graniterapids" | "graniterapids-d" | "diamondrapids"
        => with!(ALDER_LAKE, FSRM) | AVX512,
    "alderlake" | "raptorlake" | "meteorlake" | "arrowlake" | "arrowlake-s" | "lunarlake"
    | "pantherlake" | "gracemont" | "sierraforest" | "grandridge" | "clearwaterforest"
        => ALDER_LAKE,
    "amdfam10" | "barcelona" => FAMILY_10,
    "btver1" => with!(FAMILY_10, SSSE3),
    "btver2" => with!(BULLDOZER, BMI F16C MOVBE),
    "bdver1" => BULLDOZER,
    "bdver2" | "bdver3" => with!(BULLDOZER, BMI F16C FMA),
    "bdver4" => with!(BULLDOZER | V3, RDRND FSGSBASE),
    "znver1" | "znver2" => ZEN,
    "znver3" => ZEN3,
    "znver4" | "znver5" => with!(ZEN3, GFNI) | AVX512,
}

#[cfg(target_arch = "x86_64")]
fn native() -> Option<Features> {
    let mut features = with!(V1, SAHF);
    macro_rules! detect {
        ($($text:tt $name:ident)*) => {
            $(features.set(Features::$name, std::arch::is_x86_feature_detected!($text));)*
        };
    }
    detect! {
        "sse3" SSE3 "ssse3" SSSE3 "sse4.1" SSE4_1 "sse4.2" SSE4_2 "sse4.2" CRC32 "sse4a" SSE4A
        "avx" AVX "avx2" AVX2 "fma" FMA "f16c" F16C "avx512f" AVX512F "avx512bw" AVX512BW
        "avx512cd" AVX512CD "avx512dq" AVX512DQ "avx512vl" AVX512VL "popcnt" POPCNT
        "cmpxchg16b" CX16 "bmi1" BMI "bmi2" BMI2 "lzcnt" LZCNT "movbe" MOVBE "adx" ADX "aes" AES
        "pclmulqdq" PCLMUL "vaes" VAES "vpclmulqdq" VPCLMULQDQ "sha" SHA "gfni" GFNI
        "rdrand" RDRND "rdseed" RDSEED "xsave" XSAVE "ermsb" ERMSB
    }
    Some(features)
}

#[cfg(not(target_arch = "x86_64"))]
fn native() -> Option<Features> {
    None
}
