//! Which Hexagon a function is compiled for: its version, optional features and environment.

use std::fmt;

bitflags::bitflags! {
    /// What `-mattr` and the `target-features` attribute switch.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct Features: u32 {
        /// `+packets`.
        const PACKETS = 1 << 0;
        /// `+duplex`.
        const DUPLEX = 1 << 1;
        /// `+compound`.
        const COMPOUND = 1 << 2;
        /// `+memops`.
        const MEMOPS = 1 << 3;
        /// `+nvj`.
        const NEW_VALUE_JUMPS = 1 << 4;
        /// `+nvs`.
        const NEW_VALUE_STORES = 1 << 5;
        /// `+small-data`.
        const SMALL_DATA = 1 << 6;
        /// `+long-calls`.
        const LONG_CALLS = 1 << 7;
        /// `+mem_noshuf`.
        const MEM_NOSHUF = 1 << 8;
        /// `+noreturn-stack-elim`.
        const NORETURN_STACK_ELIMINATION = 1 << 9;
        /// `+reserved-r19`.
        const RESERVED_R19 = 1 << 10;
        /// A core with three slots.
        const TINY_CORE = 1 << 11;
        /// `+prev65`.
        const BEFORE_V65 = 1 << 12;
        /// `+audio`.
        const AUDIO = 1 << 13;
        /// `+cabac`.
        const CABAC = 1 << 14;
        /// `+zreg`.
        const ZREG = 1 << 15;
        /// `+hvx`.
        const HVX = 1 << 16;
        /// `+hvx-length64b`.
        const HVX_64_BYTES = 1 << 17;
        /// `+hvx-length128b`.
        const HVX_128_BYTES = 1 << 18;
        /// `+hvx-ieee-fp`.
        const HVX_IEEE_FLOAT = 1 << 19;
        /// `+hvx-qfloat`.
        const HVX_QFLOAT = 1 << 20;
        /// `-hvx-qfloat`, which forbids qfloat even where fast-math flags allow it.
        const NO_HVX_QFLOAT = 1 << 21;
    }
}

const FEATURE_NAMES: &[(&str, Features)] = &[
    ("packets", Features::PACKETS),
    ("duplex", Features::DUPLEX),
    ("compound", Features::COMPOUND),
    ("memops", Features::MEMOPS),
    ("nvj", Features::NEW_VALUE_JUMPS),
    ("nvs", Features::NEW_VALUE_STORES),
    ("small-data", Features::SMALL_DATA),
    ("long-calls", Features::LONG_CALLS),
    ("mem_noshuf", Features::MEM_NOSHUF),
    ("noreturn-stack-elim", Features::NORETURN_STACK_ELIMINATION),
    ("reserved-r19", Features::RESERVED_R19),
    ("tinycore", Features::TINY_CORE),
    ("prev65", Features::BEFORE_V65),
    ("audio", Features::AUDIO),
    ("cabac", Features::CABAC),
    ("zreg", Features::ZREG),
    ("hvx", Features::HVX),
    ("hvx-length64b", Features::HVX_64_BYTES),
    ("hvx-length128b", Features::HVX_128_BYTES),
    ("hvx-ieee-fp", Features::HVX_IEEE_FLOAT),
    ("hvx-qfloat", Features::HVX_QFLOAT),
];

impl Features {
    /// What `-mattr` calls them.
    pub(crate) fn names(self) -> impl Iterator<Item = &'static str> {
        let present = FEATURE_NAMES.iter().filter(move |&&(_, feature)| self.contains(feature));
        present.map(|&(name, _)| name)
    }
}

/// With HVX, just one of these is on.
const HVX_LENGTHS: Features = Features::HVX_64_BYTES.union(Features::HVX_128_BYTES);

pub(crate) const VERSIONS: &[u8] = &[60, 62, 65, 66, 67, 68, 69, 71, 73, 75, 79, 81];
/// The versions that also come with three slots, as `hexagonv67t` does.
pub(crate) const TINY_CORES: [u8; 2] = [67, 71];
const DEFAULT_VERSION: u8 = 68;
const FIRST_WITH_VECTOR_FLOATS: u8 = 68;

/// The system that the code runs on. The two differ in how they pass variadic arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Environment {
    /// Linux, where unnamed arguments travel like named ones.
    LinuxMusl,
    /// Bare metal, where they all go on the stack.
    Elf,
}

/// A CPU that seldag does not know, or one older than v60.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnknownCpu(pub String);

impl fmt::Display for UnknownCpu {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "'{}' is not a supported Hexagon processor; use one of", self.0)?;
        for version in VERSIONS {
            write!(out, " hexagonv{version},")?;
        }
        out.write_str(" hexagonv67t, hexagonv71t")
    }
}

impl std::error::Error for UnknownCpu {}

/// One processor with one set of features.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Subtarget {
    /// 68 for v68.
    pub version: u8,
    /// The version of HVX that a feature such as `hvxv66` named.
    pub hvx_version: Option<u8>,
    /// What is switched on.
    pub features: Features,
    /// The system that the code runs on.
    pub environment: Environment,
}

