//! Rewrites the spellings that stand for another instruction with other operands.
//!
//! ```text
//! p0 = cmp.ge(r1,#5)   =>   p0 = cmp.gt(r1,#4)
//! ```
//!
//! A spelling that keeps its operands is a row of the table instead.

use seldag_object::assembler::Scope;

/// The instruction that `text` stands for, if that is spelled otherwise.
pub fn rewrite(text: &str, scope: &Scope) -> Option<String> {
    if let Some(rewritten) = with_parentheses(text) {
        return Some(rewrite(&rewritten, scope).unwrap_or(rewritten));
    }
    let (result, source) = text.split_once('=')?;
    let source = source.trim();
    if let Some(number) = source.strip_prefix('#') {
        return wide_constant(result, number.trim_start_matches('#'), scope);
    }
    let (mnemonic, rest) = source.split_once('(')?;
    let (operands, suffix) = rest.rsplit_once(')')?;
    let (others, last) = operands.rsplit_once(',')?;
    let last = last.trim().strip_prefix('#')?;
    let (hashes, last) = last.strip_prefix('#').map_or(("#", last), |last| ("##", last));
    let mnemonic = mnemonic.trim().to_ascii_lowercase();
    let suffix = suffix.replace([' ', '\t'], "").to_ascii_lowercase();
    let number = constant(last, scope);
    let is_zero = number == Some(0);
    let is_pair = result.contains(':');
    let less = |amount: usize| format!("{others},{hashes}({last})-{amount}");
    let source = match (mnemonic.as_str(), suffix.as_str()) {
        ("cmp.geu", "") if is_zero => format!("cmp.eq({others},{others})"),
        ("cmp.geu", "") => format!("cmp.gtu({})", less(1)),
        ("cmp.ge", "") => format!("cmp.gt({})", less(1)),
        ("mpyi", "") if result.trim_end().ends_with(['+', '-']) => return None,
        // The immediate has no sign, and only that of the first form takes an extender.
        ("mpyi", "") => match number {
            Some(number @ -255..0) if hashes == "#" => format!("-mpyi({others},#{})", -number),
            _ => format!("+mpyi({others},{hashes}{last})"),
        },
        // A shift that rounds holds one less than its distance.
        ("asrrnd", "") if is_zero => others.into(),
        ("asrrnd", "") => format!("asr({}):rnd", less(1)),
        ("vasrh", ":rnd") if is_zero && is_pair => others.into(),
        ("vasrh", ":rnd") => format!("vasrh({}):raw", less(1)),
        ("vasrhub", ":rnd:sat") if is_zero => format!("vsathub({others})"),
        ("vasrhub", ":rnd:sat") => format!("vasrhub({}):raw", less(1)),
        // The offset that the word holds leaves out the scale of the table's entries.
        (_, "") if let Some(size) = mnemonic.strip_prefix("tableidx") => {
            let scale = ["b", "h", "w", "d"].iter().position(|&known| known == size)?;
            format!("{mnemonic}({}):raw", less(scale))
        }
        _ => return None,
    };
    Some(format!("{result}={source}"))
}

/// `if !p0 jump x` is `if (!p0) jump x`.
fn with_parentheses(text: &str) -> Option<String> {
    let (keyword, rest) = text.split_at_checked(2)?;
    let test = rest.trim_start();
    if !keyword.eq_ignore_ascii_case("if") || !test.starts_with(['!', 'p', 'P']) {
        return None;
    }
    let (sense, test) = test.strip_prefix('!').map_or(("", test), |test| ("!", test.trim_start()));
    let (predicate, body) = test.split_once(char::is_whitespace)?;
    Some(format!("if ({sense}{predicate}) {body}"))
}

/// A pair that is set to a constant which does not extend the sign of its low word.
fn wide_constant(result: &str, number: &str, scope: &Scope) -> Option<String> {
    if !result.trim_start().starts_with(['r', 'R']) || !result.contains(':') {
        return None;
    }
    let number = constant(number, scope).filter(|&number| i32::try_from(number).is_err())?;
    Some(format!("{result}=combine(#{},#{})", number >> 32, number as i32))
}

fn constant(mut text: &str, scope: &Scope) -> Option<i64> {
    let number = scope.expression(&mut text).ok()?.constant().ok()?;
    text.trim().is_empty().then_some(number)
}
