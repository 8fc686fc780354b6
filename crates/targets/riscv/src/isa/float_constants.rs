//! The 32 constants that Zfa's `fli` loads, and how assembly text spells them.

/// The indices of those that have names. `min` is the least normal number of each format.
const NAMED: [(&str, i32); 3] = [("min", 1), ("inf", 30), ("nan", 31)];

/// By their indices, with zeros for the named ones.
#[rustfmt::skip]
const NUMBERS: [f64; 30] = [
    -1.0, 0.0, 1.0 / 65536.0, 1.0 / 32768.0, 1.0 / 256.0, 1.0 / 128.0, 0.0625, 0.125,
    0.25, 0.3125, 0.375, 0.4375, 0.5, 0.625, 0.75, 0.875,
    1.0, 1.25, 1.5, 1.75, 2.0, 2.5, 3.0, 4.0,
    8.0, 16.0, 128.0, 256.0, 32768.0, 65536.0,
];

/// The index of the float with these `bits`, in a format with so many in all and in its fraction.
pub fn index_of_bits(bits: u64, width: u32, fraction_bits: u32) -> Option<i32> {
    let exponent_bits = width - 1 - fraction_bits;
    let top = (1 << exponent_bits) - 1;
    // No constant has more than two bits of fraction.
    if bits.trailing_zeros() < fraction_bits - 2 {
        return None;
    }
    let is_negative = bits >> (width - 1) & 1 == 1;
    let exponent = (bits >> fraction_bits) as i32 & top;
    let quarters = (bits >> (fraction_bits - 2)) as i32 & 3;
    match (is_negative, exponent, quarters) {
        (false, 1, 0) => parse("min"),
        (false, _, 0) if exponent == top => parse("inf"),
        (false, _, 2) if exponent == top => parse("nan"),
        _ if exponent == 0 || exponent == top => None,
        _ => {
            let magnitude = f64::from(4 + quarters) / 4.0 * 2f64.powi(exponent - top / 2);
            index_of(if is_negative { -magnitude } else { magnitude })
        }
    }
}

/// The index of a finite number other than `min`.
fn index_of(number: f64) -> Option<i32> {
    let index = NUMBERS.iter().position(|&listed| listed == number && listed != 0.0)?;
    Some(index as i32)
}

/// The index that `text` stands for: a name, or a float in decimal or hexadecimal digits.
pub fn parse(text: &str) -> Option<i32> {
    if let Some(&(_, index)) = NAMED.iter().find(|entry| entry.0.eq_ignore_ascii_case(text)) {
        return Some(index);
    }
    let text = text.to_ascii_lowercase();
    let (sign, magnitude) = text.strip_prefix('-').map_or((1.0, &text[..]), |rest| (-1.0, rest));
    let magnitude = match magnitude.strip_prefix("0x") {
        Some(digits) => hexadecimal(digits)?,
        // A plain integer could be meant as an index.
        None if magnitude.contains(['.', 'e']) => magnitude.parse().ok()?,
        None => return None,
    };
    index_of(sign * magnitude)
}

/// The value of digits such as `1.8p-2`.
fn hexadecimal(text: &str) -> Option<f64> {
    let (digits, power) = text.split_once('p')?;
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let fraction = fraction.trim_end_matches('0');
    let significand = u32::from_str_radix(&format!("{whole}{fraction}"), 16).ok()?;
    let power = i32::from(power.parse::<i16>().ok()?) - 4 * fraction.len() as i32;
    Some(f64::from(significand) * 2f64.powi(power))
}

/// The text for an index.
pub fn spelling(index: i32) -> String {
    match NAMED.iter().find(|entry| entry.1 == index) {
        Some((name, _)) => (*name).into(),
        None => format!("{:?}", NUMBERS[index as usize]),
    }
}
