//! Which RISC-V a function is compiled for: its width, extensions, ABI and code model.
//!
//! Code for some extensions runs on a core that has more, so unknown ones are ignored. The few
//! features that change the ABI or the meaning of code are refused.

use seldag_base::Align;
use seldag_dag::{I32, I64, ValueType};
use seldag_machine::Units;
use seldag_target::Settings;

pub use crate::isa::features::Features;
use crate::isa::processors;
use crate::isa::registers::{ARGUMENT_COUNT, UPPER_INTEGERS};
use crate::isa::registers::{T6, units};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Subtarget {
    pub features: Features,
    /// The size of the widest float that the ABI passes in a float register, or zero.
    pub float_argument_bytes: u32,
    /// The integer registers that the user keeps from the compiler, a bit for each.
    reserved: u32,
    /// Whether compiled code may use the vector registers.
    has_vector_unit: bool,
}

impl Subtarget {
    pub fn new(
        is_64_bit: bool,
        settings: &Settings,
        warnings: &mut Vec<String>,
    ) -> Result<Self, String> {
        let mut this = Self::plain(if is_64_bit { Features::RV64 } else { Features::RV32 });
        let cpu = settings.cpu;
        let extensions = processors::extensions_of(cpu).ok_or_else(|| {
            format!("'{cpu}' is not a known RISC-V processor; use generic, with -mattr")
        })?;
        for list in [extensions].iter().chain(&settings.features).filter(|list| !list.is_empty()) {
            this.apply(list.split(','), warnings)?;
        }
        this.features.check_conflicts()?;
        this.choose_abi(settings.abi)?;
        // Scalable slots are reached by a product, with the help of `t6`.
        this.has_vector_unit = this.has(Features::V | Features::ZMMUL)
            && !this.features.intersects(Features::EMBEDDED_ABI | Features::PACKED_VECTORS)
            && !this.reserved().intersects(units(T6))
            && !settings.avoids_scalable_registers;
        this.features.set(Features::POSITION_INDEPENDENT, settings.is_position_independent);
        this.features.set(Features::LINUX, settings.system.contains("linux"));
        match settings.code_model {
            "" | "small" | "medlow" => {}
            "medium" | "medany" => this.features |= Features::MEDIUM_CODE_MODEL,
            other => {
                return Err(format!(
                    "the code model `{other}` is not supported on RISC-V; use small or medium"
                ));
            }
        }
        Ok(this)
    }

    /// With just these features and what they imply, and floats passed as integers.
    pub fn plain(features: Features) -> Self {
        Self {
            features: features.completed(),
            float_argument_bytes: 0,
            reserved: 0,
            has_vector_unit: false,
        }
    }

    /// Turns on `features` and what they imply.
    pub fn add(&mut self, features: Features) {
        if !self.has(features) {
            self.features = (self.features | features).completed();
        }
    }

    /// Turns off `features` and what needs them.
    pub fn remove(&mut self, features: Features) {
        if self.features.intersects(features) {
            self.features = self.features.without(features).completed();
        }
    }