impl Subtarget {
    /// The CPU `cpu`, such as `hexagonv68`, with its usual features. An empty name or `generic` is
    /// v68.
    pub fn new(cpu: &str, environment: Environment) -> Result<Self, UnknownCpu> {
        let (version, is_tiny) = match cpu {
            "" | "generic" => (DEFAULT_VERSION, false),
            "hexagonv67t" => (67, true),
            "hexagonv71t" => (71, true),
            _ => match cpu.strip_prefix("hexagon").and_then(parse_version) {
                Some(version) => (version, false),
                None => return Err(UnknownCpu(cpu.into())),
            },
        };
        let mut features =
            Features::PACKETS | Features::COMPOUND | Features::MEMOPS | Features::SMALL_DATA;
        features |= Features::NEW_VALUE_STORES;
        features.set(Features::DUPLEX | Features::NEW_VALUE_JUMPS, !is_tiny);
        features.set(Features::TINY_CORE | Features::AUDIO, is_tiny);
        features.set(Features::BEFORE_V65, version < 65);
        features.set(Features::MEM_NOSHUF, version >= 65);
        features.set(Features::CABAC, version < 73 && !is_tiny);
        features.set(Features::ZREG, matches!(version, 66 | 67) && !is_tiny);
        Ok(Self { version, hvx_version: None, features, environment })
    }

    /// Applies a list such as `+long-calls,-duplex`, and gives a warning for each feature that it
    /// does not know.
    pub fn apply_features(&mut self, list: &str) -> Vec<String> {
        let mut warnings = Vec::new();
        for item in list.split(',').map(str::trim) {
            if !item.is_empty() && !self.apply_feature(item) {
                warnings.push(format!(
                    "'{item}' is not a recognized feature for this target (ignoring feature)"
                ));
            }
        }
        warnings
    }

    /// Applies one item such as `+hvx`, and tells whether the feature is known.
    fn apply_feature(&mut self, item: &str) -> bool {
        let name = item.strip_prefix(['+', '-']).unwrap_or(item);
        let is_on = !item.starts_with('-');
        if let Some(version) = name.strip_prefix("hvx").and_then(parse_version) {
            if is_on {
                self.hvx_version = self.hvx_version.max(Some(version));
                self.features |= Features::HVX;
            } else {
                self.hvx_version = self.hvx_version.filter(|&current| current < version);
            }
        } else if let Some(version) = parse_version(name) {
            if is_on {
                self.version = self.version.max(version);
            }
        } else if matches!(name, "v5" | "v55") {
            // Every supported processor includes these versions.
        } else {
            let Some(&(_, feature)) = FEATURE_NAMES.iter().find(|&&(known, _)| known == name)
            else {
                return false;
            };
            if is_on && HVX_LENGTHS.contains(feature) {
                self.features = (self.features - HVX_LENGTHS) | Features::HVX;
            }
            if feature == Features::HVX_QFLOAT {
                self.features.set(Features::NO_HVX_QFLOAT, !is_on);
            }
            self.features.set(feature, is_on);
        }
        // HVX has exactly one length, which is 128 bytes by default.
        if !self.has(Features::HVX) {
            self.features -= HVX_LENGTHS;
        } else if !self.features.intersects(HVX_LENGTHS) {
            self.features |= Features::HVX_128_BYTES;
        }
        true
    }

    /// The size of an HVX vector, if there is HVX.
    pub fn vector_bytes(self) -> Option<u32> {
        if !self.has(Features::HVX) {
            return None;
        }
        Some(if self.has(Features::HVX_64_BYTES) { 64 } else { 128 })
    }

    /// The version of HVX, which is the core's unless a feature names another.
    pub fn vector_version(self) -> u8 {
        self.hvx_version.unwrap_or(self.version)
    }

    /// Whether HVX's qfloat instructions are there, and not forbidden.
    pub(crate) fn has_qfloat(self) -> bool {
        self.vector_version() >= FIRST_WITH_VECTOR_FLOATS && !self.has(Features::NO_HVX_QFLOAT)
    }

    /// Whether HVX has float instructions of either kind.
    pub(crate) fn has_vector_floats(self) -> bool {
        let has_ieee = self.has(Features::HVX_IEEE_FLOAT);
        self.has_qfloat() || (has_ieee && self.vector_version() >= FIRST_WITH_VECTOR_FLOATS)
    }

    /// Whether all of `features` are on.
    pub fn has(self, features: Features) -> bool {
        self.features.contains(features)
    }

    /// Whether it has the register `framekey`, with which `allocframe` scrambles the saved return
    /// address.
    pub(crate) fn has_frame_key(self) -> bool {
        self.version >= 62
    }

    /// The ELF header's `e_flags`: the version's digits, read as hexadecimal.
    pub fn elf_flags(self) -> u32 {
        let tiny = if self.has(Features::TINY_CORE) { 0x8000 } else { 0 };
        tiny | u32::from(self.version / 10 * 16 + self.version % 10)
    }

    /// The tags and values of `.hexagon.attributes`.
    pub fn attributes(self) -> Vec<(u8, u8)> {
        const ARCHITECTURE_TAG: u8 = 4;
        const HVX_ARCHITECTURE_TAG: u8 = 5;
        const FEATURE_TAGS: [(u8, Features); 5] = [
            (6, Features::HVX_IEEE_FLOAT),
            (7, Features::HVX_QFLOAT),
            (8, Features::ZREG),
            (9, Features::AUDIO),
            (10, Features::CABAC),
        ];
        let mut attributes = vec![(ARCHITECTURE_TAG, self.version)];
        if self.has(Features::HVX) {
            attributes.push((HVX_ARCHITECTURE_TAG, self.vector_version()));
        }
        for (tag, feature) in FEATURE_TAGS {
            if self.has(feature) {
                attributes.push((tag, 1));
            }
        }
        attributes
    }
}

fn parse_version(name: &str) -> Option<u8> {
    name.strip_prefix('v')?.parse().ok().filter(|version| VERSIONS.contains(version))
}
