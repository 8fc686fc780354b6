//! The registers that only assembly text names.

use crate::emit::packet::operation::SWAPPED;
use crate::isa::format::Format;

/// The names of `s0` and its successors, with `-` for one that has only a number.
const SYSTEM: &str = "\
    sgp0 sgp1 stid elr badva0 badva1 ssr ccr htid badva imask - - - - - evb modectl syscfg - - \
    vid - - - - - cfgbase diag rev pcyclelo pcyclehi isdbst isdbcfg0 isdbcfg1 - brkptpc0 \
    brkptcfg0 brkptpc1 brkptcfg1 isdbmbxin isdbmbxout isdben isdbgpr - - - - pmucnt0 pmucnt1 \
    pmucnt2 pmucnt3 pmuevtcfg pmucfg";
/// The same for `g0` and its successors.
const GUEST: &str = "\
    gelr gsr gosp gbadva - - - - - - - - - - - - gpmucnt4 gpmucnt5 gpmucnt6 gpmucnt7 - - - - \
    gpcyclelo gpcyclehi gpmucnt0 gpmucnt1 gpmucnt2 gpmucnt3";
const SYSTEM_COUNT: i32 = 81;

/// The value of a field of `format` for the register `name`, which is in lower case.
pub fn parse(name: &str, format: Format) -> Option<i32> {
    let position = |names: &str| {
        let found = names.split(' ').position(|known| known == name && known != "-");
        found.map(|position| position as i32)
    };
    match (format, name) {
        (Format::SystemPair, "sgp1:0") => Some(0),
        (Format::SystemPair, "pcycle") => Some(30),
        (Format::System, _) => position(SYSTEM).or(numbered(name, format, SYSTEM_COUNT)),
        (Format::SystemPair, _) => numbered(name, format, SYSTEM_COUNT),
        (Format::Guest, _) => position(GUEST).or(numbered(name, format, 32)),
        (Format::GuestPair | Format::VectorQuad, _) => numbered(name, format, 32),
        (Format::VectorPair, _) => {
            let (low, high) = name.strip_prefix('v')?.split_once(':')?;
            Some(numbered(&format!("v{high}:{low}"), format, 32)? + SWAPPED)
        }
        _ => None,
    }
}

/// The lowest of the registers that `name` gives by number, in a file of `count` registers.
fn numbered(name: &str, format: Format, count: i32) -> Option<i32> {
    let digits = name.rsplit(|character: char| !character.is_ascii_digit()).next()?;
    let number = i32::from(digits.parse::<u8>().ok()?);
    let length = format.register_count();
    let is_valid = number % length == 0 && number + length <= count;
    (is_valid && format.spell(number) == name).then_some(number)
}