    /// Applies one list of changes such as `+m` and `-c`, in order.
    pub fn apply<'a>(
        &mut self,
        changes: impl Iterator<Item = &'a str>,
        warnings: &mut Vec<String>,
    ) -> Result<(), String> {
        let mut wanted = Features::empty();
        let mut implied = Features::empty();
        for change in changes.map(str::trim_ascii).filter(|change| !change.is_empty()) {
            match change.strip_prefix('-') {
                Some(name) => self.disable(name, [&mut wanted, &mut implied]),
                None => {
                    let features = self.look_up(change.trim_start_matches('+'), warnings)?;
                    wanted |= features;
                    implied |= features.with_implied();
                }
            }
        }
        self.add(wanted);
        Ok(())
    }

    /// What `+name` turns on. A register that it reserves is noted at once.
    fn look_up(&mut self, name: &str, warnings: &mut Vec<String>) -> Result<Features, String> {
        if matches!(name, "forced-atomics" | "tagged-globals") {
            return Err(format!("the feature `{name}` is not supported"));
        }
        if let Some(features) = Features::named(name).or_else(|| Features::of_group(name)) {
            return Ok(features);
        }
        self.reserved |= reserved_bit(name);
        // Further extensions, and hints for tuning.
        let is_plausible =
            name.starts_with(['z', 's', 'x']) || name.starts_with("rv") || name.contains('-');
        if !is_plausible && !matches!(name, "i" | "32bit" | "64bit" | "andes45") {
            warnings.push(format!(
                "'+{name}' is not a recognized feature for this target (ignoring feature)"
            ));
        }
        Ok(Features::empty())
    }

    /// Applies `-name`. What the same list has `wanted` so far stays, unless it has `implied`
    /// this: `-m` alone ends multiplication too, but clang writes `+zmmul,-m`.
    fn disable(&mut self, name: &str, [wanted, implied]: [&mut Features; 2]) {
        let Some(feature) = Features::named(name) else {
            self.reserved &= !reserved_bit(name);
            if name == "b" {
                self.remove(Features::B);
            }
            return;
        };
        if implied.contains(feature) {
            *wanted = wanted.without(feature);
            *implied = wanted.with_implied();
        }
        if self.has(feature) {
            self.remove(feature | feature.parts_of_letters());
        }
    }

    /// An ABI that passes floats in registers implies those registers.
    fn choose_abi(&mut self, name: &str) -> Result<(), String> {
        let stem = if self.is_64_bit() { "lp64" } else { "ilp32" };
        let (bytes, implied) = match name.strip_prefix(stem) {
            None if name.is_empty() && self.has(Features::E) => (0, Features::EMBEDDED_ABI),
            None if name.is_empty() => (self.float_bytes(), Features::empty()),
            Some("") => (0, Features::empty()),
            Some("e") => (0, Features::EMBEDDED_ABI),
            Some("f") => (4, Features::F),
            Some("d") => (8, Features::F | Features::D),
            _ => {
                return Err(format!(
                    "the ABI `{name}` is not supported here; \
                     use {stem}, {stem}f, {stem}d or {stem}e"
                ));
            }
        };
        self.float_argument_bytes = bytes;
        self.add(implied);
        if self.has(Features::E) && !self.has(Features::EMBEDDED_ABI) {
            return Err(format!("the ABI `{name}` needs registers that E lacks; use {stem}e"));
        }
        // The stack would be too loosely aligned for a double.
        if self.has(Features::EMBEDDED_ABI | Features::D | Features::RV32) {
            return Err("the ABI `ilp32e` cannot be used with the extension D".into());
        }
        Ok(())
    }

    pub fn has(self, features: Features) -> bool {
        self.features.contains(features)
    }

    pub fn is_64_bit(self) -> bool {
        self.has(Features::RV64)
    }

    pub fn has_vector_unit(self) -> bool {
        self.has_vector_unit
    }

    /// The fewest bits that a vector register may have (VLEN).
    pub fn least_vector_bits(self) -> u32 {
        use Features as F;
        let longer = [F::ZVL256B, F::ZVL512B, F::ZVL1024B, F::ZVL2048B, F::ZVL4096B, F::ZVL8192B];
        128 << longer.iter().filter(|&&length| self.has(length)).count()
    }

    /// The type of an integer register.
    pub fn word(self) -> ValueType {
        if self.is_64_bit() { I64 } else { I32 }
    }

    /// The size of a float register, or zero.
    pub fn float_bytes(self) -> u32 {
        4 * (u32::from(self.has(Features::F)) + u32::from(self.has(Features::D)))
    }

    /// Whether code may hold an address as such.
    pub fn has_absolute_addresses(self) -> bool {
        !self.features.intersects(Features::MEDIUM_CODE_MODEL | Features::POSITION_INDEPENDENT)
    }

    pub fn reserved_by_user(self) -> Units {
        Units(self.reserved.into())
    }

    /// The registers that the compiler leaves alone, because the user says so or they do not exist.
    pub fn reserved(self) -> Units {
        self.reserved_by_user() | if self.has(Features::E) { UPPER_INTEGERS } else { Units::NONE }
    }

    /// What the stack pointer is a multiple of at a call.
    pub fn stack_alignment(self) -> Align {
        Align::of(if self.has(Features::EMBEDDED_ABI) { self.word().bytes().into() } else { 16 })
    }

    /// How many integer registers carry arguments.
    pub fn argument_count(self) -> u8 {
        if self.has(Features::EMBEDDED_ABI) { 6 } else { ARGUMENT_COUNT }
    }

    /// Whether an extension is in use under which other compilers pass vectors in another way.
    pub fn has_other_vector_abi(self) -> bool {
        let floats = Features::ZFBFMIN | Features::ZFINX;
        self.features.intersects(floats | Features::ZVE32X | Features::PACKED_VECTORS)
    }

    /// The ISA string of the object's attributes.
    pub fn architecture(self) -> String {
        self.features.architecture()
    }
}

/// The bit for the register that a feature such as `reserve-x18` names.
fn reserved_bit(name: &str) -> u32 {
    name.strip_prefix("reserve-x")
        .and_then(|number| 1u32.checked_shl(number.parse().ok()?))
        .unwrap_or(0)
}
