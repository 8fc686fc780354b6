//! The text of macros: their parameters, the arguments of a call, and putting one for the other.

use crate::assembler::tokens::{expect_name, literal_length, split_word, take_comma};

/// Space next to one of these does not end an argument.
const OPERATORS: &[u8] = b"+-~/*=|^&!<>";

#[derive(Debug)]
pub(super) struct Macro {
    pub parameters: Vec<Parameter>,
    pub body: String,
}

#[derive(Debug)]
pub(super) struct Parameter {
    pub name: String,
    default: String,
    is_required: bool,
    /// It takes all the arguments that are left, with their commas.
    is_variadic: bool,
}

/// The most parameters of a macro. Each use of one searches them all.
pub(super) const MAX_PARAMETERS: usize = 256;

impl Macro {
    /// `text` is the list of parameters, such as `a:req, b=1, c:vararg`.
    pub fn new(mut text: &str, body: String) -> Result<Self, String> {
        let mut parameters: Vec<Parameter> = Vec::new();
        take_comma(&mut text);
        while !text.trim_start().is_empty() {
            let parameter = Parameter::take(&mut text)?;
            if parameters.last().is_some_and(|last| last.is_variadic) {
                return Err("only the last parameter can be `:vararg`".into());
            }
            if parameters.iter().any(|other| other.name == parameter.name) {
                return Err(format!("there are two parameters `{}`", parameter.name));
            }
            if parameters.len() == MAX_PARAMETERS {
                return Err(format!("a macro has at most {MAX_PARAMETERS} parameters"));
            }
            parameters.push(parameter);
            take_comma(&mut text);
        }
        Ok(Self { parameters, body })
    }

    /// The name and the value of each parameter, in a call whose arguments are `text`.
    /// `take` reads one of them.
    pub fn bind(
        &self,
        mut text: &str,
        take: impl Fn(&mut &str) -> Result<String, String>,
    ) -> Result<Vec<(&str, String)>, String> {
        let mut values = vec![String::new(); self.parameters.len()];
        let mut next = 0;
        while !text.trim_start().is_empty() {
            let position = self.take_keyword(&mut text)?.unwrap_or(next);
            let parameter = self.parameters.get(position).ok_or("there are too many arguments")?;
            values[position] = if parameter.is_variadic {
                std::mem::take(&mut text).trim().into()
            } else {
                take(&mut text)?
            };
            next = position + 1;
            take_comma(&mut text);
        }
        let mut bound = Vec::new();
        for (parameter, value) in self.parameters.iter().zip(values) {
            if value.is_empty() && parameter.is_required {
                return Err(format!("the parameter `{}` needs a value", parameter.name));
            }
            let value = if value.is_empty() { parameter.default.clone() } else { value };
            bound.push((parameter.name.as_str(), value));
        }
        Ok(bound)
    }

    /// Takes `name=`, if it comes next, and gives the position of that parameter.
    fn take_keyword(&self, text: &mut &str) -> Result<Option<usize>, String> {
        let (name, rest) = split_word(text.trim_start());
        let Some(value) = rest.trim_start().strip_prefix('=') else { return Ok(None) };
        if name.is_empty() || value.starts_with('=') {
            return Ok(None);
        }
        *text = value;
        let position = self.parameters.iter().position(|parameter| parameter.name == name);
        position.map(Some).ok_or_else(|| format!("the macro has no parameter `{name}`"))
    }
}

impl Parameter {
    fn take(text: &mut &str) -> Result<Self, String> {
        let name = expect_name(text)?;
        let mut qualifier = String::new();
        if let Some(rest) = text.trim_start().strip_prefix(':') {
            *text = rest;
            qualifier = expect_name(text)?;
        }
        if !matches!(qualifier.as_str(), "" | "req" | "vararg") {
            return Err(format!("a parameter cannot be `:{qualifier}`"));
        }
        let mut default = String::new();
        if let Some(rest) = text.trim_start().strip_prefix('=') {
            *text = rest;
            default = take_argument(text)?;
        }
        let is_required = qualifier == "req";
        Ok(Self { name, default, is_required, is_variadic: qualifier == "vararg" })
    }
}

/// Takes the text up to a comma or a space that is neither in parentheses nor in quotes. The quotes
/// are dropped.
pub(super) fn take_argument(text: &mut &str) -> Result<String, String> {
    let mut rest = text.trim_start();
    let mut argument = String::new();
    let mut depth = 0u32;
    let mut follows_operator = false;
    while let Some(first) = rest.chars().next() {
        if depth == 0 && first == ',' {
            break;
        }
        if depth == 0 && first.is_whitespace() {
            rest = rest.trim_start();
            if follows_operator || rest.bytes().next().is_some_and(|it| OPERATORS.contains(&it)) {
                continue;
            }
            break;
        }
        let length = match first {
            '"' | '\'' => literal_length(rest.as_bytes()),
            _ => first.len_utf8(),
        };
        let (token, after) = rest.split_at(length);
        match token {
            "(" => depth += 1,
            ")" => depth = depth.saturating_sub(1),
            _ => {}
        }
        argument += match token.strip_prefix('"') {
            Some(inner) => inner.strip_suffix('"').ok_or("a string has no end")?,
            None => token,
        };
        follows_operator = OPERATORS.contains(&token.as_bytes()[0]);
        rest = after;
    }
    if depth > 0 {
        return Err("expected `)`".into());
    }
    *text = rest;
    Ok(argument)
}

/// Appends `body` and a line break to `out`, with each value in the place of a backslash and its
/// name. It stops early once `out` is longer than `limit`.
pub(super) fn substitute(body: &str, values: &[(&str, String)], limit: usize, out: &mut String) {
    let mut rest = body;
    while let Some((before, after)) = rest.split_once('\\') {
        if out.len() > limit {
            return;
        }
        *out += before;
        let (name, after_name) =
            if after.starts_with(['@', '+']) { after.split_at(1) } else { split_word(after) };
        if let Some((_, value)) = values.iter().find(|entry| entry.0 == name) {
            *out += value;
            rest = after_name;
        } else if let Some(after_separator) = after.strip_prefix("()") {
            rest = after_separator;
        } else {
            out.push('\\');
            rest = after;
        }
    }
    *out += rest;
    out.push('\n');
}
